package sarif

import (
	"strings"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/driftscan/driftscan/report"
)

// grade is a severity in SARIF's terms.
type grade struct {
	level string
	// score is the rule's security-severity. It is empty for info, which is not a matter of security.
	score string
}

// grades has scores that lie inside the bands which GitHub, GitLab and DefectDojo share.
var grades = map[report.Severity]grade{
	report.Critical: {level: "error", score: "9.5"},
	report.High:     {level: "error", score: "8.0"},
	report.Medium:   {level: "warning", score: "5.5"},
	report.Low:      {level: "note", score: "2.0"},
	report.Info:     {level: "note"},
}

var baselineStates = map[report.Novelty]*string{
	report.New:       new("new"),
	report.Changed:   new("updated"),
	report.Unchanged: new("unchanged"),
	report.Stale:     new("unchanged"),
}

// ruleID returns the id of the alert's SARIF rule. There is one rule for each check and severity, because dashboards take
// the severity from the rule, and not from the result.
func (a alert) ruleID() string {
	return a.check.ID + "/" + string(a.severity)
}

// rule returns the SARIF rule that the alert's result refers to.
func (a alert) rule() *gosarif.ReportingDescriptor {
	grade := grades[a.severity]
	properties := gosarif.Properties{"tags": []string{"drift"}}
	if grade.score != "" {
		properties = gosarif.Properties{"tags": []string{"drift", "security"}, "security-severity": grade.score}
	}

	return &gosarif.ReportingDescriptor{
		ID:                   a.ruleID(),
		Name:                 &a.check.ID,
		ShortDescription:     ruleText(a.check.Title),
		FullDescription:      ruleText(a.check.Description),
		Help:                 ruleText(a.check.Help),
		DefaultConfiguration: &gosarif.ReportingConfiguration{Level: grade.level},
		Properties:           properties,
	}
}

func ruleText(text string) *gosarif.MultiformatMessageString {
	return gosarif.NewMultiformatMessageString(braceEscaper.Replace(strings.TrimSpace(text)))
}

// result returns the alert as a SARIF result. ruleIndex is the place of its rule among the run's rules.
func (a alert) result(ruleIndex uint) *gosarif.Result {
	// GitLab needs a location, and DefectDojo a startLine in any region.
	location := &gosarif.PhysicalLocation{
		ArtifactLocation: &gosarif.ArtifactLocation{URI: &a.uri},
		Region:           &gosarif.Region{StartLine: &a.line},
	}
	result := &gosarif.Result{
		RuleID:        new(a.ruleID()),
		RuleIndex:     &ruleIndex,
		Level:         new(grades[a.severity].level),
		Message:       gosarif.Message{Text: &a.message},
		Locations:     []*gosarif.Location{{PhysicalLocation: location}},
		BaselineState: baselineStates[a.baseline],
	}
	result.Properties = a.properties

	// GitHub tells alerts apart by this fingerprint.
	result.PartialFingerprints = map[string]any{"primaryLocationLineHash": a.id}

	// DefectDojo goes by the first fingerprint, and never updates the severity of a finding that it knows. So the one that
	// sorts first has the severity in it.
	// https://github.com/DefectDojo/django-DefectDojo/blob/b3e02fc1c86c39a3a02befc207b4885f8eeb31c9/dojo/tools/sarif/parser.py
	result.Fingerprints = map[string]any{
		"driftscan-severity/v1": a.id + "-" + string(a.severity),
		"driftscan/v1":          a.id,
	}
	return result
}
