package desired

import (
	"sync"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/effect"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/secrets"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// releaseSecrets collects what must be masked in a release's findings, wherever the chart has copied it.
type releaseSecrets struct {
	// known collects the secrets of the record, of the entry, and of the chart's renderings.
	known secrets.Collector
	// live finds the secrets of the live objects.
	live *mask.Copies
	// lookups guards known while templates look up Secrets.
	lookups sync.Mutex
}

// addLookedUp adds the JSON of a Secret, or of a list of them, that a template has looked up.
func (s *releaseSecrets) addLookedUp(encoded []byte) {
	s.lookups.Lock()
	defer s.lookups.Unlock()
	s.known.AddSecret(encoded)
}

// AddSecrets adds the secrets among the entry's values to a collector. Where the entry has an encrypted value or a reference,
// it adds what the release has in that place.
func (r *Release) AddSecrets(collector *secrets.Collector) {
	collector.AddValues(r.resolved.Values, keyMasker(r.Installed))
	collector.AddKnown(r.resolved.Secrets)
}

// Presenter returns a presenter for changes to the release's values. It masks all secrets that are known of the release, and
// those in the given renderings. It must be called after Finish.
func (r *Release) Presenter(renderings ...effect.Rendering) values.Presenter {
	known := &r.secrets.known
	known.AddRevision(r.record.revision, r.record.objects, keyMasker(r.Installed))
	r.AddSecrets(known)
	for _, rendering := range renderings {
		for _, o := range rendering {
			known.AddObjects(o.Object)
		}
	}

	masker := keyMasker(r.Installed)
	masker.Mode = r.Installed.Secrets
	masker.Copies = known.Copies().With(r.secrets.live)
	return values.Presenter{
		Before:       r.valuesDiff.desired,
		After:        r.valuesDiff.deployed,
		Masker:       masker,
		KnownSecrets: known,
		Defaults:     r.valuesDiff.defaults,
		Context:      r.Installed.DiffContext,
	}
}

// keyMasker returns a masker for a release's values that goes by the rules alone. It knows no copies of any secret.
func keyMasker(installed *compare.Release) *mask.Masker {
	entry := &installed.Entry
	return &mask.Masker{
		Rules:  installed.Rules,
		Object: &policy.Object{Cluster: entry.Cluster, Release: entry.Ref(), Chart: entry.Chart},
	}
}
