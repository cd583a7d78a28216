package scanner

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

// The defaults of Options.Concurrency, Options.QPS and Options.DiffContext.
const (
	DefaultConcurrency = 64
	DefaultQPS         = 500
	DefaultDiffContext = 3
)

// Options says what to scan and what to show. All but Clusters can be left out.
type Options struct {
	// Clusters are scanned side by side. One that cannot be read is an error in the report, and stops no other.
	Clusters []Cluster

	// Namespaces and ExcludeNamespaces select releases by the namespace in which their records are stored.
	Namespaces, ExcludeNamespaces []string
	// Releases and ExcludeReleases select releases by their exact names, each alone or as namespace/name.
	Releases, ExcludeReleases []string
	// Selector is a label selector for the labels of a release.
	Selector string
	// Storage is where Helm keeps its records. A failure to read it is an error, though Secrets and ConfigMaps are always
	// tried too. The default is report.StorageSecret, and report.StorageSQL needs each cluster's SQLConnection.
	Storage report.Storage

	// Hubs hold Argo CD's Applications for the clusters, besides those that each cluster has itself. Of a hub, a scan reads only the
	// Applications and argocd-cm, and it names the hub by its Name, Context or Path.
	Hubs []Cluster

	// Desired is what git says should be installed. With it, each release is also compared with its entry there.
	Desired *Desired
	// DownloadCharts lets a scan download the charts of the desired state that are not local, to render them. Helm's SDK
	// then reads the HELM_* variables, and writes to Helm's cache.
	DownloadCharts bool

	// Rules defaults to rules.Builtin().
	Rules *rules.Set
	// ShowIgnored lists the routine changes that built-in rules ignore, besides the drift that the user's rules accept.
	ShowIgnored bool
	// Secrets says which values the report hides.
	Secrets Secrets
	// DiffContext is the number of lines around a change in a diff. Nil stands for DefaultDiffContext.
	DiffContext *int

	// Baseline is the earlier report that the caller will pass to [report.Report.ApplyBaseline], if any. The scan then
	// searches again wherever the baseline found unlisted objects under the same filters, so that those can be resolved
	// even if no release uses their kind any more. It also reads the revisions made since, to report each as an event.
	Baseline *report.Report

	// Concurrency and QPS bound the requests to each cluster: how many are open, and how many begin in a second. A server that
	// is near gets at most eight at once.
	Concurrency int
	QPS         float64
	// Progress is called, never concurrently, as objects are found in manifests and as they are checked.
	Progress func(checked, found int)
	// SearchProgress is called by [Adopt] after the scan, as it seeks the values for each finding.
	SearchProgress func(sought, total int)
	// Log gets a debug message for each request, retry and pass. No message contains a value or a credential.
	Log *slog.Logger
}

// Cluster is a cluster to scan. Give one of Config, Path and Stream.
type Cluster struct {
	// Name is part of every finding's id. The default is Context; without that, a name made from the UID of
	// kube-system, or "saved" for Path and Stream.
	Name string
	// Context is the name of the kubeconfig context, for the commands that a report suggests.
	Context string
	// Destinations holds the names and server addresses by which Argo CD knows the cluster, besides Name, Context and the
	// address in Config.
	Destinations []string
	// DefaultNamespace is the namespace of a desired release that names none. It defaults to "default".
	DefaultNamespace string
	// Config returns how to reach the API server. An error from it fails this cluster, and no other.
	Config func() (*rest.Config, error)
	// SQLConnection is the connection string of Helm's database for this cluster. It appears in no output.
	SQLConnection string
	// Path is a file or folder of `kubectl get -o yaml` or `-o json` output, and Stream is such output.
	Path   string
	Stream io.Reader
}

// Secrets says whether a report may hold secret values.
type Secrets = mask.Mode

const (
	// MaskSecrets hides secrets, and every token that is not plainly ordinary. It is the default.
	MaskSecrets = mask.Hide
	// ShowSecrets hides nothing. A Secret's data stays in base64, as it is stored.
	ShowSecrets = mask.Show
	// ShowSecretsDecoded hides nothing, and decodes a Secret's data.
	ShowSecretsDecoded = mask.ShowDecoded
	// RedactStrict hides every value that is not known to be harmless.
	RedactStrict = mask.Strict
)

// setDefaults fills in the options that were left out, and sorts the filters so that equal scopes are written alike.
func (o *Options) setDefaults() {
	o.Concurrency = cmp.Or(o.Concurrency, DefaultConcurrency)
	o.QPS = cmp.Or(o.QPS, DefaultQPS)
	o.Storage = cmp.Or(o.Storage, report.StorageSecret)
	o.DiffContext = cmp.Or(o.DiffContext, new(DefaultDiffContext))
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	if o.Rules == nil {
		o.Rules = rules.Builtin()
	}

	for _, names := range []*[]string{&o.Namespaces, &o.ExcludeNamespaces, &o.Releases, &o.ExcludeReleases} {
		*names = slices.Compact(slices.Sorted(slices.Values(*names)))
	}
}

// validate returns an error for the first option that no scan could use. The defaults must have been set.
func (o *Options) validate() error {
	if len(o.Clusters) == 0 {
		return errors.New("there is no cluster to scan; give at least one in Options.Clusters")
	}
	if err := helmstore.CheckStorage(o.Storage); err != nil {
		return err
	}
	if _, err := labels.Parse(o.Selector); err != nil {
		return fmt.Errorf("bad selector %q: %w; write it as for kubectl, such as team=shop", o.Selector, err)
	}
	if o.Concurrency < 0 || o.QPS < 0 || math.IsNaN(o.QPS) || *o.DiffContext < 0 {
		return errors.New("the concurrency, the requests a second and the lines of context cannot be negative")
	}

	for _, name := range slices.Concat(o.Namespaces, o.ExcludeNamespaces) {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return fmt.Errorf("%q cannot be the name of a namespace; give whole names, in lower case", name)
		}
	}
	for _, name := range slices.Concat(o.Releases, o.ExcludeReleases) {
		if plain := report.ParseRelease(name).Name; plain == "" || len(validation.IsValidLabelValue(plain)) > 0 {
			return fmt.Errorf("%q cannot be the name of a release; write NAME or NAMESPACE/NAME", name)
		}
	}
	return nil
}

// scope returns the filters as the report records them.
func (o *Options) scope() report.Scope {
	return report.Scope{
		Namespaces:        o.Namespaces,
		ExcludeNamespaces: o.ExcludeNamespaces,
		Releases:          o.Releases,
		ExcludeReleases:   o.ExcludeReleases,
		Selector:          o.Selector,
	}
}
