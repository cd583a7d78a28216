// Package compare turns the differences between a declared object and its live counterpart into findings.
//
// # From a difference to a finding
//
// [Comparer.Compare] takes one object through these steps. Say that the manifest has spec.replicas: 3, and that someone
// has run kubectl scale --replicas=9.
//
//  1. Normalise (comparison.go). Both sides are rewritten so that values which mean the same are equal.
//  2. Diff (diff.go). What still differs, and is no default of the server's, is a change: spec.replicas, from 3 to 9.
//     An object that is in sync has no change, and costs no further work.
//  3. Classify (classify.go). Each change becomes a candidate for a finding. It gets the check that matches it, here
//     replicas-changed. An ignore rule or an opt-out in the manifest (optout.go) can set it aside.
//  4. Find the cause (cause.go). Here kubectl owns the field, so the cause is manual. The evidence is managedFields
//     (cause_managers.go), the release's other revisions (cause_revisions.go) and the cluster's mutating webhooks
//     and policies (cause_admission.go).
//  5. Find the severity (severity.go). It is the check's, here medium, unless a severity rule sets another, or
//     something lowers it to info: an operation of Helm's that is under way, or an excuse rule.
//  6. Write the patch (patch.go) that reverts the candidates which are neither ignored nor info.
//  7. Write the findings (finding.go), with their values masked. Too many inside one field become one (fold.go).
//
// Step 4 can cost requests, so steps 4 and 5 are lazy: each runs at most once for a candidate, when a rule or a later
// step first asks for its answer. The rules of steps 3 and 5 can also name a condition with `when`, such as autoscaled.
// conditions.go evaluates those.
//
// A CustomResourceDefinition of a chart's crds folder takes one more step before the patch, which tells an edit from
// another version of the definition (definitions.go).
//
// Where only the fields that the deployer owns are known, nothing has an expected value or a patch, and the deployer's own verdict
// is a backstop (partial.go).
//
// # Findings without a diff
//
// These make a single candidate, and take it through steps 3, 5 and 7. Each finds the cause in its own way.
//
//   - [Comparer.Missing]: a declared object does not exist (missing.go).
//   - [Comparer.Unlisted]: an object has the release's markers, and is not declared (unlisted.go).
//   - [Comparer.Attached]: an undeclared object acts on a declared one (attached.go).
//   - [Comparer.Unsettled] and [Comparer.Differs]: the release failed, is pending, or is not as desired (release.go).
//
// # Limits
//
// The package sends no request: what it needs to know of the cluster comes through [Lookups]. It holds no checks and no
// excuses, which are the YAML files of package rules. A cause is a best guess, since any client can write under any
// name. docs/reference/comparison.md describes the result for users.
package compare
