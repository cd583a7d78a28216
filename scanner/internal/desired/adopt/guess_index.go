package adopt

import (
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// keyIndex is an index of all the keys that a guess could set, with the values that one release has for them.
type keyIndex struct {
	// keys is sorted by path.
	keys []key
	// templates holds the text of each template, under the name that a manifest gives it.
	templates map[string][]byte
	// subcharts holds the path of each subchart's values.
	subcharts []field.Path
}

// key is a path in the values, which can lead to a map, a list, a list's item or a scalar.
type key struct {
	path field.Path
	// value is nil for a key that only a template mentions.
	value any
	// words are those of the key's own name.
	words []string
}

// newKeyIndex indexes a chart. computed must be [values.Plain] and have the defaults merged in. templates holds the text of each
// template, under the name that a manifest gives it.
func newKeyIndex(computed values.Table, templates map[string][]byte) *keyIndex {
	c := &keyIndex{templates: templates}

	isIndexed := map[string]bool{}
	addKey := func(path field.Path, value any) {
		if isCopiedGlobal(path) || isIndexed[path.Pointer()] {
			return
		}
		isIndexed[path.Pointer()] = true
		c.keys = append(c.keys, key{path: slices.Clone(path), value: value, words: splitWords(keyName(path))})
	}
	field.Path{}.Walk(computed, addKey)

	// Many charts leave a key out of their defaults, or have it only in a comment.
	for name, text := range templates {
		root := valuesRoot(name)
		c.addSubchart(root)
		for _, path := range mentionedKeys(root, text) {
			leadsThroughMaps := len(values.Divergence(computed, nil, path)) == len(path)
			if leadsThroughMaps {
				addKey(path, nil)
			}
		}
	}

	slices.SortFunc(c.keys, func(a, b key) int { return strings.Compare(a.path.Pointer(), b.path.Pointer()) })
	return c
}

// addSubchart records where a subchart's values are. It ignores the empty path, which is that of the top chart.
func (c *keyIndex) addSubchart(root field.Path) {
	isSame := func(other field.Path) bool { return len(other) == len(root) && other.Contains(root) }
	if len(root) > 0 && !slices.ContainsFunc(c.subcharts, isSame) {
		c.subcharts = append(c.subcharts, root)
	}
}

// isCopiedGlobal reports whether a path leads into a subchart's copy of the global values. Helm writes over that copy: see
// coalesceGlobals in https://github.com/helm/helm/blob/v3.22.1/pkg/chartutil/coalesce.go.
func isCopiedGlobal(path field.Path) bool {
	return slices.ContainsFunc(path[1:], func(step field.Step) bool { return step.Key == "global" })
}

// keyName returns the last key of a path. For a path into a list it returns the list's name too, as in "ports port".
func keyName(path field.Path) string {
	throughMaps := values.Key(path)
	if len(throughMaps) == len(path) {
		return path.Last().Key
	}
	return throughMaps.Last().Key + " " + path.Last().Key
}

// valuesRoot returns the path of the values that a template sees as .Values. That is db for app/charts/db/templates/a.yaml,
// and the empty path for a template of the top chart.
func valuesRoot(template string) field.Path {
	parts := strings.Split(template, "/")

	var root field.Path
	for i := 1; i+1 < len(parts) && parts[i] == "charts"; i += 2 {
		root = append(root, field.Step{Key: parts[i+1]})
	}
	return root
}

var valuesReference = regexp.MustCompile(`\.Values\.(\w+(?:\.\w+)*)`)

// mentionedKeys returns the keys that a template writes out as .Values.a.b, each under the root of its chart's values.
func mentionedKeys(root field.Path, template []byte) []field.Path {
	var paths []field.Path
	for _, match := range valuesReference.FindAllSubmatch(template, -1) {
		names := strings.Split(string(match[1]), ".")
		paths = append(paths, slices.Concat(root, field.Keys(names...)))
	}
	return paths
}
