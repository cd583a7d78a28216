package audit

import (
	"strings"

	"github.com/driftscan/driftscan/report"
)

// index finds the attributions that an event concerns. Its keys have no Kind, since an event has the resource in place of
// that. Their Name is empty for a write to a whole collection.
type index map[report.ObjectKey][]*attribution

func newIndex(attributions []*attribution) index {
	byObject := index{}
	for _, a := range attributions {
		key := a.object.Key()
		key.Kind = ""
		byObject[key] = append(byObject[key], a)

		// A missing object may also have been deleted with its whole collection.
		if a.finding.Type == report.TypeMissing {
			key.Name = ""
			byObject[key] = append(byObject[key], a)
		}
	}
	return byObject
}

// dispatch adds a write to each attribution of the object that it wrote to.
func (byObject index) dispatch(e *event) {
	ref := e.ObjectRef
	if ref.Name == "" && e.Verb != verbDeleteCollection {
		return
	}

	// The server takes the namespace from the URL, so a Namespace is logged as being inside itself.
	// https://github.com/kubernetes/apiserver/blob/v0.37.1/pkg/endpoints/request/requestinfo.go#L191-L201
	if ref.APIGroup == "" && ref.Resource == "namespaces" {
		ref.Namespace = ""
	}

	for _, a := range byObject[report.ObjectKey{Group: ref.APIGroup, Namespace: ref.Namespace, Name: ref.Name}] {
		if isPluralOf(ref.Resource, a.object.Kind) {
			a.addWrite(e)
		}
	}
}

// isPluralOf reports whether a resource, such as "networkpolicies", belongs to a kind. A report does not hold the plural.
// But every regular plural keeps all of the kind except its last letter, and is at most two letters longer.
func isPluralOf(resource, kind string) bool {
	if kind == "" {
		return false
	}
	stem := strings.ToLower(kind[:len(kind)-1])
	return strings.HasPrefix(resource, stem) && len(resource) <= len(kind)+2
}
