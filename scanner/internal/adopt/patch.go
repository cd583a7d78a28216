package adopt

import (
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/gitpatch"
	"github.com/driftscan/driftscan/scanner/internal/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/values"
	"github.com/driftscan/driftscan/scanner/internal/yamltext"
)

// patchOf returns the patch from the saved files to a draft. It quotes no line in which a presenter finds a secret.
func patchOf(draft helmfile.Draft, presenters map[*helmfile.Release]values.Presenter) (patch []byte, _ error) {
	edits := draft.Edits()
	files := slices.SortedFunc(maps.Keys(edits), func(a, b *helmfile.File) int { return strings.Compare(a.Path, b.Path) })
	for _, file := range files {
		edited, err := udiff.Apply(file.Content, edits[file])
		if err != nil {
			return nil, err
		}
		change := gitpatch.Change{Path: file.Path, Raw: file.Raw, Before: file.Content, After: edited, Secret: secretLines(file, presenters)}
		patch = append(patch, change.Patch()...)
	}
	return patch, nil
}

// secretLines returns the numbers, from 0, of the lines of a YAML text that hold what any presenter would mask.
// So do the values of any other release's entry, of which nobody knows where its chart puts them.
func secretLines(file *helmfile.File, byEntry map[*helmfile.Release]values.Presenter) map[int]bool {
	content := file.Content
	presenters := slices.Collect(maps.Values(byEntry))
	isKnownEntry := map[int]bool{}
	for entry := range byEntry {
		if entry.Entry != nil && entry.Entry.File == file.Path {
			isKnownEntry[entry.Entry.Line] = true
		}
	}

	secret := map[int]bool{}
	lines := strings.Split(content, "\n")
	for _, p := range presenters {
		for i, line := range lines {
			secret[i] = secret[i] || p.Masker.Text(line) != line
		}
	}

	text, _ := yamltext.Parse(content) // it has been read once
	for _, document := range text.Documents {
		var root any
		_ = document.Decode(&root) // as above
		eachScalar(document.Content[0], nil, func(path field.Path, node *yaml.Node) {
			isForeign := isInlineValue(path) && !isKnownEntry[yamltext.Find(document, path[:2]).Head.Line]
			isHidden := isForeign || slices.ContainsFunc(presenters, func(p values.Presenter) bool {
				p.After = field.Get[values.Table](root)
				return p.Show(diff.Change{Type: report.TypeAdded, Path: path, Actual: node.Value}).Redacted
			})
			last := strings.Count(content[:text.End(node)], "\n")
			for line := node.Line - 1; isHidden && line <= last; line++ {
				secret[line] = true
			}
		})
	}
	return secret
}

// isInlineValue reports whether a path leads to a value that stands in a helmfile's entry.
func isInlineValue(path field.Path) bool {
	return len(path) > 4 && path[0].Key == "releases" && slices.Contains([]string{"values", "set", "setString"}, path[2].Key)
}

// eachScalar visits the plain values under a node. One that an alias repeats is visited under each of its paths.
func eachScalar(node *yaml.Node, path field.Path, visit func(field.Path, *yaml.Node)) {
	node = yamltext.Resolve(node)
	for i, child := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode:
			eachScalar(child, path.With(field.Step{IsItem: true, Index: i, DeclaredIndex: i}), visit)
		case i%2 == 1:
			eachScalar(child, path.With(field.Step{Key: node.Content[i-1].Value}), visit)
		}
	}
	if node.Kind == yaml.ScalarNode && node.Value != "" && len(path) > 0 {
		visit(path, node)
	}
}
