package fix

import (
	"cmp"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/placeholder"
	"github.com/driftscan/driftscan/report"
)

// This file advises on the releases that a controller deploys from git. No Helm command that writes is right for those: Flux answers
// one with an upgrade, and Argo CD keeps no record for Helm to work on.

// deployer is what differs between such controllers.
type deployer struct {
	// reaction says what it does about an edited or a deleted object, if nobody asks.
	reaction func(report.Controller) string
	// restore has it apply a finding's object again. Without a Command, its caveats say why that would not do.
	restore func(a *releaseAdvisor, c report.Controller, f *report.Finding) Advice
	// ofRelease advises on a finding about the release as a whole.
	ofRelease func(a *releaseAdvisor, c report.Controller, f *report.Finding) Advice
}

var deployers = map[report.Deployer]deployer{
	report.Flux:   {reaction: fluxReaction, restore: fluxRestore, ofRelease: fluxOfRelease},
	report.ArgoCD: {reaction: argoReaction, restore: argoRestore, ofRelease: argoOfRelease},
}

// deployerOf returns the controller that deploys a finding's release, and reports whether there is one. Its object is zero if the scan
// did not read that.
func (a *releaseAdvisor) deployerOf(f *report.Finding) (deployer, report.Controller, bool) {
	controller := *cmp.Or(a.release.Controller, f.Controller, &report.Controller{})
	byKind := map[string]report.Deployer{"HelmRelease": report.Flux, "Application": report.ArgoCD}
	found, isFound := deployers[cmp.Or(byKind[controller.Resource.Kind], a.release.Deployer)]
	return found, controller, isFound
}

// adviseDeployed advises on a whole object or release that a controller deploys. It reports false if the advice for Helm holds too.
func (a *releaseAdvisor) adviseDeployed(f *report.Finding) (Advice, bool) {
	tool, controller, isFound := a.deployerOf(f)
	switch {
	case !isFound:
		return Advice{}, false
	case f.Field == report.FieldDeclared:
		return say("Keep or remove it in git.", "A controller deploys the release from there."), true
	case f.IsAgainstDesired() && f.Controller == nil && controller.Resource.Name != "":
		return say("Change "+controller.Resource.String()+" in git, or else the desired state.",
			"A controller deploys the release, and would undo a deploy with Helm."), true
	case f.IsAgainstDesired() && f.Controller == nil:
		return Advice{}, false
	case f.Type == report.TypeRelease && f.IsWithin(report.FieldSpec):
		return a.adviseOverridden(controller, f), true
	case f.Type == report.TypeRelease:
		return tool.ofRelease(a, controller, f), true
	case f.Type == report.TypeUnlisted || f.Type == report.TypeAttached || f.Writer() != "":
		return Advice{}, false
	case f.Resource.Origin != "" && a.release.Deployer == report.Flux:
		return Advice{}, false
	}

	advice := tool.restore(a, controller, f).but(tool.reaction(controller))
	advice.Text = cmp.Or(advice.Text, noCommand)
	return advice, true
}

// noCommand is the text of advice that has only caveats.
const noCommand = "No command is safe to offer."

// addDeployer adds to the advice on an object's fields what the controller will do, and how to have it restore them.
func (a *releaseAdvisor) addDeployer(advice Advice, tool deployer, controller report.Controller, f *report.Finding) Advice {
	mayBeOverwrite := func(other *report.Finding) bool {
		return other.ObjectKey() == f.ObjectKey() && (other.Type != report.TypeAdded || other.ExpectedUnknown)
	}
	// Neither controller takes away what was only added, unless it writes the list or the object whole.
	mayRestore := a.patches[f.ObjectKey()].InDeclaredList || a.release.Synced(f.ObjectKey()).Method.Replaces() ||
		slices.ContainsFunc(a.open, func(other *report.Finding) bool { return mayBeOverwrite(other) && other.Writer() == "" })

	switch restore := tool.restore(a, controller, f); {
	case f.Resource.Origin != "":
	case !mayRestore && slices.ContainsFunc(a.open, mayBeOverwrite):
		// No command is offered, since it would undo what a program wrote.
		advice.Text = cmp.Or(advice.Text, "Change it where it is written.")
		advice = advice.but("Deploying again restores what was overwritten, until its writer runs again, and keeps what was added.")
	case !mayRestore:
		advice = advice.but("Deploying again would keep what was added.")
	case restore.Command == "":
		advice = advice.but(tool.reaction(controller)).but(restore.Caveats...)
	case a.hasImmutableDrift:
		advice = advice.but(tool.reaction(controller))
	case advice.Text == "": // there is no patch
		advice.Rollback = new(restore.but(tool.reaction(controller)))
	default:
		advice = advice.but(tool.reaction(controller))
		advice.Rollback = &restore
	}
	if advice.Text == "" && len(advice.Caveats) > 0 {
		advice.Text = noCommand
	}
	return advice
}

func isUnknown(u report.Unrestored) bool { return u.Obstacle == report.ObstacleUnknown }

// adviseOverridden advises on what a person wrote into a controller's object, or into a source of its values.
func (a *releaseAdvisor) adviseOverridden(controller report.Controller, f *report.Finding) Advice {
	edited, where := controller.Resource, "where it was made"
	// The field of a source of values is spec.valuesFrom.KIND.NAME.KEY.
	if path := field.Parse(f.Field); len(path) == 5 && f.IsWithin(report.FieldSpec+".valuesFrom") && !placeholder.In(path[3].Key) {
		edited = report.Resource{APIVersion: "v1", Kind: path[2].Key, Namespace: edited.Namespace, Name: path[3].Key}
		where = "in " + edited.String()
	}

	advice := say("Put it into git, or undo it "+where+".", "An edit of the release's objects would not last.")
	if controller.Hub == "" {
		advice.Command = kubectl(a.scan.Context, "describe", edited)
	}
	return advice
}

// wouldReset names something that no fix may undo, and that applying the whole release would. It is empty if there is nothing.
func (a *releaseAdvisor) wouldReset() string {
	if a.mustStand == "" && a.release.HasFilledKeys {
		return "keys that a controller has filled"
	}
	return a.mustStand
}
