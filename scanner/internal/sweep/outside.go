package sweep

import (
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
)

// compared is what was found about a declared object.
type compared struct {
	origin report.Origin
	exists bool
	result compare.Result
	// ifAllAbsent takes the result's place if the release has none of its definitions.
	ifAllAbsent compare.Result
}

// isAsDeclared reports whether the object exists with nothing above info, and is not another version.
func (c compared) isAsDeclared() bool {
	return c.exists && !slices.ContainsFunc(c.result.Findings, func(f report.Finding) bool {
		// A definition that is another version of itself has one finding, on all of its spec.
		return f.Severity != report.Info || f.Field == "spec"
	})
}

// addFindingsOutsideManifests gives the releases of a pass the findings about their definitions and hooks.
//
// Helm puts no markers on these objects, and several releases can bring the same one, so this waits until all releases
// have been compared. An object is no drift for any of them if it is as one of them declares it, and it is left to a
// release that has it in its manifest. But a release that loses a field to an old definition is told so.
func (s *sweep) addFindingsOutsideManifests(pass outcomes) {
	asDeclaredBy := map[report.ObjectKey]string{}
	for ref, o := range s.outcomes {
		for key, found := range o.outsideManifest {
			if found.isAsDeclared() {
				asDeclaredBy[key] = max(asDeclaredBy[key], ref.String()) // the same one in any order
			}
		}
	}

	for ref, o := range pass {
		areAllAbsent := !s.Earlier[ref].hadDefinitions && o.Entry.Coverage.CRDs == 0
		for key, found := range o.outsideManifest {
			other, isNeeded := asDeclaredBy[key], slices.Contains(o.result.Needs, key.Name)
			switch {
			case found.isAsDeclared(), isNeeded && other == "":
				o.add(found.result)
			case isNeeded:
				o.add(leftTo(other, found.result))
			case other != "" || s.isInSomeManifest(key):
				// The object is another release's concern.
			case areAllAbsent && found.origin == report.OriginCRDs:
				o.add(found.ifAllAbsent)
			default:
				o.add(found.result)
			}
		}
	}
}

// leftTo returns the result for a definition that is as another release ships it. It names that release and has no fix,
// since any would take away what only the other's version has.
func leftTo(other string, result compare.Result) compare.Result {
	result.Findings, result.Patches = slices.Clone(result.Findings), nil
	for i := range result.Findings {
		f := &result.Findings[i]
		if !f.IsDrift() {
			continue
		}
		if result.Patches == nil {
			result.Patches = []report.Patch{{Cluster: f.Cluster, Release: f.Release, Resource: *f.Resource}}
		}

		f.Message += " It is as release " + other + " ships it."
		result.Patches[0].Unrestored = append(result.Patches[0].Unrestored, report.Unrestored{
			Field:    f.Field,
			Obstacle: report.ObstacleOtherRelease,
			Reason:   "release " + other + " ships the live version, and may need it; apply one that serves both charts",
		})
	}
	return result
}

// isInSomeManifest reports whether any release has an object in its manifest, and not only in its crds folder or a hook.
func (s *sweep) isInSomeManifest(key report.ObjectKey) bool {
	for _, o := range s.outcomes {
		if _, isDeclared := o.declared[key]; isDeclared && o.origins[key] == "" {
			return true
		}
	}
	return false
}
