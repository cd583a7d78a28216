package fleettest

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

var releases = flag.Int("releases", 500, "the `number` of releases in the fleet")

// BenchmarkFleet takes turns at downloading what a scan needs, and at scanning. The server shares the machine's cores,
// so the ratio of the two says more than the seconds.
func BenchmarkFleet(b *testing.B) {
	f := newFleet(b, *releases)
	f.download(b)
	f.scan(b)
	helmfile := f.helmfile(b)

	figures := map[string][]float64{}
	for b.Loop() {
		download := f.download(b)
		requests := len(f.Requests(b, "reader"))
		seconds, mebibytes := f.scan(b)
		requests = len(f.Requests(b, "reader")) - requests
		withDesired, _ := f.scan(b, "--desired", helmfile)
		for unit, value := range map[string]float64{
			"download-s": download, "scan-s": seconds, "ratio": seconds / download, "MiB": mebibytes,
			"requests": float64(requests), "desired-ratio": withDesired / seconds,
		} {
			figures[unit] = append(figures[unit], value)
		}
	}

	b.ReportMetric(0, "ns/op")
	for unit, values := range figures {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], unit)
		b.Logf("%s: %.2f to %.2f", unit, values[0], values[len(values)-1])
	}
}

// helmfile writes one that lists the whole fleet with its local chart.
func (f *fleet) helmfile(b *testing.B) string {
	lines := []string{"releases:"}
	for i := range f.size {
		lines = append(lines, fmt.Sprintf("- {name: team-%d, namespace: team-%[1]d, chart: %q}", i, f.chart))
	}
	path := filepath.Join(b.TempDir(), "helmfile.yaml")
	must(b, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))
	return path
}

// scan runs the command, and returns how long it took and its peak memory. GNU time measures that, because on Linux a
// child's own figure starts from that of the process that started it.
func (f *fleet) scan(b *testing.B, args ...string) (seconds, mebibytes float64) {
	usage := filepath.Join(b.TempDir(), "usage")
	cmd := testcluster.Driftscan(b, f.Reader, append([]string{"scan", "-o", "json", "--fail-on", "none"}, args...)...)
	cmd.Path = testcluster.Program(b, "time")
	cmd.Args = append([]string{"time", "--format", "%M", "--output", usage}, cmd.Args...)

	started := time.Now()
	result := testcluster.Run(b, cmd)
	seconds = time.Since(started).Seconds()
	f.check(b, result.Report(b))

	written, err := os.ReadFile(usage)
	must(b, err)
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(written)), 64)
	must(b, err)
	return seconds, kibibytes / 1024
}

// download fetches the deployed records and Helm's objects as JSON, unpaged and two at a time, and drops them. It returns
// how long that took.
func (f *fleet) download(b *testing.B) (seconds float64) {
	config := rest.CopyConfig(f.Config)
	config.DisableCompression = true
	client, err := rest.HTTPClientFor(config)
	must(b, err)

	lists := []string{"api/v1/secrets?labelSelector=owner=helm,status=deployed"}
	for _, document := range f.documents {
		_, resource := parse(b, document)
		root := "apis"
		if resource.Group == "" {
			root = "api"
		}
		lists = append(lists, path.Join(root, resource.Group, resource.Version, resource.Resource)+"?labelSelector=app.kubernetes.io/managed-by=Helm")
	}

	started := time.Now()
	var downloads errgroup.Group
	downloads.SetLimit(2)
	for _, list := range lists {
		downloads.Go(func() error { return drop(client, strings.TrimSuffix(config.Host, "/")+"/"+list) })
	}
	must(b, downloads.Wait())
	return time.Since(started).Seconds()
}

func drop(client *http.Client, url string) error {
	response, err := client.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
