package adopt

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/desired/terraform"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// adviseOn says in each outcome which attribute of a resource to set. It adopts the release into a values file that exists only in
// memory, and has the resource say how to give those values.
func (a *adopter) adviseOn(ctx context.Context, resource *terraform.Release) {
	instructions, err := a.instructionsFor(ctx, resource)
	for _, outcome := range a.wanted {
		var texts []string
		for _, each := range instructions {
			if slices.ContainsFunc(a.changedPaths[outcome], func(path field.Path) bool { return values.Key(path).Overlaps(each.Key) }) {
				texts = append(texts, each.Text)
			}
		}

		switch {
		case !outcome.IsAdopted && outcome.Remark != "":
			outcome.Remark = strings.Replace(outcome.Remark, remarkAlreadyInGit, remarkAlreadyInTerraform, 1)
		case err != nil:
			outcome.Remark = err.Error()
		case len(texts) == 0:
			outcome.Remark = remarkAlreadyInTerraform
		default:
			aside := ""
			if outcome.Remark != "" {
				aside = " (" + outcome.Remark + ")"
			}
			outcome.NeedsEdit = true
			outcome.Remark = fmt.Sprintf("Terraform deploys it%s; in %s, %s", aside, resource.Source, strings.Join(texts, ", and "))
		}
		outcome.IsAdopted, outcome.Keys = false, nil
	}

	for _, outcome := range a.outcomes {
		// A version that Terraform has yet to deploy is not to be taken back.
		f := outcome.Finding
		if f.Field == report.FieldChart+".version" && f.Moved != report.SideDesired && !resource.Chart.IsLocal {
			outcome.NeedsEdit = true
			outcome.Remark = fmt.Sprintf("Terraform deploys it; in %s, set version = %s", resource.Source, f.Actual)
		}
	}
	a.addTemplateLines(ctx)
}

const remarkAlreadyInTerraform = "Terraform already gives what is live; deploy it"

// instructionsFor adopts the release in memory, and returns the edits that give a resource the same values.
func (a *adopter) instructionsFor(ctx context.Context, resource *terraform.Release) ([]terraform.Instruction, error) {
	state, err := helmfile.Over(resource.Entry)
	if err != nil {
		return nil, err
	}
	a.draft, a.entryIndex, a.isByHand = parsedDraft{edits: state.Draft(), release: state.Releases[0]}, 0, true
	a.learnSecrets(ctx)

	// A values file can neither remove a key nor give a large number as --set does, and a resource can. So what was adopted from
	// Helm's record is taken as it stands there.
	a.adoptValues(ctx)
	afterValues := a.draft
	start, _ := a.valuesIn(afterValues) // the release was compared with them
	target := start
	for outcome := range a.changedPaths {
		if outcome.IsAdopted {
			target = values.Take(target, a.release.Deployed.Values, a.keyOf(outcome))
		}
	}

	a.adoptDrift(ctx)
	a.remarkOnSupersededValues(afterValues)
	end, _ := a.valuesIn(a.draft)
	target = values.Take(target, end, changedKeys(start, end)...)

	return resource.Instructions(target, a.release.Deployed)
}
