package shiptest

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

const (
	released      = "1.2.3-rc.1"
	platform      = runtime.GOOS + "-" + runtime.GOARCH
	plainArchive  = "driftscan-" + released + "-" + platform + ".tar.gz"
	pluginArchive = "driftscan-" + released + "-helm-plugin-" + platform + ".tar.gz"
)

// makeDist prepares `make dist`. It builds for this machine alone and without -trimpath, so that it finds its packages in
// the build cache.
func makeDist(t *testing.T, version, folder string) *exec.Cmd {
	return command(t, testcluster.Root(t), "make", "dist", "VERSION="+version, "DIST="+folder,
		"PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH, "BUILD_FLAGS=-buildvcs=false")
}

func TestPackagingRefusesVersionThatHelmWould(t *testing.T) {
	result := testcluster.Run(t, makeDist(t, "1.2", t.TempDir()))
	if result.Code == 0 || !strings.Contains(result.Stderr, "VERSION=1.2.3") {
		t.Errorf("want a refusal with an example, got %v", result)
	}
}

// testArchives builds a release, and installs it as a program, by the CI recipes and as a Helm plugin.
func testArchives(t *testing.T, cluster *testcluster.Cluster) {
	dist := filepath.Join(t.TempDir(), "with space")
	succeed(t, makeDist(t, "v"+released, dist))

	var sums []string
	for _, name := range []string{plainArchive, pluginArchive} {
		sums = append(sums, fmt.Sprintf("%x  %s", sha256.Sum256([]byte(read(t, filepath.Join(dist, name)))), name))
	}

	listed := read(t, filepath.Join(dist, "driftscan-"+released+"-checksums.txt"))
	expect.SameItems(t, "checksums", strings.Split(strings.TrimSpace(listed), "\n"), sums...)

	t.Run("program", func(t *testing.T) {
		folder := unpack(t, filepath.Join(dist, plainArchive))
		expect.SameItems(t, "files", fileNames(t, folder), "LICENSE", "driftscan")
		wantWorking(t, cluster, filepath.Join(folder, "driftscan"), released)
	})

	t.Run("recipes", func(t *testing.T) { testInstallSteps(t, dist) })

	server := httptest.NewServer(http.FileServer(http.Dir(dist)))
	defer server.Close()
	url := server.URL + "/" + pluginArchive
	folder := unpack(t, filepath.Join(dist, pluginArchive))
	t.Run("helm3 from a URL", func(t *testing.T) { testPlugin(t, cluster, testcluster.Helm3, url) })
	t.Run("helm4 from a URL", func(t *testing.T) { testPlugin(t, cluster, testcluster.Helm4, url, "--verify=false") })
	t.Run("helm3 from a folder", func(t *testing.T) { testPlugin(t, cluster, testcluster.Helm3, folder) })
	t.Run("helm4 from a folder", func(t *testing.T) { testPlugin(t, cluster, testcluster.Helm4, folder) })
}

func unpack(t *testing.T, archive string) string {
	folder := t.TempDir()
	succeed(t, command(t, folder, "tar", "-xzf", archive))
	return folder
}

// wantWorking checks that an installed program knows its version, and scans from outside the checkout.
func wantWorking(t *testing.T, cluster *testcluster.Cluster, program, version string) {
	t.Helper()
	run := func(args ...string) testcluster.Result {
		cmd := testcluster.Driftscan(t, cluster.Reader, args...)
		cmd.Path = program
		return testcluster.Run(t, cmd)
	}
	if got := run("version").Stdout; got != "driftscan "+version+"\n" {
		t.Errorf("want version %s, got %q", version, got)
	}

	scanned := wantExit(t, run("scan", "-o", "json"), 2).Report(t)
	wantDrift(t, scanned, shopDrift, billingDrift)
	if scanned.Tool.Version != version {
		t.Errorf("want version %s in the report, got %s", version, scanned.Tool.Version)
	}
}

// testPlugin installs the plugin, and checks which namespaces it scans under Helm's flags.
func testPlugin(t *testing.T, cluster *testcluster.Cluster, helm testcluster.Helm, source ...string) {
	home := filepath.Join(t.TempDir(), "with space") // as is common on Windows and macOS
	run := func(args ...string) testcluster.Result {
		cmd := cluster.Command(t, string(helm), args...)
		cmd.Dir = t.TempDir()
		cmd.Env = append(cmd.Env, "HOME="+home, "KUBECONFIG="+cluster.Reader)
		return testcluster.Run(t, cmd)
	}

	wantExit(t, run(append([]string{"plugin", "install"}, source...)...), 0)
	for _, args := range [][]string{{"plugin", "list"}, {"driftscan", "version"}} {
		if result := run(args...); !strings.Contains(result.Stdout, released) {
			t.Errorf("helm %v does not give the version: %s%v", args, result.Stdout, result)
		}
	}

	inBilling := write(t, filepath.Join(t.TempDir(), "config"), read(t, cluster.Reader))
	cluster.Kubectl(t, "--kubeconfig", inBilling, "config", "set-context", "--current", "--namespace", "billing")
	for _, scan := range []struct {
		args, want []string
		says       string
	}{
		{[]string{"--kubeconfig", inBilling}, []string{billingDrift}, "scanning namespace billing"},
		{[]string{"-n", "shop"}, []string{shopDrift}, "scanning namespace shop"},
		{[]string{"-A"}, []string{shopDrift, billingDrift}, ""},
	} {
		result := wantExit(t, run(append([]string{"driftscan", "scan", "-o", "json"}, scan.args...)...), 2)
		wantDrift(t, result.Report(t), scan.want...)
		if !strings.Contains(result.Stderr, scan.says) {
			t.Errorf("%v: want it to say %q, got %v", scan.args, scan.says, result)
		}
	}
}
