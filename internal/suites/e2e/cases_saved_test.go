package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// checkSavedFiles checks that a scan of what kubectl saves finds the same as the scan of the cluster itself.
func checkSavedFiles(t *testing.T, cluster *testcluster.Cluster, cases []driftCase, live *report.Report) {
	var names []string
	for _, resource := range storedResources(t, cluster) {
		if resource.Kind != "Event" {
			names = append(names, resource.Name+"."+resource.Group)
		}
	}

	dump := cluster.Kubectl(t, "get", strings.Join(names, ","), "--all-namespaces", "-o", "json", "--show-managed-fields")
	path := filepath.Join(t.TempDir(), "cluster.json")
	must(t, os.WriteFile(path, []byte(dump), 0o600))
	saved := testcluster.Scan(t, "", "--from", path, "--cluster-name", testcluster.Context).Report(t)

	summarise := func(findings []report.Finding) []string {
		var lines []string
		for _, f := range findings {
			lines = append(lines, f.ID+" "+f.Check+" "+describe(f))
		}
		return lines
	}

	notChecked := []report.Code{report.CodeNotChecked, report.CodeVersionGone}
	eachCase(t, "saved", cases, func(t *testing.T, c driftCase) {
		savedErrors := c.errorsIn(saved)
		expected := c.findingsIn(live)
		isUnsaved := c.Unsaved != "" && len(savedErrors) == 1 && slices.Contains(notChecked, savedErrors[0].Code)
		if isUnsaved {
			expected = filter(expected, func(f report.Finding) bool { return f.Resource.Name != savedErrors[0].Resource.Name })
		}
		if want, got := summarise(expected), summarise(c.findingsIn(saved)); !slices.Equal(want, got) {
			t.Errorf("the cluster gives\n%s\nand the files\n%s", strings.Join(want, "\n"), strings.Join(got, "\n"))
		}
		if want, got := c.stateIn(live), c.stateIn(saved); want != got && !isUnsaved {
			t.Errorf("the state is %q in the cluster and %q in the files, with the errors %+v", want, got, savedErrors)
		}
	})
}

// storedResources returns each kind that the server keeps, at its preferred version.
func storedResources(t *testing.T, cluster *testcluster.Cluster) []metav1.APIResource {
	lists, err := cluster.Client.Discovery().ServerPreferredResources()
	if !discovery.IsGroupDiscoveryFailedError(err) { // tests add APIServices that nothing serves
		must(t, err)
	}

	var resources []metav1.APIResource
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"create", "list"}}, lists) {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		must(t, err)
		for _, resource := range list.APIResources {
			resource.Group = version.Group
			resource.Version = version.Version
			resources = append(resources, resource)
		}
	}
	return resources
}
