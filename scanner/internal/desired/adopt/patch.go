package adopt

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/yamltext"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/desired/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// errQuotesUnscanned is a reason why a change has no patch. It is written to follow the file's name.
var errQuotesUnscanned = errors.New("cannot be patched without quoting the values of a release that was not scanned")

// secrets knows which lines of the saved files a patch must not quote.
type secrets struct {
	state *helmfile.State
	// scanned holds the release of each entry that the scan has read, and drifted marks those that have findings.
	scanned map[*desired.Entry]*desired.Release
	drifted map[*desired.Entry]bool

	// listed holds the entries by where they begin.
	listed map[report.Source][]*desired.Entry

	// The rest are caches. A presenter can cost the loading of a chart, and most are never needed.
	presenters map[*desired.Entry]mask.Presenter
	ofDrifted  func() crowd
	crowds     map[string]crowd
	lines      map[*helmfile.File]withheldLines
}

// withheldLines holds the numbers, from 0, of a file's lines that a patch must not quote.
type withheldLines struct {
	// masked are those that a report would mask. all adds the inline values of the entries that were not scanned, since it
	// is not known which of them the chart puts into a Secret.
	masked, all map[int]bool
	// ends holds the offset after each line break.
	ends []int
}

// lineAt returns the number of the line that an offset is in.
func (w withheldLines) lineAt(offset int) int { return sort.SearchInts(w.ends, offset+1) }

func newSecrets(state *helmfile.State, releases *Releases) *secrets {
	s := &secrets{
		state: state, scanned: map[*desired.Entry]*desired.Release{}, drifted: map[*desired.Entry]bool{},
		listed: map[report.Source][]*desired.Entry{},
	}
	for _, release := range releases.byRef {
		s.scanned[release.Entry] = release
	}
	for _, entry := range state.Entries {
		if entry.Source != nil {
			s.listed[*entry.Source] = append(s.listed[*entry.Source], entry)
		}
	}
	s.forget()
	return s
}

// forget empties the caches.
func (s *secrets) forget() {
	s.presenters = map[*desired.Entry]mask.Presenter{}
	s.crowds = map[string]crowd{}
	s.lines = map[*helmfile.File]withheldLines{}
	s.ofDrifted = sync.OnceValue(func() crowd {
		return s.crowdOf(slices.DeleteFunc(slices.Clone(s.state.Releases), func(r *helmfile.Release) bool { return !s.drifted[r.Entry] }))
	})
}

// patchOf returns the patch that makes some changes to the saved files, or the reason why one of them has none.
func (s *secrets) patchOf(changes []helmfile.Change, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	var patch []byte
	for _, each := range changes {
		withheld := s.linesOf(each.File)
		change := fileChange{Change: each, FirstLine: withheld.lineAt(each.Start), Secret: withheld.all}
		ofFile, err := change.Patch()
		if err != nil {
			// If the masked lines alone allow a patch, an entry that was not scanned is the reason.
			change.Secret = withheld.masked
			_, err = change.Patch()
			return nil, fmt.Errorf("%s %w", each.File.Path, cmp.Or(err, errQuotesUnscanned))
		}
		patch = append(patch, ofFile...)
	}
	return patch, nil
}

// isWithheld reports whether a patch must not quote the line at an offset of a file.
func (s *secrets) isWithheld(file *helmfile.File, offset int) bool {
	lines := s.linesOf(file)
	return lines.all[lines.lineAt(offset)]
}

