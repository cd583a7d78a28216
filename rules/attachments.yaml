# How an object that no release declares can act on one release in particular. The checks rank what these find.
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
