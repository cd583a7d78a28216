package sweep

import (
	"context"
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

// maxProbes is how many of a release's objects, of each sort, are looked for beside its record.
const maxProbes = 3

// relocate returns a release's objects in the namespace where they now are. That is in doubt only if the record lies in
// another namespace than the release was installed into, which has three possible causes:
//   - Flux stores a release so, and the objects are where they were installed.
//   - A backup was restored into the record's namespace, and the objects are there too.
//   - A tool copied the record along with a namespace's other Secrets. That sets o.isCopy.
func (p *pass) relocate(ctx context.Context, o *outcome, base *helmstore.Revision, objects []declared.Object) ([]declared.Object, error) {
	record := base.Record
	home := record.Release.Namespace
	origin := base.TargetNamespace()

	// Only a program that embeds Helm can store a release elsewhere. The helm command writes its records as "Helm",
	// which is not the name of an applier.
	isWhereItWasWritten := p.Rules.IsApplier(record.Writer) && !record.CreatedAt.After(record.WrittenAt)
	if home == origin || isWhereItWasWritten {
		return objects, nil
	}

	restored := declared.RestoredTo(home, objects)
	isRestored, err := p.anyExists(ctx, restored, hasOriginLabel(record, origin))
	if err != nil {
		return nil, fmt.Errorf("it is not known whether it was restored from namespace %s: %w", origin, err)
	}
	if isRestored {
		o.Entry.TargetNamespace = home
		o.RestoredFrom = origin
		o.Note(copiedRecord(record, "was installed into namespace "+origin+", and was compared where it has been restored"))
		return restored, nil
	}

	o.isCopy, err = p.Store.IsCopy(ctx, base)
	if err != nil && !source.IsWithheld(err) {
		return nil, fmt.Errorf("it is not known whether its record is a copy from namespace %s: %w", origin, err)
	}
	if o.isCopy {
		o.Note(copiedRecord(record, "was not scanned: its record is a copy of the one in namespace "+origin+", without its objects"))
	}
	return objects, nil
}

// copiedRecord returns the note on a record that was not written where it lies. what completes a sentence.
func copiedRecord(record helmstore.Record, what string) report.Note {
	return report.Note{
		Topic:     report.TopicCopiedRecords,
		Namespace: record.Release.Namespace,
		Message:   fmt.Sprintf("Release %s %s.", record.Release, what),
	}
}

// propagatedKinds lists the kinds that tools copy from one namespace into others, along with the records.
var propagatedKinds = []string{"Secret", "ConfigMap", "Role", "RoleBinding", "NetworkPolicy", "ResourceQuota", "LimitRange"}

// hasOriginLabel reports whether a record has a label with the namespace that it came from. The tools that propagate
// Secrets between namespaces add one.
func hasOriginLabel(record helmstore.Record, origin string) bool {
	for key, value := range record.Labels {
		if key != "name" && value == origin {
			return true
		}
	}
	return false
}

// anyExists reports whether one of the first few restored objects exists, with the release's markers. Beside a propagated
// record, the kinds that are propagated with it prove little, and count only if the release has no others.
func (p *pass) anyExists(ctx context.Context, restored []declared.Object, isPropagated bool) (bool, error) {
	var conclusive, propagated []declared.Object
	for _, o := range restored {
		resource, ref, _ := o.Locate(ctx, p.Source) // the comparison reports a kind that cannot be resolved
		hasMarkersAndName := o.Origin == "" && !o.IsGenerated && ref.Name != ""
		if !hasMarkersAndName || resource.Namespace != o.Owner.TargetNamespace {
			continue
		}
		if slices.Contains(propagatedKinds, o.Kind.Kind) {
			propagated = append(propagated, o)
		} else {
			conclusive = append(conclusive, o)
		}
	}

	probes := conclusive[:min(len(conclusive), maxProbes)]
	if len(probes) == 0 || !isPropagated {
		probes = slices.Concat(probes, propagated[:min(len(propagated), maxProbes)])
	}

	for _, o := range probes {
		_, ref, _ := o.Locate(ctx, p.Source)
		answer := source.FetchOne(ctx, p.Source, ref)
		if answer.Err != nil && !source.IsWithheld(answer.Err) {
			return false, answer.Err
		}
		live, err := object.Decode(answer.JSON)
		if err == nil && live.Owner().Name == o.Owner.Name {
			return true, nil
		}
	}
	return false, nil
}
