package argocd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// This file finds a sync of something other than the Application's source, which is Argo CD's kind of hotfix.

// hotfixNotices returns a notice if such a sync still stands. It is the last one, or the last of all objects.
func (a *Application) hotfixNotices() []declared.Notice {
	op, history := &a.Status.Operation, a.Status.History
	var syncs []pastSync
	if op.Phase == "Succeeded" {
		syncs = append(syncs, pastSync{
			version: op.Result.version, StartedAt: op.StartedAt, DeployedAt: op.FinishedAt, InitiatedBy: op.Request.InitiatedBy,
		})
	}
	syncs = append(syncs, history[max(0, len(history)-1):]...)

	for _, sync := range syncs {
		if what := a.hotfixIn(sync); what != "" {
			return []declared.Notice{{
				Path:    field.Keys(report.FieldRevision),
				Fields:  map[string]any{report.FieldRevision: fmt.Sprint("synced at ", sync.StartedAt.Unix())},
				Message: fmt.Sprintf("%s was %s, and not to what its source has.", a.resource(), what),
				Manager: serverManager, User: sync.InitiatedBy.Username, WrittenAt: sync.StartedAt,
			}}
		}
	}
	return nil
}

// hotfixIn says what a sync deployed in place of the source, or returns "".
func (a *Application) hotfixIn(sync pastSync) string {
	op, history := &a.Status.Operation, a.Status.History
	revisions := strings.Join(sync.each(), ", ")
	isLast := sync.StartedAt.Equal(op.StartedAt)
	// A rollback is a sync without hooks.
	isRollback := isLast && op.Request.Sync.Strategy.Apply != nil && len(op.Request.Sync.Only) == 0 && a.goesBack(len(history)-1)

	switch {
	case isLast && op.isLocal():
		return "synced to local manifests"
	case sync.InitiatedBy.Automated || a.Status.Sync.Status == statusSynced || a.isComparedWith(sync.version):
		return ""
	case a.isSettled() && sync.equals(a.deployed()):
		return ""
	case revisions == "" && len(sync.all()) > 0:
		return "synced to local manifests"
	case isRollback:
		return "rolled back to " + revisions
	case a.missedTarget(sync) || a.earlier.hadHotfix(sync.StartedAt):
		return "synced to " + revisions
	default:
		return ""
	}
}

// missedTarget reports whether a sync's revision cannot have been its source's target at the time.
//
// Argo CD records only the commit that a requested branch led to, so such a sync looks like one after which the target moved on.
// But a target has not moved if it is pinned, or if it still leads to something that it led to before.
func (a *Application) missedTarget(sync pastSync) bool {
	now := version{sources: a.Status.Sync.ComparedTo, revisions: a.Status.Sync.revisions}
	if a.Status.Sync.Status != statusOutOfSync || a.Status.ReconciledAt.Before(sync.DeployedAt) {
		return false
	}

	for i := range min(len(now.all()), len(now.each()), len(sync.all()), len(sync.each())) {
		source, then, target := decodeSource(now.all()[i]), decodeSource(sync.all()[i]), now.each()[i]
		hadTarget := func(earlier pastSync) bool {
			return i < min(len(earlier.all()), len(earlier.each())) && earlier.each()[i] == target &&
				decodeSource(earlier.all()[i]).TargetRevision == source.TargetRevision
		}
		hasStayed := target == source.TargetRevision || slices.ContainsFunc(a.Status.History, hadTarget)
		if hasStayed && source.isAt(then) && source.TargetRevision == then.TargetRevision && sync.each()[i] != target {
			return true
		}
	}
	return false
}

// isSettled reports whether a person made the last sync of all objects, and the source has since had what that deployed. A later commit
// makes no hotfix of it, but only a baseline can then tell.
func (a *Application) isSettled() bool {
	history := a.Status.History
	if len(history) == 0 {
		return false
	}
	last := history[len(history)-1]
	isLocal := strings.Join(last.each(), "") == ""
	agrees := !a.Status.ReconciledAt.Before(last.DeployedAt) && (a.Status.Sync.Status == statusSynced || !a.isAhead())
	return !last.InitiatedBy.Automated && !isLocal && (agrees || a.earlier.hadSettled(a.revision()))
}

// mayHideHotfix reports whether a person made the last sync of all objects, and the source may never have had what that deployed.
func (a *Application) mayHideHotfix() bool {
	controller, history := a.Controller(), a.Status.History
	return controller.Ahead && !controller.Settled && !history[len(history)-1].InitiatedBy.Automated
}

// goesBack reports whether an entry of the history deployed again what the one before it had replaced.
func (a *Application) goesBack(i int) bool {
	history := a.Status.History
	isSame := func(other pastSync) bool { return other.equals(history[i].version) }
	return i > 0 && !isSame(history[i-1]) && slices.ContainsFunc(history[:i], isSame)
}
