package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/driftscan/driftscan/internal/display"
)

const (
	eraseLine      = "\r\x1b[K"
	redrawInterval = 100 * time.Millisecond
)

// progress is a line of the terminal that says what a command is working on. Its methods are safe for concurrent use, and
// do nothing on nil.
//
// It is drawn only when its text changes, and has no clock or spinner, which would erase a credential plugin's prompt.
type progress struct {
	cmd      *cobra.Command
	terminal *os.File
	// outer is the line that this one covers until it ends, or nil.
	outer *progress

	mu   sync.Mutex
	text string
	// redraw is set while a new text waits to be drawn.
	redraw  *time.Timer
	drawnAt time.Time
	isOver  bool
}

// showProgress starts a line on standard error. It returns nil if that is no terminal, or shows the log of --verbose.
//
// End the line before writing to standard output. Warnings need no care: they appear above it.
func showProgress(cmd *cobra.Command, format string, args ...any) *progress {
	stderr := cmd.ErrOrStderr()
	outer, isNested := stderr.(*progress)
	if isNested {
		stderr = outer.terminal
	}
	if isVerbose, _ := cmd.Flags().GetBool("verbose"); isVerbose || !isTerminal(stderr) {
		return nil
	}

	p := &progress{cmd: cmd, terminal: stderr.(*os.File), outer: outer, text: fmt.Sprintf(format, args...)}
	cmd.SetErr(p)
	p.draw()
	p.drawnAt = time.Time{} // the first count need not wait
	return p
}

// set changes the text. It is cheap enough to call for every object.
func (p *progress) set(format string, args ...any) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()

	p.text = fmt.Sprintf(format, args...)
	switch wait := redrawInterval - time.Since(p.drawnAt); {
	case p.redraw != nil:
	case wait <= 0:
		p.draw()
	default:
		p.redraw = time.AfterFunc(wait, p.refresh)
	}
}

// count returns a callback that sets the text from a format with two numbers, such as "Checked %d of %d objects". It
// returns nil if there is no line.
func (p *progress) count(format string) func(done, total int) {
	if p == nil {
		return nil
	}
	return func(done, total int) { p.set(format, done, total) }
}

// reading returns a reader of r that shows how much of the named input it has read.
func (p *progress) reading(name string, r io.Reader) io.Reader {
	if p == nil {
		return r
	}
	return io.TeeReader(r, &byteCount{line: p, name: name})
}

// end erases the line for good. A second call does nothing.
func (p *progress) end() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isOver {
		return
	}

	p.isOver = true
	fmt.Fprint(p.terminal, eraseLine)
	if p.outer == nil {
		p.cmd.SetErr(p.terminal)
		return
	}
	p.cmd.SetErr(p.outer)
	p.outer.refresh()
}

// Write puts whole lines above the progress line.
func (p *progress) Write(lines []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.draw()

	fmt.Fprint(p.terminal, eraseLine)
	return p.terminal.Write(lines)
}

func (p *progress) refresh() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.redraw = nil
	p.draw()
}

// draw writes the text, cut to the terminal's width, since the first part of a wrapped line could not be erased.
func (p *progress) draw() {
	if p.isOver {
		return
	}
	p.drawnAt = time.Now()

	text := []rune(display.Escape(p.text))
	room, _, err := term.GetSize(int(p.terminal.Fd()))
	for i := 0; err == nil && room > 0 && i < len(text); i++ {
		room--
		if text[i] >= firstWideRune {
			room--
		}
		if room <= 0 {
			text = text[:i]
		}
	}
	fmt.Fprint(p.terminal, eraseLine+string(text))
}

// firstWideRune is the first character that can take two columns.
const firstWideRune = 0x1100

// byteCount is a writer that shows how many whole mebibytes it was given.
type byteCount struct {
	line  *progress
	name  string
	total int64
}

func (c *byteCount) Write(data []byte) (int, error) {
	before := c.total >> 20
	c.total += int64(len(data))
	if after := c.total >> 20; after != before {
		c.line.set("Read %d MiB of %s", after, c.name)
	}
	return len(data), nil
}
