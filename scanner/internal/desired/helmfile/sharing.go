package helmfile

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/scanner/internal/desired"
)

// This file says who else deploys from a file. A scan sees one environment, so no draft can prove that an edit leaves the
// others alone. In doubt a file counts as shared.

const otherEnvironments = "the helmfile's other environments"

// sharersOf returns who reads one of an entry's files besides the state's own releases, or nothing.
func (s *State) sharersOf(e *entry, environments []string, file *File) string {
	d := e.document
	var sources []*source
	if d.isBuilt() {
		sources = s.sources[seen[string]{d.origin(), anyEnvironment}]
	}

	switch {
	case e.isInSeveralEnvironments(sources) && !e.isOwnFile(file, environments, sources):
		return otherEnvironments
	case file.Path == d.file.Path:
		return ""
	default:
		return s.otherHelmfileNaming(d, file.Path)
	}
}

// isInSeveralEnvironments reports whether another environment may deploy the entry as another release.
func (e *entry) isInSeveralEnvironments(sources []*source) bool {
	d := e.document
	if !d.isBuilt() && (e.KubeContext != "" || d.KubeContext != "" || d.HelmDefaults.KubeContext != "") {
		return false // they all deploy this very release
	}

	names := map[string]bool{}
	for _, each := range d.siblings {
		for name := range each.Environments {
			names[name] = true
		}
	}
	// A helmfile can have an environment of any name, by naming it with a template.
	if slices.ContainsFunc(sources, func(s *source) bool { return s.namesEnvironment }) {
		names[defaultEnvironment] = true
	}
	return len(names) > 1
}

// isOwnFile reports whether only one environment reads a file: a template picks it, its path has the environment's name, and
// no other file is a link to it.
func (e *entry) isOwnFile(file *File, environments []string, sources []*source) bool {
	info, _ := os.Stat(file.Path) // SameFile takes nil for another file
	isPicked := false
	for _, s := range sources {
		if s.Path == file.Path {
			// An environment's values can go into every release.
			isPicked = !slices.Contains(s.patterns, file.Path) && !slices.Contains(e.document.environmentFiles(anyEnvironment), file.Path)
		} else if os.SameFile(info, s.info) {
			return false
		}
	}

	// The release's name can have an environment's in it.
	path, _ := filepath.Rel(e.document.folder, file.Path)
	return isPicked && slices.ContainsFunc(environments, func(name string) bool {
		return desired.HasWhole(path, name) && (!desired.HasWhole(e.Name, name) || desired.HasWhole(strings.Replace(path, e.Name, "", 1), name))
	})
}

var releasesKey = regexp.MustCompile(`(?m)^releases:`)

// otherHelmfileNaming returns a helmfile that names a path and is not part of the state, or nothing. It looks where teams keep
// one for each environment: beside the document's, and for a path outside its folder, in the folders beside that.
func (s *State) otherHelmfileNaming(d *document, path string) string {
	places := []neighbourhood{{d.file.Path, d.index, filepath.Join(d.folder, "*.y*ml*")}}
	if inside, err := filepath.Rel(d.folder, path); err != nil || !filepath.IsLocal(inside) {
		places = append(places, neighbourhood{d.file.Path, d.index, filepath.Join(d.folder, "..", "*", "helmfile*")})
	}

	for _, place := range places {
		named, _ := s.namedByOthers.Get(place, func() (map[string]string, error) { return s.pathsNamedByOthers(d, place.pattern), nil })
		if other := named[path]; other != "" {
			return other
		}
	}
	return ""
}

// neighbourhood is the files that match a pattern, as seen from one document of a file.
type neighbourhood struct {
	file     string
	document int
	pattern  string
}

// pathsNamedByOthers maps each path to the first other helmfile that matches a pattern and names it.
func (s *State) pathsNamedByOthers(d *document, pattern string) map[string]string {
	own := d.origin()
	isSource := map[string]bool{}
	for _, source := range s.sources[seen[string]{own, anyEnvironment}] {
		for _, name := range source.patterns {
			isSource[name] = true
		}
	}

	named := map[string]string{}
	for _, other := range regularFiles(pattern) {
		isOwn := strings.TrimSuffix(other, ".gotmpl") == strings.TrimSuffix(own, ".gotmpl")
		if isOwn || isSource[other] || s.files[other] != nil {
			continue
		}
		raw, _ := new(reader).readBounded(other) // what cannot be read names nothing
		file := decodeFile(other, raw)
		if !releasesKey.MatchString(file.Content) || file.isBuilt() || file.Content == s.files[d.file.Path].Content {
			continue
		}
		for _, name := range patternsIn(file.Content) {
			path := Relative(resolvePath(filepath.Dir(other), name))
			named[path] = cmp.Or(named[path], other)
		}
	}
	return named
}