// linesOf returns the lines of a YAML file that a patch must not quote.
func (s *secrets) linesOf(file *helmfile.File) withheldLines {
	if lines, isKnown := s.lines[file]; isKnown {
		return lines
	}
	w := withheldLines{masked: map[int]bool{}}
	for offset, b := range []byte(file.Content) {
		if b == '\n' {
			w.ends = append(w.ends, offset+1)
		}
	}

	owners := map[int]*desired.Entry{}
	for _, release := range s.state.Users(file.Path) {
		if own, start, end, ok := release.Span(); ok && own == file {
			for line := w.lineAt(start); line <= w.lineAt(end-1); line++ {
				owners[line] = release.Entry
			}
		}
	}

	// The lines as plain text, which takes in the comments.
	for i, line := range strings.Split(file.Content, "\n") {
		w.masked[i] = s.witnessesOf(file, owners[i]).masksText(line)
	}
	w.all = maps.Clone(w.masked)

	// The values under their keys. The file has been parsed before, so that cannot fail now.
	parsed, _ := yamltext.Parse(file.Content)
	for _, document := range parsed.Documents {
		var root any
		_ = document.Decode(&root)
		table := field.Get[values.Table](root)

		walkScalars(document.Content[0], nil, func(path field.Path, node *yaml.Node) {
			// A value that an alias brings into an entry is judged as that entry's too.
			var owner *desired.Entry
			if len(owners) > 0 && len(path) > 1 && path[0].Key == "releases" {
				owner = owners[w.lineAt(parsed.Offset(yamltext.Find(document, path[:2]).Head))]
			}
			isMasked, isDoubted := s.witnessesOf(file, owner).masksValue(table, path, node.Value), false
			if isInlineValue(path) && !isMasked {
				isMasked, isDoubted = s.judgeInline(file, entryLine(document, path), valueKey(table, path), node.Value)
			}
			if !isMasked && !isDoubted {
				return
			}

			for line := w.lineAt(parsed.Offset(node)); line <= w.lineAt(parsed.End(node)); line++ {
				w.masked[line] = w.masked[line] || isMasked
				w.all[line] = true
			}
		})
	}

	s.lines[file] = w
	return w
}

// judgeInline reports whether an inline value is masked by its own release, and whether that release was not scanned. The
// value has a key among the release's values, and its entry begins on a line of a file.
func (s *secrets) judgeInline(file *helmfile.File, line int, key field.Path, value string) (isMasked, isDoubted bool) {
	entries := s.listed[report.Source{File: file.Path, Line: line}]
	for _, entry := range entries {
		release := s.scanned[entry]
		if release == nil {
			isDoubted = true
		} else if key != nil {
			presenter := s.presenterOf(entry)
			if hasUnreadSecret(release) {
				presenter.ReadBySecrets = []field.Path{key}
			}
			isMasked = isMasked || witnesses{own: []mask.Presenter{presenter}}.masksValue(nil, key, value)
		}
	}
	return isMasked, isDoubted || len(entries) == 0
}

// hasUnreadSecret reports whether a release has a Secret whose template was not read, and so may take any value. Without the
// chart, a scan reads the templates in Helm's record only if the values differ.
func hasUnreadSecret(release *desired.Release) bool {
	if _, err := release.Chart.Renderer(); err == nil || len(release.ValuePaths) > 0 {
		return false
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(release.Stored())), func(o *render.Object) bool { return o.IsSecret() })
}

// presenterOf returns the presenter of an entry that was scanned.
func (s *secrets) presenterOf(entry *desired.Entry) mask.Presenter {
	if _, isKnown := s.presenters[entry]; !isKnown {
		s.presenters[entry] = s.scanned[entry].Presenter()
	}
	return s.presenters[entry]
}

// layerDepth is the length of the path to a layer in a helmfile, such as releases[0].values[0] or releases[0].set[0].
const layerDepth = 4

// isInlineValue reports whether a path in a helmfile leads to a value inside an entry, such as releases[0].values[0].key.
func isInlineValue(path field.Path) bool {
	if len(path) <= layerDepth || path[0].Key != "releases" {
		return false
	}
	return slices.Contains([]string{"values", "set", "setString"}, path[2].Key)
}

// valueKey returns where a path in a helmfile leads among the values of its entry. It returns nil if that is no one value.
func valueKey(document values.Table, path field.Path) field.Path {
	switch {
	case len(path) < layerDepth:
		return nil
	case path[2].Key == "values":
		return path[layerDepth:]
	case path.Last().Key == "name":
		return nil
	default:
		item, _ := path[:layerDepth].Lookup(document)
		return values.Key(field.Parse(field.Get[string](item, "name")))
	}
}

// entryLine returns the first line of the entry that holds an inline value.
func entryLine(document *yaml.Node, inlineValue field.Path) int {
	return yamltext.Find(document, inlineValue[:2]).Head.Line
}

// walkScalars visits the scalars under a node that are not empty. One that an alias repeats is visited under each path.
func walkScalars(node *yaml.Node, path field.Path, visit func(field.Path, *yaml.Node)) {
	node = yamltext.Resolve(node)
	if node.Kind == yaml.ScalarNode && node.Value != "" && len(path) > 0 {
		visit(path, node)
	}

	for i, child := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode:
			walkScalars(child, path.With(field.Step{IsItem: true, Index: i, DeclaredIndex: i}), visit)
		case i%2 == 1:
			// The children of a map are its keys and values in turn.
			key := node.Content[i-1].Value
			walkScalars(child, path.With(field.Step{Key: key}), visit)
		}
	}
}
