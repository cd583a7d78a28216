package rules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gobwas/glob"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/placeholder"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
)

// draftReason is the reason of every drafted rule. Loading a rule that still has it gives a warning.
const draftReason = "TODO say why this is accepted"

// Suggest drafts a rule file that ignores every finding of a report. Each rule describes one change, and lists the
// objects that have it. The rules are as narrow as the report allows, so that they hide no later edit that a report
// could tell apart from these. A person should read the draft, and give the reasons.
func Suggest(r *report.Report) ([]byte, error) {
	var drafts []*draft
	byChange := map[draftChange]*draft{}
	subjectOf := policy.SubjectsOf(r)
	for i := range r.Findings {
		f := &r.Findings[i]
		change := changeOf(f, subjectOf(f), r)

		d := byChange[change]
		if d == nil {
			d = &draft{change: change, worst: f.Severity}
			byChange[change] = d
			drafts = append(drafts, d)
		}
		d.add(f)
	}

	slices.SortStableFunc(drafts, func(a, b *draft) int { return b.worst.Rank() - a.worst.Rank() })
	return encodeDrafts(drafts)
}

// draft is an ignore rule for one change.
type draft struct {
	change  draftChange
	objects []draftObject

	// findings counts those that the rule ignores, and worst is their highest severity.
	findings int
	worst    report.Severity
}

// draftChange holds the keys of a drafted rule that say what was changed, and by whom.
type draftChange struct {
	Cluster  string `yaml:"cluster"`
	Type     string `yaml:"type"`
	Check    string `yaml:"check"`
	Field    string `yaml:"field,omitempty"`
	Exact    bool   `yaml:"exact,omitempty"`
	Value    string `yaml:"value,omitempty"`
	Digest   string `yaml:"digest,omitempty"`
	Revision string `yaml:"revision,omitempty"`
	Cause    string `yaml:"cause,omitempty"`
	Manager  string `yaml:"manager,omitempty"`
}

// draftObject holds the keys of a drafted rule that name an object.
type draftObject struct {
	Namespace string `yaml:"namespace,omitempty"`
	Release   string `yaml:"release,omitempty"`
	Kind      string `yaml:"kind,omitempty"`
	Name      string `yaml:"name,omitempty"`
}

// add makes the rule cover one more finding with the same change.
func (d *draft) add(f *report.Finding) {
	resource := cmp.Or(f.Resource, &report.Resource{})
	object := draftObject{
		Namespace: cmp.Or(resource.Namespace, f.Release.Namespace),
		Release:   f.Release.Name,
		Kind:      resource.Kind,
		Name:      glob.QuoteMeta(resource.Name),
	}
	if len(f.Releases) > 0 {
		object.Namespace, object.Release = resource.Namespace, ""
	}
	if !slices.Contains(d.objects, object) {
		d.objects = append(d.objects, object)
	}

	d.findings++
	if f.Severity.Rank() > d.worst.Rank() {
		d.worst = f.Severity
	}
}

// changeOf returns the keys that match a finding's change and as little else as possible. A value that is masked as a
// whole is left open, so that a Secret can be rotated.
func changeOf(f *report.Finding, subject *policy.Subject, r *report.Report) draftChange {
	change := draftChange{
		Cluster: glob.QuoteMeta(f.Cluster),
		Type:    string(f.Type),
		Check:   f.Check,
		Cause:   string(f.Cause),
		Manager: glob.QuoteMeta(f.Author().Manager),
	}

	// A release's state, such as failed, ends with its revision. A difference from the desired state outlasts it.
	if f.Type == report.TypeRelease && !f.IsAgainstDesired() {
		change.Revision = strconv.Itoa(subject.Revision)
	}
	if f.Field == "" || f.IsRecordRewritten() {
		change.Digest = f.Digest
		return change
	}

	change.Field = patternOf(f)
	change.Exact = true

	// Any value of an unmasked report can be a secret, and a draft is meant to be committed.
	if r.Unmasked {
		return change
	}
	if text, ok := plainValue(subject.Value); ok {
		change.Value = glob.QuoteMeta(text)
	} else if !isWhollyMasked(f) {
		// The digest of the masked values would also fit another token in the place of a hidden one.
		change.Digest = cmp.Or(f.Checksum, f.ValuesDigest())
	}
	return change
}

// patternOf returns the pattern for a finding's field. A scan matches rules against the real key, so what is hidden of a key
// becomes a wildcard.
func patternOf(f *report.Finding) string {
	path := field.Parse(f.Field)
	for i, step := range path {
		path[i].Key = placeholder.Unnumbered(step.Key)
	}
	return path.PatternText(placeholder.Mark)
}

// plainValue returns a finding's value as text for a rule's `value`. It returns false unless the value is a scalar of one
// line, not empty, and without the white space around it that reading a rule would trim.
func plainValue(value any) (string, bool) {
	text, isScalar := policy.ScalarText(value)
	if !isScalar || text == "" {
		return "", false
	}
	return text, text == strings.TrimSpace(text) && !strings.Contains(text, "\n")
}

// isWhollyMasked reports whether a finding shows nothing of its value but one placeholder, which gives its size.
func isWhollyMasked(f *report.Finding) bool {
	text, _ := policy.ShownValue(f).(string)
	return f.Redacted && placeholder.IsSize(text)
}
