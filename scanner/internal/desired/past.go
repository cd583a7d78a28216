package desired

import (
	"cmp"
	"context"
	"iter"
	"reflect"
	"slices"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// maxCommits is the most commits to an entry's files that are read for one release.
const maxCommits = 200

// past gathers the evidence of how a release and its entry came to differ. It repeats their comparison with one side taken from
// earlier: the entry against each older revision, and the entry of each older commit against the compared revision. It reads
// nothing until it is asked, and is not safe for concurrent use.
type past struct {
	cluster   *Cluster
	installed *declared.Contents
	// entry is nil for a release that the desired state does not list.
	entry *Entry
	// chart is the entry's. It is nil for a release that should not be installed.
	chart *Chart
	// defaults are those under which the values were compared, and own is [Deployed.Own].
	defaults, own values.Table
	// given holds the values that a deploy of the entry passes to Helm.
	given values.Table
	// comparesCharts says that the charts or the manifests differ. Otherwise no earlier chart is read.
	comparesCharts bool
	// compareManifest returns how the stored manifest differs from what another chart renders. It is nil unless today's differs.
	compareManifest func(*chart.Chart) []diff.Change

	// revisions holds the older ones that succeeded, newest first, once they have been read.
	revisions []olderRevision
	hasRead   bool

	// commits holds those that have been read so far, newest first. files are those of the last one's entry. isAtEnd says that no
	// more can be read, and isWhole that there are no more.
	commits          []olderCommit
	files            []string
	isAtEnd, isWhole bool
	// isSole says that the last one lists the release once at most, and in no template, so that only files decide it.
	isSole bool
	// isTracked says that a commit has any of the files.
	isTracked bool
	lastChart lastChart
	// gap is a note on commits that exist, and could not be read. isInDoubt says that a finding's side is unknown, or a guess.
	gap       string
	isInDoubt bool
}

// olderRevision and olderCommit hold how each differs from the other side, as that is now.
type (
	olderRevision struct {
		deploy
		differences []diff.Change
	}
	olderCommit struct {
		commit
		differences []diff.Change
		edits       edits
	}
)

// motionOf returns what is known of how one difference came about. Its Path is the finding's field.
func (p *past) motionOf(ctx context.Context, difference diff.Change) motion {
	all := []deploy{deployOf(p.installed.Revision)}
	all[0].side = asDeployed
	for _, older := range p.olderRevisions(ctx) {
		older.side = sideAmong(older.differences, difference, asDesired)
		all = append(all, older.deploy)
	}
	revisions := newDeploys(all)

	switch entry := p.entry; {
	case entry == nil:
	case entry.Reconciled != nil && manifestField.Contains(difference.Path):
		return deploys{first: deployOf(p.installed.Revision), isOrigin: true}.verdict(report.SideRelease)
	case entry.Reconciled != nil && difference.Path[0].Key == report.FieldValues && entry.reuses(p.given, difference.Path[1:]):
		return revisions.verdict(report.SideRelease) // what the controller brought is kept, and so is no difference
	case entry.Reconciled != nil:
		last := asNeither
		if revision := entry.Reconciled.Last; revision != nil {
			last = sideAmong(p.compare(entry, nil, revision), difference, asDesired)
		}
		return revisions.againstReconciled(entry.Reconciled, last, entry.Reconciled.ChangedAt(difference.Path))
	case entry.Applied != nil:
		return revisions.againstApplied(p.appliedSide(difference, all), madeBy(entry.Deployer, revisions.first.creator))
	case entry.takesFromOutside(difference):
		return revisions.verdict("")
	case entry.isPiped(difference) && slices.Contains(p.cluster.State.Names, "-"):
		return revisions.alone()
	}

	spans := func(yield func(span) bool) {
		for older := range p.olderCommits(ctx) {
			found := sideAmong(older.differences, difference, asDeployed)
			if found == asDesired {
				found = older.edits.sideOf(difference, revisions.had(asDesired))
			}
			if !yield(span{side: found, from: older.time, isMerged: older.isMerge}) {
				return
			}
		}
		if len(p.commits) == 0 && p.isTracked {
			yield(span{side: asNeither}) // git has a past, which cannot be read
		}
	}
	return revisions.againstGit(spans, func() bool { return p.isWhole && templatesOf(p.entry) == nil })
}

// appliedSide returns the side that the entry's deployer last applied, given the release's revisions from the newest. Its own record
// of that holds no chart, and a refresh overwrites the version in it. So for the chart, its last revision tells.
func (p *past) appliedSide(difference diff.Change, revisions []deploy) side {
	own := slices.IndexFunc(revisions, func(d deploy) bool { return madeBy(p.entry.Deployer, d.creator) })
	switch isOfChart := difference.Path[0].Key == report.FieldChart; {
	case isOfChart && own > 0 && manifestField.Contains(difference.Path):
		return asDesired // Helm rendered this one
	case isOfChart && own >= 0:
		return revisions[own].side
	case isOfChart && p.installed.IsPruned && revisions[0].creator != "":
		return asNeither
	default:
		return sideAmong(p.compare(p.entry.Applied, nil, p.installed.Revision), difference, asDeployed)
	}
}

// sideAmong returns the side that something earlier was on, given how it differs from the side that it was compared with.
func sideAmong(differences []diff.Change, today diff.Change, comparedWith side) side {
	found := comparedWith
	for _, earlier := range differences {
		isSame := earlier.Path.String() == today.Path.String() &&
			reflect.DeepEqual(earlier.Expected, today.Expected) && reflect.DeepEqual(earlier.Actual, today.Actual)
		switch {
		case isSame && comparedWith == asDesired:
			return asDeployed
		case isSame:
			return asDesired
		case earlier.Path.Overlaps(today.Path):
			found = asNeither
		}
	}
	return found
}

// deployOf returns a revision's deploy, without its side.
func deployOf(revision *helmstore.Revision) deploy {
	operation, _ := revision.Operation()
	return deploy{
		revision:  revision.Record.Revision,
		at:        revision.BeganAt(),
		creator:   revision.Record.Creator,
		isInstall: operation == report.Installed,
	}
}

// olderRevisions returns the revisions before the compared one that succeeded, back to an install or the first gap.
func (p *past) olderRevisions(ctx context.Context) []olderRevision {
	if p.hasRead {
		return p.revisions
	}
	p.hasRead = true

	// A revision that cannot be read is a gap, like one that is pruned.
	byNumber := map[int]*olderRevision{}
	_ = p.cluster.Store.LoadHistory(ctx, p.installed.Older, func(revision *helmstore.Revision) {
		byNumber[revision.Record.Revision] = nil
		if _, hasSucceeded := revision.Operation(); hasSucceeded {
			byNumber[revision.Record.Revision] = &olderRevision{deployOf(revision), p.compare(p.entry, nil, revision)}
		}
	})

	last := deployOf(p.installed.Revision)
	for number := last.revision - 1; !last.isInstall; number-- {
		older, isRead := byNumber[number]
		if !isRead {
			break
		}
		if older != nil {
			p.revisions, last = append(p.revisions, *older), older.deploy
		}
	}
	return p.revisions
}

// olderCommits returns the commits that changed the entry's files, newest first.
func (p *past) olderCommits(ctx context.Context) iter.Seq[olderCommit] {
	return func(yield func(olderCommit) bool) {
		for i := 0; i < len(p.commits) || (!p.isAtEnd && p.readCommit(ctx)); i++ {
			if !yield(p.commits[i]) {
				return
			}
		}
	}
}

// readCommit adds the next older commit, and reports whether it could.
func (p *past) readCommit(ctx context.Context) bool {
	p.isAtEnd = true
	state := p.cluster.State

	var last commit
	if len(p.commits) > 0 {
		last = p.commits[len(p.commits)-1].commit
	} else {
		p.files = p.filesOf(p.entry)
	}
	if state.Reread == nil || len(p.files) == 0 || len(p.commits) == maxCommits {
		return false
	}
	repository, err := p.cluster.Git.repositoryOf(ctx, p.files[0])
	if err != nil {
		p.gap = "git cannot be run in the desired state's repository, so a reverted commit looks like a change with Helm."
	}
	if repository == nil {
		return false
	}

	next, isFound, err := repository.lastChange(ctx, state, last, p.files)
	if !isFound {
		p.isWhole = !repository.isShallow && err == nil
		if repository.isShallow {
			p.gap = "The desired state's clone is shallow, so a hotfix may not be told from a commit. Fetch the whole history."
		}
		return false
	}

	p.isTracked = true
	if p.isSparedByLast(ctx, repository) {
		same := p.commits[len(p.commits)-1]
		same.commit = next
		p.commits, p.isAtEnd = append(p.commits, same), false
		return true
	}

	// The entry may have had other files then, and those tell since when it was so.
	ref := p.installed.Entry.Ref()
	entries, err := state.Reread(ref, repository.filesBefore(ctx, state, last))
	if err != nil {
		return false
	}
	entry := (&State{Entries: entries}).For(p.cluster.Namespace, p.cluster.Names...)[ref]
	p.files = p.filesOf(entry)
	p.isSole = len(entries) == 0 || (len(entries) == 1 && entry != nil && entry.Templates == nil)
	found, isFound, _ := repository.lastChange(ctx, state, last, p.files)
	if !isFound {
		return false
	}

	differences := p.compare(entry, repository.chartsBefore(ctx, last, &p.lastChart), p.installed.Revision)
	edited := editsBetween(templatesOf(entry), templatesOf(p.entry), &repository.lostLines)
	p.commits, p.isAtEnd = append(p.commits, olderCommit{found, differences, edited}), false
	return true
}

// isSparedByLast reports whether the last commit that was read left the entry as it was. Most commits to a helmfile are about
// another release, and reading each entry from each of them would be quadratic.
func (p *past) isSparedByLast(ctx context.Context, repository *repository) bool {
	state := p.cluster.State
	if !p.isSole || state.ListsAlike == nil || len(p.commits) == 0 {
		return false
	}
	last, later := p.commits[len(p.commits)-1].commit, commit{}
	if len(p.commits) > 1 {
		later = p.commits[len(p.commits)-2].commit
	}

	for _, path := range slices.Concat(p.files, state.Names) {
		if repository.isSameBefore(later, last, path) {
			continue
		}
		after, before := repository.filesBefore(ctx, state, later), repository.filesBefore(ctx, state, last)
		if !slices.Contains(state.Names, path) || !state.ListsAlike(p.installed.Entry.Ref(), path, after, before) {
			return false
		}
	}
	return true
}

func templatesOf(entry *Entry) map[string]string { return cmp.Or(entry, &Entry{}).Templates }

// filesOf returns the files and folders that decide an entry, or with nil that a release has none.
func (p *past) filesOf(entry *Entry) []string {
	switch {
	case entry == nil:
		return p.cluster.State.Names
	case entry.Chart.IsLocal && len(entry.Files) > 0 && p.comparesCharts:
		return append(slices.Clone(entry.Files), entry.Chart.Reference)
	default:
		return entry.Files
	}
}
