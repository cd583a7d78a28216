# The built-in checks. Every finding gets exactly one, which names it and gives it its severity. What none matches is
# other-drift, which is medium. Package internal/policy says how a severity can change afterwards.
#
# An entry has an id, a severity, a title, a description (what it means), help (what to do), and the keys that match,
# which docs/reference/rule-keys.md lists under "Matching". It can also have:
#   firm: true   Only an excuse that has a `check` key can lower it. High and critical checks are always firm.
#   safer        Matches for the changes that tighten what the check guards. excuses.yaml lowers those to info.
#
# Order: of the checks that match a field, the most severe high or critical one wins, and otherwise the first. So put a
# medium, low or info check above any broader one. A more severe check also wins if it matches inside an added, removed
# or replaced value.
#
# To add a check, write its entry, add a case that plays it to testdata/cases, and regenerate docs/reference/checks.md with
# the command in its first line. Never change an id: users' rules and dashboards refer to it.
checks:
- id: field-not-stored
  severity: info
  title: The chart declares a field that the server does not store
  description: The field is misspelt, misplaced or unknown to this cluster, so it has no effect. This is a mistake in the chart, not drift.
  help: Correct the template. If the field was meant to restrict something, that restriction is not in force.
  when: not-stored

- id: privileged-container
  severity: critical
  title: A container runs privileged
  description: A container is privileged, or a Windows host process, and the release does not declare that. It has root's power over its node.
  help: Treat this as a possible compromise of the node until the author confirms it. Revert the change, and review what the pods did since.
  field: ['**.{securityContext,*SecurityContext}.privileged', '**.{securityContext,*SecurityContext}.windowsOptions.hostProcess']
  type: [added, changed]
  value: "true"

- id: host-namespace
  severity: critical
  title: A pod shares its node's namespaces
  description: A pod joins the node's network, process or IPC namespace, and the release does not declare that. It can watch or reach what else runs there.
  help: Ask the author whether this was left from debugging. Revert it, and enforce the baseline Pod Security level on the namespace.
  field: '**.spec.{hostNetwork,hostPID,hostIPC}'
  type: [added, changed]
  value: "true"

- id: host-path
  severity: critical
  title: A volume opens the node's file system
  description: A hostPath volume was added or changed. It can expose the node's credentials and those of every pod on it.
  help: Check which path is mounted and who added it. Revert the change; if the path held credentials, rotate them.
  field: ['**.volumes[*].hostPath', spec.hostPath]
  type: [added, changed]

- id: capabilities-added
  severity: critical
  title: A container has more Linux capabilities
  description: A container is given capabilities that the release does not declare. Several of them allow an escape to the node.
  help: Revert the change. If the workload needs the capability, add it to the chart, where it is reviewed.
  field: '**.{securityContext,*SecurityContext}.capabilities.add'
  type: [added, changed]

- id: rbac-widened
  severity: critical
  title: RBAC rules or subjects were added or changed
  description: A role grants, or a binding grants to, something that the release does not declare. This is a common way to keep access to a cluster.
  help: Look in the audit log for what the new permission was used for. Revert the change, or move it into the chart.
  group: rbac.authorization.k8s.io
  anyOf:
  - {field: [rules, subjects, roleRef, aggregationRule], type: [added, changed]}
  # Taking these away lifts a restriction.
  - {field: ['aggregationRule.clusterRoleSelectors[*].*.**'], type: removed, exact: true}
  - {field: ['rules[*].resourceNames'], type: removed, exact: true}

- id: admin-binding-attached
  severity: critical
  title: A release is bound to cluster-admin or its like
  description: A binding that no release declares gives a ServiceAccount of the release, or gives others through its role, the right to do anything or to take that right.
  help: Look in the audit log for what the binding was used for, and delete it. If the workload needs more rights, give it just those in the chart.
  type: attached
  when: grants-admin

- id: object-attached
  severity: high
  title: An object outside the release grants or exposes it
  description: A binding, token, network policy, route or Service that no release declares acts on this release. No upgrade or uninstall will remove it.
  help: Find out who made it and why. Delete it, or add it to the chart, where it is reviewed.
  type: attached
  kind: [RoleBinding, ClusterRoleBinding, Secret, NetworkPolicy, Service, Ingress, '*Route']

