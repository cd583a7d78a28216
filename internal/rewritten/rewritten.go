// Package rewritten holds the text of the check record-rewritten.
//
// The package report makes that finding when it applies a baseline, and the package rules lists the check among the
// built-in ones. Both take the text from here, since report cannot import rules.
package rewritten

// The fields of the check, as in report.Check.
const (
	ID          = "record-rewritten"
	Title       = "Helm's record was rewritten"
	Description = "The manifest of a revision is not what an earlier scan saw for that revision. " +
		"Helm never changes one, and an edit to both the record and an object hides that drift."
	Help = "Find out who wrote to the record, and compare `helm get manifest` with what git renders. " +
		"Then deploy from git. Do not roll back to that revision."
)
