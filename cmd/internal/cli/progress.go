package cli

import (
	"fmt"
	"io"
	"time"
)

const (
	eraseLine      = "\r\x1b[K"
	redrawInterval = 100 * time.Millisecond
)

// progressLine keeps one line of a terminal up to date with a scan's progress. It writes nothing anywhere else.
type progressLine struct {
	// terminal is nil if the output is no terminal.
	terminal io.Writer
	drawnAt  time.Time
}

func startProgress(w io.Writer) *progressLine {
	if !isTerminal(w) {
		return &progressLine{}
	}

	fmt.Fprint(w, "Finding releases")
	return &progressLine{terminal: w}
}

// show redraws the line, unless it has just been drawn.
func (p *progressLine) show(checked, found int) {
	if p.terminal != nil && time.Since(p.drawnAt) > redrawInterval {
		p.drawnAt = time.Now()
		fmt.Fprintf(p.terminal, eraseLine+"Checked %d of %d objects", checked, found)
	}
}

func (p *progressLine) clear() {
	if p.terminal != nil {
		fmt.Fprint(p.terminal, eraseLine)
	}
}
