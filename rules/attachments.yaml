# The kinds whose objects can be attached to a release: no release declares such an object, but it refers to one that a
# release does declare. A scan lists every kind that is named here.
#
# An entry has an id, a reason, and:
#   apiVersion, kind   The kind to list, or several, exactly as an object gives them.
#   field              Where such an object names the release's: a name, or a map with name and perhaps kind and namespace.
#   to                 The kind that is meant where the field gives none. With `to: Pod`, the field is a label selector,
#                      and one that selects a whole namespace attaches nothing.
#   has                Optional: a field without which the object has no effect.
#   anyNamespace       Optional: true if the object can be in another namespace than the one that it refers to.
#
# Of a Secret, only the metadata is read. Of the other kinds, a scan lists the whole objects.
#
# Order: every entry applies. If several attach one object to the same release, the first describes the finding.
#
# To add a kind, write its entry; no code is needed. Its findings are other-drift, which is medium, unless a check with
# `type: attached` in checks.yaml matches the kind. Then add a case to testdata/cases, and name the kind in
# docs/comparison.md ("Attached objects") and docs/scanning.md ("Permissions").
attachments:
- id: bound-service-accounts
  reason: A binding gives rights to a ServiceAccount of the release
  apiVersion: rbac.authorization.k8s.io/v1
  kind: [RoleBinding, ClusterRoleBinding]
  field: subjects[*]
  to: ServiceAccount
  anyNamespace: true

- id: lent-roles
  reason: A binding lends a role of the release
  apiVersion: rbac.authorization.k8s.io/v1
  kind: [RoleBinding, ClusterRoleBinding]
  field: roleRef
  to: Role
  anyNamespace: true

- id: issued-tokens
  reason: A Secret holds a lasting token of a ServiceAccount of the release
  apiVersion: v1
  kind: Secret
  field: metadata.annotations["kubernetes.io/service-account.name"]
  to: ServiceAccount

- id: allowed-traffic
  reason: A network policy allows traffic for the release's pods
  apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  field: spec.podSelector
  to: Pod
  has: spec.{ingress,egress}[*]

- id: published-pods
  reason: A Service publishes the release's pods
  apiVersion: v1
  kind: Service
  field: spec.selector
  to: Pod

- id: ingress-backends
  reason: An Ingress publishes a Service of the release
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  field: spec.**.{backend,defaultBackend}.service
  to: Service

- id: route-backends
  reason: A route publishes a Service of the release
  apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  field: ['spec.rules[*].backendRefs[*]', 'spec.**.requestMirror.backendRef']
  to: Service
  anyNamespace: true

- id: autoscaled-workloads
  reason: An autoscaler scales a workload of the release
  apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  field: spec.scaleTargetRef
  to: Deployment

- id: keda-workloads
  reason: KEDA scales a workload of the release
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  field: spec.scaleTargetRef
  to: Deployment
