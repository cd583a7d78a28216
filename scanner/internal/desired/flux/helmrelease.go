package flux

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

// helmRelease holds the fields of a HelmRelease that a scan uses.
// https://github.com/fluxcd/helm-controller/blob/v1.6.3/api/v2/helmrelease_types.go
type helmRelease struct {
	Metadata metadata `json:"metadata"`
	Spec     spec     `json:"spec"`
	Status   status   `json:"status"`
	// Settings is the whole spec, less its values and suspend.
	Settings map[string]any `json:"settings"`
}

// metadata is that of a HelmRelease, or of a source of its values.
type metadata struct {
	Namespace   string    `json:"namespace"`
	Name        string    `json:"name"`
	Generation  int64     `json:"generation"`
	CreatedAt   time.Time `json:"creationTimestamp"`
	DeletedAt   time.Time `json:"deletionTimestamp"`
	Annotations struct {
		Release string `json:"meta.helm.sh/release-name"`
	} `json:"annotations"`
	ManagedFields jsontext.Value `json:"managedFields,omitzero"`
}

type spec struct {
	ReleaseName      string         `json:"releaseName"`
	TargetNamespace  string         `json:"targetNamespace"`
	StorageNamespace string         `json:"storageNamespace"`
	KubeConfig       map[string]any `json:"kubeConfig"`
	Suspend          bool           `json:"suspend"`

	Chart struct {
		Spec struct {
			Chart     string `json:"chart"`
			Version   string `json:"version"`
			SourceRef struct {
				Kind string `json:"kind"`
			} `json:"sourceRef"`
		} `json:"spec"`
	} `json:"chart"`
	PostRenderers  []any          `json:"postRenderers"`
	CommonMetadata map[string]any `json:"commonMetadata"`

	Values     map[string]any `json:"values"`
	ValuesFrom []reference    `json:"valuesFrom"`
	Upgrade    struct {
		PreserveValues bool `json:"preserveValues"`
	} `json:"upgrade"`

	DriftDetection struct {
		Mode   string       `json:"mode"`
		Ignore []ignoreRule `json:"ignore"`
	} `json:"driftDetection"`
}

type status struct {
	ObservedGeneration int64  `json:"observedGeneration"`
	StorageNamespace   string `json:"storageNamespace"`
	// History holds the latest revisions that Flux made.
	History []snapshot `json:"history"`
	// AttemptedVersion is the chart version that Flux last tried to deploy, for the spec of AttemptedGeneration.
	AttemptedVersion    string             `json:"lastAttemptedRevision"`
	AttemptedGeneration int64              `json:"lastAttemptedGeneration"`
	Conditions          []metav1.Condition `json:"conditions"`
}

type snapshot struct {
	Name       string           `json:"name"`
	Revision   int              `json:"version"`
	Status     helmstore.Status `json:"status"`
	ChartName  string           `json:"chartName"`
	DeployedAt time.Time        `json:"lastDeployed"`
}

// decode reads a HelmRelease. Its error quotes nothing, since values can be secret.
func decode(item []byte) (*helmRelease, error) {
	var h helmRelease
	var whole struct {
		Spec map[string]any `json:"spec"`
	}
	if json.Unmarshal(item, &h, object.Lenient...) != nil || json.Unmarshal(item, &whole, object.Lenient...) != nil {
		namespace, name := object.Identify(item)
		return nil, fmt.Errorf("HelmRelease %s/%s has a field of another type than Flux defines", namespace, name)
	}
	h.Settings = whole.Spec
	delete(h.Settings, "values")
	delete(h.Settings, "suspend")
	return &h, nil
}

func (h *helmRelease) resource() report.Resource {
	return helmReleases.Object(h.Metadata.Namespace, h.Metadata.Name)
}

// latest returns the last revision that Flux made. It is zero if there is none.
func (h *helmRelease) latest() snapshot {
	if len(h.Status.History) == 0 {
		return snapshot{}
	}
	return slices.MaxFunc(h.Status.History, func(a, b snapshot) int { return a.Revision - b.Revision })
}

// release returns the release that Flux has made, or else the one that it is to make.
func (h *helmRelease) release() report.ReleaseRef {
	if name := h.latest().Name; name != "" && h.Status.StorageNamespace != "" {
		return report.ReleaseRef{Namespace: h.Status.StorageNamespace, Name: name}
	}

	name := h.Metadata.Name
	if h.Spec.TargetNamespace != "" {
		name = h.Spec.TargetNamespace + "-" + name
	}
	name = cmp.Or(h.Spec.ReleaseName, name)

	// https://github.com/fluxcd/helm-controller/blob/v1.6.3/internal/release/name.go
	const longestName = 53
	if len(name) > longestName {
		name = fmt.Sprintf("%s-%.6x", name[:40], sha256.Sum256([]byte(name)))
	}
	return report.ReleaseRef{Namespace: cmp.Or(h.Spec.StorageNamespace, h.Metadata.Namespace), Name: name}
}

