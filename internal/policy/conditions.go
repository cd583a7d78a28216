package policy

// Condition names a fact that code, not a pattern, establishes.
type Condition string

// The conditions on a release or an object.
const (
	// Aggregated holds for a ClusterRole whose manifest has an aggregation rule.
	Aggregated Condition = "aggregated"
	// AggregatedRules holds for such a role if the roles that it selects grant each of its live rules.
	AggregatedRules Condition = "aggregated-rules"
	// Ahead holds for a definition that is another version than the chart's, and only has more fields or versions.
	Ahead Condition = "ahead"
	// AllAbsent holds for a missing definition if none of the chart's exists, and nothing shows that one did.
	AllAbsent Condition = "all-absent"
	// Copy holds for an unlisted object of an installed release: a Secret, a ConfigMap, or one named after a declared object.
	Copy Condition = "copy"
	// GrantsAdmin holds for a binding whose role is cluster-admin or its like.
	GrantsAdmin Condition = "grants-admin"
	// InProgress holds for a release whose pending operation began recently.
	InProgress Condition = "in-progress"
	// Kept holds for an object under helm.sh/resource-policy: keep.
	Kept Condition = "kept"
	// Outdated holds for a definition that is an older version than the chart's.
	Outdated Condition = "outdated"
	// SelfRemoving holds for a Job that its manifest gives a time to live.
	SelfRemoving Condition = "self-removing"
	// TokenSecret holds for a Secret that the manifest declares as a service account's token.
	TokenSecret Condition = "token-secret"
	// Unverified holds for the missing object of a hook, if the revision that would show whether that ran is pruned.
	Unverified Condition = "unverified"
)

// The conditions on a field.
const (
	// Aggregating holds for a label by which some aggregated ClusterRole selects the roles that it is made of.
	Aggregating Condition = "aggregating"
	// Autoscaled holds when an autoscaler accounts for the object's replicas.
	Autoscaled Condition = "autoscaled"
	// BesideController holds for an entry of a map or list that a controller has written to, and no person's tool.
	BesideController Condition = "beside-controller"
	// CustomField holds for a field of a custom resource's own, outside its metadata and any embedded pod.
	CustomField Condition = "custom-field"
	// DeclaredBlank holds when the manifest declares the field as "" or {}, or its Secret or ConfigMap with no data.
	DeclaredBlank Condition = "declared-blank"
	// InStatus holds for a value that the object's status shows too.
	InStatus Condition = "in-status"
	// NamedByAnnotation holds for a key that an annotation in the manifest lists.
	NamedByAnnotation Condition = "named-by-annotation"
	// NotStored holds for a declared field that the server's schema does not know.
	NotStored Condition = "not-stored"
	// Placeholder holds when the manifest leaves the field out or blank; for a new key of a Secret, all its keys.
	Placeholder Condition = "placeholder"
	// Tightens holds when all of the change goes in a direction that its check lists as safer.
	Tightens Condition = "tightens"
	// Unowned holds for a field that no manager owns, on an object that Helm has written: the mark of admission.
	Unowned Condition = "unowned"
)

// The conditions on a custom resource that a controller has saved through its Go type.
const (
	// Respelled holds for a quantity, duration or time that is now as Go writes the declared one.
	Respelled Condition = "respelled"
	// EmptyValue holds for an added or removed field that holds nothing but {}, [], "" and null.
	EmptyValue Condition = "empty-value"
	// ZeroValue is EmptyValue with false and 0 as well.
	ZeroValue Condition = "zero-value"
)

// Conditions lists every condition.
func Conditions() []Condition {
	return []Condition{
		Aggregated, AggregatedRules, Ahead, AllAbsent, Copy, GrantsAdmin, InProgress, Kept, Outdated, SelfRemoving, TokenSecret, Unverified,
		Aggregating, Autoscaled, BesideController, CustomField, DeclaredBlank, InStatus, NamedByAnnotation, NotStored, Placeholder, Tightens, Unowned,
		Respelled, EmptyValue, ZeroValue,
	}
}
