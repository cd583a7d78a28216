package audit

import (
	"maps"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// This file finds a person's edit behind an excused field that someone else owns. Whoever changes an atomic list comes to
// own all of it, so managedFields forget who wrote its other parts.

// effectDespiteOwner classifies a write by its body alone. It returns possibleCause if a person's patch names the field and
// gives it the live value, and carriesChange if that value only comes as a part of a list.
func (a *attribution) effectDespiteOwner(w *write) effect {
	if !hasExcuse(a.finding) || len(a.path) == 0 || a.personBehind(w) == "" {
		return noEffect
	}

	isInList := slices.ContainsFunc(a.path, func(step field.Step) bool { return step.IsItem })
	holds, isNamed := a.findLiveValue(w, isInList)
	switch {
	case holds && isNamed:
		return possibleCause
	case holds && isInList:
		return carriesChange
	default:
		return noEffect
	}
}

// findLiveValue reports whether a write's body holds the live value at the field, and whether it singles that field out.
func (a *attribution) findLiveValue(w *write, isInList bool) (holds, isNamed bool) {
	body := w.body()
	if body.operations == nil {
		// A custom resource takes no strategic merge patch, so a patch to one repeats the whole list.
		repeatsList := isInList && a.isCustom()
		return a.isLiveValue(body.object, a.path), !w.isWholeObject() && !repeatsList
	}

	leadsToField := func(written, own field.Step) bool {
		return written.Key == own.Key || (written.Key == "-" && own.IsItem)
	}
	for _, operation := range body.operations {
		op, written := operation.op, operation.path
		depth := len(written)
		if op == report.OpTest || depth == 0 || depth > len(a.path) || !slices.EqualFunc(written, a.pointer[:depth], leadsToField) {
			continue
		}
		if a.isLiveValue(operation.value, a.path[depth:]) {
			isNewItem := op == report.OpAdd && written.Last().IsItem
			holds, isNamed = true, isNamed || isNewItem || depth == len(a.path)
		}
	}
	return holds, isNamed
}

// isLiveValue reports whether a part of a body has the finding's live value at a path.
func (a *attribution) isLiveValue(part any, path field.Path) bool {
	value, depth := lookUp(part, path)
	if depth < len(path) {
		value = nil
	}
	if slices.ContainsFunc(path, field.Step.IsPositional) {
		value, _ = path.Lookup(part)
	}
	return a.recognise(value).actual
}

// dropRepeats forgets the writes that may only have carried along what was there. A write that carries the value has made
// it if the log is whole, records the owner's writes, and has no earlier write that can have made it.
func (a *attribution) dropRepeats(isCovered bool) {
	if len(a.writes) == 0 {
		return
	}
	earliest := slices.MinFunc(slices.Collect(maps.Values(a.writes)), func(a, b span) int { return a.first.Compare(b.first) })
	maps.DeleteFunc(a.writes, func(key writeKey, times span) bool {
		return key.effect == carriesChange && (!isCovered || !a.isOwnerLogged || times.first.After(earliest.first))
	})
}
