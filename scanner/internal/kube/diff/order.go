package diff

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// isReordered reports whether the items of a list have moved in a way that changes its meaning. shared holds the items
// that both sides have, in their declared order.
func isReordered(order shape.Order, shared []field.Step, live []any) bool {
	byLiveIndex := func(a, b field.Step) int { return cmp.Compare(a.Index, b.Index) }
	if order == shape.Unordered || slices.IsSortedFunc(shared, byLiveIndex) {
		return false
	}

	switch order {
	case shape.OrderedByReference:
		return hasVariablePassedReference(shared, live)
	case shape.OrderedByController:
		return slices.ContainsFunc(shared, func(step field.Step) bool {
			return isImplementationSpecific(live[step.Index]) && hasPassedAny(step, shared)
		})
	default:
		return true
	}
}

// hasPassedAny reports whether an item was declared before one of the others and now comes after it, or the reverse.
func hasPassedAny(item field.Step, others []field.Step) bool {
	return slices.ContainsFunc(others, func(other field.Step) bool {
		wasBefore := other.DeclaredIndex < item.DeclaredIndex
		isBefore := other.Index < item.Index
		return wasBefore != isBefore
	})
}

// isImplementationSpecific reports whether a path of an Ingress, or any path of a rule, leaves its matching to the
// ingress controller. Some controllers take the first such path that matches.
func isImplementationSpecific(item any) bool {
	return field.Get[string](item, "pathType") == "ImplementationSpecific" ||
		slices.ContainsFunc(field.Get[[]any](item, "http", "paths"), isImplementationSpecific)
}

// variableReference matches $(NAME) in the value of an environment variable.
var variableReference = regexp.MustCompile(`\$\(([^()]+)\)`)

// hasVariablePassedReference reports whether an environment variable has moved past one that it refers to, or that has
// the same name. A reference sees only the variables before it, and the last variable of a name wins.
func hasVariablePassedReference(shared []field.Step, live []any) bool {
	byName := map[string][]field.Step{}
	for _, step := range shared {
		name := field.Get[string](live[step.Index], "name")
		byName[name] = append(byName[name], step)
	}

	for _, step := range shared {
		variable := live[step.Index]
		related := slices.Clip(byName[field.Get[string](variable, "name")])
		for _, reference := range variableReference.FindAllStringSubmatch(field.Get[string](variable, "value"), -1) {
			related = append(related, byName[reference[1]]...)
		}

		if hasPassedAny(step, related) {
			return true
		}
	}
	return false
}
