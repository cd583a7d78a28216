package sarif

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/driftscan/driftscan/internal/terminal"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/fix"
	"github.com/driftscan/driftscan/report/internal/view"
)

// alert is a finding or an error, on its way to being a result.
type alert struct {
	id, uri, message string
	line             int
	check            report.Check
	severity         report.Severity
	baseline         report.Novelty
	properties       gosarif.Properties
}

func findingAlert(checks []report.Check, f *report.Finding, advisor *fix.Advisor) alert {
	check := report.Check{ID: f.Check}
	if i := slices.IndexFunc(checks, func(c report.Check) bool { return c.ID == f.Check }); i >= 0 {
		check = checks[i]
	}
	// A user's own check may leave out what GitHub requires.
	check.Title = cmp.Or(check.Title, check.ID)
	check.Description = cmp.Or(check.Description, check.Title)
	check.Help = cmp.Or(check.Help, check.Description)
	if !f.IsAgainstDesired() {
		check.Help += "\n\n" + howToFix
	}

	advice, byHand := advisor.For(f).Narrow(f)
	properties := gosarif.Properties{}
	rollback := cmp.Or(advice.Rollback, &fix.Advice{})
	for name, value := range map[string]string{
		"release": f.Release.String(), "type": string(f.Type), "field": f.Field,
		"cause": string(f.Cause), "baseline": string(f.Baseline), "fix": advice.Command, "rollback": rollback.Command,
	} {
		if value != "" {
			properties[name] = terminal.Escape(value)
		}
	}
	file, line := location(f)
	return alert{
		id: f.ID, uri: file, line: line, message: findingMessage(f, advice, byHand),
		check: check, severity: f.Severity, baseline: f.Baseline, properties: properties,
	}
}

const howToFix = "If the change is wanted, put it in the release's values or chart, or accept it with an ignore rule. " +
	"If not, the alert's message and its \"fix\" property give the command that undoes it, where there is one: " +
	"`kubectl patch --type json` for fields, and `helm rollback` to the deployed revision for a missing object or a masked value. " +
	"`helm upgrade` is not enough, since it keeps fields that others added."

// errorAlerts makes results of errors, so that a dashboard shows the hole.
func errorAlerts(errors []report.Error) []alert {
	var alerts []alert
	repeats := map[string]int{}
	for _, e := range errors {
		release := *cmp.Or(e.Release, &report.ReleaseRef{})
		object := *cmp.Or(e.Resource, &report.Resource{})
		// The message is no part of the id, since it may hold a time or an address.
		id := hash(string(e.Code), e.Cluster, release.String(), object.Group(), object.String())
		repeats[id]++
		if repeats[id] > 1 {
			id = fmt.Sprint(id, "-", repeats[id])
		}
		a := alert{
			id: id, uri: uri(e.Cluster, release, e.Resource, id), line: 1, message: line(e.Message), severity: report.Medium,
			properties: gosarif.Properties{"code": e.Code},
			check: report.Check{
				ID:          "scan-error-" + string(e.Code),
				Title:       "Could not be checked for drift (" + string(e.Code) + ")",
				Description: "driftscan could not compare part of a cluster with its Helm releases. Drift there goes unseen.",
				Help: "The alert's message names the cause and the next step. Remove the cause and scan again. " +
					"If it must stay, acknowledge the error in a rule file, with a reason and an expiry.",
			},
		}
		if e.Acknowledged != nil {
			a.severity = report.Info
			a.message += "\n" + line("Acknowledged: "+view.Waiver(e.Acknowledged))
		}
		alerts = append(alerts, a)
	}
	return alerts
}

// ruleID has the severity in it because dashboards take severity from the rule, not from the result.
func (a alert) ruleID() string { return a.check.ID + "/" + string(a.severity) }

// The scores lie inside the bands that GitHub, GitLab and DefectDojo share.
var grades = map[report.Severity]struct{ level, score string }{
	report.Critical: {"error", "9.5"},
	report.High:     {"error", "8.0"},
	report.Medium:   {"warning", "5.5"},
	report.Low:      {"note", "2.0"},
	report.Info:     {"note", ""},
}

func (a alert) rule() *gosarif.ReportingDescriptor {
	grade := grades[a.severity]
	properties := gosarif.Properties{"tags": []string{"drift"}}
	if grade.score != "" {
		properties = gosarif.Properties{"tags": []string{"drift", "security"}, "security-severity": grade.score}
	}
	text := func(s string) *gosarif.MultiformatMessageString {
		return gosarif.NewMultiformatMessageString(braces.Replace(strings.TrimSpace(s)))
	}
	return &gosarif.ReportingDescriptor{
		ID: a.ruleID(), Name: &a.check.ID, Properties: properties,
		ShortDescription: text(a.check.Title), FullDescription: text(a.check.Description), Help: text(a.check.Help),
		DefaultConfiguration: &gosarif.ReportingConfiguration{Level: grade.level},
	}
}

var baselineStates = map[report.Novelty]*string{
	report.New: new("new"), report.Changed: new("updated"), report.Unchanged: new("unchanged"), report.Stale: new("unchanged"),
}

func (a alert) result(ruleIndex uint) *gosarif.Result {
	result := &gosarif.Result{
		RuleID: new(a.ruleID()), RuleIndex: &ruleIndex, Level: new(grades[a.severity].level),
		Message: gosarif.Message{Text: &a.message},
		Locations: []*gosarif.Location{{PhysicalLocation: &gosarif.PhysicalLocation{
			ArtifactLocation: &gosarif.ArtifactLocation{URI: &a.uri},
			Region:           &gosarif.Region{StartLine: &a.line},
		}}},
		// DefectDojo goes by the first of these, and never updates the severity of a finding that it knows.
		Fingerprints:        map[string]any{"driftscan-severity/v1": a.id + "-" + string(a.severity), "driftscan/v1": a.id},
		PartialFingerprints: map[string]any{"primaryLocationLineHash": a.id},
		BaselineState:       baselineStates[a.baseline],
	}
	result.Properties = a.properties
	return result
}
