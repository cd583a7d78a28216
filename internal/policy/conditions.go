package policy

// Condition is a value of a rule's `when` key: a fact about a subject that takes code, and not a pattern, to establish.
//
// To add one, declare it here and list it in [Conditions], decide it in scanner/internal/drift/compare, and add it to
// schemas/rules.schema.json.
type Condition string

// The conditions on a release or an object. A definition is a CustomResourceDefinition from a chart's crds folder.
const (
	// Aggregated holds for a ClusterRole whose manifest has an aggregation rule.
	Aggregated Condition = "aggregated"
	// AggregatedRules holds for such a role if the roles that it selects grant each of its live rules.
	AggregatedRules Condition = "aggregated-rules"
	// Ahead holds for a definition that differs from the chart's only by having more fields or versions.
	Ahead Condition = "ahead"
	// AllAbsent holds for a missing definition if none of the chart's exists, and nothing shows that one did.
	AllAbsent Condition = "all-absent"
	// Copy holds for an unlisted object of an installed release that may be a controller's copy of a declared one: a
	// Secret, a ConfigMap, or an object that is named after a declared one.
	Copy Condition = "copy"
	// Doubtful holds for an object that Argo CD calls out of sync, where that may well be no drift.
	Doubtful Condition = "doubtful"
	// GrantsAdmin holds for a binding whose role is cluster-admin or its like.
	GrantsAdmin Condition = "grants-admin"
	// GrantsNothing holds for an object that is no binding, role, Secret, Service, route or policy, by the name of its kind.
	GrantsNothing Condition = "grants-nothing"
	// InProgress holds for a release whose pending operation began recently.
	InProgress Condition = "in-progress"
	// Kept holds for an object under helm.sh/resource-policy: keep, unless a person marked it and Helm never wrote to it.
	Kept Condition = "kept"
	// Outdated holds for a definition that is another version than the chart's, as when an upgrade has left it behind.
	Outdated Condition = "outdated"
	// OutOfSync holds for an object that Argo CD calls out of sync at the synced source, where no field shows why.
	OutOfSync Condition = "out-of-sync"
	// Owned holds for a live object with an owner reference that the author of the change wrote.
	Owned Condition = "owned"
	// SelfRemoving holds for a Job that declares ttlSecondsAfterFinished.
	SelfRemoving Condition = "self-removing"
	// Standalone holds for a value of an Application that nothing else declares.
	Standalone Condition = "standalone"
	// TakenOver holds for an object of which Argo CD owns no field any more.
	TakenOver Condition = "taken-over"
	// TokenSecret holds for a Secret that the manifest declares as a service account's token.
	TokenSecret Condition = "token-secret"
	// Unverified holds for the missing object of a hook, if the revision that would show whether the hook ran is pruned.
	Unverified Condition = "unverified"
)

// The conditions on a field.
const (
	// Aggregating holds for a label by which some aggregated ClusterRole selects the roles that it is made of.
	Aggregating Condition = "aggregating"
	// Annotated holds for a field of an object with an annotation that asks a controller to fill it, or says that one did.
	Annotated Condition = "annotated"
	// Asleep holds for a change by the controller of a schedule for sleep that the release declares.
	Asleep Condition = "asleep"
	// Autoscaled holds when an autoscaler accounts for the object's replicas.
	Autoscaled Condition = "autoscaled"
	// BesideController holds for an entry of a map or list that a controller has written to, and no person's tool.
	BesideController Condition = "beside-controller"
	// ByOperator holds for a field that a matching webhook wrote, or a controller that also keeps the object's status or one
	// of its finalizers.
	ByOperator Condition = "by-operator"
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
	// OutsidePods holds for a field of a custom resource outside any embedded pod. Unlike CustomField, it holds for metadata,
	// and for what the resource only passes on to a pod.
	OutsidePods Condition = "outside-pods"
	// OverridesNothing holds for a field unless it is in a container's securityContext, and the pod's declares it too.
	OverridesNothing Condition = "overrides-nothing"
	// Pauses holds for a change that pauses or suspends the object.
	Pauses Condition = "pauses"
	// Placeholder holds when the manifest leaves the field out or blank. For a new key of a Secret, all its declared
	// keys must be blank.
	Placeholder Condition = "placeholder"
	// RecordedNote holds for an annotation that Helm's record has beside the manifest, with the same value.
	RecordedNote Condition = "recorded-note"
	// Tightens holds when all of the change goes in a direction that its check lists as safer.
	Tightens Condition = "tightens"
	// Triggered holds for the image of a container for which the manifest has an image trigger.
	Triggered Condition = "triggered"
	// Unowned holds for a field that no manager owns, on an object that Helm has written. Ownership is recorded before
	// admission runs, so that is what a field looks like that a webhook added.
	Unowned Condition = "unowned"
)

// The conditions on a custom resource that a controller has saved. That passes the object through the controller's Go
// type, which rewrites some values without changing their meaning.
const (
	// Respelled holds for a quantity, duration or time that is the declared one as Go prints it: 2Gi for 2048Mi.
	Respelled Condition = "respelled"
	// EmptyValue holds for an added or removed field that holds nothing but {}, [], "" and null.
	EmptyValue Condition = "empty-value"
	// ZeroValue holds for such a field that holds nothing but those, false and 0.
	ZeroValue Condition = "zero-value"
)

// Conditions returns every condition.
func Conditions() []Condition {
	return []Condition{
		Aggregated, AggregatedRules, Ahead, AllAbsent, Copy, Doubtful, GrantsAdmin, GrantsNothing, InProgress, Kept, Outdated, OutOfSync,
		Owned, SelfRemoving, Standalone, TakenOver, TokenSecret, Unverified,

		Aggregating, Annotated, Asleep, Autoscaled, BesideController, ByOperator, CustomField, DeclaredBlank, InStatus,
		NamedByAnnotation, NotStored, OutsidePods, OverridesNothing, Pauses, Placeholder, RecordedNote, Tightens,
		Triggered, Unowned,

		Respelled, EmptyValue, ZeroValue,
	}
}
