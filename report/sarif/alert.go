package sarif

import (
	"cmp"
	"fmt"
	"slices"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/fix"
	"github.com/driftscan/driftscan/report/internal/view"
)

// alert holds what a SARIF result and its rule need to know of a finding or an error.
type alert struct {
	id       string
	check    report.Check
	severity report.Severity
	baseline report.Novelty
	// message is escaped already.
	message    string
	uri        string
	line       int
	properties gosarif.Properties
}

// The properties of a result that can be long.
const (
	fixProperty      = "fix"
	rollbackProperty = "rollback"
	releasesProperty = "releases"
)

const howToFix = "If the change is wanted, put it in the release's values or chart, or accept it with an ignore rule. " +
	"If not, the alert's message and its \"fix\" property give the command that undoes it, where there is one: " +
	"`kubectl patch --type json` for fields, and `helm rollback` to the deployed revision for a missing object " +
	"or a masked value. Under Argo CD or Flux, a sync takes the rollback's place. Neither `helm upgrade` nor a sync is enough " +
	"by itself, since they keep fields that others added."

func findingAlert(checks []report.Check, f *report.Finding, advisor *fix.Advisor) alert {
	advice, byHand := advisor.For(f).ForField(f)
	uri, line := location(f)
	return alert{
		id:         f.ID,
		check:      checkOf(checks, f),
		severity:   f.Severity,
		baseline:   f.Baseline,
		message:    findingMessage(f, advice, byHand),
		uri:        uri,
		line:       line,
		properties: findingProperties(f, advice),
	}
}

// checkOf returns a finding's check with all its texts set. GitHub requires each, while a user's own check may lack some.
func checkOf(checks []report.Check, f *report.Finding) report.Check {
	check := report.Check{ID: f.Check}
	if i := slices.IndexFunc(checks, func(c report.Check) bool { return c.ID == f.Check }); i >= 0 {
		check = checks[i]
	}

	check.Title = cmp.Or(check.Title, check.ID)
	check.Description = cmp.Or(check.Description, check.Title)
	check.Help = cmp.Or(check.Help, check.Description)
	if !f.IsAgainstDesired() {
		check.Help += "\n\n" + howToFix
	}
	return check
}

func findingProperties(f *report.Finding, advice fix.Advice) gosarif.Properties {
	properties := gosarif.Properties{}
	set := func(name, value string) {
		if value != "" {
			properties[name] = display.Escape(value)
		}
	}

	set("release", f.Release.String())
	var releases []string
	for _, a := range f.Releases {
		releases = append(releases, display.Escape(a.Ref().String()))
	}
	if releases != nil {
		properties[releasesProperty] = releases
	}
	set("type", string(f.Type))
	set("field", f.Field)
	set("cause", string(f.Cause))
	set("baseline", string(f.Baseline))
	set(fixProperty, advice.Command)
	if advice.Rollback != nil {
		set(rollbackProperty, advice.Rollback.Command)
	}
	return properties
}

// errorAlerts returns an alert for each error, so that a dashboard shows what was not checked.
func errorAlerts(errors []report.Error) []alert {
	var alerts []alert
	occurrences := map[string]int{}
	for _, e := range errors {
		id := errorID(e)
		occurrences[id]++
		if n := occurrences[id]; n > 1 {
			id = fmt.Sprintf("%s-%d", id, n)
		}
		alerts = append(alerts, errorAlert(e, id))
	}
	return alerts
}

// errorID returns a hash of an error's code and place. It leaves out the message, which may hold a time or an address.
func errorID(e report.Error) string {
	object := cmp.Or(e.Resource, &report.Resource{})
	return hash(string(e.Code), e.Cluster, e.ReleaseKey().Release.String(), object.Group(), object.String())
}

func errorAlert(e report.Error, id string) alert {
	a := alert{
		id: id,
		check: report.Check{
			ID:          "scan-error-" + string(e.Code),
			Title:       "Could not be checked for drift (" + string(e.Code) + ")",
			Description: "driftscan could not compare part of a cluster with its Helm releases. Drift there goes unseen.",
			Help: "The alert's message names the cause and the next step. Remove the cause and scan again. " +
				"If it must stay, acknowledge the error in a rule file, with a reason and an expiry.",
		},
		severity:   report.Medium,
		message:    messageLine(e.Message),
		uri:        syntheticURI(e.Cluster, e.ReleaseKey().Release, e.Resource, id),
		line:       1,
		properties: gosarif.Properties{"code": e.Code},
	}
	if e.Acknowledged != nil {
		a.severity = report.Info
		a.message += "\n" + messageLine("Acknowledged: "+view.Waiver(e.Acknowledged))
	}
	return a
}
