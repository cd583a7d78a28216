package scanner

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
)

// The values that a zero in Options stands for.
const (
	DefaultConcurrency = 4
	DefaultQPS         = 50
	DefaultDiffContext = 3
)

// Options says what to scan and what to show. All but Clusters can be left out.
type Options struct {
	Clusters []Cluster

	// Namespaces and ExcludeNamespaces go by the namespace of a release's records.
	Namespaces, ExcludeNamespaces []string
	Releases, ExcludeReleases     []string
	// Selector is a label selector for the labels of a release.
	Selector string
	// Storage is the kind of record that it is an error not to be able to read. Secrets and ConfigMaps are always
	// tried. The default is report.StorageSecret, and report.StorageSQL needs each cluster's SQLConnection.
	Storage report.Storage

	// Desired is what git says should be installed. With it, each release is also compared with its entry there.
	Desired *Desired
	// DownloadCharts lets a scan download the chart of a desired release that has a finding, to render it. Helm's SDK
	// then reads the HELM_* variables, and writes to Helm's cache.
	DownloadCharts bool

	// Rules defaults to rules.Builtin().
	Rules *rules.Set
	// ShowIgnored lists the routine changes that built-in rules ignore, besides the drift that the user's accept.
	ShowIgnored bool
	Secrets     Secrets
	// DiffContext is the number of lines around a change in a diff. Nil stands for DefaultDiffContext.
	DiffContext *int

	// Baseline is the report that the result will be held against, if any. The scan also looks where that found unlisted
	// objects under the same filters, so that they can be resolved although no release uses their kind any more. And it
	// reads the revisions that the baseline has not seen, so that each can be an event.
	Baseline *report.Report

	// Concurrency and QPS bound the requests to each cluster: how many are open, and how many begin in a second.
	Concurrency int
	QPS         float64
	// Progress is called, never concurrently, as objects are found in manifests and as they are checked.
	Progress func(checked, found int)
	// Log is told, at debug level, of each request, retry and pass. It is never given a value or a credential.
	Log *slog.Logger
}

// Cluster is a cluster to scan. Give one of Config, Path and Stream.
type Cluster struct {
	// Name is part of every finding's id. The default is Context; without that, a name made from the UID of
	// kube-system, or "saved" for Path and Stream.
	Name string
	// Context is the name of the kubeconfig context, for the commands that a report suggests.
	Context string
	// DefaultNamespace is that of a desired release that names none. It defaults to "default".
	DefaultNamespace string
	// Config returns how to reach the API server. If it fails, only this cluster does.
	Config func() (*rest.Config, error)
	// SQLConnection is the connection string of Helm's database for this cluster. It appears in no output.
	SQLConnection string
	// Path is a file or folder of `kubectl get -o yaml` or `-o json` output, and Stream is such output.
	Path   string
	Stream io.Reader
}

// Secrets says whether a report may hold secret values.
type Secrets int

// MaskSecrets hides what is taken for a secret, and RedactStrict all that is not known to be harmless. ShowSecrets leaves
// a Secret's data in base64, as it is stored.
const (
	MaskSecrets Secrets = iota
	ShowSecrets
	ShowSecretsDecoded
	RedactStrict
)

// complete fills in the defaults, checks the options, and returns the selector parsed.
func (o *Options) complete() (labels.Selector, error) {
	o.Concurrency = cmp.Or(o.Concurrency, DefaultConcurrency)
	o.QPS = cmp.Or(o.QPS, DefaultQPS)
	o.Storage = cmp.Or(o.Storage, report.StorageSecret)
	o.DiffContext = cmp.Or(o.DiffContext, new(DefaultDiffContext))
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	if o.Rules == nil {
		o.Rules = rules.Builtin()
	}

	if len(o.Clusters) == 0 {
		return nil, errors.New("there is no cluster to scan; give at least one in Options.Clusters")
	}
	if !slices.Contains(helmstore.Storages(), o.Storage) {
		return nil, fmt.Errorf("%q is no kind of storage; choose one of %q", o.Storage, helmstore.Storages())
	}
	if o.Concurrency < 0 || !(o.QPS > 0) || *o.DiffContext < 0 {
		return nil, errors.New("the concurrency, the requests a second and the lines of context cannot be negative")
	}
	for _, list := range []*[]string{&o.Namespaces, &o.ExcludeNamespaces, &o.Releases, &o.ExcludeReleases} {
		*list = slices.Compact(slices.Sorted(slices.Values(*list)))
	}
	for _, name := range slices.Concat(o.Namespaces, o.ExcludeNamespaces) {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return nil, fmt.Errorf("%q cannot be the name of a namespace; give whole names, in lower case", name)
		}
	}
	for _, name := range slices.Concat(o.Releases, o.ExcludeReleases) {
		if name == "" || len(validation.IsValidLabelValue(name)) > 0 {
			return nil, fmt.Errorf("%q cannot be the name of a release; give its name alone, and its namespace with -n", name)
		}
	}
	selector, err := labels.Parse(o.Selector)
	if err != nil {
		return nil, fmt.Errorf("bad selector %q: %w; write it as for kubectl, such as team=shop", o.Selector, err)
	}
	return selector, nil
}

// unlistedBefore returns the objects that the baseline found unlisted in a cluster. It returns none if tonight's scan
// is narrowed, and not as the baseline's was.
func (o *Options) unlistedBefore(cluster report.Cluster) (objects []report.Resource) {
	isSameScan := func(c report.Cluster) bool { return c.Name == cluster.Name && c.Scope.SameFilters(cluster.Scope) }
	isNarrowed := !cluster.Scope.SameFilters(report.Scope{})
	if o.Baseline == nil || (isNarrowed && !slices.ContainsFunc(o.Baseline.Clusters, isSameScan)) {
		return nil
	}
	for _, f := range o.Baseline.Findings {
		if f.Type == report.TypeUnlisted && f.Cluster == cluster.Name && cluster.Scope.Includes(f.Release) {
			objects = append(objects, *f.Resource)
		}
	}
	return objects
}

// hadDefinitions returns the releases of a cluster of which the baseline saw a definition, or missed one that existed.
func (o *Options) hadDefinitions(cluster string) map[report.ReleaseRef]bool {
	baseline := cmp.Or(o.Baseline, &report.Report{})
	had := map[report.ReleaseRef]bool{}
	for _, release := range baseline.Releases {
		if release.Cluster == cluster && release.Coverage != nil && release.Coverage.CRDs > 0 {
			had[release.Ref()] = true
		}
	}
	for _, f := range baseline.Findings {
		if f.Cluster == cluster && f.Resource != nil && f.Resource.Origin == report.OriginCRDs && f.Severity != report.Info {
			had[f.Release] = true
		}
	}
	return had
}

// revisionsSeen returns the compared revision of each release of a cluster that the baseline knows. It is nil without one.
func (o *Options) revisionsSeen(cluster string) (seen map[report.ReleaseRef]int) {
	if o.Baseline == nil {
		return nil
	}
	seen = map[report.ReleaseRef]int{}
	for _, release := range slices.Concat(o.Baseline.Releases, o.Baseline.Unscanned) {
		if release.Cluster == cluster {
			seen[release.Ref()] = release.ComparedRevision
		}
	}
	return seen
}

func (o *Options) scope() report.Scope {
	return report.Scope{
		Namespaces: o.Namespaces, ExcludeNamespaces: o.ExcludeNamespaces,
		Releases: o.Releases, ExcludeReleases: o.ExcludeReleases, Selector: o.Selector,
	}
}
