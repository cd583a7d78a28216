package desired_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

func TestAValueIsAsSevereAsItsEffect(t *testing.T) {
	for name, c := range map[string]struct {
		desired, deployed, rendered string
		want                        []string
	}{
		"the same values":      {"mode: fast", "mode: fast", pod("fast", false), nil},
		"a default, said":      {"mode: safe", "{}", pod("safe", false), nil},
		"another value":        {"mode: fast", "mode: slow", pod("slow", false), []string{"values-differ values.mode medium at base:1"}},
		"a privilege":          {"{}", "debug: true", pod("safe", true), []string{"values-differ values.debug critical at state:1"}},
		"a key without effect": {"unused: 2", "{}", pod("safe", false), []string{"values-differ values.unused low at base:1"}},
		"two keys, apart": {"{}", "{debug: true, unused: 2}", pod("safe", true), []string{
			"values-differ values.debug critical at state:1", "values-differ values.unused low at state:1",
		}},
	} {
		for helm, method := range map[string]string{"Helm 3": "", "Helm 4": "ssa"} {
			t.Run(name+" under "+helm, func(t *testing.T) {
				server := newServer(t)
				deploy(t, server, fixture.Record{Values: c.deployed, ApplyMethod: method}, c.rendered)
				r := scan(t, server, scanner.Options{}, entry(localChart(t, nil), layer(t, "base", c.desired)))
				want(t, r, c.want...)
				if !r.Releases[0].Coverage.Desired {
					t.Error("the coverage does not say that the entry was compared")
				}
			})
		}
	}
}

func TestWithoutAnyTemplatesAValueIsHigh(t *testing.T) {
	server := newServer(t)
	server.Install(t, fixture.Record{Namespace: "shop", Values: "debug: true", Objects: []string{pod("safe", true)}})
	r := scan(t, server, scanner.Options{}, entry(remoteChart("app", "")))
	want(t, r, "values-differ values.debug high at state:1", isNotFetched)
	if message := r.Findings[0].Message; !strings.Contains(message, "--download-charts") {
		t.Errorf("the message does not say why the effect is not known: %s", message)
	}
}

func TestTheLastLayerThatCountsGivesTheValueAndTheLine(t *testing.T) {
	forHelm4 := layer(t, "second", "mode: second")
	forHelm4.NeedsHelm4 = true

	for method, file := range map[string]string{"": "first", "ssa": "second"} {
		server := newServer(t)
		deploy(t, server, fixture.Record{ApplyMethod: method}, pod("safe", false))
		r := scan(t, server, scanner.Options{}, entry(remoteChart("app", ""), layer(t, "zeroth", "mode: zeroth"), layer(t, "first", "mode: first"), forHelm4))
		want(t, r, "values-differ values.mode medium at "+file+":1", isNotFetched)
		if got := string(r.Findings[0].Expected); got != `"`+file+`"` {
			t.Errorf("under %q, the desired value is %s", method, got)
		}
	}
}

func TestWhatALayerCannotReadIsSkippedAndSecret(t *testing.T) {
	const password = "walnut-orchard"
	oneKey := layer(t, "vault", "mode: unknown")
	oneKey.Unread = []field.Path{field.Keys("mode")}

	for name, unread := range map[string]desired.Layer{"vault": oneKey, "state": {IsSecret: true}} {
		t.Run(name, func(t *testing.T) {
			server := newServer(t)
			deploy(t, server, fixture.Record{Values: "mode: " + password}, pod(password, false))
			server.Put(fixture.Live(t, "shop", pod("edited", false)))

			r := scan(t, server, scanner.Options{}, entry(remoteChart("app", ""), unread))
			lines := []string{isNotFetched, "skipped values.mode", "environment-changed spec.containers[name=app].env[name=MODE].value medium at " + name + ":1"}
			if unread.Table == nil {
				lines = append(lines, "error not-checked")
			}
			want(t, r, lines...)
			if encoded := string(fixture.Encode(t, r)); strings.Contains(encoded, password) {
				t.Errorf("the finding about the pod shows the value: %s", encoded)
			}
		})
	}
}

func TestALayerThatDoesNotApplyIsAnErrorOfItsRelease(t *testing.T) {
	broken := layer(t, "base", "mode: fast")
	broken.Apply = func(before, _ values.Table) (values.Table, error) { return before, errors.New("it does not fit") }

	server := newServer(t)
	deploy(t, server, fixture.Record{}, pod("safe", false))
	r := scan(t, server, scanner.Options{}, entry(remoteChart("app", ""), broken))
	want(t, r, "error not-checked")
	if release := r.Releases[0]; release.Coverage.Desired || release.State != report.Incomplete {
		t.Errorf("got %+v", release)
	}
}

// `helm upgrade --reuse-values` stores the values of the revision before among the chart's defaults.
func TestAReusedValueIsNoDefault(t *testing.T) {
	reusing := fixture.Record{Revision: 2, Values: "mode: fast", Defaults: strings.Replace(defaults, "safe", "fast", 1)}
	const differs = "values-differ values.mode medium at state:1"

	t.Run("by the history", func(t *testing.T) {
		server := newServer(t)
		deploy(t, server, fixture.Record{Status: "superseded", Values: "mode: fast"}, pod("fast", false))
		deploy(t, server, reusing, pod("fast", false))
		want(t, scan(t, server, scanner.Options{}, entry(remoteChart("app", ""))), differs, isNotFetched)
	})

	server := newServer(t)
	deploy(t, server, reusing, pod("fast", false))
	t.Run("by the local chart", func(t *testing.T) {
		want(t, scan(t, server, scanner.Options{}, entry(localChart(t, nil))), differs)
	})
	t.Run("with neither", func(t *testing.T) {
		want(t, scan(t, server, scanner.Options{}, entry(remoteChart("app", ""))), "skipped values.mode", isNotFetched)
	})
}

func TestADriftedFieldPointsAtWhatWroteIt(t *testing.T) {
	server := newServer(t)
	deploy(t, server, fixture.Record{Values: "mode: fast"}, pod("fast", false))
	server.Put(fixture.Live(t, "shop", strings.Replace(pod("edited", false), "app:1", "app:2", 1)))

	want(t, scan(t, server, scanner.Options{}, entry(localChart(t, nil), layer(t, "base", "mode: fast"))),
		"environment-changed spec.containers[name=app].env[name=MODE].value medium at base:1",
		"image-changed spec.containers[name=app].image high at app/templates/pod.yaml:7")
}
