package compare

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// Lookups are the questions that a comparison can ask about the cluster. Each can cost a request, so none is asked about
// an object that is in sync. Any of them can be nil. Package evidence answers them for a scan.
type Lookups struct {
	// Schema returns the shape in which the server stores a kind, or nil.
	Schema func(schema.GroupVersionKind) *shape.Shape

	// IsAutoscaled reports whether an autoscaler could have given a workload this many replicas. known is false if
	// autoscalers cannot be listed.
	IsAutoscaled func(workload report.Resource, replicas int64) (scaled, known bool)

	// IsAggregating reports whether the change of a label from declared to live can move a ClusterRole into or out of
	// an aggregated one.
	IsAggregating func(role report.Resource, label string, declared, live any) bool

	// HasAggregatedRules reports whether each live rule of a ClusterRole comes from a role that its manifest selects.
	HasAggregatedRules func(role report.Resource, declared, live map[string]any) bool

	// Mutators names the mutating webhooks and policies that match an object under any of the sets of labels. known is
	// false if they cannot be listed.
	Mutators func(object report.Resource, labels ...map[string]any) (names []string, known bool)

	// GrantsAdmin reports whether a binding's role is cluster-admin, or as powerful.
	GrantsAdmin func(binding report.Resource, fields map[string]any) bool

	// Content returns a live object, which is zero if it cannot be read.
	Content func(report.Resource) object.Object

	// InNewerRevisions looks in the failed and pending revisions after the compared one.
	InNewerRevisions RevisionLookup
	// InOlderRevisions looks in the revisions before the compared one.
	InOlderRevisions RevisionLookup
}

// RevisionLookup returns an object as each of some revisions declares it, with nil for a revision that does not.
// complete is false if some of the revisions could not be fetched.
type RevisionLookup func(report.Resource) (declarations []*declared.Object, complete bool)
