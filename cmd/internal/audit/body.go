package audit

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"iter"
	"maps"
	"reflect"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/placeholder"
	"github.com/driftscan/driftscan/report"
)

// body is a request's. At most one of its fields is set, and none if it was not logged.
type body struct {
	// object is a whole object, or a merge patch of either kind.
	object     map[string]any
	operations []operation
}

// operation is one of a JSON Patch.
type operation struct {
	op      report.Op
	pointer string
	path    field.Path
	value   any
}

// body returns the request's body, with a Secret's stringData turned into data, as the server does.
func (w *write) body() *body {
	if w.cachedBody != nil {
		return w.cachedBody
	}
	b := &body{}
	w.cachedBody = b

	var decoded any
	decoder := json.NewDecoder(bytes.NewReader(w.RequestObject))
	decoder.UseNumber()
	_ = decoder.Decode(&decoded) // AKS has a few words in place of a large body

	isSecret := w.ObjectRef.APIGroup == "" && w.ObjectRef.Resource == "secrets"
	b.object, _ = decoded.(map[string]any)
	if _, isTyped := b.object["@type"]; isTyped && len(b.object) == 1 {
		b.object = nil // GKE has no form for a JSON Patch
	}
	if plain := field.Get[map[string]any](b.object, "stringData"); isSecret && len(plain) > 0 {
		data := map[string]any{}
		maps.Copy(data, field.Get[map[string]any](b.object, "data"))
		maps.Insert(data, encoded(plain))
		b.object["data"] = data
	}

	items, _ := decoded.([]any)
	for _, item := range items {
		add := func(pointer string, value any) {
			b.operations = append(b.operations, operation{report.Op(field.Get[string](item, "op")), pointer, field.ParsePointer(pointer), value})
		}
		pointer, value := field.Get[string](item, "path"), field.Get[any](item, "value")
		tokens := field.Tokens(pointer)
		if !isSecret || len(tokens) == 0 || tokens[0] != "stringData" {
			add(pointer, value)
			continue
		}

		plain, _ := value.(map[string]any)
		if len(tokens) > 1 {
			plain = map[string]any{tokens[1]: value}
		}
		for key, value := range encoded(plain) {
			add(field.Keys("data", key).Pointer(), value)
		}
	}
	return b
}

// encoded returns the entries of stringData as data has them.
func encoded(plain map[string]any) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for key, value := range plain {
			if text, isText := value.(string); isText && !yield(key, base64.StdEncoding.EncodeToString([]byte(text))) {
				return
			}
		}
	}
}

// isWholeObject reports whether a write sends the whole object, as a creation, an update and an apply do.
func (w *write) isWholeObject() bool {
	return w.Verb != verbPatch || field.Get[string](w.body().object, "kind") != ""
}

// effectOfBody classifies a write by what its body does to the finding's field. A write whose body was not logged may have done
// anything.
func (a *attribution) effectOfBody(w *write) effect {
	body := w.body()
	switch {
	case len(a.path) == 0 || (body.object == nil && body.operations == nil):
		return possibleCause
	case body.operations != nil:
		return a.effectOfJSONPatch(body.operations)
	}

	value, depth := lookUp(body.object, a.path)
	if depth == len(a.path) || value == nil {
		return a.effectOfValue(value)
	}

	// The body does not mention the field. What a whole object or an apply leaves out, the server can remove or default.
	isRemoval := a.finding.Type == report.TypeRemoved
	if w.Verb != verbPatch || (w.isWholeObject() && isRemoval) {
		return a.effectOfValue(nil)
	}

	// Any other patch leaves the field alone, unless it replaces a list around it. A merge patch does and a strategic one does not,
	// and the log does not say which was sent. But a custom resource takes no strategic one, and only that has directives.
	list := slices.IndexFunc(a.path[:depth+1], func(step field.Step) bool { return step.IsItem })
	switch {
	case list < 0:
		return noEffect
	case a.path[list].IsPositional():
		return possibleCause
	case a.isCustom() && !w.isWholeObject():
		return a.effectOfValue(nil)
	case a.path[depth].IsItem && isRemoval:
		return possibleCause // even a strategic one replaces some lists
	case a.manager == "" && !w.isWholeObject() && !bytes.Contains(w.RequestObject, []byte(`"$setElementOrder/`)):
		return possibleCause
	default:
		return noEffect
	}
}

// lookUp follows a path through a body as far as it leads. It returns the value there, and the number of steps taken.
// The value is nil where the body deletes it, with null or with a strategic merge patch's "$patch: delete".
//
// It finds a list's item only by its keys, since a patch need not have the items in their live positions.
func lookUp(body any, path field.Path) (value any, depth int) {
	for i := range path {
		next, steps := path[i : i+1].Find(body)
		if steps == 0 || path[i].IsPositional() {
			return body, i
		}
		if next == nil || field.Get[string](next, "$patch") == "delete" {
			return nil, i + 1
		}
		body = next
	}
	return body, len(path)
}

// verbatim holds the fields whose values the server stores as they are sent.
var verbatim = field.MustParse("{data,binaryData}.*", "metadata.{labels,annotations}.*")

// effectOfValue classifies a write by the value that it gave the field. The value is nil if it removed the field.
func (a *attribution) effectOfValue(value any) effect {
	f := a.finding
	hasMaskedKey := placeholder.In(f.Field)
	switch {
	case hasMaskedKey || slices.ContainsFunc(a.path, field.Step.IsPositional):
		return possibleCause
	case f.Type == report.TypeRemoved && value == nil:
		return makesChange
	case f.Type == report.TypeRemoved:
		return undoesChange
	case a.known == nil:
		return possibleCause
	}

	switch is := a.recognise(value); {
	case is.actual:
		return makesChange
	case is.expected:
		return undoesChange
	case f.Truncated || f.Cause == report.CauseAdmission:
		return altersChange
	case verbatim.Match(a.path), f.Path == replicasPointer && value != nil:
		return undoesChange
	default:
		// The server can normalise a value, and add defaults to it.
		return altersChange
	}
}

// recognised says which of a finding's sides a value is.
type recognised struct {
	value            any
	actual, expected bool
}

// recognise compares a value of a body with the finding's. That takes hashing, and most writes repeat the value before.
func (a *attribution) recognise(value any) recognised {
	if value == nil || a.known == nil {
		return recognised{}
	}
	if !reflect.DeepEqual(value, a.last.value) {
		encoded, _ := json.Marshal(value) // it was decoded from JSON
		a.last = recognised{value: value, actual: a.known.IsActual(encoded), expected: a.known.IsExpected(encoded)}
	}
	return a.last
}

// effectOfJSONPatch classifies a JSON Patch by the last of its operations that can reach the field.
func (a *attribution) effectOfJSONPatch(operations []operation) effect {
	for _, o := range slices.Backward(operations) {
		setsValue := o.op == report.OpAdd || o.op == report.OpReplace || o.op == report.OpRemove
		switch {
		case o.op == report.OpTest:
		case setsValue && o.pointer == a.finding.Path:
			return a.effectOfValue(o.value)
		case o.op == report.OpMove || o.path.Overlaps(a.pointer):
			return possibleCause
		case o.path.Last().IsItem && o.op != report.OpReplace && o.path.Parent().Overlaps(a.pointer):
			return possibleCause // adding or removing an item shifts the others
		}
	}
	return noEffect
}
