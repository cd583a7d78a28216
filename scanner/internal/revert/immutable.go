package revert

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/immutable"
)

// IsImmutable reports whether the server is known to refuse a change to the field.
func IsImmutable(resource report.Resource, path field.Path, live map[string]any) bool {
	return immutable.Restricts(schema.GroupKind{Group: resource.Group(), Kind: resource.Kind}, path, live)
}

var alternatives = field.MustParse("**.env[*].valueFrom", "**.{httpGet,tcpSocket,grpc,exec,sleep}")

// TakesPlaceOf reports whether an addition stands where a removed field stood, as a variable's valueFrom does for its
// value. To undo only the addition would leave neither.
func TakesPlaceOf(added, removed diff.Change) bool {
	return added.Type == report.TypeAdded && removed.Type == report.TypeRemoved && alternatives.Match(added.Path) &&
		added.Path.Parent().Pointer() == removed.Path.Parent().Pointer()
}
