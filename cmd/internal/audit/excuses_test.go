package audit_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
)

const operator = "system:serviceaccount:db:operator"

var database = objectRef{Resource: "databases", Namespace: "shop", Name: "db", APIGroup: "db.test", APIVersion: "v1"}

// scanWithExcuse returns a scan in which a Database has lost a false, which is taken for its operator's doing.
func scanWithExcuse(changes ...func(*report.Finding)) *report.Report {
	r := scanWith(report.Finding{
		Type:              report.TypeRemoved,
		Check:             "other-drift",
		Message:           "It lacks the field.",
		Resource:          &report.Resource{APIVersion: "db.test/v1", Kind: "Database", Namespace: "shop", Name: "db"},
		Field:             "spec.public",
		Path:              "/spec/public",
		Expected:          json.RawMessage(`false`),
		Cause:             report.CauseUnknown,
		ExcusedBy:         &report.Waiver{Rule: "zero-values", Reason: "Go drops it"},
		UnexcusedSeverity: report.Low,
	})
	r.Findings[0].Severity = report.Info
	for _, change := range changes {
		change(&r.Findings[0])
	}
	return r
}

func byAdmission(f *report.Finding) {
	f.Type, f.Cause = report.TypeAdded, report.CauseAdmission
	f.Expected, f.Actual = nil, json.RawMessage(`true`)
}

func patchBy(user string, hour int) request { return edit(user, hour).to(database) }

func saveBy(user string, hour int) request {
	return send(user, hour, "update").to(database).withUserAgent("db-operator/v1")
}

// revokedFor returns the people for whom a finding has lost its excuse, and checks that the rest of it agrees.
func revokedFor(t *testing.T, r *report.Report) string {
	t.Helper()
	f := r.Findings[0]
	isRevoked := f.RevokedExcuse != nil
	for what, holds := range map[string]bool{
		"its severity": f.Severity != report.Info,
		"its excuse":   f.ExcusedBy == nil,
		"its message":  strings.Count(f.Message, "does not excuse it") == 1,
		"the summary":  r.Summary.Drifted == 1 && r.Summary.BySeverity.Info == 0,
	} {
		if holds != isRevoked {
			t.Errorf("%s disagrees with the revocation: %+v", what, f)
		}
	}
	if !isRevoked {
		return ""
	}
	return strings.Join(f.RevokedExcuse.People, " ")
}

