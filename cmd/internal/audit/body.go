package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/placeholder"
	"github.com/driftscan/driftscan/report"
)

// effectOfBody classifies a write by what its body does to the finding's field. The body is an object, a merge patch or
// a JSON Patch. A write whose body was not logged may have done anything.
func (a *attribution) effectOfBody(e *event) effect {
	body := e.body()
	if len(a.path) == 0 || body == nil {
		return possibleCause
	}

	if operations, isJSONPatch := body.([]any); isJSONPatch {
		return a.effectOfJSONPatch(operations)
	}

	value, depth := lookUp(body, a.path)
	if depth == len(a.path) || value == nil {
		return a.effectOfValue(value)
	}

	// The body does not mention the field. What a whole object or an apply leaves out, the server can remove or default.
	isRemoval := a.finding.Type == report.TypeRemoved
	isApply := field.Get[string](body, "kind") != ""
	if e.Verb != verbPatch || (isApply && isRemoval) {
		return a.effectOfValue(nil)
	}

	// Any other patch leaves the field alone, unless it replaces the list around it as a whole.
	lacking := a.path[depth]
	if lacking.IsPositional() || (lacking.IsItem && isRemoval) {
		return possibleCause
	}
	return noEffect
}

// body returns the request's body, or nil if it was not logged.
func (e *event) body() (body any) {
	decoder := json.NewDecoder(bytes.NewReader(e.RequestObject))
	decoder.UseNumber()
	if decoder.Decode(&body) != nil {
		return nil
	}
	return body
}

// lookUp follows a path through a body as far as it leads. It returns the value there, and the number of steps taken.
// The value is nil where the body deletes it, with null or with a strategic merge patch's "$patch: delete".
func lookUp(body any, path field.Path) (value any, depth int) {
	for i, step := range path {
		next, found := child(body, step)
		if !found {
			return body, i
		}
		if next == nil || field.Get[string](next, "$patch") == "delete" {
			return nil, i + 1
		}
		body = next
	}
	return body, len(path)
}

// child returns the value one step inside a part of a body. It finds a list's item only by its keys, since a patch need
// not have the items in their live positions.
func child(parent any, step field.Step) (any, bool) {
	if !step.IsItem {
		return field.Path{step}.Lookup(parent)
	}

	items, _ := parent.([]any)
	for _, item := range items {
		if hasKeys(item, step.Selector) {
			return item, true
		}
	}
	return nil, false
}

// hasKeys reports whether an item is the one that a selector names. A body can leave out a key that has a default, so
// it is enough that the item has one of the keys and contradicts none.
func hasKeys(item any, selector []field.Term) bool {
	hasAny := false
	for _, term := range selector {
		value := field.Get[any](item, term.Key)
		if value == nil {
			continue
		}
		if fmt.Sprint(value) != term.Value {
			return false
		}
		hasAny = true
	}
	return hasAny
}

// effectOfValue classifies a write by the value that it gave the field. The value is nil if it removed the field.
func (a *attribution) effectOfValue(value any) effect {
	f := a.finding
	known := f.Recognise()
	hasMaskedKey := placeholder.In(f.Field)
	switch {
	case hasMaskedKey || slices.ContainsFunc(a.path, field.Step.IsPositional):
		return possibleCause
	case f.Type == report.TypeRemoved && value == nil:
		return makesChange
	case f.Type == report.TypeRemoved:
		return undoesChange
	case known == nil || value == nil:
		return possibleCause
	}

	encoded, _ := json.Marshal(value) // it was decoded from JSON
	switch {
	case known.IsActual(encoded):
		return makesChange
	case known.IsExpected(encoded):
		return undoesChange
	default:
		// The server can normalise a value, and add defaults to it.
		return possibleCause
	}
}

// effectOfJSONPatch classifies a JSON Patch by the last of its operations that can reach the field.
func (a *attribution) effectOfJSONPatch(operations []any) effect {
	for _, operation := range slices.Backward(operations) {
		if effect := a.effectOfOperation(operation); effect != noEffect {
			return effect
		}
	}
	return noEffect
}

func (a *attribution) effectOfOperation(operation any) effect {
	op := report.Op(field.Get[string](operation, "op"))
	pointer := field.Get[string](operation, "path")
	written := field.ParsePointer(pointer)
	setsValue := op == report.OpAdd || op == report.OpReplace || op == report.OpRemove

	switch {
	case op == report.OpTest:
		return noEffect
	case setsValue && pointer == a.finding.Path:
		return a.effectOfValue(field.Get[any](operation, "value"))
	case op == report.OpMove || written.Overlaps(a.pointer):
		return possibleCause
	}

	// Adding or removing an item shifts the other items of its list.
	if written.Last().IsItem && op != report.OpReplace && written.Parent().Overlaps(a.pointer) {
		return possibleCause
	}
	return noEffect
}
