package helmstore

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/source"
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
	} `json:"info"`
	Chart struct {
		Metadata struct {
			Name       string `json:"name"`
			Version    string `json:"version"`
			AppVersion string `json:"appVersion"`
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
	} `json:"chart"`
	// Config holds the values that the user gave.
	Config   jsontext.Value `json:"config"`
	Manifest string         `json:"manifest"`
	Hooks    []Hook         `json:"hooks"`
	// ApplyMethod is written by Helm 4 alone.
	ApplyMethod string `json:"apply_method"`
}

// Dependency is a subchart. In a record's metadata, one that has an alias goes by that.
type Dependency struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// File is a file of a chart.
type File struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

// IsManual reports whether a file is one whose data a store never keeps.
func (f File) IsManual() bool {
	return strings.HasSuffix(f.Name, manualSuffix) && !strings.HasPrefix(f.Name, TemplatesFolder)
}

// IsDefinition reports whether Helm installs a file from the chart's crds folder.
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

// DeployedAt returns when the install, upgrade or rollback began, or the zero time.
func (r *Revision) DeployedAt() time.Time { return parseTime(r.Info.LastDeployed) }

// InstalledAt returns when the release's first revision was deployed, or the zero time.
func (r *Revision) InstalledAt() time.Time { return parseTime(r.Info.FirstDeployed) }

// Operation returns what Helm did to make the revision, and whether that succeeded. A failed revision becomes superseded
// when a later rollback fails too, so its description counts as well.
func (r *Revision) Operation() (_ report.EventType, hasSucceeded bool) {
	description := r.Info.Description
	hasSucceeded = r.Status() != Failed && !r.Status().IsPending() && !strings.Contains(description, " failed: ")
	switch {
	case strings.HasPrefix(description, "Rollback "):
		return report.RolledBack, hasSucceeded
	case r.Record.Revision == 1 || description == "Install complete":
		return report.Installed, hasSucceeded
	default:
		return report.Upgraded, hasSucceeded
	}
}

// BeganAt returns when the last operation on the revision began, or the zero time if the record does not say.
//
// The labels createdAt and modifiedAt cannot tell: an upgrade copies them from the revision before. The record's own
// creation counts where it is earlier than what Helm wrote, which then came from a clock that is ahead. It is later
// after a restore from a backup.
func (r *Revision) BeganAt() time.Time {
	deleted := parseTime(r.Info.Deleted)
	if status := r.Status(); !deleted.IsZero() && (status == Uninstalling || status == Uninstalled) {
		return deleted
	}

	deployed := r.DeployedAt()
	created := r.Record.CreatedAt
	if deployed.IsZero() || (!created.IsZero() && created.Before(deployed)) {
		return created
	}
	return deployed
}

// maxPreparation is longer than Helm takes from the start of an operation to the creation of its record.
const maxPreparation = time.Hour

// EndedAt returns when the revision's operation ended, or the zero time if it is pending or that is not known. Helm's
// last step is to write the record. One that was restored from a backup no longer tells, nor one that a later revision
// has superseded, so the start stands in.
func (r *Revision) EndedAt() time.Time {
	record := r.Record
	isRestored := record.CreatedAt.Sub(r.BeganAt()) > maxPreparation && !record.WrittenAt.Before(record.CreatedAt)
	switch {
	case r.Status().IsPending():
		return time.Time{}
	case isRestored, r.Status() == Superseded:
		return r.BeganAt()
	default:
		return record.WrittenAt
	}
}

func parseTime(text string) time.Time {
	at, _ := time.Parse(time.RFC3339, text) // what does not parse is the zero time
	return at.UTC().Truncate(time.Second)
}

// WithOnlySecrets returns the revision without what cannot hold a secret of its own: all but its values, and the hooks
// that are Secrets. The manifest's Secrets are among its objects.
func (r *Revision) WithOnlySecrets() *Revision {
	kept := &Revision{Record: r.Record, Namespace: r.Namespace, Config: r.Config}
	kept.Chart.Values = r.Chart.Values
	kept.Hooks = slices.DeleteFunc(slices.Clone(r.Hooks), func(hook Hook) bool { return hook.Kind != "Secret" })
	return kept
}

// Given returns a fresh copy of the values that the user gave. Numbers are float64, as Helm reads them back.
func (r *Revision) Given() map[string]any { return table(r.Config) }

// Exact is Given with integers as they were given, for a comparison.
func (r *Revision) Exact() (values map[string]any) {
	_ = kjson.Unmarshal(r.Config, &values) // a record leaves out what is empty
	return values
}

// Defaults returns a fresh copy of the chart's default values.
func (r *Revision) Defaults() map[string]any { return table(r.Chart.Values) }

func table(raw jsontext.Value) (values map[string]any) {
	if json.Unmarshal(raw, &values) != nil || values == nil {
		return map[string]any{} // a record leaves out what is empty
	}
	return values
}

// Unreadable returns the error for a record whose content cannot be used, with what to do about it. A record that is
// only past one of driftscan's limits may be all that Helm has, and must not be deleted.
func (r Record) Unreadable(cause error) error {
	holder := Holder(r.Storage).Kind.Kind
	if r.Storage == report.StorageSQL {
		holder = "row of releases_v1"
	}
	advice := "restore that " + holder + " from a backup, or delete it to fall back to the revision before"
	if _, overLimit := errors.AsType[object.LimitError](cause); overLimit {
		advice = "that is driftscan's limit and not Helm's, so keep the record, and split the chart or exclude the release"
	}
	return source.Errorf(report.CodeDamagedRecord, "its record %s cannot be read: %v; %s", r.Name, cause, advice)
}
