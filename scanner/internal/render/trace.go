package render

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"text/template/parse"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/chart"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/yamltext"
)

// A traced template prints the number of its own line before all that it writes, between two private-use characters.
const (
	tracedSuffix = ".traced"
	lineMark     = "\ue000%d\ue001"
)

var lineMarks = regexp.MustCompile("\ue000([0-9]+)\ue001")

// Trace is what one template rendered, with the line that wrote each part of it.
type Trace struct {
	output *yamltext.Text
	marks  []mark
}

// mark says that the output from an offset on was written by a line.
type mark struct{ offset, line int }

// Trace renders the chart, and returns the trace of each of the named templates that has one. The traced copy of a
// template is rendered beside it, so that whatever includes the template sees no marks. It changes the job's chart.
func (j Job) Trace(cluster Cluster, templates []string) (map[string]*Trace, error) {
	eachChart(j.Chart, func(c *chart.Chart) {
		for _, template := range c.Templates {
			if slices.Contains(templates, c.ChartFullPath()+"/"+template.Name) {
				traced := &chart.File{Name: template.Name + tracedSuffix, Data: []byte(withMarks(string(template.Data)))}
				c.Templates = append(slices.Clip(c.Templates), traced)
			}
		}
	})
	files, err := j.files(cluster)
	if err != nil {
		return nil, err
	}

	traces := map[string]*Trace{}
	for _, name := range templates {
		if trace := readMarks(files[name+tracedSuffix]); trace != nil {
			traces[name] = trace
		}
	}
	return traces, nil
}

// withMarks returns a template without its definitions, and with a mark before each action and each line of text. It
// marks the parsed template: in its text, a mark would stop `{{-` from trimming.
func withMarks(source string) string {
	tree := parse.New("template")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(source, "", "", map[string]*parse.Tree{}); err != nil {
		return "" // the rendering reports it
	}
	markList(tree.Root, source)
	return tree.Root.String()
}

func markList(list *parse.ListNode, source string) {
	if list == nil {
		return
	}
	var marked []parse.Node
	for _, node := range list.Nodes {
		line := 1 + strings.Count(source[:node.Position()], "\n")
		marked = append(marked, &parse.TextNode{Text: fmt.Appendf(nil, lineMark, line)}, node)

		var branch parse.BranchNode
		switch typed := node.(type) {
		case *parse.TextNode:
			typed.Text = markLines(string(typed.Text), line)
		case *parse.IfNode:
			branch = typed.BranchNode
		case *parse.RangeNode:
			branch = typed.BranchNode
		case *parse.WithNode:
			branch = typed.BranchNode
		}
		markList(branch.List, source)
		markList(branch.ElseList, source)
	}
	list.Nodes = marked
}

// markLines puts a mark after each line of a text. The last one also keeps a brace from joining the next action's.
func markLines(text string, number int) (marked []byte) {
	for line := range strings.Lines(text) {
		number += strings.Count(line, "\n")
		marked = fmt.Appendf(append(marked, line...), lineMark, number)
	}
	return marked
}

// readMarks takes the marks out of a template's output. It returns nil if the rest is not YAML.
func readMarks(marked string) *Trace {
	trace := &Trace{}
	var output strings.Builder
	end := 0
	for _, at := range lineMarks.FindAllStringSubmatchIndex(marked, -1) {
		output.WriteString(marked[end:at[0]])
		line, _ := strconv.Atoi(marked[at[2]:at[3]]) // the pattern admits only digits
		trace.marks = append(trace.marks, mark{offset: output.Len(), line: line})
		end = at[1]
	}
	output.WriteString(marked[end:])

	var err error
	if trace.output, err = yamltext.Parse(output.String()); err != nil || len(trace.marks) == 0 {
		return nil
	}
	return trace
}

// TraceOf returns the trace of a file that is no template, such as one of the crds folder, or nil.
func TraceOf(content string) *Trace {
	return readMarks(fmt.Sprintf(lineMark, 1) + string(markLines(content, 1)))
}

// Line returns the line that wrote an object's field, or as much of its path as the object has: depth counts those
// steps. The line is 0 unless the template renders exactly one object of that kind and name.
func (t *Trace) Line(kind, name string, path field.Path) (line, depth int) {
	objects := slices.DeleteFunc(slices.Clone(t.output.Documents), func(document *yaml.Node) bool {
		return yamltext.Find(document, field.Keys("kind")).Value.Value != kind || yamltext.Find(document, field.Keys("metadata", "name")).Value.Value != name
	})
	if len(objects) != 1 {
		return 0, 0
	}

	place := yamltext.Find(objects[0], path)
	offset := t.output.Offset(place.Head)
	after := sort.Search(len(t.marks), func(i int) bool { return t.marks[i].offset > offset })
	return t.marks[max(0, after-1)].line, place.Depth
}
