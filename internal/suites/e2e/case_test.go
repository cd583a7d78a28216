package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// driftCase is one history under one version of Helm. testdata/cases/README.md explains the fields.
type driftCase struct {
	Name  string
	Helm  testcluster.Helm
	Needs []string

	Install               []string
	Manifest              string
	Before, Instead, Then string

	Findings             []pattern
	Fields, Checks       []string
	Says, Skipped        string
	Admitted             string
	Note                 report.Topic
	Errors               []report.Code
	Hidden               []string
	Gone                 bool
	Unpatchable, Unsaved string
}

func (c driftCase) namespace() string {
	return c.Name + "-" + string(c.Helm)
}

// variables returns the variables that a case's scripts and findings may use.
func (c driftCase) variables() map[string]string {
	return map[string]string{"NS": c.namespace(), "POD": "/spec/template/spec", "MAIN": "/spec/template/spec/containers/0"}
}

// wanted returns the case's findings, with their variables expanded.
func (c driftCase) wanted() []pattern {
	var wanted []pattern
	for _, p := range c.Findings {
		wanted = append(wanted, pattern(os.Expand(string(p), func(name string) string { return c.variables()[name] })))
	}
	return wanted
}

func (c driftCase) findingsIn(r *report.Report) []report.Finding {
	return filter(r.Findings, func(f report.Finding) bool { return f.Release.Namespace == c.namespace() })
}

func (c driftCase) errorsIn(r *report.Report) []report.Error {
	return filter(r.Errors, func(e report.Error) bool { return e.Release != nil && e.Release.Namespace == c.namespace() })
}

// stateIn returns the state of the case's release, or nothing if the report does not list it.
func (c driftCase) stateIn(r *report.Report) report.State {
	for _, release := range r.Releases {
		if release.Ref() == (report.ReleaseRef{Namespace: c.namespace(), Name: "app"}) {
			return release.State
		}
	}
	return ""
}

// loadCases reads testdata/cases. A case that names no version of Helm is returned once for each.
func loadCases(t *testing.T) []driftCase {
	files, err := filepath.Glob(testdata(t, "cases", "*.yaml"))
	must(t, err)
	var cases []driftCase
	for _, file := range files {
		var listed []driftCase
		decoder := yaml.NewDecoder(strings.NewReader(readFile(t, file)))
		decoder.KnownFields(true)
		if err := decoder.Decode(&listed); err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		for _, c := range listed {
			versions := []testcluster.Helm{testcluster.Helm3, testcluster.Helm4}
			if c.Helm != "" {
				versions = []testcluster.Helm{c.Helm}
			}
			for _, helm := range versions {
				c.Helm = helm
				cases = append(cases, c)
			}
		}
	}
	if len(cases) == 0 {
		t.Fatal("testdata/cases holds no case")
	}
	return cases
}

// play creates the case's namespace and chart, and runs its history.
func (c driftCase) play(t *testing.T, cluster *testcluster.Cluster) {
	c.skipUnlessPlayable(t, cluster)

	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: c.namespace()}}
	_, err := cluster.Client.CoreV1().Namespaces().Create(t.Context(), namespace, metav1.CreateOptions{})
	must(t, err)

	var documents []string
	for _, name := range c.Install {
		documents = append(documents, readFile(t, testdata(t, "cases", "manifests", name+".yaml")))
	}
	if c.Manifest != "" {
		documents = append(documents, c.Manifest)
	}

	// Fetching schemas would take most of Helm's time, and decides nothing about what it stores.
	install := cmp.Or(c.Instead, `helm install app "$CHART" --disable-openapi-validation`)
	c.run(t, cluster, testcluster.Chart(t, strings.Join(documents, "---\n")), c.Before, install, c.Then)
}

// skipUnlessPlayable skips the test if something that the case needs is not there.
func (c driftCase) skipUnlessPlayable(t *testing.T, cluster *testcluster.Cluster) {
	for _, need := range c.Needs {
		switch need {
		case "controllers":
			testcluster.Program(t, "kube-controller-manager")
		case "kubernetes-1.34":
			if cluster.Version.Minor() != 34 {
				t.Skip("needs Kubernetes 1.34")
			}
		default:
			t.Fatalf("unknown need %q", need)
		}
	}
}

// run runs some steps as one script, with the commands of steps.sh.
func (c driftCase) run(t *testing.T, cluster *testcluster.Cluster, chart string, steps ...string) {
	env := []string{"HELM=" + string(c.Helm), "CHART=" + chart, "CASES=" + testdata(t, "cases")}
	for name, value := range c.variables() {
		env = append(env, name+"="+value)
	}

	cluster.Shell(t, `source "$CASES/steps.sh"`+"\n"+strings.Join(steps, "\n"), env...)
}

// eachCase runs a phase as one subtest for each case, several at once, and returns the cases that got through it.
// Every phase has the cases at the same depth, so that -run 'TestCases//NAME' picks one throughout.
func eachCase(t *testing.T, phase string, cases []driftCase, run func(*testing.T, driftCase)) []driftCase {
	var (
		lock   sync.Mutex
		passed []driftCase
	)
	t.Run(phase, func(t *testing.T) {
		var group errgroup.Group
		group.SetLimit(min(3*runtime.GOMAXPROCS(0), 24))
		for _, c := range cases {
			group.Go(func() error {
				t.Run(c.namespace(), func(t *testing.T) {
					run(t, c)
					lock.Lock()
					defer lock.Unlock()
					if !t.Failed() {
						passed = append(passed, c)
					}
				})
				return nil
			})
		}
		must(t, group.Wait())
	})

	slices.SortFunc(passed, func(a, b driftCase) int { return cmp.Compare(a.namespace(), b.namespace()) })
	return passed
}
