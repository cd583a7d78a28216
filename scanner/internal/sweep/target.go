package sweep

import (
	"context"
	"errors"
	"strings"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/fetch"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/parallel"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// target is an object that a release declares, on its way to being compared.
type target struct {
	outcome  *outcome
	declared declared.Object
	resource report.Resource
	ref      fetch.Ref
}

// check compares the target with what was fetched for it.
func (t target) check(ctx context.Context, config *Config, answer fetch.Answer) {
	if answer.CachedVersion != "" {
		t.outcome.usedCached(object.Identity{Namespace: t.ref.Namespace, Name: t.ref.Name, ResourceVersion: answer.CachedVersion})
	}
	t.settle(ctx, config, func() (compare.Result, error) {
		switch {
		case answer.Err != nil:
			return compare.Result{}, answer.Err
		case answer.JSON == nil:
			return t.outcome.Missing(t.resource, t.declared, "does not exist")
		}

		live, err := object.Decode(answer.JSON)
		switch {
		case err != nil:
			return compare.Result{}, source.Errorf(report.CodeNotChecked, "the live object cannot be read: %v", err)
		case live.IsBeingDeleted():
			return t.outcome.Missing(t.resource, t.declared, "is being deleted")
		}

		result, err := t.outcome.Compare(t.resource, t.declared, compare.Live{Object: live, Kind: t.ref.Resource.Kind, JSON: answer.JSON})
		if errors.Is(err, compare.ErrOtherVersion) {
			err = t.otherVersion(config.Frozen)
		}
		return result, err
	})
}

// settle records the result of judging the target. A panic costs only this object.
func (t target) settle(ctx context.Context, config *Config, judge func() (compare.Result, error)) {
	err := parallel.Guard(func() error {
		result, err := judge()
		// A look-up that the end of the scan cut off may have been what would explain a difference.
		if ctx.Err() != nil {
			return ctx.Err()
		}
		t.outcome.add(result)
		return err
	})
	if errors.Is(err, object.ErrTooDeep) {
		err = t.outcome.record.Unreadable(err)
	}
	if err != nil {
		t.outcome.Fail(&t.resource, err)
	}
	config.Progress(1, 0)
}

// otherVersion returns the error for an object that could be read only at an API version with other fields.
func (t target) otherVersion(isSaved bool) error {
	kind := t.declared.Kind
	step := "upgrade the release to a chart that uses that version"
	if isSaved {
		step = "save it with `kubectl get " + strings.ToLower(kind.Kind+"."+kind.Version+"."+kind.Group) + "`"
	}
	return source.Errorf(report.CodeVersionGone, "it is declared as %s and could be read only as %s, which has other fields; %s",
		kind.GroupVersion(), t.ref.Resource.Kind.GroupVersion(), step)
}
