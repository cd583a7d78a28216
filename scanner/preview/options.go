package preview

import (
	"regexp"
	"slices"

	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// Options describes an upgrade. Only Target and Chart are required.
type Options struct {
	Target
	Chart  Chart
	Values Values
	Reuse  Reuse
	// SkipSchemaValidation renders the chart even if the values do not fit its values.schema.json.
	SkipSchemaValidation bool
	// PostRenderer is a program that the manifest is piped through, with PostRendererArgs as its arguments.
	PostRenderer     string
	PostRendererArgs []string

	// HelmVersion is the major version of Helm that will deploy, 3 or 4. It defaults to 4 if Helm 4 wrote the newest
	// revision, or if Apply or ForceConflicts asks for what only Helm 4 does. Otherwise it defaults to 3.
	HelmVersion int
	// Apply is how Helm writes objects. Under Helm 4 it defaults to the newest revision's method, and for an install to
	// server-side. Helm 3 always writes client-side.
	Apply result.Method
	// Force has Helm replace each object in place of patching it: --force in Helm 3, and --force-replace in Helm 4.
	Force bool
	// ForceConflicts lets server-side apply overwrite the fields that another field manager owns.
	ForceConflicts bool
	// TakeOwnership lets Helm adopt existing objects that are not marked as this release's.
	TakeOwnership bool
	// CreateNamespace lets an install create the release's namespace.
	CreateNamespace bool
	// SkipCRDs leaves the chart's crds folder out of an install.
	SkipCRDs bool
	// Sync says that a helmfile is deployed with `helm upgrade` or `helmfile sync`, which leave no release alone.
	Sync bool

	// SuppressKinds leaves out the objects of these kinds, and their drift. This field and those below it match the flags
	// of the helm-diff plugin. What they leave out does not count as a change.
	SuppressKinds []string
	// SuppressLines leaves out the matching lines of each object's YAML, and the fields that differ only there.
	SuppressLines []*regexp.Regexp
	// StripTrailingCR ignores a carriage return at the end of a line in any text.
	StripTrailingCR bool
	// NoHooks leaves out all hooks.
	NoHooks bool
	// IncludeTests compares the test hooks too.
	IncludeTests bool
	// FindRenames shows a removed and an added object of one kind as one, if at most this share of the diff's lines differs.
	FindRenames float64

	// Progress, which can be nil, is told how far the work is. It is never called concurrently.
	Progress func(Progress)
}

// Progress is how far the previews of some releases are.
type Progress struct {
	Done, Total int
	// Loading counts the charts that are being read or downloaded.
	Loading int
}

// Chart says where a chart is, as the argument and the flags of `helm upgrade` do.
type Chart = render.Source

// Values holds the arguments of Helm's flags for values.
type Values struct {
	ValueFiles    []string // -f, where "-" is os.Stdin
	StringValues  []string // --set-string
	Values        []string // --set
	FileValues    []string // --set-file
	JSONValues    []string // --set-json
	LiteralValues []string // --set-literal
}

// IsEmpty reports whether no file and no flag is given.
func (v Values) IsEmpty() bool {
	for _, arguments := range [][]string{v.ValueFiles, v.StringValues, v.Values, v.FileValues, v.JSONValues, v.LiteralValues} {
		if len(arguments) > 0 {
			return false
		}
	}
	return true
}

// files returns the arguments that name files.
func (v Values) files() []string { return slices.Concat(v.ValueFiles, v.FileValues) }

// Reuse says what an upgrade does with the values that the release has.
type Reuse int

const (
	// ReuseIfNoneGiven is Helm's default: the release's values are used only if no others are given.
	ReuseIfNoneGiven Reuse = iota
	// ResetValues is --reset-values: the release's values are dropped.
	ResetValues
	// ReuseValues is --reuse-values: the given values are merged over the release's, and the old chart's defaults stay.
	ReuseValues
	// ResetThenReuseValues is --reset-then-reuse-values: like ReuseValues, but with the new chart's defaults.
	ResetThenReuseValues
)
