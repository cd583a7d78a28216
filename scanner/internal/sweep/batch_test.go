package sweep

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

func TestASmallBudgetGivesTheSameReport(t *testing.T) {
	size := 100 << 10
	if testing.Short() {
		size = 10 << 10
	}

	server := fixture.NewServer(t)
	large := strings.Repeat("x", size)
	for i := range 30 {
		namespace := fmt.Sprint("n", i)
		install(t, server, namespace, configMap("large", large), secret("YQ=="), fmt.Sprintf(account, "declared"), thing("t"))
		switch i % 5 {
		case 0:
			server.Put(fixture.Live(t, namespace, configMap("large", large+"edited")), fixture.Live(t, namespace, secret("Yg==")))
		case 1:
			server.Put(fixture.Live(t, namespace, fmt.Sprintf(account, "unlisted")))
			server.Delete(fixture.Live(t, namespace, thing("t")))
		}
	}

	ids := func(budget int) (ids []string) {
		r := scanWith(t, server, func(config *Config) { config.ManifestBytes = budget })
		if !r.Complete || len(r.Findings) != 24 {
			t.Errorf("with %d bytes: %+v", budget, r.Summary)
		}

		for _, f := range r.Findings {
			ids = append(ids, f.ID)
		}
		return ids
	}

	whole := ids(64 << 20)
	small := ids(3 * size)
	if !slices.Equal(whole, small) {
		t.Errorf("got %q and %q", whole, small)
	}
}

func TestNoMoreManifestsWaitThanTheBudgetHolds(t *testing.T) {
	const releases = 40
	const perBatch = 4
	server := fixture.NewServer(t)
	for i := range releases {
		install(t, server, fmt.Sprint("n", i), configMap("c", strings.Repeat("x", 10<<10)))
	}

	waiting := make(chan int, 1)
	waiting <- 0
	scanWith(t, server, func(config *Config) {
		config.ManifestBytes = perBatch * 10 << 10
		config.Progress = func(checked, found int) {
			now := <-waiting + found - checked
			// Each goroutine that reads records may hold one more.
			if now > perBatch+config.Concurrency {
				t.Errorf("%d objects wait", now)
			}
			waiting <- now
		}
	})
}

func TestOneOutageHasOneWording(t *testing.T) {
	for name, c := range map[string]struct {
		status int
		fits   func(*http.Request) bool
	}{
		"objects": {http.StatusBadRequest, fetchesConfigMaps},
		"forbidden": {http.StatusForbidden, func(r *http.Request) bool {
			return strings.Contains(r.URL.Path, "/configmaps") && !isMetadataList(r)
		}},
		"records": {http.StatusBadRequest, func(r *http.Request) bool {
			return asksFor("/secrets")(r) && !isMetadataList(r)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			server := fixture.NewServer(t)
			for i := range 8 {
				install(t, server, fmt.Sprint("n", i), configMap("c", "1"))
			}
			refuse(t, server, c.status, c.fits)

			causes := map[string]int{}
			for _, e := range scan(t, server).Errors {
				_, cause, _ := strings.Cut(e.Message, "was not checked")
				causes[cause]++
			}
			for cause, count := range causes {
				if count != 8 {
					t.Errorf("%d of 8 errors say%s", count, cause)
				}
			}
			if len(causes) == 0 {
				t.Error("there is no error")
			}
		})
	}
}
