package helmfile

import (
	"os"

	"go.yaml.in/yaml/v3"

	"path/filepath"
	"regexp"
	"slices"
	"strings"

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

// patternsIn returns the paths that a text seems to name, with a star for each action.
func patternsIn(text string) []string {
	text = wholeReference.ReplaceAllString(commentLine.ReplaceAllString(text, ""), "")
	text = quotedAction.ReplaceAllString(text, "")

	// An action can name a file too, as readFile does.
	inActions := strings.NewReplacer("%s", "*", "%v", "*").Replace(strings.Join(action.FindAllString(text, -1), " "))
	return pathLike.FindAllString(action.ReplaceAllString(text, "*")+" "+inActions, -1)
}

// sourcesOf returns a helmfile and the files that it may draw on, or nil if it cannot be read. They are always today's.
func (r *reader) sourcesOf(helmfile string) []*source {
	helmfile = Relative(helmfile)
	if known, isKnown := r.state.sources[helmfile]; isKnown || !r.isFirst {
		return known
	}

	var found []*source
	byPath := map[string]*source{}
	visit := func(pattern, path string) {
		if byPath[path] == nil && len(found) < maxSources {
			if raw, err := r.readBounded(path); err == nil {
				info, _ := os.Stat(path)
				file := decodeFile(path, raw)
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
	r.state.sources[helmfile] = found
	return found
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

// builtFrom returns the files that helmfile may have evaluated to build a document: the sources of its helmfile and of the
// outermost one, without the values files that it left for the deploy. It returns nil if the helmfile is not at hand.
func (r *reader) builtFrom(d *document) []*File {
	if known, isKnown := r.state.builtFrom[d]; isKnown || !r.isFirst {
		return known
	}

	var listed, ofEnvironments []string
	for _, each := range d.siblings {
		listed = append(listed, each.listedFiles()...)
		ofEnvironments = append(ofEnvironments, each.environmentFiles()...)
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
	if own := r.sourcesOf(d.origin()); own != nil {
		for _, s := range slices.Concat(own, r.sourcesOf(d.siblings[len(d.siblings)-1].origin())) {
			if slices.ContainsFunc(s.patterns, isEvaluated) || slices.Contains(ofEnvironments, s.Path) {
				files = append(files, s.File)
			}
		}
	}
	if raw, err := r.readBounded(d.lockPath()); err == nil && files != nil {
		files = append(files, decodeFile(d.lockPath(), raw))
	}
	r.state.builtFrom[d] = files
	return files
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

// environmentFiles returns the paths of the files that give the environments their values.
func (d *document) environmentFiles() []string {
	paths := d.pathsIn("", d.DefaultValues)
	for _, environment := range d.Environments {
		paths = append(paths, d.pathsIn("", environment.Values, environment.Secrets)...)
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
