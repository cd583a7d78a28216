package plan

import (
	"bytes"
	"encoding/json"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/release/argocd"
)

// fluxLabel names the HelmRelease on each object that helm-controller deploys.
const fluxLabel = "helm.toolkit.fluxcd.io/name"

// markedController returns the controller that deploys some of the live objects, or "". Helm's records do not tell of Argo CD, which
// keeps none, nor of a Flux that keeps them in another namespace. Namespaces and CRDs are often another's, and say nothing.
func (r *run) markedController() report.Deployer {
	var helmAt time.Time
	if !r.op.IsInstall() {
		helmAt = r.op.Current.DeployedAt()
	}

	for _, o := range r.objects {
		var live metav1.PartialObjectMetadata
		mayBeMarked := o.isAdopted() || bytes.Contains(o.live, []byte(argocd.Mark))
		if !mayBeMarked || o.resource.Kind == "Namespace" || o.fromCRDsFolder || json.Unmarshal(o.live, &live) != nil {
			continue
		}
		switch {
		case argocd.Deploys(o.resource.Key(), &live.ObjectMeta, helmAt):
			return report.ArgoCD
		case o.isAdopted() && live.Labels[fluxLabel] != "":
			return report.Flux
		}
	}
	return ""
}
