package adopt

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/yamltext"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/desired/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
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

	// presenters and lines are caches. A presenter can cost the loading of a chart, and most are never needed.
	presenters map[*desired.Entry]mask.Presenter
	lines      map[*helmfile.File]withheldLines
}

// withheldLines holds the numbers, from 0, of a file's lines that a patch must not quote.
type withheldLines struct {
	// masked are those that a report would mask. all adds the inline values of the entries that were not scanned, since it
	// is not known which of them the chart puts into a Secret.
	masked, all map[int]bool
}

func newSecrets(state *helmfile.State, releases *Releases) *secrets {
	s := &secrets{state: state, scanned: map[*desired.Entry]*desired.Release{}, drifted: map[*desired.Entry]bool{}}
	for _, release := range releases.byRef {
		s.scanned[release.Entry] = release
	}
	s.forget()
	return s
}

// forget empties the caches.
func (s *secrets) forget() {
	s.presenters = map[*desired.Entry]mask.Presenter{}
	s.lines = map[*helmfile.File]withheldLines{}
}

// patchOf returns the patch from the saved files to a draft, or the reason why one of the files has none.
func (s *secrets) patchOf(draft helmfile.Draft) ([]byte, error) {
	edits := draft.Edits()
	files := slices.SortedFunc(maps.Keys(edits), func(a, b *helmfile.File) int { return strings.Compare(a.Path, b.Path) })

	var patch []byte
	for _, file := range files {
		edited, err := udiff.Apply(file.Content, edits[file])
		if err != nil {
			return nil, err
		}

		withheld := s.linesOf(file)
		change := fileChange{Path: file.Path, Raw: file.Raw, Before: file.Content, After: edited, Secret: withheld.all}
		ofFile, err := change.Patch()
		if err != nil {
			// If the masked lines alone allow a patch, an entry that was not scanned is the reason.
			change.Secret = withheld.masked
			_, err = change.Patch()
			return nil, fmt.Errorf("%s %w", file.Path, cmp.Or(err, errQuotesUnscanned))
		}
		patch = append(patch, ofFile...)
	}
	return patch, nil
}

// linesOf returns the lines of a YAML file that a patch must not quote.
func (s *secrets) linesOf(file *helmfile.File) withheldLines {
	if lines, isKnown := s.lines[file]; isKnown {
		return lines
	}

	// The lines as plain text, which takes in the comments.
	known := s.witnessesOf(file)
	masked := map[int]bool{}
	for i, line := range strings.Split(file.Content, "\n") {
		masked[i] = known.masksText(line)
	}
	all := maps.Clone(masked)

	// The values under their keys. The file has been parsed before, so that cannot fail now.
	parsed, _ := yamltext.Parse(file.Content)
	for _, document := range parsed.Documents {
		var root any
		_ = document.Decode(&root)
		table := field.Get[values.Table](root)

		walkScalars(document.Content[0], nil, func(path field.Path, node *yaml.Node) {
			isMasked, isDoubted := known.masksValue(table, path, node.Value), false
			if isInlineValue(path) && !isMasked {
				isMasked, isDoubted = s.judgeInline(file, entryLine(document, path), valueKey(table, path), node.Value)
			}
			if !isMasked && !isDoubted {
				return
			}

			lastLine := strings.Count(file.Content[:parsed.End(node)], "\n")
			for line := node.Line - 1; line <= lastLine; line++ {
				masked[line] = masked[line] || isMasked
				all[line] = true
			}
		})
	}

	s.lines[file] = withheldLines{masked: masked, all: all}
	return s.lines[file]
}

// judgeInline reports whether an inline value is masked by its own release, and whether that release was not scanned. The
// value has a key among the release's values, and its entry begins on a line of a file.
func (s *secrets) judgeInline(file *helmfile.File, line int, key field.Path, value string) (isMasked, isDoubted bool) {
	isFound := false
	for _, entry := range s.state.Entries {
		if at := entry.Source; at == nil || at.File != file.Path || at.Line != line {
			continue
		}
		isFound = true

		release := s.scanned[entry]
		if release == nil {
			isDoubted = true
		} else if key != nil {
			presenter := s.presenterOf(entry)
			if hasUnreadSecret(release) {
				presenter.ReadBySecrets = []field.Path{key}
			}
			isMasked = isMasked || witnesses{presenter}.masksValue(nil, key, value)
		}
	}
	return isMasked, isDoubted || !isFound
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

// witnesses holds the presenters that can know a secret of one file.
type witnesses []mask.Presenter

// witnessesOf returns the presenters of the scanned releases that have values in a file, or have findings.
func (s *secrets) witnessesOf(file *helmfile.File) witnesses {
	var all witnesses
	for _, release := range s.state.Releases {
		if s.scanned[release.Entry] != nil && (s.drifted[release.Entry] || release.Reads(file.Path)) {
			all = append(all, s.presenterOf(release.Entry))
		}
	}
	return all
}

// masksText reports whether any presenter would mask a part of a text.
func (w witnesses) masksText(text string) bool {
	return slices.ContainsFunc(w, func(p mask.Presenter) bool { return p.View.Text(text) != text })
}

// masksValue reports whether any presenter would mask the value at a path of a document.
func (w witnesses) masksValue(document values.Table, path field.Path, value any) bool {
	return slices.ContainsFunc(w, func(p mask.Presenter) bool {
		p.After = document
		return p.Show(diff.Change{Type: report.TypeAdded, Path: path, Actual: value}).Redacted
	})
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
