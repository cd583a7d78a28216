package sweep

import (
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/object"
)

// compared is what was found about a declared object. Nothing on one of a crds folder or of a hook says whose it is, and
// several releases can bring it, so its result waits until all of them have been compared.
type compared struct {
	origin report.Origin
	exists bool
	result compare.Result
	// ifAllAbsent takes the result's place if the release has none of its definitions.
	ifAllAbsent compare.Result
}

// isAsDeclared reports whether the object exists with nothing above info, and is not another version.
func (u compared) isAsDeclared() bool {
	return u.exists && !slices.ContainsFunc(u.result.Findings, func(f report.Finding) bool { return f.Severity != report.Info || f.Field == "spec" })
}

// settleUnmarked gives the releases of a pass the findings about their definitions and hooks. An object is no drift for
// any of them if it is as one release declares it, and it is left to a release that has it in its manifest. But a release
// that loses a field to an old definition is told so.
func (s *sweep) settleUnmarked(pass outcomes) {
	vouched := map[object.Key]bool{}
	for _, o := range s.outcomes {
		for key, u := range o.unmarked {
			vouched[key] = vouched[key] || u.isAsDeclared()
		}
	}
	inManifest := func(key object.Key) bool {
		for _, o := range s.outcomes {
			if _, declares := o.declared[key]; declares && o.origins[key] == "" {
				return true
			}
		}
		return false
	}

	for ref, o := range pass {
		areAllAbsent := !s.HadDefinitions[ref] && o.Entry.Coverage.CRDs == 0
		for key, u := range o.unmarked {
			switch {
			case u.isAsDeclared(), slices.Contains(o.result.Needs, key.Name):
				o.add(u.result)
			case vouched[key] || inManifest(key):
			case areAllAbsent && u.origin == report.OriginCRDs:
				o.add(u.ifAllAbsent)
			default:
				o.add(u.result)
			}
		}
	}
}
