package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// target is an object that a release declares, on its way to being compared.
type target struct {
	*reading
	declared *declared.Object
	resource report.Resource
	ref      source.Ref
}

// check compares the target with what was fetched for it.
func (t *target) check(ctx context.Context, answer source.Answer) {
	t.record(ctx, func() (compared, error) {
		t.review(answer.JSON)
		switch {
		case answer.Err != nil:
			return compared{}, answer.Err
		case answer.JSON == nil:
			return t.missing("does not exist")
		}

		live, err := object.Decode(answer.JSON)
		switch {
		case err != nil:
			return compared{}, source.Errorf(report.CodeNotChecked, "the live object cannot be read: %v", err)
		case live.IsBeingDeleted():
			return t.missing("is being deleted")
		case !t.declared.Presence.IsDeclared():
			return compared{result: t.comparer.LeftOver(t.resource, *t.declared, live)}, nil
		case t.declared.Known == declared.OnlyName && t.declared.Presence == declared.Planned:
			t.outcome.skip(t.resource, "Argo CD has not written it yet")
			return compared{}, nil
		case t.declared.IsUnverified:
			t.outcome.skipInPart(t.resource)
		}

		if t.outcome.HasRecord() {
			observeJSON(t.config.Applications, t.ref, answer.JSON, t.outcome.Entry.DeployedAt)
		} else {
			t.outcome.addSynced(t.resource, t.declared.Synced)
		}
		if t.declared.IsSecret() {
			t.learnLiveSecret(t.declared, live)
		}

		fetched := compare.Live{Object: live, Kind: t.ref.Resource.Kind, JSON: answer.JSON}
		result, err := t.comparer.Compare(t.resource, *t.declared, fetched)
		if errors.Is(err, compare.ErrOtherVersion) {
			err = t.otherVersion()
		}
		return compared{exists: true, result: result}, err
	})
}

// checkMissing is check for an object that is known not to exist.
func (t *target) checkMissing(ctx context.Context, how string) {
	t.record(ctx, func() (compared, error) { return t.missing(how) })
}

// missing returns the finding for the target's absence. how completes a sentence about the object.
func (t *target) missing(how string) (found compared, err error) {
	switch presence := t.declared.Presence; {
	case presence == declared.Planned:
		t.outcome.skip(t.resource, "it "+how+", and may not have been deployed yet")
		return found, nil
	case presence == declared.Transient && t.resource.Origin == "":
		t.outcome.skip(t.resource, "it "+how+", and may have removed itself")
		return found, nil
	case presence != declared.Required && presence != declared.Unconfirmed:
		return found, nil
	}

	found.result, err = t.comparer.Missing(t.resource, *t.declared, how, false)
	if err == nil && t.resource.Origin == report.OriginCRDs {
		found.ifAllAbsent, err = t.comparer.Missing(t.resource, *t.declared, how, true)
	}
	return found, err
}

// record runs the comparison of the target, and gives its result or its error to the release. A panic fails only this
// object.
func (t *target) record(ctx context.Context, comparison func() (compared, error)) {
	err := parallel.Guard(func() error {
		found, err := comparison()
		// After a timeout or an interrupt the result is dropped: a look-up that was cut off might have excused it.
		if err == nil && ctx.Err() == nil {
			t.describe(found.result)
			t.add(driftedObject{resource: t.resource, found: found, compare: comparison})
		}
		return cmp.Or(ctx.Err(), err)
	})
	if errors.Is(err, object.ErrTooDeep) {
		err = t.outcome.record.Unreadable(err)
	}

	// A role that was made for the manifests alone may not cover definitions and hooks. That is a note, not an error.
	isOutOfReach := source.IsWithheld(err) || source.CodeOf(err) == report.CodeVersionGone
	switch {
	case t.resource.Origin != "" && isOutOfReach:
		reason := t.whyUnreadable(err)
		t.outcome.skip(t.resource, reason)
		t.outcome.Note(report.Note{
			Topic:   report.TopicCRDsAndHooks,
			Kinds:   []string{t.resource.Kind},
			Message: fmt.Sprintf("Some objects of kind %s, of crds folders or hooks, were not compared: %s.", t.resource.Kind, reason),
		})
	case t.declared.Presence == declared.Planned && isOutOfReach:
		t.outcome.skip(t.resource, t.whyUnreadable(err))
	case err != nil:
		t.outcome.Fail(&t.resource, err)
	}
	t.config.Progress(1, 0)
}

// describe gives the target's findings what an audit log can know the object by.
func (t *target) describe(result compare.Result) {
	for _, findings := range [][]report.Finding{result.Findings, result.Ignored} {
		for i := range findings {
			f := &findings[i]
			f.Served = &report.Served{Plural: t.ref.Resource.Plural}
			if f.Type == report.TypeMissing {
				sent, _ := t.declared.AsSent() // the comparison has decoded it before
				f.Served.Labels, _, _ = unstructured.NestedStringMap(sent.Fields, "metadata", "labels")
			}
		}
	}
}

// whyUnreadable says why the object could not be read, in the same words for all of its kind.
func (t *target) whyUnreadable(err error) string {
	switch source.CodeOf(err) {
	case report.CodeForbidden:
		return "the role may not get or list " + t.ref.Resource.String()
	case report.CodeVersionGone:
		return "the declared API version is no longer served"
	default:
		return "the files do not hold it"
	}
}

// otherVersion returns the error for an object that could be read only at an API version with other fields.
func (t *target) otherVersion() error {
	kind := t.declared.Kind
	step := "upgrade the release to a chart that uses that version"
	if t.config.Frozen {
		step = "save it with `kubectl get " + strings.ToLower(kind.Kind+"."+kind.Version+"."+kind.Group) + "`"
	}
	return source.Errorf(report.CodeVersionGone, "it is declared as %s and could be read only as %s, which has other fields; %s",
		kind.GroupVersion(), t.ref.Resource.Kind.GroupVersion(), step)
}
