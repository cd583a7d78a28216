// Package evidence makes the costly look-ups behind a verdict: schemas, autoscalers, aggregated roles, admission and a
// release's other revisions. Each is made only when a comparison asks for it, and none that fails goes unreported.
package evidence

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/parallel"
	"github.com/driftscan/driftscan/scanner/internal/shape"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// Cluster remembers the look-ups of one pass over a cluster. It is safe for concurrent use.
type Cluster struct {
	Source source.Source
	Store  *helmstore.Store
	// AllNamespaces lets a look-up list across the cluster, and so serve every release at once.
	AllNamespaces bool
	// RevisionBytes bounds the memory that other revisions take. The one asked for last is kept whatever its size.
	RevisionBytes int

	autoscalers parallel.Memo[string, autoscalers]
	roles       parallel.Memo[struct{}, []clusterRole]
	mutators    parallel.Memo[struct{}, []mutator]
	namespaces  parallel.Memo[string, map[string]labels.Set]
	revisions   revisionCache
}

// Gaps is told of each look-up that fails.
type Gaps interface {
	// Note takes a look-up that the user's role or files withhold, or that can only have explained a finding away.
	Note(report.Note)
	// Fail takes one without which the verdict on an object may be wrong.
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
	versionsIn := func(records helmstore.History) func(report.Resource) ([]*declared.Object, bool) {
		return func(r report.Resource) ([]*declared.Object, bool) {
			// The records of a restored release still name the namespace that it was installed into.
			if release.RestoredFrom != "" && r.Namespace == release.Entry.TargetNamespace {
				r.Namespace = release.RestoredFrom
			}
			return l.versions(records, r)
		}
	}
	return compare.Lookups{
		Content:            l.content,
		GrantsAdmin:        l.grantsAdmin,
		Witnesses:          l.witnesses,
		HasAggregatedRules: l.hasAggregatedRules,
		Schema:             l.schema,
		IsAutoscaled:       l.isAutoscaled,
		IsAggregating:      l.isAggregating,
		NewerVersions:      versionsIn(release.Newer),
		OlderVersions:      versionsIn(release.Older),
	}
}

// report passes on a failed look-up: as the given note if it was withheld, and otherwise as an error of the object.
func (l lookups) report(about report.Resource, err error, withheld report.Note) {
	if !source.IsWithheld(err) {
		l.gaps.Fail(&about, err)
		return
	}
	withheld.Message = source.Sentence(fmt.Errorf("%s: %w", withheld.Message, err))
	l.gaps.Note(withheld)
}

// content returns the fields of an unlisted object, or nil.
func (l lookups) content(resource report.Resource) map[string]any {
	fields, err := l.get(resource)
	if err != nil && !errors.Is(err, source.ErrNotFound) {
		l.report(resource, err, report.Note{
			Topic:   report.TopicContents,
			Kinds:   []string{resource.Kind},
			Message: fmt.Sprintf("unlisted objects of kind %s were ranked without a look at what they hold", resource.Kind),
		})
	}
	return fields
}

// schema returns what the server stores of a kind, or nil. Without it, a comparison can only report too much.
func (l lookups) schema(kind schema.GroupVersionKind) *shape.Shape {
	served, err := l.Source.Schema(l.ctx, kind)
	if err != nil && !source.IsCutShort(err) {
		l.gaps.Note(report.Note{Topic: report.TopicSchemas, Kinds: []string{kind.Kind}, Message: source.Sentence(fmt.Errorf(
			"kind %s was compared without its schema, so a default or a field that is not stored may show as drift: %w", kind.Kind, err))})
	}
	return served
}
