# The kinds whose objects can be attached to a release: no release declares such an object, but it refers to one that a
# release does declare. A scan lists every kind that is named here.
#
# An entry has an id, a reason, and:
#   apiVersion, kind   The kind to list, or several, exactly as an object gives them. Another version is listed if the server
#                      lacks that one.
#   field              Where such an object names the release's: a name, or a map with name and perhaps kind, namespace, and
#                      group or apiVersion.
#   to                 The kind that is meant where the field gives none. With `to: Pod`, the field is a label selector,
#                      and the empty one attaches nothing.
#   has                Optional: a field without which the object has no effect.
#   anyNamespace       Optional: true if the object can be in another namespace than the one that it refers to.
#   onlyIf             Optional: states of which the object must be in one. Each gives `has`, or a `field` that must have a
#                      `value` if it is set, or both.
#
# These optional keys cost a request, which is sent only once an object refers to a release's. If its answer is withheld,
# the object counts as attached, with a note.
#   fieldSelector      One that the object must match, as in kubectl.
#   needsGrant         true if a reference to another namespace needs a ReferenceGrant there.
#   roleAllows         For a binding: requests of which its role must allow one. Each entry gives `verbs`, and perhaps `group`,
#                      `resources`, resources to `except`, and `exceptNames` for objects that do not count. With this key, the
#                      field can name a group of ServiceAccounts.
#   usualRoles         The roles that are taken to allow none of those if they cannot be read.
#
# Of a Secret, only the metadata is read. Of the other kinds, a scan lists the whole objects.
#
# Order: every entry applies. If several attach one object to the same release, the first describes the finding.
#
# To add a kind, write its entry; no code is needed. Its findings are other-drift, which is medium, unless a check with
# `type: attached` in checks.yaml matches the kind. Then add a case to testdata/cases, and name the kind in
# docs/reference/comparison.md ("Attached objects") and docs/reference/scanning.md ("Permissions").
attachments:
- id: bound-service-accounts
  reason: A binding gives rights to a ServiceAccount of the release
  apiVersion: rbac.authorization.k8s.io/v1
  kind: [RoleBinding, ClusterRoleBinding]
  field: subjects[*]
  to: ServiceAccount
  anyNamespace: true

# Kubernetes and platforms bind these groups too, to roles that only read. A review is created, but not stored.
- id: bound-account-groups
  reason: A binding lets a group that holds a ServiceAccount of the release write, read Secrets, or run less restricted pods
  apiVersion: rbac.authorization.k8s.io/v1
  kind: [RoleBinding, ClusterRoleBinding]
  field: subjects[name=system:serviceaccounts*]
  to: ServiceAccount
  anyNamespace: true
  roleAllows:
  - verbs: &writes [create, update, patch, delete, deletecollection, bind, escalate, impersonate]
    except: '*reviews'
  - &reads-secrets {verbs: [get, list, watch], group: core, resources: secrets}
  - &runs-commands {verbs: get, group: core, resources: [pods/exec, pods/attach, nodes/proxy]}
  - &lifts-constraints
    verbs: use
    group: security.openshift.io
    resources: securitycontextconstraints
    exceptNames: [restricted, 'restricted-v[0-9]'] # OpenShift gives these to everyone
  usualRoles: [view, system:service-account-issuer-discovery, system:cluster-trust-bundle-discovery, system:image-puller,
    system:openshift:scc:restricted, 'system:openshift:scc:restricted-v[0-9]']

# Platforms let every user write some things of their own, such as OpenShift's builds and tokens. So for this group, only
# writes to what Kubernetes runs and guards workloads with count.
- id: bound-everyone
  reason: A binding lets everyone, and so a ServiceAccount of the release, change workloads or rights, read Secrets, or run less restricted pods
  apiVersion: rbac.authorization.k8s.io/v1
  kind: [RoleBinding, ClusterRoleBinding]
  field: subjects[name=system:authenticated]
  to: ServiceAccount
  anyNamespace: true
  roleAllows:
  - verbs: *writes
    group: core
    resources: [pods, pods/*, secrets, configmaps, services, endpoints, serviceaccounts, serviceaccounts/token, users, groups,
      namespaces, nodes, nodes/*, persistentvolumes, persistentvolumeclaims, replicationcontrollers]
  - verbs: *writes
    group: [apps, batch, autoscaling, policy, networking.k8s.io, gateway.networking.k8s.io, rbac.authorization.k8s.io,
      admissionregistration.k8s.io, apiextensions.k8s.io]
  - *reads-secrets
  - *runs-commands
  - *lifts-constraints
  usualRoles: [view, system:basic-user, system:discovery, system:public-info-viewer,
    # OpenShift's
    basic-user, cluster-status, console-extensions-reader, helm-chartrepos-viewer, self-access-reviewer, shared-resource-viewer,
    system:build-strategy-*, system:image-puller, system:oauth-token-deleter, system:scope-impersonation, system:webhook,
    # Of system:openshift:scc:*, only the restricted ones
    'system:openshift:[!s]*', system:openshift:scc:restricted, 'system:openshift:scc:restricted-v[0-9]']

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
  fieldSelector: type=kubernetes.io/service-account-token

- id: allowed-traffic
  reason: A network policy allows traffic for the release's pods
  apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  field: spec.podSelector
  to: Pod
  onlyIf:
  - {has: 'spec.ingress[*]', field: 'spec.policyTypes[*]', value: Ingress}
  - {has: 'spec.egress[*]', field: 'spec.policyTypes[*]', value: Egress}

- id: published-pods
  reason: A Service publishes the release's pods
  apiVersion: v1
  kind: Service
  field: spec.selector
  to: Pod
  onlyIf: {field: spec.type, value: [ClusterIP, NodePort, LoadBalancer]} # an ExternalName ignores its selector

- id: ingress-backends
  reason: An Ingress publishes a Service of the release
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  field: spec.**.{backend,defaultBackend}.service
  to: Service

- id: route-backends
  reason: A route publishes a Service of the release
  apiVersion: gateway.networking.k8s.io/v1
  kind: [HTTPRoute, GRPCRoute, TLSRoute, TCPRoute, UDPRoute]
  field: ['spec.rules[*].backendRefs[*]', 'spec.**.requestMirror.backendRef']
  to: Service
  anyNamespace: true
  needsGrant: true

# A parent in another namespace needs no ReferenceGrant. The route then redirects the clients in its own namespace.
- id: mesh-route-parents
  reason: A mesh route redirects the traffic of a Service of the release
  apiVersion: gateway.networking.k8s.io/v1
  kind: [HTTPRoute, GRPCRoute, TLSRoute, TCPRoute, UDPRoute]
  field: spec.parentRefs[kind=Service]
  to: Service
  anyNamespace: true

- id: openshift-route-backends
  reason: An OpenShift Route publishes a Service of the release
  apiVersion: route.openshift.io/v1
  kind: Route
  field: [spec.to, 'spec.alternateBackends[*]']
  to: Service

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
