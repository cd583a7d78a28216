package adopt

import (
	"maps"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"

	"github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/yamltext"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// entryPresenters holds the presenter of each entry whose release had findings. A presenter knows that release's secrets.
type entryPresenters map[*desired.Entry]mask.Presenter

// patchOf returns the patch from the saved files to a draft. It quotes no line that may hold a secret, and leaves out the
// files that git could not patch without one.
func patchOf(draft helmfile.Draft, presenters entryPresenters) ([]byte, unpatchable, error) {
	edits := draft.Edits()
	files := slices.SortedFunc(maps.Keys(edits), func(a, b *helmfile.File) int { return strings.Compare(a.Path, b.Path) })

	var patch []byte
	leftOut := unpatchable{}
	for _, file := range files {
		edited, err := udiff.Apply(file.Content, edits[file])
		if err != nil {
			return nil, nil, err
		}
		change := fileChange{
			Path:   file.Path,
			Raw:    file.Raw,
			Before: file.Content,
			After:  edited,
			Secret: secretLines(file, presenters),
		}
		ofFile, err := change.Patch()
		if err != nil {
			leftOut[file] = err
		}
		patch = append(patch, ofFile...)
	}
	return patch, leftOut, nil
}

// secretLines returns the numbers, from 0, of the lines of a YAML file that a patch must not quote.
//
// Those are the lines that any presenter would mask. The inline values of an entry without a presenter count too, since it is
// not known which of them its chart puts into a Secret.
func secretLines(file *helmfile.File, presenters entryPresenters) map[int]bool {
	// The lines as plain text, which takes in the comments.
	secret := map[int]bool{}
	for i, line := range strings.Split(file.Content, "\n") {
		secret[i] = presenters.masksText(line)
	}

	// The values under their keys. The file has been parsed before, so that cannot fail now.
	parsed, _ := yamltext.Parse(file.Content)
	for _, document := range parsed.Documents {
		var root any
		_ = document.Decode(&root)

		walkScalars(document.Content[0], nil, func(path field.Path, node *yaml.Node) {
			isOfOtherEntry := isInlineValue(path) && !presenters.hasEntryAt(file.Path, entryLine(document, path))
			if !isOfOtherEntry && !presenters.masksValue(field.Get[values.Table](root), path, node.Value) {
				return
			}

			lastLine := strings.Count(file.Content[:parsed.End(node)], "\n")
			for line := node.Line - 1; line <= lastLine; line++ {
				secret[line] = true
			}
		})
	}
	return secret
}

// masksText reports whether any presenter would mask a part of a text.
func (p entryPresenters) masksText(text string) bool {
	for _, presenter := range p {
		if presenter.View.Text(text) != text {
			return true
		}
	}
	return false
}

// masksValue reports whether any presenter would mask the value at a path of a document.
func (p entryPresenters) masksValue(document values.Table, path field.Path, value string) bool {
	for _, presenter := range p {
		presenter.After = document
		if presenter.Show(diff.Change{Type: report.TypeAdded, Path: path, Actual: value}).Redacted {
			return true
		}
	}
	return false
}

// hasEntryAt reports whether there is a presenter for the entry that begins on a line of a file.
func (p entryPresenters) hasEntryAt(file string, line int) bool {
	for entry := range p {
		if at := entry.Source; at != nil && at.File == file && at.Line == line {
			return true
		}
	}
	return false
}

// isInlineValue reports whether a path in a helmfile leads to a value inside an entry, such as releases[0].values[0].key.
func isInlineValue(path field.Path) bool {
	if len(path) <= 4 || path[0].Key != "releases" {
		return false
	}
	return slices.Contains([]string{"values", "set", "setString"}, path[2].Key)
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
