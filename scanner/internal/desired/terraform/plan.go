package terraform

import (
	"cmp"
	"errors"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/driftscan/driftscan/scanner/internal/desired"
)

// plan reads the changes of one plan.
type plan struct {
	tfjson.Plan
	folder string
	// secrets holds the values of the sensitive variables.
	secrets []any
}

// readPlan reads `show -json` of a plan.
func readPlan(content []byte, folder string) ([]*Release, error) {
	p := &plan{folder: folder}
	if err := decode(content, &p.Plan); err != nil {
		return nil, err
	}
	p.secrets = p.sensitiveVariables()

	var releases []*Release
	isPlanned := map[string]bool{}
	add := func(change *tfjson.ResourceChange, err error) {
		if !changesRelease(change) {
			return
		}
		isPlanned[change.Address], isPlanned[change.PreviousAddress] = true, true
		for _, release := range p.releasesOf(change) {
			release.Err = cmp.Or(err, release.Err)
			releases = append(releases, release)
		}
	}
	for _, change := range p.ResourceChanges {
		add(change, nil)
	}
	for _, deferred := range p.DeferredChanges {
		if deferred != nil {
			add(deferred.ResourceChange, errors.New("the plan defers its change"))
		}
	}

	// A plan with -target or -refresh-only has no change at all for the resources that it leaves out.
	for _, r := range resourcesIn(p.PriorState, folder) {
		if !isPlanned[r.address] {
			release := p.beforeRefresh(r).asApplied()
			release.IsLeftAlone = true
			releases = append(releases, release)
		}
	}
	return releases, nil
}

func changesRelease(change *tfjson.ResourceChange) bool {
	return change != nil && change.Change != nil && isRelease(change.Mode, change.Type, change.DeposedKey)
}

// sensitiveVariables returns the values of the variables that the root module declares sensitive.
func (p *plan) sensitiveVariables() []any {
	if p.Config == nil || p.Config.RootModule == nil {
		return nil
	}

	var secrets []any
	for name, variable := range p.Config.RootModule.Variables {
		if given := p.Variables[name]; variable != nil && variable.Sensitive && given != nil {
			secrets = append(secrets, given.Value)
		}
	}
	return secrets
}

// releasesOf returns what a change makes of its resource. That is two releases if it replaces one with another, and none if it
// only forgets one.
func (p *plan) releasesOf(rc *tfjson.ResourceChange) []*Release {
	change := rc.Change
	var releases []*Release

	var before *Release
	earlier := &resource{}
	if change.Before != nil {
		earlier = newResource(rc.Address, change.Before, p.folder)
		earlier.sensitive = marks{change.BeforeSensitive}
		before = p.beforeRefresh(earlier).asApplied()
	}

	if change.After != nil {
		r := newResource(rc.Address, change.After, p.folder)
		r.sensitive, r.unknown, r.secrets = marks{change.AfterSensitive}, marks{change.AfterUnknown}, p.secrets
		r.isPlanned = true
		keepsValues := r.ReuseValues && !r.ResetValues
		r.dropsWriteOnly = change.Actions.Update() && !keepsValues && r.SetWORevision > 0 && r.SetWORevision <= earlier.SetWORevision
		if r.Chart == earlier.Chart && r.Repository == earlier.Repository {
			r.Metadata = earlier.Metadata // an update has none yet
		}
		after := r.release()
		after.IsLeftAlone, after.DropsWriteOnly = change.Actions.NoOp(), r.dropsWriteOnly
		releases = append(releases, after)

		if before != nil && (after.Presence == desired.Undecided || (after.Name == before.Name && after.Namespace == before.Namespace)) {
			after.Name, after.Namespace, after.Presence = before.Name, before.Namespace, desired.Installed
			after.IsReplaced = change.Actions.Replace()
			// An import takes none of the release's values into the state.
			if change.Importing == nil {
				after.Applied = before.Entry
			}
			return releases
		}
	}

	if before != nil && slices.Contains(change.Actions, tfjson.ActionDelete) {
		deleted := *before.Entry
		deleted.Presence, deleted.Err = desired.Uninstalled, nil
		releases = append(releases, &Release{Entry: &deleted})
	}
	return releases
}

// beforeRefresh returns a resource of the prior state with the plan's secrets, and with the version that it had before the plan's
// own refresh put the cluster's in its place.
func (p *plan) beforeRefresh(r *resource) *resource {
	r.secrets = p.secrets
	for _, drift := range p.ResourceDrift {
		if changesRelease(drift) && drift.Address == r.address && drift.Change.Before != nil {
			earlier := newResource(r.address, drift.Change.Before, p.folder)
			r.Version, r.Metadata = earlier.Version, earlier.Metadata
		}
	}
	return r
}
