package compare

import (
	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
)

// alternatives matches the fields that exclude a sibling: a variable's valueFrom, and the handlers of a probe or a hook.
var alternatives = field.MustParse("**.env[*].valueFrom", "**.{httpGet,tcpSocket,grpc,exec,sleep}")

// takesPlaceOf reports whether an addition stands where a removed field stood, as a variable's valueFrom does for its
// value. To undo only the addition would leave neither.
func takesPlaceOf(added, removed diff.Change) bool {
	if added.Type != report.TypeAdded || removed.Type != report.TypeRemoved {
		return false
	}
	return alternatives.Match(added.Path) && added.Path.Parent().Pointer() == removed.Path.Parent().Pointer()
}
