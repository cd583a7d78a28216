package helmfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/yamltext"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
)

// Read reads helmfiles, or the output of `helmfile build`, with the values files that they name. The path - is stdin. pipes, which
// can be nil, holds the bytes of other pipes, which the caller has read already.
func Read(stdin io.Reader, pipes map[string][]byte, paths ...string) (*State, error) {
	r := &reader{stdin: stdin, given: map[string]*File{}}
	for path, raw := range pipes {
		file := decodeFile(Relative(path), raw)
		file.isPipe, r.given[file.Path] = true, file
	}
	return newState(r, func(r *reader) error {
		for _, path := range paths {
			if err := r.readHelmfile(path); err != nil {
				return err
			}
		}
		markDuplicates(r.state.Releases)
		r.state.ListsAlike = r.state.listsAlike
		return nil
	})
}

// Of returns a state without a helmfile: that of one release, whose values are in the given files.
func Of(release report.ReleaseRef, chart desired.ChartSource, valueFiles []string) (*State, error) {
	return newState(&reader{}, func(r *reader) error {
		if r.past != nil && r.past.release.Name != release.Name {
			return nil
		}
		entry := &Release{Entry: &desired.Entry{Name: release.Name, Namespace: release.Namespace, Chart: chart}}
		for _, path := range valueFiles {
			layers, err := r.readValuesFile(path)
			if err != nil {
				return err
			}
			entry.layers = append(entry.layers, layers...)
		}

		entry.Files = r.takeOpened()
		r.state.add(entry)
		r.state.Names = valueFiles
		return nil
	})
}

// reader fills one state.
type reader struct {
	state *State
	// stdin can be nil.
	stdin io.Reader
	// given holds files to take in place of those on disk, by their paths.
	given map[string]*File
	// draft and past, unless they are nil, give the files in place of the disk.
	draft *Draft
	past  *past
	// survey, unless it is nil, comes from an earlier reading.
	survey *survey
	// isFirst says that there is no earlier reading. Only the first writes to the survey.
	isFirst bool
	// opened holds the paths that have been asked for since the current entry began.
	opened []string
}

// newState gives the reader an empty state, and returns it once load has filled it.
func newState(r *reader, load func(*reader) error) (*State, error) {
	r.state = &State{files: map[string]*File{}, load: load, survey: r.survey}
	r.state.Reread = r.state.reread
	if r.isFirst = r.survey == nil; r.isFirst {
		r.state.survey = &survey{
			first:   r.state,
			sources: map[seen[string]][]*source{}, builtFrom: map[seen[*document]][]*File{},
			environments: map[*File][][]string{}, clearTexts: map[*document]*clearText{},
		}
	}
	if err := load(r); err != nil {
		return nil, err
	}
	return r.state, nil
}

// readHelmfile adds the releases of a file to the state. A file that is given twice counts once.
func (r *reader) readHelmfile(path string) error {
	file, err := r.open(path)
	if err != nil {
		return err
	}
	if slices.Contains(r.state.Names, file.Path) {
		return nil
	}
	r.state.Names = append(r.state.Names, file.Path)

	documents, err := file.documents()
	if err != nil && (strings.Contains(file.Content, "releases") || errors.As(err, new(needsHelmfileError))) {
		return err
	}
	// If this counted as no releases, the empty output of a command that failed would pass for a clean scan.
	if !slices.ContainsFunc(documents, func(d *document) bool { return d.Releases != nil || d.isBuilt() }) {
		return fmt.Errorf("%s has no `releases:` list, and is not Terraform's JSON; "+
			"give a helmfile, or the output of `helmfile build` or `terraform show -json`", file)
	}

	var refusals []error
	first := len(r.state.Releases)
	for _, d := range documents {
		for _, index := range r.wanted(d) {
			release, err := r.readRelease(d, index, &d.Releases[index])
			if err != nil {
				return err
			}
			r.state.add(release)
			if errors.As(release.Err, new(needsHelmfileError)) {
				refusals = append(refusals, release.Err)
			}
		}
	}

	// If every entry needs helmfile, so does the file.
	if len(refusals) > 0 && len(refusals) == len(r.state.Releases)-first {
		return refusals[0]
	}
	return nil
}

// textAt returns the text under a key of an entry, without decoding the rest.
func textAt(entry *yaml.Node, key string) string {
	if place := yamltext.Find(entry, field.Keys(key)); place.Depth == 1 {
		return place.Value.Value
	}
	return ""
}

// takeOpened returns the sorted paths that have been asked for, whether or not the files exist.
func (r *reader) takeOpened() []string {
	paths := slices.DeleteFunc(r.opened, func(path string) bool { return r.state.files[path] != nil && r.state.files[path].isPipe })
	r.opened = nil
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// markDuplicates gives an error to the entries that would install one release, and to those among which only a condition chooses.
// Two files may list a release alike, as the builds of two environments do with one that they share.
func markDuplicates(releases []*Release) {
	type identity struct {
		context, namespace, name string
		presence                 desired.Presence
	}

	seen := map[identity][]*Release{}
	for _, release := range releases {
		if release.Presence.IsAbsent() {
			continue
		}

		id := identity{release.Context, release.Namespace, release.Name, release.Presence}
		earlier := seen[id]
		seen[id] = append(earlier, release)
		if len(earlier) == 0 {
			continue
		}

		first, previous := earlier[0], earlier[len(earlier)-1]
		if previous.entry.document.file == release.entry.document.file || !previous.deploysAs(release) {
			remedy := "keep one, or give each its kubeContext"
			if release.Presence == desired.Undecided {
				remedy = "give the output of `helmfile build`, which evaluates their conditions"
			}
			err := fmt.Errorf("it is listed twice for one namespace and context, in %s and in %s; %s",
				previous.location(), release.location(), remedy)
			first.Err, release.Err = cmp.Or(first.Err, err), cmp.Or(release.Err, err)
		}
	}
}

// deploysAs reports whether two entries give the same chart, flags and values.
func (r *Release) deploysAs(other *Release) bool {
	isSame := func(a, b desired.Layer) bool { return reflect.DeepEqual(a.Table, b.Table) }
	return r.Err == nil && other.Err == nil && reflect.DeepEqual(r.Chart, other.Chart) && r.Flags == other.Flags &&
		slices.EqualFunc(r.Layers, other.Layers, isSame)
}

// location says where the release is listed, for an error.
func (r *Release) location() string {
	if r.Source == nil {
		return r.entry.document.file.String()
	}
	return r.Source.String()
}

// Over returns a state in which another deployer's entry has one more values file, which is empty and exists only in memory. A draft
// of that state can give the entry any values.
func Over(entry *desired.Entry) (*State, error) {
	const path = "values in memory"
	return newState(&reader{given: map[string]*File{path: decodeFile(path, nil)}}, func(r *reader) error {
		release := &Release{Entry: &desired.Entry{Name: entry.Name, Namespace: entry.Namespace, Chart: entry.Chart}}
		for _, layer := range entry.Layers {
			release.layers = append(release.layers, Layer{Layer: layer})
		}

		layers, err := r.readValuesFile(path)
		release.layers = append(release.layers, layers...)
		r.state.add(release)
		return err
	})
}
