package audit

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/digest"
	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// bearing is what a write says of a finding.
type bearing int

const (
	// An unrelated write cannot have touched the field.
	unrelated bearing = iota
	// An unlikely one counts only if the log has no other.
	unlikely
	mayMake
	// After a write that makes the change it stood, and after one that undoes it, it did not.
	makes
	undoes
)

func (i *inquiry) bearingOf(e *event) bearing {
	f := i.finding
	switch {
	case f.Type == report.TypeMissing:
		return i.bearingOnAbsence(e)
	case e.isDeletion():
		return unrelated
	case f.IsRecordRewritten():
		return when(e.Verb != verbCreate, mayMake)
	case f.Resource == nil:
		return when(e.Verb == verbCreate, makes)
	case f.Field == "" && e.Verb == verbCreate && (i.manager == "" || e.manager() == i.manager):
		return makes
	case f.Field == "":
		return when(i.manager == "" || e.manager() == i.manager, mayMake)
	default:
		return i.bearingOnField(e)
	}
}

func when(holds bool, b bearing) bearing {
	if holds {
		return b
	}
	return unrelated
}

// bearingOnAbsence says what a write does to an object that is now missing.
func (i *inquiry) bearingOnAbsence(e *event) bearing {
	switch e.Verb {
	case verbDelete:
		return mayMake
	case verbDeleteAll:
		// It succeeds whether or not the object is among those that it finds.
		return unlikely
	case verbCreate:
		return undoes
	default:
		if e.ReceivedAt.After(i.existedAt) {
			i.existedAt = e.ReceivedAt
		}
		return unrelated
	}
}

// reach holds all that some of kubectl's commands can write, by the field manager that each sends.
var reach = map[string][]string{
	"kubectl-label":    {"/metadata/labels"},
	"kubectl-annotate": {"/metadata/annotations"},
	"kubectl-rollout":  {"/spec/template", "/spec/paused", "/metadata/annotations"},
	"kubectl-set":      {"/spec/template", "/spec/jobTemplate", "/spec/containers", "/spec/selector", "/subjects", "/metadata/annotations"},
}

const replicas = "/spec/replicas"

func (i *inquiry) bearingOnField(e *event) bearing {
	f := i.finding
	manager := e.manager()
	isScale := e.ObjectRef.Subresource == "scale"
	within, isLimited := reach[manager]
	if (isScale && f.Path != replicas) || (isLimited && !slices.ContainsFunc(within, func(pointer string) bool { return overlap(pointer, f.Path) })) {
		return unrelated
	}

	found := i.bearingOfBody(e)
	isHelm := strings.EqualFold(manager, "helm")
	switch {
	case found == unrelated || found == undoes:
		return found
	case i.manager != "":
		return when(manager == i.manager, found)
	case isHelm && f.Cause != report.CauseHelm:
		return unrelated
	case f.Path == replicas && f.Type != report.TypeRemoved && !isScale && found == mayMake:
		// Only a write through the subresource leaves replicas without an owner.
		return unlikely
	default:
		return found
	}
}

func overlap(a, b string) bool {
	return strings.HasPrefix(a+"/", b+"/") || strings.HasPrefix(b+"/", a+"/")
}

// bearingOfBody says what a request's body does to the field. Without one, the write may have done anything.
func (i *inquiry) bearingOfBody(e *event) bearing {
	var body any
	decoder := json.NewDecoder(strings.NewReader(string(e.RequestObject)))
	decoder.UseNumber()
	if decoder.Decode(&body) != nil || len(i.path) == 0 {
		return mayMake
	}

	if operations, isJSONPatch := body.([]any); isJSONPatch {
		return i.bearingOfOperations(operations)
	}
	// What an object or an apply leaves out, the server can take away or fill in.
	isWhole := e.Verb != verbPatch || (field.Get[string](body, "kind") != "" && i.finding.Type == report.TypeRemoved)
	value, depth := follow(body, i.path)
	switch {
	case depth == len(i.path) && value != nil:
		return i.bearingOfValue(value)
	case isWhole || value == nil:
		return i.bearingOfValue(nil)
	case i.finding.Type == report.TypeRemoved && i.path[depth].IsItem, i.path[depth].IsItem && len(i.path[depth].Selector) == 0:
		// A patch can replace a list as a whole.
		return mayMake
	default:
		return unrelated
	}
}

// follow goes along a path through a body, and returns how many steps it took and what it came to.
func follow(value any, path field.Path) (_ any, depth int) {
	for depth, step := range path {
		next, isFound := field.Path{step}.Lookup(value)
		if step.IsItem {
			items := field.Get[[]any](value)
			at := slices.IndexFunc(items, func(item any) bool { return hasKeys(item, step.Selector) })
			isFound = at >= 0
			next, _ = field.Path{{IsItem: true, Index: max(at, 0)}}.Lookup(items)
		}
		switch {
		case !isFound:
			return value, depth
		case field.Get[string](next, "$patch") == "delete", next == nil:
			return nil, depth + 1
		}
		value = next
	}
	return value, len(path)
}

// hasKeys reports whether an item is the one that a selector names. A body can leave out a key that has a default.
func hasKeys(item any, selector []field.Term) (has bool) {
	for _, term := range selector {
		value := field.Get[any](item, term.Key)
		if value != nil && fmt.Sprint(value) != term.Value {
			return false
		}
		has = has || value != nil
	}
	return has
}

// bearingOfValue holds what a write gave the field, or nil if it took that away, against the finding.
func (i *inquiry) bearingOfValue(value any) bearing {
	f := i.finding
	encoded, _ := json.Marshal(value) // it was JSON
	isPositional := slices.ContainsFunc(i.path, func(step field.Step) bool { return step.IsItem && len(step.Selector) == 0 })
	switch {
	case isPositional || strings.Contains(f.Field, "<redacted"):
		return mayMake
	case f.Type == report.TypeRemoved && value == nil:
		return makes
	case f.Type == report.TypeRemoved:
		return undoes
	case f.Redacted || f.Truncated || value == nil:
		return mayMake
	case digest.Of(nil, encoded) == digest.Of(nil, f.Actual):
		return makes
	case digest.Of(nil, encoded) == digest.Of(nil, f.Expected):
		return undoes
	default:
		// The server can respell a value, and add to it.
		return mayMake
	}
}

// bearingOfOperations returns that of the last operation of a JSON patch that reaches the field.
func (i *inquiry) bearingOfOperations(operations []any) (found bearing) {
	target := i.finding.Path
	for _, operation := range operations {
		pointer := field.Get[string](operation, "path")
		verb := field.Get[string](operation, "op")
		list := pointer[:max(0, strings.LastIndex(pointer, "/"))]
		isOnItem := strings.Trim(pointer[len(list):], "/-0123456789") == ""
		switch {
		case verb == "test":
		case pointer == target && (verb == "add" || verb == "replace" || verb == "remove"):
			found = i.bearingOfValue(field.Get[any](operation, "value"))
		case overlap(pointer, target), isOnItem && verb != "replace" && overlap(list, target), verb == "move":
			found = mayMake
		}
	}
	return found
}
