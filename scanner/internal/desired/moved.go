package desired

import (
	"iter"
	"slices"
	"time"

	"github.com/driftscan/driftscan/report"
)

// This file tells a hotfix from a change that waits for its deploy. It only weighs evidence: past.go gathers it.

// side says what an earlier revision, or an earlier version of the entry, had in place of one difference.
type side int

const (
	asNeither side = iota
	asDesired
	asDeployed
)

// deploy is one revision that succeeded, as far as one difference is concerned.
type deploy struct {
	side     side
	revision int
	at       time.Time
	// creator is the field manager that made the revision. It is empty without managedFields.
	creator   string
	isInstall bool
}

// span is a time in which git was on one side.
type span struct {
	side side
	// from is the time of the commit that began it. It is zero for a change that is not committed.
	from time.Time
	// isMerged says that this commit is a merge.
	isMerged bool
}

// beganAfter reports whether the span began after some time.
func (s span) beganAfter(at time.Time) bool { return s.from.IsZero() || s.from.After(at) }

// motion is what is known of how a difference came about.
type motion struct {
	moved report.Side
	// since is when the desired state moved, or zero.
	since time.Time
	// origin is the deploy that brought the release its side. It is zero if that is pruned.
	origin deploy
	// heldSince is the oldest revision at hand since which the release has been on its side.
	heldSince int
	// isGuess says that only Helm's revisions tell. To those, a reverted commit looks like a hotfix.
	isGuess bool
}

// deploys is what Helm's revisions say of one difference.
type deploys struct {
	// first is the oldest of the unbroken run of revisions on the deployed side. isOrigin says that the run begins there.
	first    deploy
	isOrigin bool
	// earlier holds the revisions before that run, newest first.
	earlier []deploy
}

// newDeploys takes the revisions of a release, from the compared one backwards.
func newDeploys(all []deploy) deploys {
	run := slices.IndexFunc(all, func(d deploy) bool { return d.side != asDeployed })
	if run < 0 {
		first := all[len(all)-1]
		return deploys{first: first, isOrigin: first.isInstall}
	}
	return deploys{first: all[run-1], isOrigin: true, earlier: all[run:]}
}

// had reports whether an earlier revision was on a side.
func (d deploys) had(s side) bool {
	return slices.ContainsFunc(d.earlier, func(earlier deploy) bool { return earlier.side == s })
}

// mayHidePruned reports whether a revision that is pruned can have been deployed within a span.
func (d deploys) mayHidePruned(s span) bool {
	oldest := d.first
	if len(d.earlier) > 0 {
		oldest = d.earlier[len(d.earlier)-1]
	}
	return !oldest.isInstall && !s.beganAfter(oldest.at)
}

// verdict returns the motion in which a side moved, or with "" in which that is not known.
func (d deploys) verdict(moved report.Side) motion {
	found := motion{moved: moved, heldSince: d.first.revision}
	if d.isOrigin && moved != report.SideDesired {
		found.origin = d.first
	}
	return found
}

// alone judges with no other evidence: a release that had the desired value and lost it has moved.
func (d deploys) alone() motion {
	if !d.had(asDesired) {
		return d.verdict("")
	}
	found := d.verdict(report.SideRelease)
	found.isGuess = true
	return found
}

// againstApplied judges by what the entry's deployer last applied. isByDeployer says that it made the first revision too.
func (d deploys) againstApplied(applied side, isByDeployer bool) motion {
	switch {
	case applied == asDeployed:
		return d.verdict(report.SideDesired)
	case applied == asDesired && !isByDeployer:
		return d.verdict(report.SideRelease)
	default:
		return d.verdict("") // both moved, or the deployer has run since the file was saved
	}
}

// againstReconciled judges by a controller's last revision, which was on the side last if it is at hand. The entry has not changed
// after changedAt, unless that is zero.
func (d deploys) againstReconciled(known *Reconciled, last side, changedAt time.Time) motion {
	switch {
	case known.IsOwn || known.LastAt.IsZero() || last == asDeployed:
		return motion{moved: report.SideDesired, since: changedAt}
	case known.Last != nil:
		return d.againstApplied(last, false)
	case changedAt.IsZero() || changedAt.After(known.LastAt):
		return d.alone()
	default:
		return d.verdict(report.SideRelease)
	}
}

// againstGit judges by the commits that changed the entry's files, newest first. isWhole reports, once they have all been read,
// whether they reach back to the first.
func (d deploys) againstGit(commits iter.Seq[span], isWhole func() bool) motion {
	spans := d.spansOf(commits)
	for i, s := range spans[1:] {
		if next := spans[i]; s.side == asDeployed && d.isExplainedBy(s, next, i == 0) {
			// A release that had the desired value before this branch did may have got it from the one that was merged.
			if next.isMerged && d.had(asDesired) && !slices.ContainsFunc(spans[i+1:], func(older span) bool { return older.side == asDesired }) {
				return d.verdict("")
			}
			return motion{moved: report.SideDesired, since: next.from, heldSince: d.first.revision}
		}
	}

	desired, hasChanged := spans[0], len(spans) > 1
	wasInGit := slices.ContainsFunc(spans, func(s span) bool { return s.side == asDeployed })
	switch {
	case !hasChanged && (desired.from.IsZero() || (desired.beganAfter(d.first.at) && isWhole())):
		return d.alone() // git knows nothing of that time
	case desired.beganAfter(d.first.at):
		return d.verdict("") // both moved, or the commits since are not at hand
	case d.had(asDesired):
		return d.verdict(report.SideRelease)
	case wasInGit || !isWhole():
		return d.verdict("") // it may be the deploy of an older commit
	case len(d.earlier) > 0 && desired.beganAfter(d.earlier[0].at) && hasChanged:
		return d.verdict("") // git has moved too, and that was never deployed
	default:
		return d.verdict(report.SideRelease)
	}
}

// spansOf joins the commits on one side into spans, after that of the files as they are now. It reads no more than is needed.
func (d deploys) spansOf(commits iter.Seq[span]) []span {
	spans := []span{{side: asDesired}}
	for commit := range commits {
		if last := &spans[len(spans)-1]; commit.side == last.side {
			*last = commit
		} else {
			spans = append(spans, commit)
		}

		if hadDesired := slices.IndexFunc(d.earlier, func(e deploy) bool { return e.side == asDesired }); hadDesired >= 0 {
			if commit.from.Before(d.earlier[hadDesired].at) {
				break
			}
		} else if commit.side == asDeployed {
			break
		}
	}
	return spans
}

// isExplainedBy reports whether the release got its side from git, which had it from one span until the next. isLatest says that
// git has been on the desired side ever since.
func (d deploys) isExplainedBy(held, next span, isLatest bool) bool {
	switch {
	case next.beganAfter(d.first.at):
		return true
	case !d.isOrigin || (!d.had(asDesired) && d.mayHidePruned(next)):
		return false
	case !d.had(asDesired):
		// A deploy can come after the next commit, which has then not been deployed.
		return isLatest || len(d.earlier) == 0 || held.beganAfter(d.earlier[0].at)
	case held.from.Equal(d.earlier[0].at):
		// Within one second, the order is not known. A value that an earlier revision had is one that was committed earlier.
		return !d.had(asDeployed)
	default:
		return held.beganAfter(d.earlier[0].at)
	}
}
