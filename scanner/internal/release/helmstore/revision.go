package helmstore

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Revision is the content of a record.
type Revision struct {
	// Record is where the revision was read from.
	Record Record `json:"-"`

	Name string `json:"name"`
	// Namespace is where the release's objects go by default. Under Flux it is not the record's.
	Namespace string `json:"namespace"`
	Info      struct {
		Status Status `json:"status"`
		// Description says what the operation was, or why it failed. It can quote a Secret.
		Description string `json:"description"`
		// The times are text, because Helm 3 writes a zero time as "".
		FirstDeployed string `json:"first_deployed"`
		LastDeployed  string `json:"last_deployed"`
		Deleted       string `json:"deleted"`
		// Annotations are what some deployers, such as werf, put on each object and keep out of the manifest.
		Annotations map[string]string `json:"annotations"`
	} `json:"info"`
	Chart Chart `json:"chart"`
	// Config holds the values that the user gave.
	Config   jsontext.Value `json:"config"`
	Manifest string         `json:"manifest"`
	Hooks    []Hook         `json:"hooks"`
	// ApplyMethod is written by Helm 4 alone.
	ApplyMethod string `json:"apply_method"`
}

// Chart is what a record holds of a chart, which is nothing of its subcharts' files.
type Chart struct {
	Metadata struct {
		Name       string `json:"name"`
		Version    string `json:"version"`
		AppVersion string `json:"appVersion"`
		// These are kept for the templates that print them.
		APIVersion  string            `json:"apiVersion"`
		Description string            `json:"description"`
		Home        string            `json:"home"`
		Annotations map[string]string `json:"annotations"`
		// Dependencies holds only the subcharts that are enabled.
		Dependencies []Dependency `json:"dependencies"`
	} `json:"metadata"`
	// Lock holds the versions that the dependencies' ranges were resolved to, if the chart had a Chart.lock.
	Lock struct {
		Dependencies []Dependency `json:"dependencies"`
	} `json:"lock"`
	// Templates and Files can lack their data, unless they lie in the crds folder or the store KeepsFiles.
	Templates []File `json:"templates"`
	Files     []File `json:"files"`
	// Values holds the defaults of the subcharts too: Helm merges them in before it stores a chart.
	Values jsontext.Value `json:"values"`
	// Schema is nil unless the store KeepsFiles.
	Schema Schema `json:"schema"`
}

// Schema is the content of a chart's values.schema.json.
type Schema []byte

// Dependency is a subchart. In a record's metadata, one that has an alias goes by that.
type Dependency struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// Condition holds the keys that switch it on or off, with commas between them.
	Condition string `json:"condition"`
}

// File is a file of a chart.
type File struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
	// HasPassingHook marks a template that may render a hook in one revision and not in the next, and whose object stays.
	HasPassingHook bool `json:"-"`
}

// IsManual reports whether a file is documentation in Markdown. A store never keeps the data of one.
func (f File) IsManual() bool {
	return strings.HasSuffix(f.Name, manualSuffix) && !strings.HasPrefix(f.Name, TemplatesFolder)
}

// IsDefinition reports whether a file is one that Helm installs from the chart's crds folder: see CRDObjects in
// https://github.com/helm/helm/blob/v3.22.1/pkg/chart/chart.go.
func (f File) IsDefinition() bool {
	extension := strings.ToLower(path.Ext(f.Name))
	return strings.HasPrefix(f.Name, crdsFolder) && slices.Contains([]string{".yaml", ".yml", ".json"}, extension)
}

// CRDs returns the files that Helm installs from the chart's crds folder.
func (r *Revision) CRDs() []File {
	return slices.DeleteFunc(slices.Clone(r.Chart.Files), func(file File) bool { return !file.IsDefinition() })
}

// TargetNamespace returns where the release's objects go by default.
func (r *Revision) TargetNamespace() string { return cmp.Or(r.Namespace, r.Record.Release.Namespace) }

// Status returns the status by which Helm finds the record, or the one inside it if that label is lost.
func (r *Revision) Status() Status { return cmp.Or(r.Record.Status, r.Info.Status) }

// IsHelm4 reports whether Helm 4 wrote the revision, which can be nil.
func (r *Revision) IsHelm4() bool { return r != nil && r.ApplyMethod != "" }

// IsServerSide reports whether Helm applied the revision on the server. The revision can be nil.
func (r *Revision) IsServerSide() bool { return r != nil && r.ApplyMethod == "ssa" }

// WithOnlySecrets returns a small copy of the revision for masking: its values, and the hooks that are Secrets. The
// manifest is left out, since the caller has its Secrets as objects.
func (r *Revision) WithOnlySecrets() *Revision {
	kept := &Revision{Record: r.Record, Namespace: r.Namespace, Config: r.Config, ApplyMethod: r.ApplyMethod}
	kept.Chart.Values = r.Chart.Values
	kept.Hooks = slices.DeleteFunc(slices.Clone(r.Hooks), func(hook Hook) bool { return hook.Kind != "Secret" })
	return kept
}

// Size returns roughly how many bytes of memory the revision takes.
func (r *Revision) Size() int {
	size := len(r.Manifest) + len(r.Config) + len(r.Chart.Values) + len(r.Chart.Schema)
	for _, file := range slices.Concat(r.Chart.Templates, r.Chart.Files) {
		size += len(file.Data)
	}
	for _, hook := range r.Hooks {
		size += len(hook.Manifest)
	}
	return size
}

// Given returns a fresh copy of the values that the user gave. Numbers are float64, as Helm reads them back.
func (r *Revision) Given() map[string]any { return decodeValues(r.Config) }

// Exact returns the values that the user gave with integers as int64, so that a comparison loses no digit.
func (r *Revision) Exact() map[string]any {
	var values map[string]any
	_ = kjson.Unmarshal(r.Config, &values) // a record leaves out what is empty
	return values
}

// Defaults returns a fresh copy of the chart's default values.
func (r *Revision) Defaults() map[string]any { return decodeValues(r.Chart.Values) }

// decodeValues returns the values in some JSON, and never nil.
func decodeValues(raw jsontext.Value) map[string]any {
	var values map[string]any
	if json.Unmarshal(raw, &values) != nil || values == nil {
		return map[string]any{} // a record leaves out what is empty
	}
	return values
}
