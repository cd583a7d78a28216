package fleettest

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"text/tabwriter"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

var releases = flag.Int("releases", 200, "the `number` of releases in the large fleet, which is ten times the small one")

// maxGrowth is the most CPU that ten times the input may cost, as a multiple.
const maxGrowth = 12

var deployers = []report.Deployer{report.Helm, report.Flux, report.ArgoCD}

// BenchmarkCommands times each command on a small fleet and on a large one, and ends by printing a table. The server shares
// the machine's cores, so the ratio to the download says more than the seconds.
func BenchmarkCommands(b *testing.B) {
	var rows []row
	for _, deployer := range deployers {
		for _, size := range []int{*releases / 10, *releases} {
			b.Run(fmt.Sprint(deployer, "-", size), func(b *testing.B) { rows = append(rows, timeFleet(b, deployer, size)...) })
		}
	}
	printTable(os.Stdout, rows)
}

// TestTheBenchmarkRuns runs each command once on a tiny fleet, and one of them over the slow link.
func TestTheBenchmarkRuns(t *testing.T) {
	for _, deployer := range deployers {
		t.Run(string(deployer), func(t *testing.T) {
			t.Parallel()
			f := newFleet(t, deployer, 6)
			for _, c := range f.commands() {
				t.Run(c.name, func(t *testing.T) { f.run(t, c, f.Reader) })
			}

			slow := f.slowKubeconfig(t)
			f.run(t, f.commands()[0], slow)
			f.download(t, slow)
		})
	}
}

// row holds the rounds of one command on one fleet.
type row struct {
	name           string
	size, requests int
	rounds         []round
	// download is the time of the bare download over the same link. It is 0 for a command that reads only files.
	download float64
}

// round is what one run of a command took.
type round struct{ seconds, cpuSeconds, mebibytes float64 }

// timeFleet times the commands that -bench selects. It fills a cluster only if there is one.
func timeFleet(b *testing.B, deployer report.Deployer, size int) (rows []row) {
	f := &fleet{deployer: deployer, apps: drawApps(size)}
	var slow string
	fill := sync.OnceFunc(func() {
		f.fill(b)
		slow = f.slowKubeconfig(b)
	})

	downloads := map[string]float64{}
	for _, c := range f.commands() {
		for _, link := range []string{"", "-far"}[:max(c.reach, 1)] {
			b.Run(c.name+link, func(b *testing.B) {
				fill()
				kubeconfig := map[string]string{"": f.Reader, "-far": slow}[link]
				if c.reach != offline && downloads[link] == 0 {
					downloads[link] = median([]float64{f.download(b, kubeconfig), f.download(b, kubeconfig), f.download(b, kubeconfig)})
				}

				r := row{name: string(deployer) + "/" + c.name + link, size: size}
				if c.reach != offline {
					r.download = downloads[link]
				}
				f.makeInputs(b, c.args...)
				before := len(f.Requests(b, "reader"))
				for b.Loop() {
					r.rounds = append(r.rounds, f.run(b, c, kubeconfig))
				}
				r.requests = (len(f.Requests(b, "reader")) - before) / len(r.rounds)
				b.ReportMetric(median(r.figures(func(r round) float64 { return r.seconds }))*1e9, "ns/op")
				rows = append(rows, r)
			})
		}
	}
	return rows
}

// run runs a command, and checks its answer. GNU time measures its memory, because a child's own figure starts from that of
// the process that started it.
func (f *fleet) run(t testing.TB, c command, kubeconfig string) round {
	if runtime.GOOS != "linux" {
		t.Skip("needs GNU time")
	}
	f.makeInputs(t, c.args...)

	usage := filepath.Join(t.TempDir(), "usage")
	cmd := testcluster.Driftscan(t, kubeconfig, c.args...)
	cmd.Dir, cmd.Path = f.dir, testcluster.Program(t, "time")
	cmd.Args = append([]string{"time", "--quiet", "--format", "%M", "--output", usage}, cmd.Args...)

	started := time.Now()
	result := testcluster.Run(t, cmd)
	seconds := time.Since(started).Seconds()
	c.check(t, result)

	written, err := os.ReadFile(usage)
	must(t, err)
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(written)), 64)
	must(t, err)
	return round{seconds, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), kibibytes / 1024}
}

