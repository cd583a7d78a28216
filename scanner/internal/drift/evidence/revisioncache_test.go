package evidence

import (
	"testing"

	"github.com/driftscan/driftscan/report"
)

func TestOtherRevisionsAreKeptWithinTheirBudget(t *testing.T) {
	var cache revisionCache
	loads := ""
	get := func(release string, bytes int) {
		_, _ = cache.get(revisionsKey{release: report.ReleaseRef{Name: release}}, 100, func() (revisions, error) {
			loads += release
			return revisions{bytes: bytes}, nil
		})
	}
	for _, release := range []string{"a", "b", "a", "c", "b", "a"} {
		get(release, 40)
	}
	get("d", 500)
	get("d", 500)

	if loads != "abcad" || len(cache.entries) != 1 {
		t.Errorf("loaded %s, and kept %d", loads, len(cache.entries))
	}
}
