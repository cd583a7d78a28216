# What controllers write in the ordinary course of things. A difference that matches is ignored, whatever its severity:
# the summary counts it, and only --show-ignored lists it.
#
# An entry has an id, a reason, and the keys that match, which docs/reference/rule-keys.md lists under "Matching". It must name a field
# or a condition. Unless the field is pure bookkeeping, it also says who may write it, or when: any client can claim any
# manager's name, so no manager is trusted with everything. One name can also stand for people and for automation: a hook's
# Job can write as kubectl-patch, and rancher is both a console and a controller.
#
# Order: the first entry that matches is the one that the report names.
ignore:
- id: bookkeeping-annotations
  reason: Kubernetes and kubectl keep their own notes here
  field:
  - metadata.annotations["deployment.kubernetes.io/revision"]
  - metadata.annotations["deprecated.daemonset.template.generation"]
  - metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]
  - metadata.annotations["kubernetes.io/change-cause"]
  - metadata.annotations["autoscaling.alpha.kubernetes.io/conditions"]
  - metadata.annotations["autoscaling.alpha.kubernetes.io/current-metrics"]
  - metadata.annotations["batch.kubernetes.io/job-tracking"]
  - metadata.annotations["endpoints.kubernetes.io/last-change-trigger-time"]
  - metadata.annotations["control-plane.alpha.kubernetes.io/leader"]

- id: restart-stamps
  reason: A restart changes nothing but this stamp
  field:
  - '**.metadata.annotations["kubectl.kubernetes.io/restartedAt"]'
  - '**.metadata.annotations["reloader.stakater.com/last-reloaded-from"]'
  - spec.template.metadata.annotations["cattle.io/timestamp"]

- id: deployers-notes
  reason: The deployer puts this on each object, and keeps it in the record beside the manifest
  field: metadata.annotations
  check: metadata-changed
  type: added
  when: recorded-note

- id: console-fields
  reason: Consoles write this, and it has no effect
  group: [apps, batch]
  type: added
  anyOf:
  - field: ['**.template.metadata.{name,namespace}', 'spec.jobTemplate.metadata.{name,namespace}']
  - {field: '**.securityContext.readOnlyRootFilesystem', value: "false"}
  - {field: '**.securityContext.runAsNonRoot', value: "false", when: overrides-nothing}

- id: reloader-variables
  reason: Reloader restarts pods by setting a variable to a hash
  field: '**.env[name=STAKATER_*]'
  type: [added, changed]
  cause: controller

- id: autoscaled-replicas
  reason: An autoscaler sets the replicas
  field: [spec.*, spec.*.*]
  exact: true
  when: autoscaled

- id: self-removing-jobs
  reason: The Job removes itself when it has finished
  type: missing
  when: self-removing

- id: aggregated-roles
  reason: The control plane fills an aggregated role from others
  field: rules
  when: aggregated
  anyOf:
  - manager: clusterrole-aggregation-controller
  - {when: aggregated-rules, cause: [controller, admission, unknown]}

- id: aggregated-role-placeholders
  reason: The control plane replaces what an aggregated role declares
  field: rules
  type: removed
  when: aggregated

- id: protection-finalizers
  reason: The control plane guards objects that are in use
  field: metadata.finalizers[*]
  type: added
  value:
  - kubernetes.io/{pvc,pv,vac}-protection
  - kubernetes.io/pv-controller
  - service.kubernetes.io/load-balancer-cleanup
  - networking.k8s.io/service-cidr-finalizer
  - resource.kubernetes.io/delete-protection

- id: volume-binding-notes
  reason: The control plane notes how a volume was bound
  group: core
  kind: [PersistentVolumeClaim, PersistentVolume]
  field:
  - metadata.annotations["pv.kubernetes.io/*"]
  - metadata.annotations["volume.kubernetes.io/*"]
  - metadata.annotations["volume.beta.kubernetes.io/storage-provisioner"]
  type: added

- id: volume-binding
  reason: The control plane binds claims to volumes
  group: core
  type: added
  manager: [kube-controller-manager, kube-scheduler, k3s, rke2, kubelite]
  anyOf:
  - {kind: PersistentVolumeClaim, field: [spec.volumeName, spec.storageClassName]}
  - {kind: PersistentVolume, field: spec.claimRef}

- id: default-classes
  reason: Admission gives a claim or an Ingress the cluster's default class
  type: added
  when: unowned
  anyOf:
  - {group: core, kind: PersistentVolumeClaim, field: spec.storageClassName}
  - {group: networking.k8s.io, kind: Ingress, field: spec.ingressClassName}

- id: token-secrets
  reason: The control plane fills a service account's token Secret
  when: token-secret
  type: added
  manager: [kube-controller-manager, kube-apiserver, k3s, rke2, kubelite]
  field:
  - data.{token,namespace}
  - data["ca.crt"]
  - data["service-ca.crt"]
  - metadata.annotations["kubernetes.io/service-account.uid"]
  - metadata.labels["kubernetes.io/legacy-token-*"]

