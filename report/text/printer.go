package text

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report/internal/view"
)

// The columns of the layout:
//
//	shop/web                              a heading
//	  Deployment shop/web                 an item
//	    medium    spec.replicas           an entry
//	              expected  2             a detail
const (
	itemIndent   = 2
	entryIndent  = 4
	columnGap    = "  "
	labelWidth   = len("critical")
	detailIndent = entryIndent + labelWidth + len(columnGap)
)

// printer writes the lines of a report. Whatever comes from the report must pass through Paint, which escapes it.
// Parameters named painted have done so.
type printer struct {
	display.Painter
	out     *bufio.Writer
	options Options
	names   view.Names
}

// section prints a title over some items, or nothing if there are none.
func section[T any](p printer, style display.Style, title string, items []T, printItem func(T)) {
	if len(items) == 0 {
		return
	}

	p.line(0, p.Paint(style, title))
	for _, item := range items {
		printItem(item)
	}
	p.blankLine()
}

// entry prints a line that starts with a label, such as a severity or "fix".
func (p printer) entry(style display.Style, label string, painted ...string) {
	p.line(entryIndent, append([]string{p.paddedLabel(style, label)}, painted...)...)
}

// detail prints a labelled line under an entry, or nothing if the text is empty.
func (p printer) detail(label string, style display.Style, text string) {
	if text != "" {
		p.line(detailIndent, p.paddedLabel(display.Faint, label), p.Paint(style, text))
	}
}

func (p printer) paddedLabel(style display.Style, label string) string {
	return p.Paint(style, fmt.Sprintf("%-*s", labelWidth, label))
}

// line prints some columns as one line.
func (p printer) line(indent int, painted ...string) {
	_, _ = fmt.Fprintf(p.out, "%*s%s\n", indent, "", strings.Join(painted, columnGap)) // Flush reports the first error
}

func (p printer) blankLine() {
	p.line(0)
}