func TestWhoseWritesTakeAnExcuseBack(t *testing.T) {
	const removes, sets = `{"spec": {"public": null}}`, `{"spec": {"public": true}}`
	for name, c := range map[string]struct {
		isAdmitted bool
		log        []request
		want       string
	}{
		"a person's edit":          {log: []request{patchBy("alice", 10).withBody(removes)}, want: "alice"},
		"a candidate":              {log: []request{saveBy(operator, 9), patchBy("alice", 10)}, want: "alice"},
		"a person's own program":   {log: []request{saveBy("alice", 10)}, want: "alice"},
		"k3s's administrator":      {log: []request{patchBy("system:admin", 10)}, want: "system:admin"},
		"kubectl as the operator":  {log: []request{patchBy(operator, 10).impersonatedBy("alice")}, want: "alice"},
		"the operator":             {log: []request{saveBy(operator, 9)}},
		"the operator, run by one": {log: []request{saveBy(operator, 9).impersonatedBy("alice")}},
		"another field":            {log: []request{saveBy(operator, 9), patchBy("alice", 10).withBody(`{"spec": {"size": 2}}`)}},
		"after the operator":       {log: []request{saveBy(operator, 9).withBody(`{"spec": {}}`), patchBy("alice", 10)}},
		"Helm":                     {log: []request{patchBy("alice", 10).withQuery("fieldManager=helm3")}},
		"Helm by another name":     {log: []request{patchBy("alice", 10).withQuery("fieldManager=h").withUserAgent("Helm/3.19.0")}},

		"a patch that passed for admission": {isAdmitted: true, log: []request{patchBy("alice", 10).withBody(sets)}, want: "alice"},
		"a write that a webhook added to":   {isAdmitted: true, log: []request{patchBy("alice", 10)}},
		"a repeat of the webhook's value":   {isAdmitted: true, log: []request{saveBy("alice", 10).withBody(sets)}},
	} {
		t.Run(name, func(t *testing.T) {
			r := scanWithExcuse()
			if c.isAdmitted {
				r = scanWithExcuse(byAdmission)
			}
			attribute(t, r, nil, c.log...)
			if got := revokedFor(t, r); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestTheSeverityWithoutAnExcuse(t *testing.T) {
	for want, change := range map[report.Severity]func(*report.Finding){
		report.Low: func(*report.Finding) {},
		// The reports of earlier releases do not give it.
		report.High:   func(f *report.Finding) { f.UnexcusedSeverity, f.Check = "", "image-changed" },
		report.Medium: func(f *report.Finding) { f.UnexcusedSeverity, f.Check = "", "a-check-of-ours" },
	} {
		if got := attribute(t, scanWithExcuse(change), nil, patchBy("alice", 10)).Severity; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestARevokedExcuseFromNightToNight(t *testing.T) {
	const day = 24
	night := func(n int, baseline *report.Report, changes ...func(*report.Finding)) *report.Report {
		r := scanWithExcuse(changes...)
		r.StartedAt = at(20 + n*day)
		r.Clusters[0].ScannedAt = r.StartedAt
		r.ApplyBaseline(baseline)
		return r
	}

	second := night(1, night(0, nil))
	attributeFromPart(t, second, nil, patchBy("alice", 10))
	if revokedFor(t, second) != "alice" || !second.Fails(report.Low) {
		t.Fatalf("a finding that was known as info must fail the run that revokes its excuse: %+v", second.Findings)
	}

	third := night(2, second)
	attributeFromPart(t, third, second, saveBy(operator, 2*day), look(3*day))
	if revokedFor(t, third) != "alice" || third.Findings[0].Baseline != report.Unchanged {
		t.Errorf("want it to stand as known drift once the log is rotated: %+v", third.Findings)
	}

	otherValue := night(3, third, func(f *report.Finding) { f.Expected = json.RawMessage(`0`) })
	if got := revokedFor(t, otherValue); got != "" {
		t.Errorf("another change is still %s's", got)
	}

	madeAgain := night(3, third)
	attributeFromPart(t, madeAgain, third, patchBy("bob", 3*day).withBody(`{"spec": {"public": false}}`), saveBy(operator, 3*day+1))
	if got := revokedFor(t, madeAgain); got != "" {
		t.Errorf("the operator has made the change again, and it is still %s's", got)
	}
}

func TestAnEditInAListThatAnOperatorHasTakenOver(t *testing.T) {
	const (
		named  = `[{"op": "add", "path": "/spec/l/0/insecure", "value": true}]`
		list   = `{"spec": {"l": [{"name": "a", "insecure": true}]}}`
		object = `{"kind": "Database", "spec": {"l": [{"name": "a", "insecure": true}]}}`
	)
	alice := func(body string) request { return patchBy("alice", 10).withBody(body) }
	replace := send("alice", 10, "update").to(database).withBody(object)
	before, after := saveBy(operator, 9), saveBy(operator, 15)

	for name, c := range map[string]struct {
		isPartial, isAdmitted bool
		log                   []request
		want                  string
	}{
		"a patch that names it":      {log: []request{before, alice(named), after}, want: "alice"},
		"that patch alone":           {isPartial: true, log: []request{alice(named)}, want: "alice"},
		"that patch, as admission's": {isAdmitted: true, log: []request{alice(named), after}, want: "alice"},
		"a new item": {
			log: []request{before, alice(`[{"op": "add", "path": "/spec/l/-", "value": {"name": "a", "insecure": true}}]`)}, want: "alice",
		},
		"the first list to have it":   {log: []request{alice(list), after}, want: "alice"},
		"the first object to have it": {log: []request{replace, after}, want: "alice"},

		"another value":                   {log: []request{alice(strings.Replace(named, "true", "false", 1)), after}},
		"a test":                          {log: []request{alice(strings.Replace(named, "add", "test", 1)), after}},
		"no body":                         {log: []request{alice(""), after}},
		"a list that repeats it":          {log: []request{before, alice(list), after}},
		"a list that repeats admission's": {isAdmitted: true, log: []request{alice(list), after}},
		"an object that repeats it":       {log: []request{before, replace, after}},
		"an object, in a part of the log": {isPartial: true, log: []request{replace, after}},
		"an object, and no operator":      {log: []request{replace}},
	} {
		for _, item := range []string{"0", "name=a"} {
			t.Run(name+"/"+item, func(t *testing.T) {
				r := scanWithExcuse(byAdmission, func(f *report.Finding) {
					f.Field, f.Path = "spec.l["+item+"].insecure", "/spec/l/0/insecure"
					f.ChangedBy = &report.Author{Manager: "db-operator", Time: at(15)}
					if !c.isAdmitted {
						f.Cause = report.CauseController
					}
				})
				if c.isPartial {
					attributeFromPart(t, r, nil, c.log...)
				} else {
					attribute(t, r, nil, c.log...)
				}
				if got := revokedFor(t, r); got != c.want {
					t.Errorf("got %q, want %q", got, c.want)
				}
			})
		}
	}
}
