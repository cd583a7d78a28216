package helmfile

import (
	"fmt"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
	kyaml "sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/yamltext"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// Layer is one source of a release's values: a document of a values file, a map in the entry, or an item of its `set`.
type Layer struct {
	desired.Layer

	// file is where the layer is written. It is nil if that could not be opened.
	file *File
	// document is the index of the layer's document in the file.
	document int
	// path leads to the layer within that document, as releases[0].values[1] does. It is empty for a values file.
	path field.Path
	// isRendered says that the layer stands in a values file that is a template.
	isRendered bool
	// isRewritten says that the layer is a values file which helmfile reads as YAML 1.2.
	isRewritten bool
	// sharers, unless it is nil, returns who else deploys from the file, or nothing.
	sharers func() string
	// resolved holds those values of Table that helmfile may have resolved from a secret. They are compared, and never shown.
	resolved values.Table
	// isSetItem says that the layer is an item of `set`, `setString` or `env`.
	isSetItem bool
}

// These are the reasons why a value cannot be read. They are worded to follow "since".
const (
	reasonEncrypted    = "the value is in `secrets`, which are not decrypted"
	reasonReference    = "the value is a `ref+` reference, which is not resolved"
	reasonVariable     = "the value comes from the environment of helmfile"
	reasonComputed     = "the value is a `ref+` reference, or a template takes it from a program, the clock or chance"
	reasonKeyReference = "a key of the values is a `ref+` reference, which can stand for any"
	reasonRemote       = "a values file is not local"
)

// isValuesFile reports whether the layer is a whole document of a file, as opposed to a part of an entry.
func (l Layer) isValuesFile() bool { return len(l.path) == 0 }

// IsEditable reports whether a draft can change the layer: it is not encrypted, and stands in a file that a person keeps for
// this environment alone.
func (l Layer) IsEditable() bool {
	if l.file == nil || l.file.isPipe || l.IsGenerated {
		return false
	}
	return l.Reason != reasonEncrypted && l.Reason != reasonVariable && l.sharedWith() == ""
}

// sharedWith returns who else deploys from the layer's file, or nothing.
func (l Layer) sharedWith() string {
	if l.sharers == nil {
		return ""
	}
	return l.sharers()
}

// line returns the line that gives a path which the layer sets, or nil for a pipe.
func (l Layer) line(path field.Path) *report.Source {
	if l.isRendered {
		return l.file.source(lineInTemplate(l.file.Content, path))
	}
	if l.isSetItem {
		path = field.Keys("value")
	}
	return l.file.source(l.find(path).Head.Line)
}

// depthOf counts how many of a key's first steps the layer has.
func (l Layer) depthOf(key field.Path) int {
	for depth := range key {
		if _, isSet := key[:depth+1].Lookup(l.Table); !isSet {
			return depth
		}
	}
	return len(key)
}

// find follows a path through the file's YAML, from where the layer is written.
func (l Layer) find(path field.Path) yamltext.Place {
	return yamltext.Find(l.file.parsed().Documents[l.document], slices.Concat(l.path, path))
}

// parseValues reads a document as Helm does, which is as YAML 1.1. An empty document gives an empty table.
func parseValues(document []byte) (values.Table, error) {
	var table values.Table
	if err := kyaml.Unmarshal(document, &table); err != nil {
		return nil, err
	}
	if table == nil {
		return values.Table{}, nil
	}
	return table, nil
}

// parseInlineValues reads a map in a helmfile as Helm gets it. helmfile reads YAML 1.2, in which `yes` is text, and writes
// the map to a new file for Helm. See createTempValuesFile in
// https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/state/state.go
func parseInlineValues(file *File, node *yaml.Node) (values.Table, error) {
	var decoded any
	if err := decode(file, node, &decoded); err != nil {
		return nil, err
	}

	var table values.Table
	rewritten, err := yaml.Marshal(decoded)
	if err == nil {
		table, err = parseValues(rewritten)
	}
	if err != nil {
		return nil, fmt.Errorf("the values in line %d cannot be stored as JSON", node.Line)
	}
	return table, nil
}

// valsReference matches a value that helmfile looks up with its library vals, such as `ref+vault://db/password`.
var valsReference = regexp.MustCompile(`ref\+[\w-]+://`)

// setTable gives the layer its table, and notes the references in it as unread.
func (l *Layer) setTable(table values.Table) {
	l.Table, l.Unread = table, nil
	l.Reason = reasonReference

	hasReferenceAsKey := false
	field.Path{}.Walk(table, func(path field.Path, value any) {
		if text, _ := value.(string); valsReference.MatchString(text) {
			l.Unread = append(l.Unread, slices.Clone(path))
		}
		hasReferenceAsKey = hasReferenceAsKey || len(path) > 0 && valsReference.MatchString(path.Last().Key)
	})
	if hasReferenceAsKey {
		l.Layer = desired.Layer{Reason: reasonKeyReference, IsSecret: true, NeedsHelm4: l.NeedsHelm4, IsGenerated: l.IsGenerated}
	}
}
