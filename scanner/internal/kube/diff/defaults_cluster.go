package diff

import (
	"reflect"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
)

// isOwnName reports whether the value is the object's name, as in a Namespace's label kubernetes.io/metadata.name.
func isOwnName(r *Defaults, u Undeclared) bool {
	return u.Value == r.Object.Resource.Name
}

// isDefaultLimit reports whether a value of a LimitRange follows from the others for the same resource. default comes from
// max, and defaultRequest from default, or else from min.
func isDefaultLimit(r *Defaults, u Undeclared) bool {
	sources := []string{"max"}
	if u.Path.Parent().Last().Key == "defaultRequest" {
		sources = []string{"default", "min"}
	}

	limits := r.liveAncestor(u, 2) // limits[i].default.cpu
	for _, source := range sources {
		if value := field.Get[any](limits, source, u.Path.Last().Key); value != nil {
			return u.Value == value
		}
	}
	return false
}

// isMirroredDataSource reports whether a claim's dataSource or dataSourceRef is a copy of the other, declared one. See
// NormalizeDataSources in https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/api/persistentvolumeclaim/util.go.
func isMirroredDataSource(_ *Defaults, u Undeclared) bool {
	declaresOne := u.DeclaredParent["dataSource"] != nil || u.DeclaredParent["dataSourceRef"] != nil
	return declaresOne && reflect.DeepEqual(u.Parent["dataSource"], u.Parent["dataSourceRef"])
}

// isNameFromKind reports whether the singular or the listKind of a CustomResourceDefinition follows from its kind. See
// https://github.com/kubernetes/apiextensions-apiserver/blob/v0.37.1/pkg/apis/apiextensions/v1/defaults.go.
func isNameFromKind(_ *Defaults, u Undeclared) bool {
	kind, _ := u.Parent["kind"].(string)
	if u.Path.Last().Key == "singular" {
		return u.Value == strings.ToLower(kind)
	}
	return u.Value == kind+"List"
}

// isSetByServer accepts any value. It is for fields that no client can write, such as who sent a signing request.
func isSetByServer(*Defaults, Undeclared) bool {
	return true
}
