package render

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"text/template/parse"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/chart"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/yamltext"
)

// To learn which line of a template wrote what, a copy of the template is rendered that prints a mark before all that it
// writes. A mark is the number of the template's line, between two private-use characters. The marks are then taken out of
// the output again, and their offsets kept.

const (
	// tracedSuffix ends the name of a template's copy.
	tracedSuffix       = ".traced"
	markStart, markEnd = "\ue000", "\ue001"
	markFormat         = markStart + "%d" + markEnd
)

// Trace is the output of one template, with the line that wrote each part of it.
type Trace struct {
	output *yamltext.Text
	// marks is sorted by offset, and not empty.
	marks []mark
}

// mark says that the output from an offset up to the next mark was written by a line of the template.
type mark struct{ offset, line int }

// Trace renders the chart, and returns the traces of the named templates. It leaves out one whose output is not YAML.
//
// The marked copies are added to the job's chart, which is thereby changed. They stand beside their templates, so that
// whatever includes a template sees no marks.
func (j Job) Trace(cluster Cluster, templates []string) (map[string]*Trace, error) {
	for _, c := range withSubcharts(j.Chart) {
		var copies []*chart.File
		for _, template := range c.Templates {
			if slices.Contains(templates, fullName(c, template)) {
				marked := withMarks(string(template.Data))
				copies = append(copies, &chart.File{Name: template.Name + tracedSuffix, Data: []byte(marked)})
			}
		}
		c.Templates = append(slices.Clip(c.Templates), copies...)
	}

	files, err := j.renderTemplates(cluster)
	if err != nil {
		return nil, err
	}

	traces := map[string]*Trace{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(templates))) {
		if trace := readMarks(files[name+tracedSuffix]); trace != nil {
			traces[name] = trace
		}
	}
	return traces, nil
}

// TraceOf returns the trace of a file that is no template, such as one in the crds folder. It is nil unless that is YAML.
func TraceOf(content string) *Trace {
	return readMarks(fmt.Sprintf(markFormat, 1) + string(markLines(content, 1)))
}

// Line returns the template's line that wrote a field of an object. If the object lacks the field, it is the line of the
// nearest parent, and depth says how many steps of the path lead there. The line is 0 unless the template renders exactly
// one object of that kind and name.
func (t *Trace) Line(kind, name string, path field.Path) (line, depth int) {
	var objects []*yaml.Node
	for _, document := range t.output.Documents {
		if textAt(document, "kind") == kind && textAt(document, "metadata", "name") == name {
			objects = append(objects, document)
		}
	}
	if len(objects) != 1 {
		return 0, 0
	}

	place := yamltext.Find(objects[0], path)
	offset := t.output.Offset(place.Head)
	next := sort.Search(len(t.marks), func(i int) bool { return t.marks[i].offset > offset })
	return t.marks[max(0, next-1)].line, place.Depth
}

func textAt(document *yaml.Node, keys ...string) string {
	return yamltext.Find(document, field.Keys(keys...)).Value.Value
}

// withMarks returns a template with a mark before each action and each line of text, and without its `define` blocks. The
// marks go into the parsed template: in its text, one would stop `{{-` from trimming.
func withMarks(source string) string {
	tree := parse.New("template")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(source, "", "", map[string]*parse.Tree{}); err != nil {
		return "" // the rendering reports it
	}

	markList(tree.Root, source)
	return tree.Root.String()
}

// markList puts a mark before each node of a list, at any depth. source is the template's text.
func markList(list *parse.ListNode, source string) {
	if list == nil {
		return
	}

	var marked []parse.Node
	for _, node := range list.Nodes {
		line := 1 + strings.Count(source[:node.Position()], "\n")
		marked = append(marked, &parse.TextNode{Text: fmt.Appendf(nil, markFormat, line)}, node)

		if text, isText := node.(*parse.TextNode); isText {
			text.Text = markLines(string(text.Text), line)
		}
		if branch := branchOf(node); branch != nil {
			markList(branch.List, source)
			markList(branch.ElseList, source)
		}
	}
	list.Nodes = marked
}

// branchOf returns the condition and the bodies of an if, a range or a with, and nil for any other node.
func branchOf(node parse.Node) *parse.BranchNode {
	switch typed := node.(type) {
	case *parse.IfNode:
		return &typed.BranchNode
	case *parse.RangeNode:
		return &typed.BranchNode
	case *parse.WithNode:
		return &typed.BranchNode
	default:
		return nil
	}
}

// markLines puts a mark after each line of a text that begins in the given line. The last mark also keeps a brace at the
// text's end from joining the braces of the next action.
func markLines(text string, number int) []byte {
	var marked []byte
	for line := range strings.Lines(text) {
		if strings.HasSuffix(line, "\n") {
			number++
		}
		marked = append(marked, line...)
		marked = fmt.Appendf(marked, markFormat, number)
	}
	return marked
}

// readMarks takes the marks out of a template's output. It returns nil if there are none, or if the rest is not YAML.
func readMarks(marked string) *Trace {
	var marks []mark
	var output strings.Builder
	for rest, hasMore := marked, true; hasMore; {
		var text string
		text, rest, hasMore = strings.Cut(rest, markStart)
		output.WriteString(text)

		digits, after, isClosed := strings.Cut(rest, markEnd)
		if line, err := strconv.Atoi(digits); err == nil && isClosed {
			marks, rest = append(marks, mark{offset: output.Len(), line: line}), after
		} else if hasMore {
			output.WriteString(markStart) // the template's own character
		}
	}

	text, err := yamltext.Parse(output.String())
	if err != nil || len(marks) == 0 {
		return nil
	}
	return &Trace{output: text, marks: marks}
}
