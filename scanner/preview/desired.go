package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/render"
	"github.com/driftscan/driftscan/scanner/internal/values"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// UpgradeAll returns what deploying a desired state would do in the target's cluster: to the releases of some names, or to
// all. Each entry gives its chart and values, so the options' Chart, Values and Reuse are not used. Of their Release only
// the namespace is, for an entry that has none. A release that cannot be previewed is a failure in the result.
func UpgradeAll(ctx context.Context, o Options, desired *scanner.Desired, names ...string) (*result.Previews, error) {
	if desired == nil {
		return nil, errors.New("there is no desired state to preview")
	}
	if err := cmp.Or(o.checkHelm(), o.complete()); err != nil {
		return nil, err
	}
	state := (*helmfile.Handle)(desired).State()
	entries, err := selectEntries(state.For(o.Release.Namespace, o.Context), names, o.Context)
	if err != nil {
		return nil, err
	}

	all := &result.Previews{SchemaVersion: result.SchemaVersion, Releases: []*result.Preview{}, Failures: []result.Failure{}, Notes: []string{}}
	if others := otherContexts(state, o.Context); len(others) > 0 {
		all.Notes = append(all.Notes, "The releases of other contexts are left out: "+strings.Join(others, ", ")+".")
	}
	cluster := render.NewCluster(ctx, o.Config, o.Log)
	for _, ref := range slices.SortedFunc(maps.Keys(entries), func(a, b report.ReleaseRef) int { return strings.Compare(a.String(), b.String()) }) {
		entry := entries[ref]
		if entry.Presence == helmfile.Uninstalled && !state.Uninstalls(entry) {
			all.Notes = append(all.Notes, fmt.Sprintf("Release %s is left out, since its condition is false.", ref))
			continue
		}

		u := &upgrade{Options: o, cluster: cluster, entry: entry}
		u.Release = ref
		found, err := u.previewEntry(ctx)
		switch {
		case ctx.Err() != nil:
			return nil, errors.New("the preview was interrupted")
		case err != nil:
			all.Failures = append(all.Failures, result.Failure{Release: ref, Message: err.Error()})
		case found != nil:
			all.Releases = append(all.Releases, found)
		}
	}

	all.Changed = slices.ContainsFunc(all.Releases, func(p *result.Preview) bool { return p.Changed })
	all.Complete = len(all.Failures) == 0 && !slices.ContainsFunc(all.Releases, func(p *result.Preview) bool { return !p.Complete })
	return all, nil
}

// selectEntries keeps the entries of some names. It fails where that leaves nothing to preview, which would pass any gate.
func selectEntries(entries map[report.ReleaseRef]*helmfile.Release, names []string, kubeContext string) (map[report.ReleaseRef]*helmfile.Release, error) {
	listed := map[string]bool{}
	for ref := range entries {
		listed[ref.Name] = true
		if len(names) > 0 && !slices.Contains(names, ref.Name) {
			delete(entries, ref)
		}
	}

	for _, name := range names {
		if !listed[name] {
			return nil, fmt.Errorf("the desired state has no release %q for context %q", name, kubeContext)
		}
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("the desired state has no release for context %q; choose another with --kube-context", kubeContext)
	}
	return entries, nil
}

func otherContexts(state *helmfile.State, own string) (others []string) {
	for _, release := range state.Releases {
		if release.Context != "" && release.Context != own {
			others = append(others, release.Context)
		}
	}
	slices.Sort(others)
	return slices.Compact(others)
}

// previewEntry returns the preview of the entry's release, or nil if that is absent and is to stay so.
func (u *upgrade) previewEntry(ctx context.Context) (_ *result.Preview, err error) {
	u.stored, err = u.open(ctx)
	if err != nil {
		return nil, err
	}
	defer u.stored.close()

	chart := u.entry.Chart
	switch {
	case u.entry.Presence == helmfile.Uninstalled && !u.stored.history.IsInstalled():
		return nil, nil
	case u.entry.Presence == helmfile.Uninstalled:
		return u.previewUninstall(ctx)
	case u.entry.Presence == helmfile.Undecided:
		return nil, errors.New("its condition is a value of an environment; give the output of `helmfile build`")
	case chart.Reference == "":
		return nil, errors.New("the entry names no chart")
	case chart.IsRebuilt:
		return nil, errors.New("helmfile deploys a patched copy of the chart, which a preview cannot make")
	case chart.IsPostRendered && u.PostRenderer == "":
		return nil, errors.New("the entry has a post-renderer, and a preview runs no program that a file names; give it with --post-renderer")
	case !chart.IsPostRendered:
		u.PostRenderer = ""
	}

	u.Chart = Chart(chart.Source)
	if chart.IsLocal && !filepath.IsAbs(chart.Reference) {
		// Helm would take a missing charts/web for a chart in the repository charts.
		u.Chart.Reference = "./" + chart.Reference
	}
	// helmfile passes --reset-values.
	u.Reuse = ResetValues
	return u.preview(ctx)
}

func (u *upgrade) previewUninstall(ctx context.Context) (*result.Preview, error) {
	out := blank(u.Release, nil)
	out.Uninstall = true
	if err := u.begin(ctx, out); err != nil {
		return nil, err
	}
	return out, u.plan.Run(ctx)
}

// desiredValues returns the entry's values, and warns of those that cannot be read.
func (u *upgrade) desiredValues() (values.Table, error) {
	p := u.plan
	deployed := helmfile.Deployed{Values: values.Table{}, ByHelm4: u.isHelm4()}
	standIn := "left out"
	if p.Current != nil {
		maps.Copy(deployed.Values, values.Plain(p.Current.Exact()))
		standIn = "taken as deployed"
	}
	resolved, err := u.entry.Resolve(deployed)
	if err != nil {
		return nil, err
	}

	p.Ledger.AddKnown(resolved.Secrets)
	for _, why := range slices.Sorted(maps.Keys(resolved.Unread)) {
		p.Warn("Some values are %s, since %s. A change to them is not shown.", standIn, why)
	}
	return resolved.Values, nil
}
