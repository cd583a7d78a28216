package preview_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
	"github.com/driftscan/driftscan/scanner/preview"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

const fleetSize = 12

// fleet is a release named app in each of the namespaces n00 to n11, and a helmfile that gives all of them one chart.
type fleet struct {
	*testing.T
	server  *fixture.Server
	state   *scanner.Desired
	options preview.Options
}

func namespaceOf(i int) string { return fmt.Sprintf("n%02d", i) }

// newFleet returns a fleet with nothing installed. Each entry has the further keys that entry returns.
func newFleet(t *testing.T, entry func(i int) string) fleet {
	server := fixture.NewServer(t)
	serveKinds(t, server)
	server.Put(decode(t, document("rbac.authorization.k8s.io/v1", "ClusterRole", "name: view", "rules: []")))
	config, err := server.Config()
	must(t, err)

	chart := history{chart: documents{settings(`level: '{{ .Values.log.level }}'`), secret("stringData: {password: made-up-canary}")}}.writeChart(t)
	must(t, os.WriteFile(filepath.Join(chart, "values.yaml"), []byte("log: {level: info}"), 0o600))
	helmfile := lines{"releases:"}
	for i := range fleetSize {
		helmfile = append(helmfile, fmt.Sprintf("- {name: app, namespace: %s, chart: %q, %s}", namespaceOf(i), chart, entry(i)))
	}
	state, err := scanner.ReadDesired(strings.NewReader(strings.Join(helmfile, "\n")), "-")
	must(t, err)

	options := preview.Options{Target: preview.Target{Config: config, Context: "prod", Concurrency: fleetSize, QPS: 1e6}}
	options.Release.Namespace = "default"
	return fleet{T: t, server: server, state: state, options: options}
}

func deployedAt(i int, level string) fixture.Record {
	return fixture.Record{
		Namespace: namespaceOf(i), Age: time.Hour, Values: "{log: {level: " + level + "}}",
		Objects: documents{settings("level: " + level), secret("stringData: {password: made-up-canary}")},
	}
}

// newEditedFleet returns a fleet in which each release is installed, and has a ConfigMap that was edited.
func newEditedFleet(t *testing.T) fleet {
	f := newFleet(t, func(int) string { return "" })
	for i := range fleetSize {
		f.server.Install(t, deployedAt(i, "warn"))
		f.server.Put(fixture.Live(t, namespaceOf(i), settings("level: debug")))
	}
	return f
}

func (f fleet) preview(names ...string) *result.Previews {
	f.Helper()
	found, err := preview.UpgradeAll(f.Context(), f.options, f.state, names...)
	must(f.T, err)
	return found
}

func TestWhatBelongsToTheClusterIsReadOnce(t *testing.T) {
	t.Parallel()
	f := newEditedFleet(t)
	if found := f.preview(); len(found.Releases) != fleetSize || !found.Complete {
		t.Fatalf("got %d previews, and the failures %v", len(found.Releases), found.Failures)
	}

	ofRecords := regexp.MustCompile(`labelSelector=owner%3Dhelm`)
	counts := map[string]int{}
	for _, request := range f.server.Requests() {
		counts[request]++
		isOfOneNamespace := strings.Contains(request, "/namespaces/") && !strings.Contains(request, "/helmreleases")
		isOfSecrets := strings.Contains(request, "/secrets")
		switch {
		case ofRecords.MatchString(request) && isOfOneNamespace: // its record, and the second look
		case counts[request] == 2 && request != "/version":
			t.Errorf("%s was read again", request)
		case isOfOneNamespace != isOfSecrets:
			t.Errorf("Secrets, and only they, should be read by namespace, but got %s", request)
		}
	}
}

func TestARequestThatAGatewayTurnsAwayOnceFailsNoPreview(t *testing.T) {
	t.Parallel()
	f := newEditedFleet(t)
	var seen sync.Map
	f.server.Before = func(w http.ResponseWriter, r *http.Request) bool {
		_, wasSeen := seen.LoadOrStore(r.RequestURI, true)
		if !wasSeen {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return !wasSeen
	}
	if found := f.preview(namespaceOf(0) + "/app"); !found.Complete {
		t.Errorf("got the failures %v", found.Failures)
	}
}

func TestACredentialPluginThatFailsRunsOnce(t *testing.T) {
	t.Parallel()
	f := newFleet(t, func(int) string { return "" })
	runs := filepath.Join(t.TempDir(), "runs")
	f.options.Config = &rest.Config{
		Host: strings.Replace(f.options.Config.Host, "http:", "https:", 1),
		ExecProvider: &clientcmdapi.ExecConfig{
			APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
			Command: "sh", Args: []string{"-c", `echo >>"$0"; exit 1`, runs},
		},
	}

	found := f.preview()
	if len(found.Failures) != fleetSize || !strings.Contains(found.Failures[0].Message, "log in to the cluster again") {
		t.Errorf("got the failures %v", found.Failures)
	}
	if lines, err := os.ReadFile(runs); len(lines) != 1 {
		t.Errorf("the plugin ran %d times; %v", len(lines), err)
	}
}

func TestReleasesArePreviewedSideBySide(t *testing.T) {
	t.Parallel()
	f := newEditedFleet(t)

	// No release's Secrets are answered until those of three have been asked for. A near server gets few requests at once.
	const atOnce = 3
	var asked atomic.Int32
	enoughHaveAsked := make(chan struct{})
	f.server.Before = func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.RequestURI, "/secrets?labelSelector=app.kubernetes.io") {
			if asked.Add(1) == atOnce {
				close(enoughHaveAsked)
			}
			select {
			case <-enoughHaveAsked:
			case <-time.After(20 * time.Second):
				t.Errorf("only %d releases were under way at once", asked.Load())
			}
		}
		return false
	}

	var last preview.Progress
	f.options.Progress = func(p preview.Progress) { last = p }
	f.preview()
	if want := (preview.Progress{Done: fleetSize, Total: fleetSize}); last != want {
		t.Errorf("the progress ends at %+v, want %+v", last, want)
	}
}