- id: autoscaler-attached
  severity: medium
  title: An autoscaler outside the release scales it
  description: An autoscaler that no release declares sets the replicas of a workload, so the chart's number no longer counts.
  help: Add the autoscaler to the chart if it is wanted, and delete it if not.
  type: attached
  kind: [HorizontalPodAutoscaler, ScaledObject]

- id: definition-outdated
  severity: medium
  title: A definition is not the version in the chart
  description: Helm installs a chart's crds folder once, and no upgrade touches it. The server drops the fields that the old definition lacks.
  help: Read the chart's upgrade notes, apply the definition, and upgrade again so that the dropped fields are stored.
  when: outdated

- id: definition-ahead
  severity: info
  title: A definition is newer than the chart's
  description: The definition has all that the chart's crds folder has, and more. It was upgraded ahead of the chart, or by another release.
  help: Nothing needs doing, unless nobody meant to upgrade it.
  when: ahead

- id: container-added
  severity: high
  title: A container was added
  description: A pod runs a container that the release does not declare, with the pod's volumes, network and identity.
  help: Find out what the image is and who added it. Remove it, or declare it in the chart. If a trusted injector adds it, accept that with an ignore rule.
  field: '**.{containers,initContainers,ephemeralContainers}[*]'
  type: added
  exact: true

- id: container-removed
  severity: high
  title: A container was removed
  description: A pod lacks a container that the release declares. If that was a proxy or an agent, a control is gone with it.
  help: Put the container back, or remove it from the chart.
  field: '**.{containers,initContainers}[*]'
  type: removed
  exact: true

- id: image-changed
  severity: high
  title: A container runs another image
  description: The code that runs is not the code that was released, and may not have been reviewed or scanned.
  help: Check where the image came from. If it is a hotfix, release it through Helm before the next upgrade undoes it; otherwise revert it.
  anyOf:
  - field: ['**.{containers,initContainers,ephemeralContainers}[*].image', 'spec.{image,*Image,imageName}', 'spec.*.{image,*Image}', 'spec.*.*.{image,*Image}']
  - {field: '**.volumes[*].image.reference', type: [added, changed]}

- id: command-changed
  severity: high
  title: A container runs another command
  description: The command, arguments, hooks or probe commands of a container differ, so a trusted image may do something else.
  help: Read the new command. Move it into the chart if it is wanted, and revert it if not.
  field: ['**.{containers,initContainers}[*].{command,args}', '**.{containers,initContainers}[*].**.exec.command']

- id: service-account-changed
  severity: high
  title: A pod has another identity
  description: A pod runs under another service account, or its token is mounted otherwise than declared, which changes what it may do in the cluster.
  help: Compare the permissions of both accounts, and revert the change unless the new one is meant.
  field: ['**.spec.{serviceAccountName,serviceAccount}', '**.spec.automountServiceAccountToken', automountServiceAccountToken]
  safer:
  - {field: '**.automountServiceAccountToken', type: [added, changed], value: "false"}