- id: service-account-tokens
  reason: Older control planes list a service account's token Secret
  group: core
  kind: ServiceAccount
  field: secrets[name=*-token-*]
  type: added
  manager: [kube-controller-manager, k3s, kubelite]

- id: injected-ca-bundles
  reason: A certificate injector keeps the CA bundle current
  group: [admissionregistration.k8s.io, apiextensions.k8s.io, apiregistration.k8s.io]
  field: ['webhooks[*].clientConfig.caBundle', spec.conversion.webhook.clientConfig.caBundle, spec.caBundle]
  type: [added, changed]
  anyOf:
  - manager: [cert-manager-cainjector, cainjector, kube-webhook-certgen, pilot-discovery]
  - {when: placeholder, cause: controller}

- id: webhooks-switched-on
  reason: An injector makes a webhook binding once its certificate is in place
  group: admissionregistration.k8s.io
  field: webhooks[*].failurePolicy
  value: Fail
  type: changed
  manager: [kube-webhook-certgen, pilot-discovery]

- id: placeholder-certificates
  reason: An operator fills the empty Secret that the chart made for its certificate
  group: core
  kind: Secret
  field: ['data["tls.crt"]', 'data["tls.key"]', 'data["ca.crt"]', 'data["ca.key"]']
  type: [added, changed]
  when: placeholder
  cause: controller

- id: aks-webhook-selectors
  reason: AKS keeps webhooks away from its own namespaces
  group: admissionregistration.k8s.io
  field:
  - webhooks[*].namespaceSelector.matchExpressions[key=control-plane]
  - webhooks[*].namespaceSelector.matchExpressions[key=kubernetes.azure.com/managedby]
  type: added
  manager: admissionsenforcer

- id: gke-annotations
  reason: GKE notes its load balancers and Autopilot's adjustments
  type: [added, changed]
  cause: [controller, admission]
  field:
  - metadata.annotations["cloud.google.com/neg*"]
  - metadata.annotations["autopilot.gke.io/*"]
  - metadata.annotations["ingress.kubernetes.io/backends"]
  - metadata.annotations["ingress.kubernetes.io/*forwarding-rule"]
  - metadata.annotations["ingress.kubernetes.io/*target-proxy"]
  - metadata.annotations["ingress.kubernetes.io/*url-map"]
  - metadata.annotations["ingress.kubernetes.io/ssl-cert"]
  - metadata.annotations["ingress.kubernetes.io/static-ip"]

- id: openshift-pull-secrets
  reason: OpenShift gives each service account a pull secret for its registry
  group: core
  kind: ServiceAccount
  field:
  - '{secrets,imagePullSecrets}[name=*-dockercfg-*]'
  - secrets[name=*-token-*]
  - metadata.annotations["openshift.io/internal-registry-pull-secret-ref"]
  type: added
  manager: [openshift.io/image-registry-pull-secrets_service-account-controller, openshift-controller-manager]

- id: rancher-endpoints
  reason: Rancher notes where a workload can be reached
  field: metadata.annotations["field.cattle.io/publicEndpoints"]
  manager: [rancher, agent]

- id: argo-rollouts
  reason: Argo Rollouts steers traffic between versions
  manager: rollouts-controller
  anyOf:
  - {group: core, kind: Service, field: spec.selector.rollouts-pod-template-hash}
  - {kind: [VirtualService, HTTPRoute, GRPCRoute, TrafficSplit], field: 'spec.**.weight'}
  - {kind: DestinationRule, field: 'spec.subsets[*].labels.rollouts-pod-template-hash'}
  - field: metadata.annotations["argo-rollouts.argoproj.io/managed-by-rollouts"]

- id: flux-labels
  reason: Flux labels what it deploys, and an upgrade with Helm removes those labels or leaves them behind
  field: ['metadata.labels["helm.toolkit.fluxcd.io/name"]', 'metadata.labels["helm.toolkit.fluxcd.io/namespace"]']

- id: installers-labels
  reason: Flux and others label the definitions and hooks that they install
  origin: [crds, hook]
  field: metadata.{labels,annotations}
  type: added
  check: [metadata-changed, ownership-changed]
  cause: [helm, unknown]

- id: pod-scheduling
  reason: The scheduler and admission place a bare Pod
  group: core
  kind: Pod
  field: spec.{nodeName,priority}
  type: added
  when: unowned

- id: pod-topology-labels
  reason: Admission copies the zone and the region of its node onto a bare Pod
  group: core
  kind: Pod
  field: ['metadata.labels["topology.kubernetes.io/zone"]', 'metadata.labels["topology.kubernetes.io/region"]']
  type: added
  cause: [controller, admission, unknown]

- id: lease-holders
  reason: A lease belongs to whoever holds it
  group: coordination.k8s.io
  kind: Lease
  field: spec.{holderIdentity,acquireTime,renewTime,leaseTransitions,leaseDurationSeconds}
  cause: controller
