package helmfile

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/yamltext"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// `helmfile build` leaves a values file that is a template as a path, and gives the environment's values. This file renders
// it from those. helmfile would do that under --embed-values, but it then resolves secrets, and loses where a value stands.
// It also fails then on a missing file that the helmfile's own missingFileHandler allows.

// maxNesting bounds include and tpl.
const maxNesting = 100

// readTemplate returns the layers of a values file that is a template. They must be the same for each environment that the
// entry may be for.
func (r *reader) readTemplate(e *entry, file *File) ([]Layer, error) {
	var first []Layer
	names := r.environmentsOf(e.document)
	for _, name := range names {
		layers, err := r.renderLayers(e, name, file)
		if err != nil {
			return nil, err
		}
		if first == nil {
			first = layers
		} else if !slices.EqualFunc(first, layers, func(a, b Layer) bool { return reflect.DeepEqual(a.Table, b.Table) }) {
			return nil, fmt.Errorf("%s depends on the environment, and the output of `helmfile build` could be for %s; "+
				"build only one, and name it in %s, which helmfile reads too", file, strings.Join(names, " or "), environmentVariable)
		}
	}
	return first, nil
}

// renderLayers renders a template twice. What it cannot know gets another stand-in each time, so the values that differ are
// those that depend on a secret, a program, the clock or chance. They count as unread.
func (r *reader) renderLayers(e *entry, environment string, file *File) ([]Layer, error) {
	var passes [2][]Layer
	var usesProgram bool
	for pass := range passes {
		each := &rendering{reader: r, folder: filepath.Dir(file.Path), pass: pass}
		text, err := each.render(file.Content, e.templateData(environment))
		if err != nil {
			return nil, templateError(file, err)
		}
		if passes[pass], err = layersByHelmfile(decodeFile(file.Path, []byte(text))); err != nil {
			return nil, fmt.Errorf("%s does not render to a map of values without running a program or fetching a secret", file)
		}
		usesProgram = each.usesProgram
	}
	if len(passes[0]) != len(passes[1]) {
		return nil, fmt.Errorf("%s renders differently each time", file)
	}

	layers := passes[0]
	isAnyUnknown := false
	for i := range layers {
		layer := &layers[i]
		layer.file, layer.IsGenerated, layer.isRendered = file, true, true
		field.Path{}.Walk(layer.Table, func(path field.Path, value any) {
			if again, _ := path.Lookup(passes[1][i].Table); !field.IsComposite(value) && again != value {
				layer.Table = values.Set(layer.Table, path, standInPrefix)
				isAnyUnknown = true
			}
		})
		if layer.Table != nil {
			layer.setTable(layer.Table)
		}
		if isAnyUnknown {
			layer.Reason = reasonComputed
		}
	}
	if usesProgram && !isAnyUnknown {
		return nil, fmt.Errorf("%s depends on a program or a secret, and driftscan neither runs nor fetches those", file)
	}
	return layers, nil
}

// templateData returns what a values file's template sees. See createReleaseTemplateData in
// https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/state/state_exec_tmpl.go
func (e *entry) templateData(environment string) map[string]any {
	d := e.document
	given := values.Merge(values.Table{}, values.Clone(d.RenderedValues)) // a template can change it
	return map[string]any{
		"Values": given, "StateValues": given, "Namespace": d.Namespace, "KubeContext": d.KubeContext, "Chart": d.Chart,
		"Environment": map[string]any{"Name": environment, "KubeContext": d.Environments[environment].KubeContext, "Values": given},
		"Release": map[string]any{
			"Name": e.Name, "Namespace": cmp.Or(d.Namespace, e.Namespace), "Labels": e.Labels, "Chart": e.reference(),
			"ChartVersion": e.Version, "KubeContext": cmp.Or(d.KubeContext, e.KubeContext),
		},
	}
}

// rendering is one pass over a template.
type rendering struct {
	reader *reader
	// folder is what the template's paths are relative to.
	folder string
	pass   int
	depth  int
	// usesProgram says that the template has asked for a program's output or for a secret.
	usesProgram bool
}

// render renders a text, with the helpers of the template's folder.
func (g *rendering) render(text string, data any) (string, error) {
	root := template.New(rootName).Option("missingkey=error")
	root.Funcs(g.functions(root))
	for _, path := range regularFiles(filepath.Join(g.folder, "_*.tpl")) {
		helpers, err := g.reader.open(path)
		if err != nil {
			return "", plainError{err}
		}
		if _, err := root.New(path).Parse(helpers.Content); err != nil {
			return "", err
		}
	}
	if _, err := root.Parse(text); err != nil {
		return "", err
	}
	return g.execute(root, rootName, data)
}

// execute runs one template of a set, within the limits.
func (g *rendering) execute(set *template.Template, name string, data any) (string, error) {
	g.depth++
	defer func() { g.depth-- }()
	if g.depth > maxNesting {
		return "", plainError{fmt.Errorf("it nests templates more than %d deep", maxNesting)}
	}

	var out boundedText
	err := set.ExecuteTemplate(&out, name, data)
	return out.String(), err
}

// boundedText takes up to the size of a file.
type boundedText struct{ strings.Builder }

func (b *boundedText) Write(more []byte) (int, error) {
	if b.Len()+len(more) > yamltext.MaxBytes {
		return 0, plainError{fmt.Errorf("it renders to more than %d MiB", yamltext.MaxBytes>>20)}
	}
	return b.Builder.Write(more)
}

// plainError is an error of a template that quotes no value.
type plainError struct{ error }

const rootName = "values"

var (
	templateLine = regexp.MustCompile(`^template: ` + rootName + `(:\d+)`)
	// templateCause matches those causes in the errors of text/template that quote only the template's own words.
	templateCause = regexp.MustCompile(`function "\w+" not defined$|map has no entry for key "\w+"$|error calling \w+`)
)

// templateError words an error of text/template, which can quote a secret.
func templateError(file *File, err error) error {
	place := file.Path
	if match := templateLine.FindStringSubmatch(err.Error()); match != nil {
		place += match[1]
	}
	cause := cmp.Or(templateCause.FindString(err.Error()), "the template has a mistake")
	if plain, isPlain := errors.AsType[plainError](err); isPlain {
		cause = plain.Error()
	}
	return fmt.Errorf("%s cannot be rendered: %s", place, cause)
}

// lineInTemplate returns the line of a template that gives a path, as far as its keys stand at the start of lines.
func lineInTemplate(content string, path field.Path) int {
	lines, line := strings.Split(content, "\n"), 0
	for _, step := range values.Key(path) {
		i := slices.IndexFunc(lines[line:], func(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), step.Key+":") })
		if i < 0 {
			break
		}
		line += i
	}
	return line + 1
}
