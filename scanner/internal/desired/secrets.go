package desired

import (
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/effect"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// learnEntry gives the release's masker the entry's values. Where the entry has an encrypted value or a reference, what
// the release has in that place is secret.
func (r *Release) learnEntry() {
	r.Installed.Masker.Learn(func(known *mask.Known) {
		known.AddValues(r.resolved.Values)
		known.AddSecretValues(r.resolved.Secrets)
	})
}

// learnDrifted gives the release's masker the live objects that have drifted, so that the tag of a live image is no odd
// token among the values.
func (r *Release) learnDrifted() {
	r.Installed.Masker.Learn(func(known *mask.Known) {
		seen := map[report.Resource]bool{}
		for _, drift := range r.Drift {
			if !seen[drift.Resource] && !drift.Declared.IsSecret() {
				known.AddLive(drift.Resource, drift.Live.Fields)
			}
			seen[drift.Resource] = true
		}
	})
}

// Presenter gives the release's masker some renderings of the chart, and returns a presenter for changes to the release's values.
func (r *Release) Presenter(renderings ...effect.Rendering) values.Presenter {
	r.Installed.Masker.Learn(func(known *mask.Known) {
		for _, rendering := range renderings {
			for _, o := range rendering {
				known.AddObjects(o.Object)
			}
		}
	})

	presenter := values.Presenter{
		Before:   r.valuesDiff.desired,
		After:    r.valuesDiff.deployed,
		View:     r.Installed.Masker.Values(),
		Defaults: r.valuesDiff.defaults,
		Context:  r.Installed.DiffContext,
	}
	if renderer, err := r.Chart.Renderer(); err == nil {
		presenter.ReadBySecrets = slices.Concat(r.record.readBySecrets, values.ReadBySecretsOf(renderer.Chart))
	} else {
		presenter.ReadBySecrets = slices.Concat(r.record.readBySecrets, values.SubchartsWithSecrets(r.record.objects))
	}
	return presenter
}
