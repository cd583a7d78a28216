package audit

import (
	"slices"
	"strings"
	"time"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// place is what an event and a finding both say of an object. The one has its resource besides, and the other its kind.
type place struct {
	group, namespace, name string
	// created stands in for a name that the server made up. It is in Unix seconds.
	created int64
}

// index finds the attributions that an event concerns. A place without a name or a time is a whole collection.
type index map[place][]*attribution

// creationLag is how long after a request the server can date the object that it creates, since admission comes between.
const creationLag = 2 * time.Second

func newIndex(attributions []*attribution) index {
	byPlace := index{}
	for _, a := range attributions {
		add := func(name string, created int64) {
			at := place{group: a.object.Group(), namespace: a.object.Namespace, name: name, created: created}
			byPlace[at] = append(byPlace[at], a)
		}
		add(a.object.Name, 0)

		switch created := a.finding.Window.NotBefore; {
		case a.finding.Type == report.TypeMissing:
			add("", 0)
		case a.isAboutWholeObject() && len(a.object.Name) > generatedLength && !created.IsZero():
			for lag := time.Duration(0); lag <= creationLag; lag += time.Second {
				add("", created.Add(-lag).Unix())
			}
		}
	}
	return byPlace
}

// The server makes a name of a generateName by cutting it to a length, and adding some characters.
const maxPrefixLength, generatedLength = 58, 5

// dispatch adds a write to each attribution of the object that it wrote to.
func (byPlace index) dispatch(e *event) {
	var w *write
	at := place{group: e.ObjectRef.APIGroup, namespace: e.ObjectRef.Namespace, name: e.ObjectRef.Name}
	if at.name == "" && e.Verb == verbCreate {
		w = newWrite(e)
		if at.name = w.response().Metadata.Name; at.name == "" {
			at.created = e.ReceivedAt.Unix()
		}
	}
	if at.name == "" && e.Verb != verbCreate && e.Verb != verbDeleteCollection {
		return
	}

	// An object of the whole cluster is logged with the namespace in its body, and a Namespace as being inside itself.
	// https://github.com/kubernetes/apiserver/blob/v0.37.1/pkg/endpoints/request/requestinfo.go#L191-L201
	found := byPlace[at]
	if at.namespace != "" {
		at.namespace = ""
		found = append(slices.Clip(found), byPlace[at]...)
	}
	if len(found) == 0 {
		return
	}

	if w == nil {
		w = newWrite(e)
	}
	if !w.isDryRun() {
		for _, a := range found {
			a.addWrite(w)
		}
	}
}

// pluralsOf returns the resources that a kind can have by rule.
func pluralsOf(kind string) []string {
	kind = strings.ToLower(kind)
	return []string{kind + "s", kind + "es", strings.TrimSuffix(kind, "y") + "ies", kind}
}

// mayHaveFreePlural reports whether a write to another resource than the object is known to have may have been to it all the same.
// A definition can pick any plural, and neither a saved report nor saved files need tell which.
func (a *attribution) mayHaveFreePlural(w *write) bool {
	if !a.isCustom() {
		return false
	}
	for _, kind := range []string{w.response().Kind, field.Get[string](w.body().object, "kind")} {
		if !slices.Contains([]string{"", "Status", "Scale", "DeleteOptions"}, kind) {
			return kind == a.object.Kind
		}
	}
	return w.mayBeBy(a.manager) && a.isAtLastWrite(w)
}
