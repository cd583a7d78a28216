package fix

import (
	"slices"

	"github.com/driftscan/driftscan/report"
)

// Plan is the advice on the findings of one release, in which nothing stands twice.
type Plan struct {
	// Cautions holds what to know before any step.
	Cautions []string
	// Steps has one fix for each object, and one for the release as a whole. Alternatives come last.
	Steps []Step
	// Unpatched says of each finding that its object's patch leaves out why it does.
	Unpatched map[*report.Finding]Unpatched
}

// Unpatched is a [Label], and why a patch leaves a field out.
type Unpatched struct{ Label, Reason string }

// Step is one fix.
type Step struct {
	Advice
	// Findings holds those that need the step. It is empty for an alternative, whose findings other steps fix too.
	Findings []*report.Finding
	// First is the first finding that the step is offered for.
	First *report.Finding
}

// Plan returns the plan for some findings of one release.
func (a *Advisor) Plan(findings []*report.Finding) Plan {
	plan := Plan{Unpatched: map[*report.Finding]Unpatched{}}
	indexOf := map[string]int{}
	add := func(advice Advice, f *report.Finding, isAlternative bool) {
		key := advice.Command
		if key == "" || advice.adopts {
			key = advice.Sentences()
		}
		if _, isKnown := indexOf[key]; !isKnown {
			indexOf[key] = len(plan.Steps)
			plan.Steps = append(plan.Steps, Step{Advice: advice, First: f})
		}

		step := &plan.Steps[indexOf[key]]
		step.Advice = step.but(advice.Text).but(advice.Caveats...)
		if !isAlternative {
			step.Findings = append(step.Findings, f)
		}
	}

	for _, f := range findings {
		advice := a.For(f)
		left, isLeftOut := whyUnrestored(advice.Unrestored, f.Field)
		if isLeftOut && advice.Rollback != nil && f.Type != report.TypeAdded {
			plan.Unpatched[f] = Unpatched{Label: noPatch, Reason: left.Reason}
		} else if isLeftOut {
			plan.Unpatched[f] = Unpatched{Label: Label(left), Reason: left.Reason}
		}
		if advice.Caution != "" && !slices.Contains(plan.Cautions, advice.Caution) {
			plan.Cautions = append(plan.Cautions, advice.Caution)
		}
		if advice.Text != "" && (!isLeftOut || advice.Command == "") {
			add(advice, f, false)
		}
		if advice.Rollback != nil && !left.Obstacle.IsOthersWork() {
			add(*advice.Rollback, f, advice.Command != "" && !isLeftOut)
		}
	}

	var needed, alternatives []Step
	for _, step := range plan.Steps {
		if step.adopts {
			release := a.of(step.First.ReleaseKey())
			step.Command = adoptCommand(release.scan, release.release, step.Findings...)
		}
		if len(step.Findings) == 0 {
			alternatives = append(alternatives, step)
		} else {
			needed = append(needed, step)
		}
	}
	plan.Steps = slices.Concat(needed, alternatives)
	return plan
}