- id: security-context-changed
  severity: high
  title: A pod's isolation changed
  description: A setting that confines a pod or container, such as its user, seccomp profile or read-only root, differs from the release.
  help: Revert the change, or make it in the chart so that it is reviewed.
  anyOf:
  - field:
    - 'spec.**.{securityContext,*SecurityContext}'
    - 'template.**.{securityContext,*SecurityContext}'
    - '**.spec.{hostNetwork,hostPID,hostIPC,hostUsers,shareProcessNamespace,runtimeClassName}'
    - '**.{containers,initContainers}[*].ports[*].hostPort'
    - '**.metadata.annotations["container.apparmor.security.beta.kubernetes.io/*"]'
  # A mount that was made writable. The server stores no readOnly: false, so that is a removal.
  - {field: '**.{containers,initContainers}[*].volumeMounts[*].readOnly', type: [removed, changed], expected: "true", exact: true}
  safer:
  - {field: '**.{runAsNonRoot,readOnlyRootFilesystem}', type: [added, changed], value: "true"}
  - {field: &powers '**.{privileged,allowPrivilegeEscalation,hostNetwork,hostPID,hostIPC,hostUsers,shareProcessNamespace}', type: [added, changed], value: "false"}
  - {field: *powers, type: removed, value: "true"}
  - {field: '**.capabilities.drop[*]', type: added}
  - {field: '**.capabilities.drop[*]', type: changed, value: ALL}
  - {field: '**.capabilities.add[*]', type: removed}
  - {field: '**.procMount', type: [added, changed], value: Default}
  - {field: &identities '**.{runAsUser,runAsGroup,fsGroup}', type: added, value: '[1-9]*'}
  - {field: *identities, type: changed, expected: "0", value: '[1-9]*'}
  - field: &profiles ['**.{seccompProfile,appArmorProfile}.type', '**.annotations.*']
    type: added
    value: [RuntimeDefault, runtime/default]
  - {field: '**.spec.securityContext.seccompProfile.type', type: added, value: Localhost}
  - {field: '**.spec.securityContext.seccompProfile.localhostProfile', type: added}
  - {field: *profiles, type: changed, expected: [Unconfined, unconfined], value: [RuntimeDefault, runtime/default]}

- id: secret-changed
  severity: high
  title: A Secret's data changed
  description: A key of a Secret was added, removed or given another value outside Helm.
  help: If this was a rotation, update the value that Helm deploys, or the next upgrade may bring the old one back. If nobody owns the change, rotate the credential.
  group: core
  kind: Secret
  field: data

- id: service-exposure-changed
  severity: high
  title: A Service is exposed differently
  description: The type, external addresses or allowed sources of a Service differ, so it may be open to, or take traffic from, more than intended.
  help: Check what can reach the Service now, and revert the change unless it is meant.
  group: core
  kind: Service
  field:
  - spec.{type,externalIPs,externalName,loadBalancerIP,loadBalancerSourceRanges}
  - metadata.annotations["service.beta.kubernetes.io/*internal*"]
  - metadata.annotations["service.beta.kubernetes.io/*source-ranges"]
  - metadata.annotations["service.beta.kubernetes.io/aws-load-balancer-scheme"]
  - metadata.annotations["networking.gke.io/load-balancer-type"]

- id: ingress-changed
  severity: high
  title: Outside traffic is routed differently
  description: The hosts, paths, backends or TLS settings of an Ingress or gateway route differ from the release.
  help: Check which hosts and paths are served now, and by what. Revert the change, or move it into the chart.
  field: spec
  anyOf:
  - {group: [networking.k8s.io, extensions], kind: Ingress}
  - {group: gateway.networking.k8s.io}

- id: network-policy-changed
  severity: high
  title: A network policy changed
  description: A network policy allows other traffic, or selects other pods, than the release declares.
  help: Work out which connections are allowed now. Revert the change, or move it into the chart.
  kind: ['*NetworkPolicy', '*AuthorizationPolicy', PeerAuthentication]
  field: spec

- id: admission-control-changed
  severity: high
  title: Admission control changed
  description: A webhook, admission policy or aggregated API differs from the release. It may let requests through unchecked, or send them elsewhere.
  help: Check the failure policy, selectors and endpoint. Revert the change, then review what was admitted in the meantime.
  anyOf:
  - {group: admissionregistration.k8s.io, field: [webhooks, spec]}
  - {group: apiregistration.k8s.io, field: spec}
  - {group: apiextensions.k8s.io, field: spec.conversion}
  safer:
  - {field: '**.failurePolicy', type: [added, changed], value: Fail}

