// Package evidence answers the questions of a comparison that cost requests: a kind's schema, a workload's autoscalers,
// aggregated and powerful roles, mutating admission, and a release's other revisions.
//
// [Cluster.For] returns them as [compare.Lookups]. [Cluster.HasEffect] answers the one question of the search for attached
// objects. Nothing is read before it is asked for, and what is listed is remembered for one pass over the cluster. So an
// answer can be older than the object that it is about.
//
// A look-up that fails returns a fallback and no error. It tells [Gaps], so that the report shows what was assumed.
package evidence

import (
	"context"
	"errors"
	"fmt"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

// Cluster remembers the look-ups of one pass over a cluster. It is safe for concurrent use.
type Cluster struct {
	Source source.Source
	Store  *helmstore.Store
	// ServerVersion is empty if it is not known.
	ServerVersion string
	// AllNamespaces lets a look-up list across the cluster, and so serve every release at once.
	AllNamespaces bool
	// RevisionBytes bounds the memory that other revisions take. Those loaded last are kept whatever their size.
	RevisionBytes int

	// These are keyed by the namespace that was asked for, which is "" under AllNamespaces.
	autoscalers     parallel.Memo[string, autoscalersByTarget]
	namespaces      parallel.Memo[string, map[string]labels.Set]
	referenceGrants parallel.Memo[string, []referenceGrant]

	selected  parallel.Memo[selection, map[types.NamespacedName]bool]
	roleRules parallel.Memo[report.Resource, []rbacv1.PolicyRule]
	roles     parallel.Memo[struct{}, []rbacv1.ClusterRole]
	mutators  parallel.Memo[struct{}, []mutator]
	revisions revisionCache
}

// Gaps is told of each look-up that fails.
type Gaps interface {
	// Note takes a look-up that the user's role or files withhold, or whose answer could only have removed a finding.
	Note(report.Note)
	// Fail takes any other. The findings about the object may then be wrong.
	Fail(*report.Resource, error)
}

// lookups answers the questions about one release.
type lookups struct {
	*Cluster
	ctx  context.Context
	gaps Gaps
}

// For returns the look-ups for the comparison of one release.
func (c *Cluster) For(ctx context.Context, release *declared.Release, gaps Gaps) compare.Lookups {
	l := lookups{Cluster: c, ctx: ctx, gaps: gaps}
	return compare.Lookups{
		Schema:             l.schema,
		IsAutoscaled:       l.isAutoscaled,
		IsAggregating:      l.isAggregating,
		HasAggregatedRules: l.hasAggregatedRules,
		Mutators:           l.matchingMutators,
		GrantsAdmin:        l.grantsAdmin,
		Content:            l.content,
		InNewerRevisions:   l.inRevisions(release, release.Newer),
		InOlderRevisions:   l.inRevisions(release, release.Older),
	}
}

// reportGap passes on a failed look-up: as the given note if it was withheld, and otherwise as an error of the object.
// The note's message says what was assumed, and gets the error appended.
func (l lookups) reportGap(about report.Resource, err error, ifWithheld report.Note) {
	if !source.IsWithheld(err) {
		l.gaps.Fail(&about, err)
		return
	}
	ifWithheld.Message = source.Sentence(fmt.Errorf("%s: %w", ifWithheld.Message, err))
	l.gaps.Note(ifWithheld)
}

// content returns a live object, or the zero value.
func (l lookups) content(resource report.Resource) object.Object {
	live, err := l.getObject(resource)
	if err != nil && !errors.Is(err, source.ErrNotFound) {
		l.reportGap(resource, err, report.Note{
			Topic:   report.TopicContents,
			Kinds:   []string{resource.Kind},
			Message: fmt.Sprintf("findings were ranked without a look at what objects of kind %s hold", resource.Kind),
		})
	}
	return live
}

// schema returns the shape in which the server stores a kind, or nil. A failure is only a note, since without a schema a
// comparison can report too much but not too little.
func (l lookups) schema(kind schema.GroupVersionKind) *shape.Shape {
	served, err := l.Source.Schema(l.ctx, kind)
	if err != nil && !source.IsCutShort(err) {
		err = fmt.Errorf("kind %s was compared without its schema, "+
			"so a default or a field that is not stored may show as drift: %w", kind.Kind, err)
		l.gaps.Note(report.Note{Topic: report.TopicSchemas, Kinds: []string{kind.Kind}, Message: source.Sentence(err)})
	}
	return served
}
