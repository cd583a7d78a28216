package helmfile

import (
	"os"

	"go.yaml.in/yaml/v3"

	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/textfile"
	"github.com/driftscan/driftscan/internal/yamltext"
)

// The output of `helmfile build` does not say which files went into it, and a template cannot be parsed. So this file reads a
// helmfile as text, and takes whatever looks like the path of a file for one. It can take too many, and misses one with another
// extension, or that helmfile loads unasked.

// maxSources bounds the files that are looked at for one helmfile.
const maxSources = 5000

var (
	action = regexp.MustCompile(`\{\{[^{}]*\}\}`)
	// pathLike matches a path, in which an action has been replaced with a star.
	pathLike = regexp.MustCompile(`[\w.*/@+~-]+\.(?:ya?ml|json|gotmpl|hcl|tpl)\b`)
	// wholeReference matches a reference of vals up to the end of its line.
	wholeReference = regexp.MustCompile(`ref\+[\w-]+://.*`)
	// environmentsSection matches the key `environments` with all that is indented under it, and indentedKey captures a line's
	// indentation and key.
	environmentsSection = regexp.MustCompile(`(?m)^environments:.*(?:\n(?:[ #\r].*|\{\{.*|$))*\n?`)
	indentedKey         = regexp.MustCompile(`^( +)["']?([^\s#][^:#]*?)["']?:(?:\s|$)`)
	// quotedAction matches what leaves an action to helmfile's second pass, as in {{`{{ .Release.Name }}`}}.
	quotedAction = regexp.MustCompile("\\{\\{-? *`|` *-?\\}\\}")
)

// source is a file that a helmfile may draw on.
type source struct {
	*File
	// patterns holds the ways in which the file is named, with a star for each action.
	patterns []string
	// info is nil if the file has gone since it was read.
	info os.FileInfo
	// namesEnvironment says that the file reads .Environment.Name.
	namesEnvironment bool
}

// anyEnvironment stands for all environments at once.
const anyEnvironment = ""

// seen is something as one environment sees it.
type seen[T comparable] struct {
	of T
	by string
}

// sharedPart matches what other parts of a template can refer to: an anchor, or a variable.
var sharedPart = regexp.MustCompile(`&\w|:=`)

// seenBy returns a template's text with an environment's name filled in, and without what `environments` gives only to others.
func seenBy(environment, text string) string {
	if environment == anyEnvironment {
		return text
	}
	text = environmentName.ReplaceAllLiteralString(text, environment)
	return environmentsSection.ReplaceAllStringFunc(text, func(section string) string {
		var kept, block strings.Builder
		indent, isOthers := "", false
		flush := func() {
			if !isOthers || sharedPart.MatchString(block.String()) {
				kept.WriteString(block.String())
			}
			block.Reset()
		}
		for line := range strings.Lines(section) {
			if key := indentedKey.FindStringSubmatch(line); key != nil && (indent == "" || indent == key[1]) {
				flush()
				indent, isOthers = key[1], key[2] != environment && !strings.Contains(key[2], openTemplate)
			} else if strings.HasPrefix(strings.TrimPrefix(line, indent), openTemplate) {
				flush() // an action here can begin another environment
				isOthers = false
			}
			block.WriteString(line)
		}
		flush()
		return kept.String()
	})
}

// patternsIn returns the paths that a text seems to name, with a star for each action.
func patternsIn(text string) []string {
	text = wholeReference.ReplaceAllString(commentLine.ReplaceAllString(text, ""), "")
	text = quotedAction.ReplaceAllString(text, "")

	// An action can name a file too, as readFile does.
	inActions := strings.NewReplacer("%s", "*", "%v", "*").Replace(strings.Join(action.FindAllString(text, -1), " "))
	return pathLike.FindAllString(action.ReplaceAllString(text, "*")+" "+inActions, -1)
}

// sourcesOf returns a helmfile and the files that it may draw on, as an environment sees them, or nil if it cannot be read. They are
// always today's.
func (r *reader) sourcesOf(helmfile, environment string) []*source {
	helmfile = Relative(helmfile)
	key := seen[string]{helmfile, environment}
	if known, isKnown := r.state.sources[key]; isKnown || !r.isFirst {
		return known
	}

	var found []*source
	byPath := map[string]*source{}
	visit := func(pattern, path string) {
		if byPath[path] == nil && len(found) < maxSources {
			if raw, err := r.readBounded(path); err == nil {
				info, _ := os.Stat(path)
				file := newFile(path, raw, seenBy(environment, string(textfile.Decode(raw))))
				byPath[path] = &source{File: file, info: info, namesEnvironment: strings.Contains(file.Content, ".Environment.Name")}
				found = append(found, byPath[path])
			}
		}
		if known := byPath[path]; known != nil && !slices.Contains(known.patterns, pattern) {
			known.patterns = append(known.patterns, pattern)
		}
	}

	visit(helmfile, helmfile)
	tried := map[string]bool{}
	for i := 0; i < len(found); i++ { //nolint:intrange // found grows on the way
		if found[i].isBuilt() {
			continue
		}
		for _, name := range patternsIn(found[i].Content) {
			for _, folder := range []string{filepath.Dir(helmfile), filepath.Dir(found[i].Path)} {
				pattern := Relative(resolvePath(folder, name))
				if tried[pattern] {
					continue
				}
				tried[pattern] = true
				for _, path := range regularFiles(pattern) {
					visit(pattern, path)
				}
			}
		}
	}

	found = slices.DeleteFunc(found, func(s *source) bool { return s.isBuilt() })
	r.state.sources[key] = found
	return found
}