- id: guard-metadata-changed
  severity: high
  title: A label or annotation that grants or guards changed
  description: This label or annotation controls RBAC aggregation, Pod Security, a cloud identity, or an ingress's authentication or configuration.
  help: Work out what it grants or lifts, and revert it unless that is meant.
  anyOf:
  - field:
    - metadata.labels["pod-security.kubernetes.io/*"]
    - '**.metadata.labels["azure.workload.identity/*"]'
    - '**.metadata.annotations["azure.workload.identity/*"]'
    - '**.metadata.annotations["eks.amazonaws.com/role-arn"]'
    - '**.metadata.annotations["iam.amazonaws.com/*"]'
    - '**.metadata.annotations["iam.gke.io/*"]'
  - {group: rbac.authorization.k8s.io, kind: ClusterRole, field: 'metadata.labels["*aggregate*"]'}
  - {group: rbac.authorization.k8s.io, kind: ClusterRole, field: metadata.labels, when: aggregating}
  - kind: Ingress
    field:
    - 'metadata.annotations.*{auth,auth-*,authentication*,authorization*,oauth*}'
    - 'metadata.annotations.*{snippet,whitelist,allowlist,denylist,satisfy,middlewares,modsecurity,inbound-cidrs,/scheme,redirect,mirror-,server-alias}*'
    - 'metadata.annotations["kubernetes.io/ingress.class"]'
  safer:
  - {field: &levels 'metadata.labels["pod-security.kubernetes.io/*"]', type: [added, changed], value: [restricted, latest]}
  - {field: *levels, type: changed, expected: privileged, value: baseline}
  # Without a label, a namespace has the cluster's default level, which is privileged unless it was configured.
  - {field: *levels, type: added, value: baseline}
  # These only warn and log, so a new one lets no pod in.
  - {field: ['metadata.labels["pod-security.kubernetes.io/audit-version"]', 'metadata.labels["pod-security.kubernetes.io/warn-version"]'], type: added}

- id: object-missing
  severity: high
  title: An object of the release is missing
  description: The release declares an object that does not exist, or that is being deleted.
  help: Find out who deleted it. Roll the release back to its own revision to create it again, or remove it from the chart.
  type: missing

- id: object-kept
  severity: info
  title: An object was kept on purpose
  description: The release no longer declares this object, and Helm left it because of helm.sh/resource-policy.
  help: Delete it when its data is no longer needed.
  type: unlisted
  when: kept

- id: object-unlisted
  severity: medium
  title: An object is marked as the release's but is not in it
  description: The object carries a release's ownership annotations and is not in its manifest. Helm will neither update nor remove it.
  help: Add it to the chart if it is needed, and delete it if not. If the release has no record at all, its records were deleted.
  type: unlisted

- id: values-differ
  severity: medium
  title: A release's values differ from the desired state
  description: Helm deployed the release with values that the desired state does not give, as after `helm upgrade --set` or a rollback. The severity is that of the worst field that this moves, and high if that is not known. A change of the desired state is info for its first day.
  help: Keep the value with `driftscan adopt`, or undo it by deploying from git.
  type: release
  field: values

- id: chart-differs
  severity: medium
  title: A release's chart differs from the desired state
  description: Helm deployed another chart, version, template, default or manifest than the desired state has. The severity is that of the worst field that this moves, and high if that is not known. A change of the desired state is info for its first day.
  help: Find out who deployed what, with `helm history`. Commit that chart, or deploy the one in git.
  type: release
  field: chart

- id: release-missing
  severity: high
  title: A desired release is not installed
  description: The desired state lists a release that Helm has no record of, or that was uninstalled.
  help: Deploy it, or take it out of the file. If it was uninstalled by mistake, look at what became of its data first.
  type: release
  field: installed

- id: release-undeclared
  severity: medium
  title: The desired state does not list a release
  description: A release is installed that the desired state does not list, or lists as not installed. It is only info unless a listed release has its namespace, or seems to have moved away from there.
  help: Add it to the file, or uninstall it. If another file holds it, give that to --desired too.
  type: release
  field: declared

- id: release-suspended
  severity: low
  title: A release is suspended
  description: The deployer has been told to leave the release alone, so nothing from git reaches it, and no hotfix is undone. This is info for the first week.
  help: Put any hotfix into git, then resume it.
  type: release
  field: suspended

