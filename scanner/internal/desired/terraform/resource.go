package terraform

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
)

// attributes are those of a helm_release that say what it deploys. One that is null or unknown is zero.
type attributes struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`

	Chart           string `json:"chart"`
	Repository      string `json:"repository"`
	Version         string `json:"version"`
	Devel           bool   `json:"devel"`
	Username        string `json:"repository_username"`
	Password        string `json:"repository_password"`
	CAFile          string `json:"repository_ca_file"`
	CertFile        string `json:"repository_cert_file"`
	KeyFile         string `json:"repository_key_file"`
	PassCredentials bool   `json:"pass_credentials"`

	Values        []string   `json:"values"`
	Set           []setItem  `json:"set"`
	SetList       []listItem `json:"set_list"`
	SetSensitive  []setItem  `json:"set_sensitive"`
	SetWORevision int        `json:"set_wo_revision"`

	ForceUpdate     bool `json:"force_update"`
	TakeOwnership   bool `json:"take_ownership"`
	CreateNamespace bool `json:"create_namespace"`
	ReuseValues     bool `json:"reuse_values"`
	ResetValues     bool `json:"reset_values"`
	SkipCRDs        bool `json:"skip_crds"`
	DisableWebhooks bool `json:"disable_webhooks"`

	PostRender block[postRender] `json:"postrender"`
	// Metadata is the release as the provider last saw it, whoever deployed that.
	Metadata block[metadata] `json:"metadata"`
}

type postRender struct {
	BinaryPath string `json:"binary_path"`
}

type metadata struct {
	Chart    string `json:"chart"`
	Revision int    `json:"revision"`
}

// block is an object, which provider 2 keeps in a list of at most one.
type block[T any] struct {
	value  T
	isList bool
}

func (b *block[T]) UnmarshalJSON(data []byte) error {
	if b.isList = bytes.HasPrefix(data, []byte("[")); b.isList {
		return json.Unmarshal(data, &[1]*T{&b.value})
	}
	return json.Unmarshal(data, &b.value)
}

// isProvider2 reports whether version 2 of the provider wrote the attributes. A plan says that nowhere else.
func (a *attributes) isProvider2() bool { return a.PostRender.isList || a.Metadata.isList }

// marks has the shape of a resource's attributes, with true in the places that are sensitive, or in those that are unknown.
type marks struct{ tree any }

// at returns the marks of an attribute or an item.
func (m marks) at(step field.Step) marks {
	if m.isWhole() {
		return m
	}
	inner, _ := field.Path{step}.Lookup(m.tree)
	return marks{inner}
}

func (m marks) attribute(name string) marks { return m.at(field.Step{Key: name}) }

func (m marks) item(index int) marks {
	return m.at(field.Step{IsItem: true, Index: index, DeclaredIndex: index})
}

// isWhole reports whether all is marked.
func (m marks) isWhole() bool { return m.tree == true }

// hasAny reports whether any part is marked.
func (m marks) hasAny() (found bool) {
	field.Path{}.Walk([]any{m.tree}, func(_ field.Path, value any) { found = found || value == true })
	return found
}

// resource is one instance of a helm_release: in a state, or on one side of a plan's change.
type resource struct {
	attributes
	address string
	// folder is that of the file.
	folder string
	// isPlanned says that the attributes are what an apply will deploy, and not what a state holds.
	isPlanned          bool
	sensitive, unknown marks
	// dropsWriteOnly says that an apply upgrades the release without a new set_wo_revision, and reuses no values.
	dropsWriteOnly bool
	// secrets holds what else the file marks as sensitive.
	secrets []any
	// err says why some attributes could not be read.
	err error
}

// newResource returns the resource with some attributes, which are untyped JSON.
func newResource(address string, untyped any, folder string) *resource {
	r := &resource{address: address, folder: folder}
	encoded, _ := json.Marshal(untyped) // it has been decoded
	if err := decode(encoded, &r.attributes); err != nil {
		r.err = fmt.Errorf("%s %w", address, err)
	}
	return r
}

// asApplied returns the release of a resource that Terraform has deployed as it is.
func (r *resource) asApplied() *Release {
	release := r.release()
	release.Applied = release.Entry
	return release
}

// release returns the resource's release.
func (r *resource) release() *Release {
	release := &Release{Entry: &desired.Entry{
		Name:      r.Name,
		Namespace: cmp.Or(r.Namespace, "default"),
		Deployer:  report.Terraform,
		Source:    &report.Source{Address: r.address},
		Flags: desired.Flags{
			Force:            r.ForceUpdate,
			TakeOwnership:    r.TakeOwnership,
			CreateNamespace:  r.CreateNamespace,
			ReuseValues:      r.ReuseValues && !r.ResetValues,
			ReuseIfNoneGiven: !r.ResetValues,
			SkipCRDs:         r.SkipCRDs,
			NoHooks:          r.DisableWebhooks,
		},
	}}

	var chartErr, valuesErr error
	release.Chart, chartErr = r.chart()
	release.layers, valuesErr = r.layers()
	release.Layers = layersOf(release.layers, release.Source)
	release.Err = cmp.Or(r.err, chartErr, valuesErr)

	if r.Name == "" || r.unknown.attribute("namespace").hasAny() {
		// No release has such a name, so the entry stands for none.
		release.Name, release.Presence = r.address, desired.Undecided
		release.Err = cmp.Or(r.err, errors.New("its name or namespace is not known before the apply"))
	}
	return release
}
