package fix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
)

func argoReaction(c report.Controller) string {
	if c.OnDrift == report.Corrects {
		return "Argo CD's self-heal restores what was overwritten or deleted, if it calls that OutOfSync."
	}
	return "Argo CD leaves this as it is until its next sync."
}

// argoRestore advises a sync of only the finding's object, which runs no hooks and touches nothing else.
func argoRestore(a *releaseAdvisor, c report.Controller, f *report.Finding) Advice {
	method := a.release.Synced(f.ObjectKey()).Method
	text, effect := "Sync the object.", "A sync restores what was overwritten, and keeps what was added."
	switch kept := cmp.Or(a.wanted[f.ObjectKey()], a.wouldReset()); {
	case f.Type == report.TypeMissing:
		text, effect = "Sync the object, which creates it again.", ""
	case kept != "" && method == report.Recreate:
		return say("", "A sync deletes the object and creates it again, and so also resets "+kept+".")
	case kept != "":
		return say("", "A sync restores what was overwritten, but may also reset "+kept+".")
	case slices.ContainsFunc(a.patches[f.ObjectKey()].Unrestored, isIgnoredInPart) && !c.KeepsIgnored:
		return say("", "A sync would also reset the items that are ignored.")
	case method == report.Recreate:
		text = "Sync the object, which deletes it first."
		effect = "With Replace and Force, what was added goes, and so does what depends on the object, such as its pods or its data."
	case method == report.Replace:
		effect = "A sync replaces the object whole, and so also drops what was added."
	case a.patches[f.ObjectKey()].InDeclaredList:
		effect = "A sync restores what was overwritten, and any list that it writes whole. It keeps other additions."
	}

	advice := say(text, effect, onHub(c))
	if f.Type != report.TypeMissing && !method.Replaces() && slices.ContainsFunc(a.patches[f.ObjectKey()].Unrestored, isUnknown) {
		advice = advice.but("What is still there after the sync was added: scan again for a patch that removes it.")
	}
	if f.Resource.Kind == "Secret" && f.Resource.Group() == "" {
		advice = advice.but("A value that the chart generates comes out new, and not as it was.")
	}
	if c.Ahead {
		advice = advice.but("A sync applies what git has now, which is newer than the last sync. Until the whole Application is synced, " +
			"a scan without a baseline then cannot tell a deleted object from one that is new in git.")
	}

	object := f.Resource.Group() + ":" + f.Resource.Kind + ":" + strings.TrimPrefix(f.Resource.Namespace+"/"+f.Resource.Name, "/")
	advice.Caution = a.cautionFor(f, false)
	return advice.run(argocd(c, "sync", "--resource", object))
}

// argoCatchUp advises on an edit that git has too.
func argoCatchUp(a *releaseAdvisor, f *report.Finding) Advice {
	_, controller, _ := a.deployerOf(f)
	advice := argoRestore(a, controller, f)
	advice.Text = cmp.Or(advice.Text, noCommand)
	if f.Type == report.TypeRemoved { // nothing dates a removal, so it may be newer than Argo CD's last look
		return advice.but("Git may have this change already, and Argo CD then sees no need to sync it.")
	}
	return advice.but("Git has this change already, and Argo CD sees no need to sync it.")
}

func argoOfRelease(_ *releaseAdvisor, c report.Controller, f *report.Finding) Advice {
	if f.Field == report.FieldDeployer {
		return say("Choose between Helm and Argo CD.", "The next sync undoes what Helm deployed. To stay with Helm, delete the "+
			"Application with --cascade=false, which leaves its objects. To stay with Argo CD, put the change into git, and sync.")
	}
	if f.Field == report.FieldRevision {
		return say("To keep it, put it into git. To undo it, sync the Application.", onHub(c)).run(argocd(c, "sync"))
	}
	return say("Fix the cause, and sync again.", onHub(c)).run(argocd(c, "get"))
}

// onHub says which Argo CD a command is for, if that is not the cluster's own.
func onHub(c report.Controller) string {
	switch {
	case c.Hub == "":
		return ""
	case c.HubSaved:
		return "Log in to the hub's Argo CD first."
	default:
		return "Log in to the Argo CD of " + c.Hub + " first."
	}
}

// argocd returns a command on an Application. It goes through Argo CD's API, which adds the Application's sync options to a sync.
func argocd(c report.Controller, verb string, flags ...string) string {
	if c.Resource.Name == "" {
		return ""
	}
	return display.ShellCommand([]string{"argocd", "app", verb}, []string{c.Resource.Namespace + "/" + c.Resource.Name}, flags...)
}

func isIgnoredInPart(u report.Unrestored) bool { return u.Obstacle == report.ObstacleIgnored }
