package sweep

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

func TestTheHookIsGivenEachReleaseWithItsDrift(t *testing.T) {
	for _, budget := range []int{1, 1 << 20} {
		server := fixture.NewServer(t)
		install(t, server, "a", configMap("c", "1"), secret("YQ=="))
		install(t, server, "b", configMap("c", "1"))
		server.Put(fixture.Live(t, "a", configMap("c", "edited")), fixture.Live(t, "a", secret("Yg==")))

		calls := make(chan string, 10)
		scanWith(t, server, func(config *Config) {
			config.ManifestBytes = budget
			config.Hook = func(_ context.Context, c *declared.Contents, _ *compare.Comparer, drift []compare.Drift) (compare.Result, error) {
				var kinds []string
				for _, d := range drift {
					kinds = append(kinds, d.Resource.Kind)
				}
				calls <- fmt.Sprint(c.Entry.Namespace, " ", len(c.Objects), " ", c.Revision.Manifest != "", " ", kinds)
				return compare.Result{}, nil
			}
		})

		close(calls)
		var got []string
		for call := range calls {
			got = append(got, call)
		}
		if slices.Sort(got); !slices.Equal(got, []string{"a 2 true [Secret ConfigMap]", "b 1 true []"}) {
			t.Errorf("with %d bytes: got %q", budget, got)
		}
	}
}

func TestWhatTheHookReturnsIsItsReleasesAlone(t *testing.T) {
	server := fixture.NewServer(t)
	for _, namespace := range []string{"finds", "fails", "panics", "passes"} {
		install(t, server, namespace, configMap("c", "1"))
	}

	r := scanWith(t, server, func(config *Config) {
		config.Hook = func(_ context.Context, c *declared.Contents, comparer *compare.Comparer, _ []compare.Drift) (compare.Result, error) {
			switch c.Entry.Namespace {
			case "finds":
				return comparer.Unsettled(""), nil
			case "fails":
				return compare.Result{}, source.Errorf(report.CodeNotChecked, "it cannot be done")
			case "panics":
				panic("a fault")
			}
			return compare.Result{}, nil
		}
	})
	want(t, r, "finds release", "fails incomplete", "fails error not-checked", "panics incomplete", "panics error internal", "passes in-sync")
}

func TestWhatTheCallerHasFetchedIsNotAskedForAgain(t *testing.T) {
	server := fixture.NewServer(t)
	install(t, server, "a", configMap("c", "1"))
	ref := source.Ref{Resource: source.ConfigMaps, Namespace: "a", Name: "c"}
	edited := fixture.Encode(t, fixture.Live(t, "a", configMap("c", "edited")))

	r := scanWith(t, server, func(config *Config) { config.Fetched = map[source.Ref]source.Answer{ref: {JSON: edited}} })
	want(t, r, "a changed c")
}