// sourcesAbove returns the sources of a built document's helmfile, and of those that may include it, which are printed after it.
func (r *reader) sourcesAbove(d *document, environment string) []*source {
	var all []*source
	for _, each := range d.siblings[d.index:] {
		if each == d || !isEmpty(&each.Helmfiles) {
			all = append(all, r.sourcesOf(each.origin(), environment)...)
		}
	}
	return all
}

// regularFiles returns the files that match a pattern, without folders, pipes and devices.
func regularFiles(pattern string) []string {
	matches, _ := filepath.Glob(pattern) // a bad pattern matches nothing
	var paths []string
	for _, match := range matches {
		if info, err := os.Stat(match); err == nil && info.Mode().IsRegular() {
			paths = append(paths, Relative(match))
		}
	}
	return paths
}

// builtFrom returns the files that helmfile may have evaluated to build a document for an environment: its sourcesAbove, without the
// values files that helmfile left for the deploy. It returns nil if the helmfile is not at hand.
func (r *reader) builtFrom(d *document, environment string) []*File {
	key := seen[*document]{d, environment}
	if known, isKnown := r.state.builtFrom[key]; isKnown || !r.isFirst {
		return known
	}

	var listed, ofOwn, ofAny []string
	for _, each := range d.siblings {
		listed = append(listed, each.listedFiles()...)
		ofOwn = append(ofOwn, each.environmentFiles(environment)...)
		ofAny = append(ofAny, each.environmentFiles(anyEnvironment)...)
	}
	isForValues := map[string]bool{}
	for _, path := range listed {
		isForValues[path] = true
	}
	isEvaluated := func(pattern string) bool {
		if _, isKnown := isForValues[pattern]; !isKnown {
			isForValues[pattern] = slices.ContainsFunc(listed, func(path string) bool { return matches(pattern, path) })
		}
		return !isForValues[pattern]
	}

	var files []*File
	if r.sourcesOf(d.origin(), environment) != nil {
		for _, s := range r.sourcesAbove(d, environment) {
			// A star can match another environment's file.
			isOthers := slices.Contains(ofAny, s.Path) && !slices.Contains(s.patterns, s.Path)
			if slices.Contains(ofOwn, s.Path) || !isOthers && slices.ContainsFunc(s.patterns, isEvaluated) {
				files = append(files, s.File)
			}
		}
	}
	if raw, err := r.readBounded(d.lockPath()); err == nil && files != nil {
		files = append(files, decodeFile(d.lockPath(), raw))
	}
	r.state.builtFrom[key] = files
	return files
}

// statesNamespace reports whether the helmfile of a built document gives a namespace as it is, and not by a template.
func (r *reader) statesNamespace(d *document, namespace string) bool {
	sources := r.sourcesOf(d.origin(), anyEnvironment)
	return len(sources) > 0 && sources[0].namespacesIn()[namespace]
}

var namespaceLine = regexp.MustCompile(`(?m)\bnamespace: *["']?([a-z0-9-]+)["']? *(?:[,#}\r]|$)`)

// namespacesIn returns the namespaces that a text gives as they are, outside `environments`.
func namespacesIn(text string) map[string]bool {
	found := map[string]bool{}
	for _, match := range namespaceLine.FindAllStringSubmatch(environmentsSection.ReplaceAllString(text, ""), -1) {
		found[match[1]] = true
	}
	return found
}

func matches(pattern, path string) bool {
	isMatch, _ := filepath.Match(pattern, path) // a bad pattern matches nothing
	return isMatch
}

// origin returns the path of the helmfile that a document was built from, or else that of its own file.
func (d *document) origin() string {
	if !d.isBuilt() {
		return d.file.Path
	}
	return Relative(d.resolvePath(filepath.Base(d.FilePath)))
}

func (d *document) findListedFiles() []string {
	var paths []string
	for i := range d.Releases {
		var spec releaseSpec
		_ = d.Releases[i].Decode(&spec) // the entry gets its error when it is read
		paths = append(paths, d.pathsIn(spec.ValuesPathPrefix, spec.Values, spec.Secrets)...)
	}
	return paths
}

// environmentFiles returns the paths of the files that give an environment its values.
func (d *document) environmentFiles(environment string) []string {
	paths := d.pathsIn("", d.DefaultValues)
	for name, each := range d.Environments {
		if environment == name || environment == anyEnvironment {
			paths = append(paths, d.pathsIn("", each.Values, each.Secrets)...)
		}
	}
	return paths
}

// pathsIn returns the items of some lists that are paths.
func (d *document) pathsIn(prefix string, lists ...[]yaml.Node) []string {
	var paths []string
	for _, item := range slices.Concat(lists...) {
		if node := yamltext.Resolve(&item); node.Kind == yaml.ScalarNode {
			paths = append(paths, Relative(d.resolvePath(prefix+node.Value)))
		}
	}
	return paths
}