// objectLists holds the kinds that the chart declares.
var objectLists = []string{
	"api/v1/configmaps", "api/v1/secrets", "api/v1/serviceaccounts", "api/v1/services", "apis/apps/v1/deployments",
	"apis/apps/v1/statefulsets", "apis/networking.k8s.io/v1/ingresses", "apis/networking.k8s.io/v1/networkpolicies",
	"apis/policy/v1/poddisruptionbudgets", "apis/rbac.authorization.k8s.io/v1/rolebindings", "apis/rbac.authorization.k8s.io/v1/roles",
}

// download fetches what is declared and the live objects as JSON, unpaged, and drops them. It returns how long that took.
// Beside the server it takes two lists at a time. Over the slow link it takes eight, compressed.
func (f *fleet) download(t testing.TB, kubeconfig string) (seconds float64) {
	const records = "api/v1/secrets?labelSelector=owner=helm,status=deployed"
	lists := map[report.Deployer][]string{
		report.Helm:   {records},
		report.Flux:   {records, "apis/helm.toolkit.fluxcd.io/v2/helmreleases"},
		report.ArgoCD: {"apis/argoproj.io/v1alpha1/applications"},
	}[f.deployer]
	for _, list := range objectLists {
		lists = append(lists, list+"?labelSelector=app.kubernetes.io/managed-by=Helm")
	}

	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	must(t, err)
	tlsConfig, err := rest.TLSConfigFor(config)
	must(t, err)

	// A transport of its own makes each download connect anew, as a command does.
	transport := &http.Transport{TLSClientConfig: tlsConfig, ForceAttemptHTTP2: true, DisableCompression: kubeconfig == f.Reader}
	defer transport.CloseIdleConnections()
	var downloads errgroup.Group
	downloads.SetLimit(map[bool]int{true: 2, false: 8}[transport.DisableCompression])

	started := time.Now()
	for _, list := range lists {
		downloads.Go(func() error {
			return drop(&http.Client{Transport: transport}, strings.TrimSuffix(config.Host, "/")+"/"+list)
		})
	}
	must(t, downloads.Wait())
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

func (r row) figures(of func(round) float64) (figures []float64) {
	for _, round := range r.rounds {
		figures = append(figures, of(round))
	}
	return figures
}

func median(figures []float64) float64 { return slices.Sorted(slices.Values(figures))[len(figures)/2] }

// printTable prints the medians, with the two sizes of each command together.
func printTable(w io.Writer, rows []row) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "\ncommand\treleases\tseconds\trange\tdownload\tratio\tCPU\tMiB\trequests\tCPU growth")

	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	slices.SortStableFunc(rows, func(a, b row) int { return slices.Index(names, a.name) - slices.Index(names, b.name) })

	smallCPU := map[string]float64{}
	for _, r := range rows {
		seconds := r.figures(func(r round) float64 { return r.seconds })
		cpu := median(r.figures(func(r round) float64 { return r.cpuSeconds }))
		download, growth := "\t", ""
		if r.download > 0 {
			download = fmt.Sprintf("%.2f\t%.1f", r.download, median(seconds)/r.download)
		}
		if small := smallCPU[r.name]; small > 0 {
			growth = fmt.Sprintf("%.1f", cpu/small)
			if cpu > maxGrowth*small {
				growth += " TOO STEEP"
			}
		}
		smallCPU[r.name] = cpu

		fmt.Fprintf(table, "%s\t%d\t%.2f\t%.2f-%.2f\t%s\t%.2f\t%.0f\t%d\t%s\n", r.name, r.size, median(seconds), slices.Min(seconds),
			slices.Max(seconds), download, cpu, median(r.figures(func(r round) float64 { return r.mebibytes })), r.requests, growth)
	}
}