func TestAReleaseThatIsDeployedMeanwhileIsPreviewedAgain(t *testing.T) {
	t.Parallel()
	f := newEditedFleet(t)
	var once sync.Once
	f.server.Before = func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.RequestURI, "/configmaps?labelSelector=app.kubernetes.io") {
			once.Do(func() {
				next := deployedAt(3, "error")
				next.Revision = 2
				f.server.Install(t, next)
			})
		}
		return false
	}

	found := f.preview()
	if !found.Complete || len(found.Releases) != fleetSize {
		t.Fatalf("got the failures %v", found.Failures)
	}
	again := found.Releases[3]
	if text := strings.Join(describe(again), "\n"); again.From.Revision != 2 || strings.Contains(text, "drift ConfigMap") {
		t.Errorf("want revision 2 without an edit, got revision %d:\n%s", again.From.Revision, text)
	}
}

func TestAReleaseThatIsInstalledMeanwhileIsPreviewedAsAnUpgrade(t *testing.T) {
	t.Parallel()
	f := newFleet(t, func(int) string { return "" })
	var once sync.Once
	f.server.Before = func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.RequestURI, "/configmaps?labelSelector=app.kubernetes.io") {
			once.Do(func() { f.server.Install(t, deployedAt(3, "error")) })
		}
		return false
	}

	found := f.preview()
	if !found.Complete || len(found.Releases) != fleetSize {
		t.Fatalf("got the failures %v", found.Failures)
	}
	if from := found.Releases[3].From; from == nil || from.Revision != 1 {
		t.Errorf("want an upgrade from revision 1, got one from %+v", from)
	}
}

func TestReleasesTogetherGiveWhatEachGivesAlone(t *testing.T) {
	t.Parallel()
	for seed, forbidden := range []string{
		`^$`,
		`^/api/v1/(secrets|configmaps)$|^/apis/[^/]+/[^/]+/[^/]+$`,
		`^/api/v1/(secrets|configmaps)$|/n0[03]/`,
		`/secrets`,
	} {
		t.Run(forbidden, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
			f := newFleet(t, func(int) string {
				return pick("", "", "installed: false", "reuseValues: true", "force: true", "values: [{log: {level: warn, typo: 1}}]")
			})
			for i := range fleetSize {
				if random.IntN(5) > 0 {
					f.server.Install(t, deployedAt(i, pick("info", "warn", "error")))
				}
				for range random.IntN(3) {
					f.server.Put(fixture.Live(t, namespaceOf(i), pick(settings("level: debug"), configMap("unlisted", "a: b"))))
				}
			}
			f.server.Before = func(w http.ResponseWriter, r *http.Request) bool {
				isForbidden := regexp.MustCompile(forbidden).MatchString(r.URL.Path)
				if isForbidden {
					w.WriteHeader(http.StatusForbidden)
				}
				return isForbidden
			}

			together := f.preview()
			want := result.Previews{Releases: []*result.Preview{}, Failures: []result.Failure{}}
			for i := range fleetSize {
				alone := f.preview(namespaceOf(i) + "/app")
				want.Releases, want.Failures = append(want.Releases, alone.Releases...), append(want.Failures, alone.Failures...)
			}
			got := result.Previews{Releases: together.Releases, Failures: together.Failures}
			if got, want := string(fixture.Encode(t, got)), string(fixture.Encode(t, want)); got != want {
				t.Errorf("together\n%s\nalone\n%s", got, want)
			}
		})
	}
}

// previewOfEntries previews a helmfile for the history's cluster. Each entry is completed with the namespace shop.
func (h history) previewOfEntries(t *testing.T, entries ...string) *result.Previews {
	options := h.play(t)
	helmfile := lines{"releases:"}
	for _, entry := range entries {
		helmfile = append(helmfile, fmt.Sprintf("- {namespace: shop, chart: %q, %s}", options.Chart.Reference, entry))
	}
	state, err := scanner.ReadDesired(strings.NewReader(strings.Join(helmfile, "\n")), "-")
	must(t, err)
	found, err := preview.UpgradeAll(t.Context(), options, state)
	must(t, err)
	return found
}

func TestOnlySyncDeploysAnUnchangedRelease(t *testing.T) {
	t.Parallel()
	safe := documents{settings("mode: safe")}
	h := history{deployed: safe, edited: documents{settings("mode: fast")}, chart: safe}
	for entry, want := range map[string]string{
		"name: app":                              "leaves the release as it is. `helmfile sync`",
		"name: app, values: [{a: ref+echo://b}]": "unless a value that was not read has changed",
	} {
		if found := h.previewOfEntries(t, entry).Releases[0]; found.Overwrites() || !strings.Contains(found.Text(false), want) {
			t.Errorf("%s: want it left alone, with %q:\n%s", entry, want, found.Text(false))
		}
	}

	h.options.Sync = true
	if found := h.previewOfEntries(t, "name: app").Releases[0]; !found.Overwrites() || strings.Contains(found.Text(false), "helmfile") {
		t.Errorf("want the drift overwritten:\n%s", found.Text(false))
	}
}

func TestAnUnknownKindMayBeAnotherReleases(t *testing.T) {
	t.Parallel()
	for document, want := range map[string]int{gadget("size: 1"): 1, settings(""): 0} {
		if notes := (history{chart: documents{document}}).previewOfEntries(t, "name: a", "name: b").Notes; len(notes) != want {
			t.Errorf("got the notes %q for %s", notes, document)
		}
	}
}
