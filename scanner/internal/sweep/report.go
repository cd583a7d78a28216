package sweep

import (
	"context"
	"reflect"
	"slices"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// fail records an error that belongs to no scanned release. The end of the scan is recorded once, by Abort.
func (s *sweep) fail(about report.Error, err error) {
	about.Code = source.CodeOf(err)
	about.Cluster = s.Cluster.Name
	about.Message = source.Sentence(err)

	isRepeated := slices.ContainsFunc(s.errors, func(e report.Error) bool { return reflect.DeepEqual(e, about) })
	if !source.IsCutShort(err) && !isRepeated {
		s.errors = append(s.errors, about)
	}
}

// report puts together what the passes found.
func (s *sweep) report(ctx context.Context) *report.Report {
	var total compare.Result
	// Without the second look, an unlisted object may be one that Helm was just installing.
	if ctx.Err() == nil {
		attached := s.attachedObjects(ctx)
		total = s.addUnlistedFindings(ctx, targetsOf(attached))
		total.Add(s.attachedFindings(attached))
	}
	isActedOn := map[report.ReleaseKey]bool{}
	for i := range total.Findings {
		for _, key := range total.Findings[i].ReleaseKeys() {
			isActedOn[key] = isActedOn[key] || total.Findings[i].IsDrift()
		}
	}

	out := &report.Report{}
	for _, o := range s.outcomes {
		isClean := o.isClean() && !isActedOn[o.Entry.Key()]
		if o.cutShort || (ctx.Err() != nil && isClean) {
			o.Entry.State = report.Incomplete
		}
		o.Entry.HasFilledKeys = o.result.HasFilledKeys
		if !isClean {
			o.Entry.MustStand = o.result.MustStand
		}
		out.Releases = append(out.Releases, o.Entry)

		for _, e := range o.errors {
			e.Acknowledged = s.acknowledgement(e, o.Entry.Chart)
			out.Errors = append(out.Errors, e)
		}
		total.Add(o.result)
	}

	for _, err := range s.Applications.Errors() {
		s.fail(report.Error{}, err)
	}

	cluster := s.Cluster
	notes := slices.Concat(cluster.Scope.Notes, s.Store.Notes(), s.Applications.Notes(), s.notes, total.Notes, s.storageGaps(), s.searchGaps())
	cluster.Scope.Notes = distinct(notes)
	cluster.Scope.Storage = s.storageRead()
	cluster.Scope.Searched = s.search.searched()
	out.Clusters = []report.Cluster{cluster}
	out.Errors = append(out.Errors, s.errors...)

	total.AddTo(out)
	if ctx.Err() != nil {
		Abort(out, ctx.Err())
	}
	return out
}

// distinct returns the notes without those that repeat a message.
func distinct(notes []report.Note) []report.Note {
	seen := map[string]bool{}
	return slices.DeleteFunc(notes, func(note report.Note) bool {
		repeated := seen[note.Message]
		seen[note.Message] = true
		return repeated
	})
}

// acknowledgement returns the rule that accepts a release's error, or nil.
func (s *sweep) acknowledgement(e report.Error, chart string) *report.Waiver {
	subject := policy.Object{Cluster: e.Cluster, Release: *e.Release, Chart: chart}
	if e.Resource != nil {
		subject.Resource = *e.Resource
	}
	if rule := s.Rules.Acknowledgement(e.Code, &subject, s.Used); rule != nil {
		return rule.Waiver()
	}
	return nil
}
