package sweep

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// visitKey is a place whatever the API version. An empty namespace stands for all.
type visitKey struct {
	kind      schema.GroupKind
	namespace string
}

// visit is how the search of a place ended. Until it has, it is neither done nor failed.
type visit struct {
	resource source.Resource
	done     bool
	err      error
}

// reserve claims a place for a search, and reports false if it was claimed before.
func (u *search) reserve(resource source.Resource, namespace string) bool {
	u.mutex.Lock()
	defer u.mutex.Unlock()

	kind := resource.Kind.GroupKind()
	_, here := u.visits[visitKey{kind, namespace}]
	_, everywhere := u.visits[visitKey{kind: kind}]
	if here || everywhere {
		return false
	}
	u.visits[visitKey{kind, namespace}] = visit{resource: resource}
	return true
}

// record notes how the search of a place ended.
func (u *search) record(resource source.Resource, namespace string, err error) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.visits[visitKey{resource.Kind.GroupKind(), namespace}] = visit{resource: resource, done: err == nil, err: err}
}

// recordUnresolved notes a place whose kind could not be resolved. A kind that does not exist has no objects, which
// is as good as a search.
func (u *search) recordUnresolved(place place, err error) {
	if errors.Is(err, source.ErrNotFound) {
		err = nil
	}
	if !source.IsLikelyNamespaced(place.Kind.GroupKind()) {
		place.Namespace = ""
	}
	if resource := (source.Resource{Kind: place.Kind}); u.reserve(resource, place.Namespace) {
		u.record(resource, place.Namespace, err)
	}
}

// searched returns the places that were searched to the end. Namespaces with the same kinds share an entry.
func (u *search) searched() []report.Search {
	kinds := map[string][]string{}
	for key, v := range u.visits {
		if v.done {
			kinds[key.namespace] = append(kinds[key.namespace], key.kind.String())
		}
	}

	searched := []report.Search{}
	entries := map[string]int{}
	for _, namespace := range slices.Sorted(maps.Keys(kinds)) {
		slices.Sort(kinds[namespace])
		if namespace == "" {
			searched = append(searched, report.Search{Kinds: kinds[namespace]})
			continue
		}

		list := strings.Join(kinds[namespace], " ")
		if _, known := entries[list]; !known {
			entries[list] = len(searched)
			searched = append(searched, report.Search{Kinds: kinds[namespace]})
		}
		entry := &searched[entries[list]]
		entry.Namespaces = append(entry.Namespaces, namespace)
	}
	return searched
}

// searchGap is a place whose search failed.
type searchGap struct {
	Resource  source.Resource
	Namespace string
	Err       error
}

// gaps returns the places whose search failed, other than by the end of the scan.
func (u *search) gaps() []searchGap {
	var gaps []searchGap
	for key, v := range u.visits {
		if v.err != nil && !source.IsCutShort(v.err) {
			gaps = append(gaps, searchGap{Resource: v.resource, Namespace: key.namespace, Err: v.err})
		}
	}
	return gaps
}

// notesOnGaps returns the notes that tell a report's reader of the gaps: one for each namespace and reason.
func notesOnGaps(gaps []searchGap) []report.Note {
	type reason struct {
		namespace string
		code      report.Code
	}
	byReason := map[reason][]source.Resource{}
	for _, gap := range gaps {
		key := reason{gap.Namespace, source.CodeOf(gap.Err)}
		byReason[key] = append(byReason[key], gap.Resource)
	}

	var notes []report.Note
	for key, resources := range byReason {
		notes = append(notes, note(key.namespace, key.code, resources))
	}
	return notes
}

// note returns the note on some kinds that were not searched in a namespace, for one reason.
func note(namespace string, code report.Code, resources []source.Resource) report.Note {
	var kinds, plurals []string
	for _, r := range resources {
		kinds = append(kinds, r.Kind.Kind)
		plurals = append(plurals, r.String())
	}
	slices.Sort(kinds)
	slices.Sort(plurals)
	kinds = slices.Compact(kinds)

	where := ""
	if namespace != "" {
		where = " in namespace " + namespace
	}
	var why string
	switch code {
	case report.CodeForbidden:
		why = "forbidden; grant list on " + strings.Join(plurals, ", ")
	case report.CodeNotChecked:
		why = "the files hold none"
	default:
		why = "they could not be listed"
	}

	message := fmt.Sprintf("These kinds were not searched for unlisted or attached objects%s: %s (%s).",
		where, strings.Join(kinds, ", "), why)
	return report.Note{Topic: report.TopicUnlisted, Kinds: kinds, Namespace: namespace, Message: message}
}
