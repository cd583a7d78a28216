package compare

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// Settings are the options that are the same for a whole scan.
type Settings struct {
	Rules *policy.Set
	// Used records which of the user's rules have matched.
	Used policy.Usage
	// Secrets says how much is masked.
	Secrets mask.Mode
	// DiffContext is the number of unchanged lines around each change in the diff of a text.
	DiffContext int
	// ShowIgnored lists in Result.Ignored what built-in rules ignore too.
	ShowIgnored bool
}

// NewMasker returns the masker of a release under these settings.
func (s Settings) NewMasker(release policy.Object) *mask.Masker {
	return mask.New(s.Rules, s.Secrets, release)
}

// Comparer makes the findings of one release. It is safe for concurrent use.
type Comparer struct {
	Settings
	// Masker masks all that is shown of the release.
	Masker *mask.Masker
	// Desired holds drift that the desired state has too. An object that is compared again has it accepted, and no patch undoes it.
	// It must not be changed while anything is compared.
	Desired []Drift

	lookups Lookups
	// subject names the release.
	subject policy.Object
	// release is what Helm's records say of it. Without a record it is zero: Helm has done nothing, and is doing nothing.
	release   *declared.Release
	hasRecord bool
	// operators remembers who keeps those of the release's custom resources that have been asked about.
	operators parallel.Memo[report.ObjectKey, []string]
}

// For returns the comparer of an installed release.
func (s Settings) For(release *declared.Release, masker *mask.Masker, lookups Lookups) *Comparer {
	return &Comparer{Settings: s, Masker: masker, lookups: lookups, subject: release.Subject(), release: release, hasRecord: true}
}

// WithoutRecord returns the comparer of a release that only a name stands for, such as one that is not installed.
func (s Settings) WithoutRecord(release policy.Object, masker *mask.Masker, lookups Lookups) *Comparer {
	return &Comparer{Settings: s, Masker: masker, lookups: lookups, subject: release, release: new(declared.Release)}
}

// Live is an object as the server returned it. Comparing it normalises Object in place.
type Live struct {
	object.Object
	// Kind has the API version at which the object was read, which need not be the declared one.
	Kind schema.GroupVersionKind
	// JSON is what Object was decoded from.
	JSON []byte
}

// ErrOtherVersion says that an object could be read only at another API version, which lacks a declared field.
var ErrOtherVersion = errors.New("the two versions have different fields")

// Compare returns the findings about the fields of an object that exists, and the patch that reverts them.
func (r *Comparer) Compare(resource report.Resource, declaration declared.Object, live Live) (Result, error) {
	c, err := r.newPairComparison(resource, declaration, live)
	if err != nil {
		return Result{}, err
	}

	if declaration.Known == declared.OnlyName {
		return c.takenOver(), nil
	}

	changes, unstored := c.findChanges()
	if len(unstored) > 0 && declaration.Kind != live.Kind {
		return Result{}, ErrOtherVersion
	}

	for _, change := range changes {
		c.addChange(change)
	}
	for _, change := range unstored {
		c.addUnstored(change)
	}

	c.addVerdict()
	c.markAlreadyLive()

	switch {
	case c.isDefinition():
		c.separateVersionFromEdits()
	case declaration.IsUnverified:
		// What Helm wrote is not known, so only others' edits count, and no patch can restore anything.
		c.candidates = slices.DeleteFunc(c.candidates, func(cand candidate) bool { return !cand.attribution().isByOthers() })
		return c.finish(), nil
	}

	err = c.addPatch()
	return c.finish(), err
}

// Changes returns how a live object differs from a declaration, which need not be the release's. It stops after the
// diff, so no rule but the server's defaults has a say.
func (r *Comparer) Changes(resource report.Resource, declaration declared.Object, live Live) ([]diff.Change, error) {
	c, err := r.newPairComparison(resource, declaration, live)
	if err != nil {
		return nil, err
	}
	changes, _ := c.findChanges()
	return changes, nil
}