- id: release-stuck
  severity: medium
  title: Flux cannot reconcile a release
  description: The HelmRelease is not ready or has stalled, or Flux has not acted on its spec for a day, so what git declares may not be deployed. This is info for the first day, and low while Flux still tries and has attempted the current spec.
  help: Find the cause in the HelmRelease's status.
  type: release
  field: sync
  value: [NotReady, Stalled]

- id: release-not-synced
  severity: info
  title: An Application has never been synced
  description: Argo CD has deployed nothing of the Application, so there is nothing to compare.
  help: Sync the Application, or delete it.
  type: release
  field: sync

- id: release-overridden
  severity: medium
  title: A person has overridden what git declares for a release
  description: A person wrote into the object from which Flux or Argo CD deploys the release, or into a source of its values, and something else declares the rest of that. Or a person had Argo CD roll back, or sync local manifests or another revision.
  help: Put the change into git if it is wanted. If not, undo it in that object, and not in the objects of the release. A sync is undone by the next.
  type: release
  anyOf:
  - field: spec
  - {field: revision, value: synced at *}

- id: revision-foreign
  severity: low
  title: A revision was not made by the release's deployer
  description: Helm was used on a release that Flux deploys, and no other finding comes from that revision.
  help: Find out who did it, with `helm history`. Flux upgrades the release at its next interval, unless it is suspended.
  type: release
  field: revision

# The package report makes this finding too, so its title, description and help are in report/rewritten.go.
- id: record-rewritten
  severity: critical
  type: release
  field: manifest

- id: release-in-progress
  severity: info
  title: A Helm operation is in progress
  description: An install, upgrade, rollback or uninstall of the release began recently and has not ended.
  help: Scan again when it has ended.
  type: release
  when: in-progress

- id: release-unsettled
  severity: medium
  title: The release failed or is stuck
  description: The newest revision failed or has long been pending, so the cluster may hold a mix of two revisions.
  help: Read `helm history` and `helm status`, then upgrade again or roll back. A pending release blocks upgrades until it is rolled back.
  type: release

- id: ownership-changed
  severity: medium
  firm: true
  title: Helm's ownership markers changed
  description: The label or annotations that tie the object to its release differ. Another release may have taken it.
  help: Decide which release should own the object, and take it out of the other's chart.
  field: ['metadata.labels["app.kubernetes.io/managed-by"]', 'metadata.annotations["meta.helm.sh/*"]']

- id: replicas-changed
  severity: medium
  firm: true
  title: The number of replicas changed
  description: The workload runs another number of replicas than declared, and no autoscaler accounts for it.
  help: Put the number in the chart's values, or scale back. If it is scaled by hand on purpose, accept that with an ignore rule.
  field: spec.replicas

- id: autoscaling-changed
  severity: medium
  firm: true
  title: An autoscaler's metrics or behaviour changed
  description: The autoscaler scales on other metrics, or at another pace, than declared. API version v1 shows these as annotations.
  help: Move the change into the chart, or revert it.
  kind: HorizontalPodAutoscaler
  field: metadata.annotations["autoscaling.alpha.kubernetes.io/*"]

- id: config-changed
  severity: medium
  title: A ConfigMap's data changed
  description: A key of a ConfigMap was added, removed or edited outside Helm.
  help: Move the edit into the chart's values before an upgrade undoes it, or revert it.
  group: core
  kind: ConfigMap
  field: '{data,binaryData}'

- id: environment-changed
  severity: medium
  title: A container's environment changed
  description: An environment variable was added, removed or given another value outside Helm.
  help: Move the setting into the chart's values, or revert it. An added variable outlives upgrades.
  field: '**.{containers,initContainers}[*].{env,envFrom}'

- id: resources-changed
  severity: medium
  title: A container's requests or limits changed
  description: A container asks for, or is limited to, other resources than declared.
  help: Move the figures into the chart's values before an upgrade undoes them, or revert them.
  field: '**.{containers,initContainers}[*].resources'

- id: metadata-changed
  severity: low
  title: A label or annotation changed
  description: A label or annotation was added, removed or given another value outside Helm.
  help: Move it into the chart, or revert it. If a tool sets it as a matter of course, accept that with an ignore rule.
  field: '**.metadata.{labels,annotations}'
