package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"

	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

// Target names a release in a cluster, and says how much to show of it. Config and Release are required.
type Target struct {
	// Config says how to reach the API server.
	Config *rest.Config
	// Context is the name of the kubeconfig context. It is the cluster's name in rules, and in suggested commands.
	Context string
	// Release is the release's name, and the namespace of its records.
	Release report.ReleaseRef
	// SQLConnection is the connection string of Helm's database, for report.StorageSQL.
	SQLConnection string

	// Storage is where Helm keeps its records. It defaults to Secrets.
	Storage report.Storage
	// Rules classify the drift, and say what is masked. They default to the built-in rules.
	Rules *rules.Set
	// Secrets says how secret values are shown, as in scanner.Options.
	Secrets scanner.Secrets
	// DiffContext is the number of unchanged lines around each change. It defaults to scanner.DefaultDiffContext.
	DiffContext *int
	// Concurrency and QPS bound the requests, as in scanner.Options.
	Concurrency int
	QPS         float64
	// Log can be nil, for no log.
	Log *slog.Logger
}

// complete gives the target its defaults, and checks all of it except the release.
func (t *Target) complete() error {
	t.Storage = cmp.Or(t.Storage, report.StorageSecret)
	t.DiffContext = cmp.Or(t.DiffContext, new(scanner.DefaultDiffContext))
	t.Concurrency = cmp.Or(t.Concurrency, scanner.DefaultConcurrency)
	t.QPS = cmp.Or(t.QPS, scanner.DefaultQPS)
	t.Log = cmp.Or(t.Log, slog.New(slog.DiscardHandler))
	if t.Rules == nil {
		t.Rules = rules.Builtin()
	}

	switch {
	case t.Config == nil || t.Config.Host == "":
		return errors.New("the target names no server")
	case *t.DiffContext < 0:
		return errors.New("the lines of context cannot be negative")
	case t.Concurrency < 0 || t.QPS < 0 || math.IsNaN(t.QPS):
		return errors.New("the concurrency and the requests a second cannot be negative")
	default:
		return helmstore.CheckStorage(t.Storage)
	}
}

// checkRelease returns an error if no release can have that name and namespace.
func checkRelease(release report.ReleaseRef) error {
	if chartutil.ValidateReleaseName(release.Name) != nil {
		return fmt.Errorf("%q cannot be the name of a release; write NAME or NAMESPACE/NAME", release.Name)
	}
	if len(validation.IsDNS1123Label(release.Namespace)) > 0 {
		return fmt.Errorf("%q cannot be the name of a namespace; give a whole name, in lower case", release.Namespace)
	}
	return nil
}

// withRelease completes and checks the target, and calls do with its release's records, which may be none.
func (t *Target) withRelease(ctx context.Context, willRender bool, do func(context.Context, *cluster, *records) error) error {
	if err := cmp.Or(t.complete(), checkRelease(t.Release)); err != nil {
		return err
	}
	return t.withCluster(ctx, []report.ReleaseRef{t.Release}, willRender, func(ctx context.Context, c *cluster) error {
		stored, err := c.recordsOf(ctx, t.Release)
		if err != nil {
			return err
		}
		return do(ctx, c, stored)
	})
}

// newMasker returns the release's masker, under the rules for a chart of the given name.
func (t *Target) newMasker(ctx context.Context, stored *records, chartName string) *mask.Masker {
	masker := mask.New(t.Rules, t.Secrets, policy.Object{Cluster: t.Context, Release: t.Release, Chart: chartName})
	masker.ReadFrom(ctx, stored.Client, t.Release.Namespace, func(message string) { t.Log.Warn(message) })
	return masker
}