func (h *helmRelease) controller() *report.Controller {
	return &report.Controller{
		Resource:  h.resource(),
		Suspended: h.Spec.Suspend,
		Stalled:   h.condition("Stalled").Status == metav1.ConditionTrue,
		OnDrift:   map[string]report.Reaction{"enabled": report.Corrects, "warn": report.Warns}[h.Spec.DriftDetection.Mode],
	}
}

// condition returns the condition of a type. It is zero if there is none.
func (h *helmRelease) condition(name string) metav1.Condition {
	for _, condition := range h.Status.Conditions {
		if condition.Type == name {
			return condition
		}
	}
	return metav1.Condition{}
}

// isAtWork reports whether Flux has begun a reconcile whose outcome is open.
func (h *helmRelease) isAtWork() bool {
	return !h.Spec.Suspend && h.condition("Ready").Status == metav1.ConditionUnknown
}

// isSettled reports whether Flux has found the release to be as the current spec says, be it without an upgrade.
func (h *helmRelease) isSettled() bool {
	ready := h.condition("Ready")
	isCurrent := ready.ObservedGeneration == h.Metadata.Generation || (h.Status.ObservedGeneration == h.Metadata.Generation && !h.Spec.Suspend)
	return ready.Status == metav1.ConditionTrue && isCurrent
}

// isUnobserved reports whether Flux has yet to act on the current spec, with no suspension, deletion or failure to account for that.
func (h *helmRelease) isUnobserved() bool {
	isBehind := h.Status.ObservedGeneration != 0 && h.Status.ObservedGeneration < h.Metadata.Generation && !h.isSettled()
	hasFailed := h.condition("Ready").Status == metav1.ConditionFalse || h.condition("Stalled").Status == metav1.ConditionTrue
	return isBehind && !hasFailed && !h.Spec.Suspend && h.Metadata.DeletedAt.IsZero()
}

// hasDeployedChartName reports whether the spec's chart has had its name since before Flux's last revision, which succeeded.
func (h *helmRelease) hasDeployedChartName() bool {
	entries, _ := object.ParseManagedFields(h.Metadata.ManagedFields) // unreadable ones give no time
	written := writers{entries: entries}.lastWrite(chartNameField)
	return h.condition("Ready").Status == metav1.ConditionTrue && !written.IsZero() && !written.After(h.latest().DeployedAt)
}

// mayHaveMade reports whether a record is worth loading to ask made.
func (h *helmRelease) mayHaveMade(record helmstore.Record) bool {
	isListed := slices.ContainsFunc(h.Status.History, func(s snapshot) bool { return s.Revision == record.Revision })
	return isListed || declared.DeployerNamed(record.Creator) == report.Flux
}

// made reports whether Flux made a revision. A number alone does not tell, since a new install begins again at 1.
func (h *helmRelease) made(revision *helmstore.Revision) bool {
	record := revision.Record
	isListed := slices.ContainsFunc(h.Status.History, func(s snapshot) bool {
		return s.Revision == record.Revision && s.DeployedAt.Unix() == revision.DeployedAt().Unix()
	})

	// The status is written after the record.
	isUnderWay := record.Creator == "" && h.isAtWork() && record.Revision > h.latest().Revision
	return isListed || isUnderWay || declared.DeployerNamed(record.Creator) == report.Flux
}

// chart returns the chart that the release should have. It is the deployed one as far as the HelmRelease does not tell.
//
// Only a repository's chart has its name and version in the spec, and that can be a range, or an OCI artifact that holds a chart of
// another name. So Flux's own last attempt counts, unless the spec has changed since and Flux has yet to act on that.
func (h *helmRelease) chart(deployed helmstore.Chart) desired.ChartSource {
	wanted, attempted := h.Spec.Chart.Spec, withoutBuild(h.Status.AttemptedVersion)

	chart := desired.ChartSource{Name: cmp.Or(h.latest().ChartName, deployed.Metadata.Name)}
	chart.Version = attempted
	if wanted.SourceRef.Kind == "HelmRepository" && h.Status.AttemptedGeneration != h.Metadata.Generation && !h.isSettled() {
		if !h.hasDeployedChartName() {
			chart.Name = path.Base(wanted.Chart)
		}
		chart.Version = withoutBuild(wanted.Version)
		if chart.Allows(attempted) || chart.Version == "*" {
			chart.Version = attempted
		}
	}
	if chart.Version == withoutBuild(deployed.Metadata.Version) {
		chart.Version = deployed.Metadata.Version
	}

	chart.Reference = chart.Name
	if len(h.Spec.PostRenderers)+len(h.Spec.CommonMetadata) > 0 {
		chart.PostRenderedBy = "Flux"
	}
	return chart
}

// withoutBuild returns a version without the commit or the digest that Flux appends to it.
func withoutBuild(version string) string {
	version, _, _ = strings.Cut(version, "+")
	return version
}
