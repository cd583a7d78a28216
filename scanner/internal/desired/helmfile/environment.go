package helmfile

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/yamltext"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// The output of `helmfile -e NAME build` does not say which environment it is for. This file works that out from what the
// environment left in it.

const (
	defaultEnvironment = "default"
	// environmentVariable is what helmfile reads in place of -e.
	environmentVariable = "HELMFILE_ENVIRONMENT"
)

var environmentName = regexp.MustCompile(`\{\{-? *\$?\.Environment\.Name *-?\}\}`)

// environmentsOf returns the sorted names of the environments that a document may be for. There is at least one.
func (r *reader) environmentsOf(d *document) []string {
	if !d.isBuilt() {
		return []string{defaultEnvironment}
	}
	all, isKnown := r.state.environments[d.file]
	if !isKnown {
		if all = r.inferEnvironments(d.siblings); r.isFirst {
			r.state.environments[d.file] = all
		}
	}
	return all[d.index]
}

// inferEnvironments is environmentsOf for each document of a file. What one tells holds for the others, unless they disagree, as
// the joined output of several builds does.
func (r *reader) inferEnvironments(documents []*document) [][]string {
	names := []string{defaultEnvironment}
	for _, d := range documents {
		names = slices.AppendSeq(names, maps.Keys(d.Environments))
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))

	own := make([][]string, len(documents))
	common := func() []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return slices.ContainsFunc(own, func(each []string) bool { return !slices.Contains(each, name) })
		})
	}
	for i, d := range documents {
		own[i] = narrow(names, func(name string) bool { return r.isNamedIn(d, name) })
	}

	// A helmfile can override the values of one that it includes, so those do not speak against a name.
	named, isNested := common(), slices.ContainsFunc(documents, func(d *document) bool { return !isEmpty(&d.Helmfiles) })
	for i, d := range documents {
		if isNested && len(named) > 0 {
			own[i] = named
		}
		own[i] = r.withBestValues(d, own[i])
	}

	if agreed := narrow(common(), func(name string) bool { return name == os.Getenv(environmentVariable) }); len(agreed) > 0 {
		return slices.Repeat([][]string{agreed}, len(documents))
	}
	return own
}

// narrow returns the names that fit, or all if none does.
func narrow(names []string, fits func(string) bool) []string {
	if len(names) > 1 {
		if fitting := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !fits(name) }); len(fitting) > 0 {
			return fitting
		}
	}
	return names
}

// isNamedIn reports whether a word of the helmfile that has {{ .Environment.Name }} in it came out with the given name, as a
// path or a namespace.
func (r *reader) isNamedIn(d *document, name string) bool {
	const mark = "\x00"
	results := slices.Concat(d.listedFiles(), d.environmentFiles(anyEnvironment), []string{d.Namespace})
	for i := range d.Releases {
		for _, key := range []string{"name", "namespace"} {
			results = append(results, textAt(&d.Releases[i], key))
		}
	}

	for _, s := range r.sourcesOf(d.origin(), anyEnvironment) {
		if !s.namesEnvironment {
			continue
		}
		text := environmentName.ReplaceAllString(quotedAction.ReplaceAllString(commentLine.ReplaceAllString(s.Content, ""), ""), mark)
		words := strings.FieldsFunc(action.ReplaceAllString(text, "*"), func(c rune) bool { return strings.ContainsRune(" \t\r\n\"',[]{}", c) })
		for _, word := range words {
			if !strings.Contains(word, mark) || strings.Trim(word, "*"+mark) == "" {
				continue
			}
			word = strings.ReplaceAll(word, mark, name)
			if slices.ContainsFunc(results, func(result string) bool {
				return matches(word, result) || matches(Relative(d.resolvePath(word)), result)
			}) {
				return true
			}
		}
	}
	return false
}

// withBestValues returns the environments whose own values best explain those that a document was built with. One whose
// values cannot all be read stays, unless the document lacks a key of it.
func (r *reader) withBestValues(d *document, names []string) []string {
	if len(names) == 1 {
		return names
	}
	text, _ := yaml.Marshal(d.RenderedValues) // they come from YAML
	rendered, _ := parseValues(text)

	scores, isOpen := map[string]int{}, map[string]bool{}
	for _, name := range names {
		environment := d.Environments[name]
		own, isWhole := r.readEnvironmentValues(d, slices.Concat(d.DefaultValues, environment.Values))
		scores[name], isOpen[name] = 0, !isWhole || len(environment.Secrets) > 0

		field.Path{}.Walk(own, func(path field.Path, value any) {
			switch used, isSet := path.Lookup(rendered); {
			case field.IsComposite(value) || value == nil:
			case !isSet && !values.LeadsIntoList(path):
				scores[name]--
				isOpen[name] = false
			case reflect.DeepEqual(value, used):
				scores[name]++
			}
		})
	}

	best := slices.Max(slices.Collect(maps.Values(scores)))
	return narrow(names, func(name string) bool { return scores[name] == best || isOpen[name] })
}

// readEnvironmentValues merges the items that are maps or plain files. isWhole is false if there are others.
func (r *reader) readEnvironmentValues(d *document, items []yaml.Node) (merged values.Table, isWhole bool) {
	isWhole = true
	for _, item := range items {
		file, node := d.file, yamltext.Resolve(&item)
		if node.Kind == yaml.ScalarNode {
			path := Relative(d.resolvePath(node.Value))
			sources := r.sourcesOf(d.origin(), anyEnvironment)
			i := slices.IndexFunc(sources, func(s *source) bool { return s.Path == path && !s.isTemplate() })
			if i < 0 {
				isWhole = false
				continue
			}
			file = sources[i].File
			if text, err := file.parse(); err == nil && len(text.Documents) > 0 {
				node = text.Documents[0]
			}
		}

		table, err := parseInlineValues(file, node)
		merged, isWhole = values.Merge(merged, table), isWhole && err == nil
	}
	return merged, isWhole
}

// environmentContext returns the kubeContext of a document's environment. If that is in doubt, it returns none, and says so in
// a note. In helmfile, any other kubeContext beats it, even that of helmDefaults.
func (r *reader) environmentContext(d *document) string {
	contexts := map[string]bool{}
	var named []string
	names := r.environmentsOf(d)
	for _, name := range names {
		context := d.Environments[name].KubeContext
		contexts[context] = true
		if context != "" {
			named = append(named, name+" is for the context "+context)
		}
	}
	if len(contexts) == 1 {
		return d.Environments[names[0]].KubeContext
	}

	note := fmt.Sprintf("The output of `helmfile build` does not say which environment it is for, so it was taken to be for "+
		"this cluster, although %s. Name the environment in %s.", strings.Join(named, ", and "), environmentVariable)
	if !slices.Contains(r.state.Notes, note) {
		r.state.Notes = append(r.state.Notes, note)
	}
	return ""
}
