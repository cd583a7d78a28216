package fix

import (
	"slices"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
)

// What Flux does in each state is actionForState in
// https://github.com/fluxcd/helm-controller/blob/v1.6.3/internal/reconcile/atomic_release.go.

func fluxReaction(c report.Controller) string {
	switch {
	case c.Resource.Name == "":
		return ""
	case c.OnDrift == report.Corrects && c.Suspended:
		return "Flux restores what is declared once it is resumed, and keeps what was added."
	case c.OnDrift == report.Corrects && c.Stalled:
		return "Flux has given up on the release, and restores nothing until an upgrade succeeds."
	case c.OnDrift == report.Corrects:
		return "Flux restores what is declared at its next interval, and keeps what was added."
	case c.Suspended:
		return "Flux is suspended, and resuming alone will not restore it."
	case c.OnDrift == report.Warns:
		return "Flux only warns of this at its next interval."
	default:
		return "Flux leaves this as it is until its next upgrade."
	}
}

func fluxRestore(a *releaseAdvisor, c report.Controller, f *report.Finding) Advice {
	var advice Advice
	switch kept := a.wouldReset(); {
	case c.Resource.Name == "":
		advice = advice.but("To have Flux restore it, force a reconcile of the release's HelmRelease.")
	case c.Suspended && c.OnDrift == report.Corrects:
	case c.Suspended:
		advice = advice.but("While it is suspended, Flux takes no request to reconcile.")
	case c.OnDrift == report.Warns:
		advice = advice.but("In warn mode a forced reconcile does nothing, so it takes driftDetection.mode: enabled for Flux to restore it.")
	case c.OnDrift == report.Corrects && !a.awaitsUpgrade():
		return a.reconcile(say("Have Flux correct it now."), c, false)
	case kept != "":
		advice = advice.but("Do not force a reconcile: that would also reset " + kept + ".")
	case f.Type == report.TypeMissing || isRestoredByHelm(a.release, *f.Resource):
		advice = say("Force a reconcile.",
			"A forced reconcile deploys the HelmRelease and its valuesFrom as they are now, with any edit by hand.",
			"An upgrade by Flux runs the hooks, restores what is declared and keeps what was added.")
		if a.hasHotfix() {
			advice = advice.but("The upgrade also undoes any hotfix made with Helm.")
		}
		advice.Covers, advice.Caution = ifSeveral(a.fixedByRollback()), a.cautionFor(f, true)
		return a.reconcile(advice, c, true)
	}

	if f.Type == report.TypeMissing {
		return say("Create it from the manifest.", advice.Caveats...).but(fromManifest).run(helmGet(a.scan.Context, a.release, "manifest"))
	}
	return advice
}

// awaitsUpgrade reports whether Flux will upgrade the release at its next reconcile, and not just correct its objects.
func (a *releaseAdvisor) awaitsUpgrade() bool { return len(a.waiting) > 0 || a.hasHotfix() }

// hasHotfix reports whether Helm may have been used on the release since Flux deployed it.
func (a *releaseAdvisor) hasHotfix() bool {
	return slices.ContainsFunc(a.open, func(f *report.Finding) bool {
		return f.Controller != nil && f.Moved != report.SideDesired && (f.IsAgainstDesired() || f.Field == report.FieldRevision)
	})
}

func fluxOfRelease(a *releaseAdvisor, c report.Controller, f *report.Finding) Advice {
	when := "at its next interval"
	if c.Suspended {
		when = "once it is resumed"
	} else if c.Stalled {
		when = "once the HelmRelease changes or a reconcile is forced"
	}

	hasGivenUp := "Flux has given up, and tries again only " + when + "."
	fixCause := say("Fix the cause, which the HelmRelease's status names.").run(kubectl(a.scan.Context, "describe", c.Resource))
	// A report can set each caveat apart from the others, so none refers to another.
	advice, now := say("Leave it to Flux."), "upgrade the release now"
	switch {
	case f.Field == report.FieldSuspended:
		return adviseResuming(a, c, f)
	case f.Reused:
		return say("Set the key in the HelmRelease, to the value that it should have.",
			"With preserveValues, no reconcile changes a value that the HelmRelease does not set.")
	case c.Stalled && (f.Field == report.FieldSync || f.Moved == report.SideDesired):
		return fixCause.but(hasGivenUp)
	case f.Field == report.FieldSync:
		return fixCause
	case f.Field == report.FieldRevision:
		advice = advice.but("Flux makes a revision of its own " + when + ". No difference was found that this would undo.")
	case f.Field == report.FieldInstalled && f.Moved == report.SideRelease:
		advice = advice.but("Flux installs it again " + when + ". If it is meant to go, take its HelmRelease out of git.")
		now = "install the release now"
	case f.Field == report.FieldInstalled || f.Moved == report.SideDesired:
		advice = advice.but("Flux deploys it " + when + ", unless something stops it: the HelmRelease's status says what.")
		now = "deploy the release now"
		if slices.ContainsFunc(a.open, func(other *report.Finding) bool { return other.Resource == nil && other.IsWithin(report.FieldSpec) }) {
			advice.Text = "Leave it to Flux, unless it comes from the edit by hand."
		}
	case f.Field == "" && c.Stalled:
		advice, now = say(fixCause.Text, hasGivenUp), "try again now"
	case f.Field == "":
		advice = say(fixCause.Text, "Flux tries again "+when+", unless it has used up its retries.")
		now = "try again now"
	default:
		advice = say("To keep it, put it into git first.", "Flux upgrades the release to its HelmRelease "+when+", which undoes this.")
		now += ", which undoes the change"
	}

	switch kept := a.wouldReset(); {
	case c.Resource.Name == "" || c.Suspended || f.Moved == report.SideDesired:
	case kept != "":
		advice = advice.but("An upgrade also resets " + kept + ".")
	default:
		advice = a.reconcile(advice.but("The command has Flux "+now+"."), c, true)
		advice.Caution = a.cautionFor(f, true)
	}
	return advice
}

// adviseResuming advises on a suspended HelmRelease.
func adviseResuming(a *releaseAdvisor, c report.Controller, f *report.Finding) Advice {
	advice := say("Put any hotfix into git, then resume.", "On resuming, Flux brings the release to what its HelmRelease says.")
	switch kept := a.wouldReset(); {
	case f.Cause != report.CauseManual:
		return advice.but("Take out spec.suspend where it was set.")
	case kept != "" && a.awaitsUpgrade():
		return advice.but("Its upgrade also resets " + kept + ".")
	}
	advice.Caution = a.cautionFor(f, true)
	return advice.run(kubectl(a.scan.Context, "patch", c.Resource, "--type", "merge", "-p", `{"spec":{"suspend":null}}`))
}

// reconcile gives advice the command that `flux reconcile helmrelease` stands for. Flux acts on a token that differs from the last one, and
// forces an upgrade only if both annotations have the same. Under kubectl's own field manager, kustomize-controller would remove them.
func (a *releaseAdvisor) reconcile(advice Advice, c report.Controller, isForced bool) Advice {
	command := `now=$(date +%s); ` + kubectl(a.scan.Context, "annotate", c.Resource, "--overwrite", "--field-manager", "flux-client-side-apply") +
		` "reconcile.fluxcd.io/requestedAt=$now"`
	if isForced {
		command += ` "reconcile.fluxcd.io/forceAt=$now"`
	}
	if len(a.waiting) > 0 {
		advice = advice.but("A reconcile also deploys what waits: " + display.JoinFirst(a.waiting, 3) + ".")
	}
	return advice.run(command, "kubectl", "annotate", "helmrelease", c.Resource.Name)
}
