package desired

import (
	"cmp"
	"context"
	"os"
	"path"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/render"
	"github.com/driftscan/driftscan/scanner/internal/yamltext"
)

// sources returns by id the line of each drift that rendering can prove one for: that of the values which set the
// field, or else that of a local chart's template.
func (r *Release) sources(ctx context.Context) map[string]*report.Source {
	sources := r.TemplateLines(ctx)
	wanted, err := r.Render(ctx, r.resolved.Values)
	if err != nil {
		return sources
	}

	tracer := newValueTracer(r, wanted.Rendering)
	for _, drift := range r.Drift {
		if key := tracer.keyBehind(ctx, drift); key != nil {
			if line := r.Desired.Line(key, r.Deployed); line != nil {
				sources[drift.ID] = line
			}
		}
	}
	return sources
}

// TemplateLines returns by id the line of a local chart that writes each drifted field. For one that was added, it is the
// line of what holds it, and for a missing object its first.
func (r *Release) TemplateLines(ctx context.Context) map[string]*report.Source {
	lines := map[string]*report.Source{}
	renderer, err := r.Renderer()
	if err != nil || !r.Desired.Chart.IsLocal {
		return lines
	}

	var names []string
	for _, drift := range r.Drift {
		names = append(names, drift.Declared.Template)
	}
	traces, _ := renderer.Trace(ctx, r.revision.Given(), names) // without a trace there is no line
	loaded, _ := r.loadChart()                                  // the renderer has it, but maybe rewritten for Helm 4
	templates := render.Templates(cmp.Or(loaded, renderer.Chart))

	for _, drift := range r.Drift {
		name := drift.Declared.Template
		_, inChart, _ := strings.Cut(name, "/")
		file, content := r.chartFile(inChart)

		// The chart can be an archive, and a subchart can be one, or lie in a folder of another name.
		trace := traces[name]
		switch {
		case content == "":
			continue
		case drift.Declared.Origin == report.OriginCRDs:
			trace = render.TraceOf(content)
		case normalText([]byte(content)) != normalText(templates[name]):
			continue
		}
		if line := lineOf(drift, trace); line > 0 {
			lines[drift.ID] = &report.Source{File: file, Line: line}
		}
	}
	return lines
}

// chartFile returns the path and the text of a local chart's file. The text is empty if there is no such file.
func (r *Release) chartFile(name string) (file, content string) {
	file = path.Join(r.Desired.Chart.Reference, path.Clean("/"+name))
	data, _ := os.ReadFile(file)
	return file, strings.TrimPrefix(string(data), "\ufeff")
}

// lineOf returns the line that a trace, which can be nil, has for a drift, or 0.
func lineOf(drift compare.Drift, trace *render.Trace) int {
	if trace == nil {
		return 0
	}
	at := drift.Change.Path.Declared()
	if drift.Change.Type == report.TypeAdded && at.Last().IsItem {
		at = at.Parent()
	}

	line, depth := trace.Line(drift.Declared.Kind.Kind, drift.Declared.Name, at)
	if depth < len(at) && drift.Declared.IsSecret() && at[0].Key == "data" {
		plain := append(field.Keys("stringData"), at[1:]...)
		if plainLine, plainDepth := trace.Line(drift.Declared.Kind.Kind, drift.Declared.Name, plain); plainDepth > depth {
			line = plainLine
			depth = plainDepth
		}
	}
	// The manifest has the field and this template does not, so it is not the one that was deployed.
	if depth < len(at) && drift.Change.Type != report.TypeAdded {
		return 0
	}
	return line
}

// lineInChart returns the first line of a local chart's file that differs, or nil.
func (r *Release) lineInChart(change chartChange) *report.Source {
	if change.file.Name == "" || change.Type == report.TypeAdded {
		return nil
	}
	file, content := r.chartFile(change.file.Name)
	if content == "" {
		return nil
	}

	if change.keys != nil {
		text, err := yamltext.Parse(content)
		if err != nil || len(text.Documents) == 0 {
			return nil
		}
		return &report.Source{File: file, Line: yamltext.Find(text.Documents[0], change.keys[0]).Head.Line}
	}

	wanted := strings.Split(strings.TrimSuffix(field.Get[string](change.Expected), "\n"), "\n")
	deployed := strings.Split(field.Get[string](change.Actual), "\n")
	line := 1
	for line < min(len(wanted), len(deployed)) && wanted[line-1] == deployed[line-1] {
		line++
	}
	return &report.Source{File: file, Line: line}
}
