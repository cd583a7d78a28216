package desired

import (
	"context"
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// DoubtOfFiles returns why the values files that were named for a release may be another's, or no values files at all, in words that
// follow "since". It returns "" if nothing suggests that.
//
// Key by key, a file that was never deployed looks like one that each deploy overrides with --set. So it is judged whole: --set
// overrides a few of a file's values, and hardly removes any.
func (r *Release) DoubtOfFiles(ctx context.Context, findings []report.Finding) string {
	if controller := r.past.installed.Entry.Controller; controller != nil {
		return fmt.Sprintf("%s declares the release, and may not take its values from these files", controller.Resource)
	}

	moved := map[string]report.Side{}
	for _, f := range findings {
		if path := r.ValuePaths[f.ID]; path != nil {
			moved[path.String()] = f.Moved
		}
	}

	// Of the keys whose values no revision had, unsure ones may be recent edits. The rest were in git before the deploy.
	unsure, overridden, absent := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, change := range r.valuesDiff.changes {
		key, difference := values.Key(change.Path), change
		difference.Path = valuesField(change.Path)
		hadIt := func(older olderRevision) bool {
			return sideAmong(older.differences, difference, asDesired) == asDesired
		}
		switch side, isFinding := moved[change.Path.String()]; {
		case !isFinding || side == report.SideDesired || !decides(r.resolved.Values, key):
		case slices.ContainsFunc(r.past.olderRevisions(ctx), hadIt):
		case side == "":
			unsure[key.String()] = true
		case decides(r.Deployed.Values, key):
			overridden[key.String()] = true
		default:
			absent[key.String()] = true
		}
	}

	all := len(values.KeysOf(values.Differ{}.Compare(nil, values.Plain(r.resolved.Values))))
	never := len(overridden) + len(absent)
	if len(absent) > 1 || 2*never > all || (len(unsure) > 2 && never+len(unsure) >= all) {
		return fmt.Sprintf("the files may not be this release's: none of its revisions had %d of their %d values", min(all, never+len(unsure)), all)
	}
	return ""
}
