package sweep

import (
	"context"
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/fetch"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// maxProbes is how many of a release's objects, of each sort, are looked for beside its record.
const maxProbes = 3

// relocate settles where a release's objects are, when its record lies in another namespace than it was installed
// into. Flux stores a release so. But the record may also have been restored there with its objects, or be a copy.
func (p *pass) relocate(ctx context.Context, o *outcome, base *helmstore.Revision, objects []declared.Object) ([]declared.Object, error) {
	record := base.Record
	home := record.Release.Namespace
	origin := base.TargetNamespace()

	// The helm program cannot store a release elsewhere, and its name on a record, Helm, is not that of an applier.
	isWhereItWasWritten := p.Rules.IsApplier(record.Writer) && !record.CreatedAt.After(record.WrittenAt)
	if home == origin || isWhereItWasWritten {
		return objects, nil
	}

	restored := declared.RestoredTo(home, objects)
	isRestored, err := p.findsAny(ctx, restored, namesOrigin(record, origin))
	if err != nil {
		return nil, fmt.Errorf("it is not known whether it was restored from namespace %s: %w", origin, err)
	}
	if isRestored {
		o.Entry.TargetNamespace = home
		o.RestoredFrom = origin
		o.Note(copiedRecord(record, "was installed into namespace "+origin+", and was compared where it has been restored"))
		return restored, nil
	}

	o.isCopy, err = p.store.IsCopy(ctx, base)
	if err != nil && !source.IsWithheld(err) {
		return nil, fmt.Errorf("it is not known whether its record is a copy from namespace %s: %w", origin, err)
	}
	if o.isCopy {
		o.Note(copiedRecord(record, "was not scanned: its record is a copy of the one in namespace "+origin+", without its objects"))
	}
	return objects, nil
}

func copiedRecord(record helmstore.Record, what string) report.Note {
	return report.Note{
		Topic:     report.TopicCopiedRecords,
		Namespace: record.Release.Namespace,
		Message:   fmt.Sprintf("Release %s %s.", record.Release, what),
	}
}

// handedDown lists the kinds that tools copy from one namespace into others, along with the records.
var handedDown = []string{"Secret", "ConfigMap", "Role", "RoleBinding", "NetworkPolicy", "ResourceQuota", "LimitRange"}

// namesOrigin reports whether a record has a label with the namespace that it came from, as one has that is handed down.
func namesOrigin(record helmstore.Record, origin string) bool {
	for key, value := range record.Labels {
		if key != "name" && value == origin {
			return true
		}
	}
	return false
}

// findsAny reports whether one of the first few restored objects exists, with the release's markers. Beside a record
// that is handed down, the kinds that come with it count only if the release has no others.
func (p *pass) findsAny(ctx context.Context, restored []declared.Object, isHandedDown bool) (bool, error) {
	var telling, others []declared.Object
	for _, o := range restored {
		resource, ref, _ := fetch.Locate(ctx, p.Source, o) // the comparison reports a kind that cannot be resolved
		switch {
		case o.Origin != "" || o.IsGenerated || ref.Name == "" || resource.Namespace != o.Owner.Namespace:
		case slices.Contains(handedDown, o.Kind.Kind):
			others = append(others, o)
		default:
			telling = append(telling, o)
		}
	}
	probes := telling[:min(len(telling), maxProbes)]
	if len(probes) == 0 || !isHandedDown {
		probes = slices.Concat(probes, others[:min(len(others), maxProbes)])
	}

	for _, o := range probes {
		_, ref, _ := fetch.Locate(ctx, p.Source, o)
		answer := fetch.One(ctx, p.Source, ref)
		if answer.Err != nil && !source.IsWithheld(answer.Err) {
			return false, answer.Err
		}
		if live, err := object.Decode(answer.JSON); err == nil && live.Annotation(object.ReleaseNameAnnotation) == o.Owner.Name {
			return true, nil
		}
	}
	return false, nil
}
