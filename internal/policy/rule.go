package policy

import "github.com/driftscan/driftscan/report"

// Section is a top-level key of a rule file. It says what the rules under it do.
type Section string

// The sections that hold rules.
const (
	SectionChecks      Section = "checks"      // name a finding, and give it a severity
	SectionIgnore      Section = "ignore"      // drop a finding
	SectionSeverity    Section = "severity"    // give a finding another severity than its check's
	SectionExcuse      Section = "excuse"      // lower a finding to info, within limits
	SectionDefaults    Section = "defaults"    // give the value of a field that the manifest leaves out
	SectionAttachments Section = "attachments" // say how an object outside a release acts on it
	SectionAppliers    Section = "appliers"    // name the field managers that are Helm, or embed it
	SectionTools       Section = "tools"       // name the field managers that people drive
	SectionSecrets     Section = "secrets"     // name the fields and keys to mask
	SectionHarmless    Section = "harmless"    // name the fields that --redact strict shows
	SectionAcknowledge Section = "acknowledge" // accept an error of a scan
)

// Rule is one entry of a rule file. Its Section decides which of the fields after Expires are set.
//
// The digest of the rules, which every report holds, is a hash of this type's JSON. So renaming, reordering or adding a
// field, here or in a type that Rule contains, makes unchanged rules look changed. ID and Origin are left out of the
// JSON, so that moving a rule to another line does not.
type Rule struct {
	Section Section
	// ID is the rule's `id`, or its Origin if it has none.
	ID string `json:"-"`
	// Origin is where the rule was written, as FILE:LINE.
	Origin string `json:"-"`
	// Builtin is false for a rule from a user's file.
	Builtin bool
	Match   Match
	Reason  string
	// Expires is the rule's last day as YYYY-MM-DD, or empty.
	Expires string

	// Default is the value that a defaults rule gives its field.
	Default any
	// Computed stands in for Default where the value is not fixed. It names a function in scanner/internal/kube/diff.
	Computed string

	// Severity is what a check or a severity rule gives to a finding.
	Severity report.Severity
	// Check holds a check's id and texts, as a report lists them.
	Check report.Check
	// Firm is a check's `firm` key. See [Rule.isFirm].
	Firm bool
	// Safer lists the changes to single values that tighten what a check guards. See [Rule.Tightens].
	Safer []Match

	// Relation is what an attachments rule says.
	Relation *Relation

	// Keys holds the names that a secrets rule masks wherever they stand, and ExceptKeys those of them that it does not.
	Keys, ExceptKeys Globs
	// Codes holds the errors that an acknowledge rule accepts.
	Codes []report.Code
}

// Waiver returns the rule as a report names it, on what it has ignored, excused or acknowledged.
func (r *Rule) Waiver() *report.Waiver {
	return &report.Waiver{Rule: r.ID, Reason: r.Reason, Expires: r.Expires}
}
