// Package preview says what the next `helm upgrade` would do to a release and to its drift, and compares a release's values.
// It only reads from the cluster. Helm's SDK writes its warnings, which can quote values, to the standard logger.
package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"

	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// Target names a release, and says how much to show of it. The last five fields are those of scanner.Options.
type Target struct {
	Config *rest.Config
	// Context is the name of the kubeconfig context: the cluster's name in rules, and in suggested commands.
	Context string
	Release report.ReleaseRef
	// SQLConnection is the connection string of Helm's database, for report.StorageSQL.
	SQLConnection string

	Storage     report.Storage
	Rules       *rules.Set
	Secrets     scanner.Secrets
	DiffContext *int
	Log         *slog.Logger
}

// Chart says where a chart is, as the argument and the flags of `helm upgrade` do.
type Chart struct {
	Reference, Version, Repository   string
	Devel                            bool
	Username, Password               string
	CAFile, CertFile, KeyFile        string
	InsecureSkipTLSVerify, PlainHTTP bool
	PassCredentials                  bool
}

// Values holds Helm's -f, --set-string, --set, --set-file, --set-json and --set-literal. The file "-" is os.Stdin.
type Values struct {
	ValueFiles, StringValues, Values, FileValues, JSONValues, LiteralValues []string
}

// IsEmpty reports whether no file and no flag is given.
func (v Values) IsEmpty() bool {
	return len(v.ValueFiles)+len(v.StringValues)+len(v.Values)+len(v.FileValues)+len(v.JSONValues)+len(v.LiteralValues) == 0
}

// Reuse says what becomes of the values that the release has.
type Reuse int

// By default Helm reuses them only if no values are given. The others are its flags of the same names.
const (
	ReuseIfNoneGiven Reuse = iota
	ResetValues
	ReuseValues
	ResetThenReuseValues
)

// Options describes an upgrade. All but Target and Chart can be left out.
type Options struct {
	Target
	Chart                Chart
	Values               Values
	Reuse                Reuse
	SkipSchemaValidation bool
	PostRenderer         string
	PostRendererArgs     []string
	// HelmVersion is 3 or 4. It defaults to 4 if that wrote the newest revision, or if only that has another option here.
	HelmVersion int
	// Apply defaults to the newest revision's method. For an install it is that of the version of Helm.
	Apply result.Method
	// These are Helm's flags of the same names.
	ForceConflicts, TakeOwnership, SkipCRDs bool

	// These leave changes out, as helm-diff's flags do. FindRenames is the largest share of lines that a rename may change.
	SuppressKinds                          []string
	SuppressLines                          []*regexp.Regexp
	StripTrailingCR, NoHooks, IncludeTests bool
	FindRenames                            float64
}

// complete gives the target its defaults, and checks all of it but the release.
func (t *Target) complete() error {
	t.Storage = cmp.Or(t.Storage, report.StorageSecret)
	t.DiffContext = cmp.Or(t.DiffContext, new(scanner.DefaultDiffContext))
	t.Log = cmp.Or(t.Log, slog.New(slog.DiscardHandler))
	if t.Rules == nil {
		t.Rules = rules.Builtin()
	}
	switch {
	case t.Config == nil || t.Config.Host == "":
		return errors.New("the target names no server")
	case !slices.Contains(helmstore.Storages(), t.Storage):
		return fmt.Errorf("%q is no kind of storage; choose one of %q", t.Storage, helmstore.Storages())
	case *t.DiffContext < 0:
		return errors.New("the lines of context cannot be negative")
	default:
		return nil
	}
}

// open completes the target, and finds its release's records, which may be none.
func (t *Target) open(ctx context.Context) (*records, error) {
	if err := t.complete(); err != nil {
		return nil, err
	}
	switch {
	case chartutil.ValidateReleaseName(t.Release.Name) != nil:
		return nil, fmt.Errorf("%q cannot be the name of a release; give its name first and alone, and its namespace with -n", t.Release.Name)
	case len(validation.IsDNS1123Label(t.Release.Namespace)) > 0:
		return nil, fmt.Errorf("%q cannot be the name of a namespace; give a whole name, in lower case", t.Release.Namespace)
	}
	return t.listRecords(ctx)
}

// valuesMasker returns a masker for a chart's values.
func (t *Target) valuesMasker(chart string) *mask.Masker {
	return &mask.Masker{
		Rules: (*policy.Set)(t.Rules), Mode: mask.Mode(t.Secrets), Object: &policy.Object{Cluster: t.Context, Release: t.Release, Chart: chart},
	}
}
