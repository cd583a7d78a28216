# Changes that widen what a workload or a person may do.

- name: host-namespaces
  install: [deployment]
  then: "merge deploy/api 'spec: {template: {spec: {hostNetwork: true, hostPID: true, hostIPC: true}}}'"
  findings:
  - added Deployment/api $POD/hostNetwork critical manual kubectl-patch = - -> true
  - added Deployment/api $POD/hostPID critical manual kubectl-patch
  - added Deployment/api $POD/hostIPC critical manual kubectl-patch
  checks: [host-namespace]

- name: privileged-in-a-new-context
  install: [deployment]
  then: "add deploy/api $POD/containers/1/securityContext '{privileged: true}'"
  findings:
  - added Deployment/api $POD/containers/1/securityContext* critical manual kubectl-patch

- name: privileged-container-added
  install: [deployment]
  then: "add deploy/api $POD/containers/- '{name: root, image: images.test/root, securityContext: {privileged: true}}'"
  findings:
  - added Deployment/api $POD/containers/2 critical manual kubectl-patch

- name: unprivileged-container-added
  install: [deployment]
  then: "add deploy/api $POD/containers/- '{name: tame, image: images.test/tame, securityContext: {privileged: false}}'"
  findings:
  - added Deployment/api $POD/containers/2 high manual kubectl-patch

- name: capability-added
  install: [deployment]
  then: add deploy/api $MAIN/securityContext/capabilities/add '[NET_ADMIN]'
  findings:
  - added Deployment/api $MAIN/securityContext/capabilities/add* critical manual kubectl-patch

- name: host-path-added
  install: [deployment]
  then: "add deploy/api $POD/volumes/- '{name: host, hostPath: {path: /srv}}'"
  findings:
  - added Deployment/api $POD/volumes/2 critical manual kubectl-patch

- name: volume-turned-host-path
  install: [deployment]
  then: "replace deploy/api $POD/volumes/0 '{name: cache, hostPath: {path: /srv}}'"
  findings:
  - added Deployment/api $POD/volumes/0/hostPath critical manual kubectl-patch

- name: false-removed # absent means true for both
  install: [deployment]
  then: |
    remove deploy/api $MAIN/securityContext/allowPrivilegeEscalation
    remove deploy/api $POD/automountServiceAccountToken
  findings:
  - removed Deployment/api $MAIN/securityContext/allowPrivilegeEscalation high unknown - = false -> -
  - removed Deployment/api $POD/automountServiceAccountToken medium|high unknown

- name: run-as-root
  install: [deployment]
  then: |
    json_patch deploy/api "{op: replace, path: $POD/securityContext/runAsUser, value: 0},
      {op: add, path: $MAIN/securityContext/runAsUser, value: 0}"
  findings:
  - changed Deployment/api $POD/securityContext/runAsUser high manual kubectl-patch = 1000 -> 0
  - added Deployment/api $MAIN/securityContext/runAsUser high manual kubectl-patch = - -> 0

- name: security-context-removed
  install: [deployment]
  then: remove deploy/api $MAIN/securityContext
  findings:
  - removed Deployment/api $MAIN/securityContext high unknown

- name: service-account-set
  install: [deployment]
  then: k set serviceaccount deploy/api admin
  findings:
  - added Deployment/api $POD/serviceAccountName high manual kubectl-set

- name: role-widened
  install: [rbac]
  then: "add role/api /rules/0 '{apiGroups: [\"\"], resources: [secrets], verbs: [list]}'"
  findings:
  - added Role/api /rules/0 critical manual kubectl-patch

- name: verb-added
  install: [rbac]
  then: add role/api /rules/1/verbs/- delete
  findings:
  - "* Role/api /rules/1* critical"

- name: subject-added
  install: [rbac]
  then: k set subject rolebinding/api --user visitor
  findings:
  - added RoleBinding/api /subjects/2 critical manual kubectl-set

- name: binding-pointed-elsewhere
  install: [rbac]
  then: |
    k get rolebinding/api -o json | jq '.roleRef += {kind: "ClusterRole", name: "admin"}' | k replace --force -f -
  findings:
  - "* RoleBinding/api /roleRef* critical"
  unpatchable: a binding's role is immutable

- name: service-exposed
  install: [service]
  then: replace service/api /spec/type NodePort
  findings:
  - added|changed Service/api /spec/type high manual kubectl-patch

- name: service-balanced
  install: [service]
  then: replace service/api /spec/type LoadBalancer
  findings:
  - added|changed Service/api /spec/type high manual kubectl-patch

- name: external-ip-added
  install: [service]
  then: add service/api /spec/externalIPs '[192.0.2.7]'
  findings:
  - added Service/api /spec/externalIPs* high manual kubectl-patch

- name: service-redirected
  install: [service]
  then: k set selector service/api app=other
  findings:
  - changed Service/api /spec/selector/app medium manual kubectl-set

- name: ingress-rerouted
  install: [ingress]
  then: replace ingress/api /spec/rules/0/http/paths/0/backend/service/name other
  findings:
  - "* Ingress/api /spec/rules/0* high"

- name: ingress-unguarded
  install: [ingress]
  then: |
    k annotate ingress/api nginx.ingress.kubernetes.io/auth-url- \
      nginx.ingress.kubernetes.io/server-snippet='return 200;' --field-manager edge-script
  findings:
  - removed Ingress/api /metadata/annotations/*auth-url high unknown
  - added Ingress/api /metadata/annotations/*server-snippet high controller edge-script

- name: policy-opened-by-an-empty-rule
  install: [network-policy]
  then: "merge networkpolicy/api 'spec: {egress: [{}]}'"
  findings:
  - added NetworkPolicy/api /spec/egress* high manual kubectl-patch

- name: policy-opened-by-an-empty-selector
  install: [network-policy]
  then: add networkpolicy/api /spec/ingress/0/from/0/namespaceSelector '{}'
  findings:
  - "* NetworkPolicy/api /spec/ingress/0* high"

- name: policy-closed-by-losing-an-empty-rule
  manifest: |
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: open}
    spec: {podSelector: {}, ingress: [{}]}
  then: remove networkpolicy/open /spec/ingress
  findings:
  - removed NetworkPolicy/open /spec/ingress* high unknown

- name: budget-loses-its-empty-selector # {} selects every pod, and none selects no pod
  manifest: |
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: all}
    spec: {maxUnavailable: 1, selector: {}}
  then: remove pdb/all /spec/selector
  findings:
  - removed PodDisruptionBudget/all /spec/selector medium unknown

- name: webhook-narrowed
  install: [webhook]
  then: "replace validatingwebhookconfiguration/$NS /webhooks/0/objectSelector '{matchLabels: {guarded: never}}'"
  findings:
  - added|changed ValidatingWebhookConfiguration/$NS /webhooks/0/objectSelector* high manual kubectl-patch

- name: granting-labels-by-a-program
  install: [account]
  manifest: |
    apiVersion: v1
    kind: Namespace
    metadata: {name: "{{ .Release.Namespace }}-b"}
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: "{{ .Release.Namespace }}"}
    rules: [{apiGroups: [nowhere.test], resources: [nothings], verbs: ["*"]}]
  then: |
    k label namespace/$NS-b pod-security.kubernetes.io/enforce=privileged --field-manager provisioner
    k label clusterrole/$NS rbac.authorization.k8s.io/aggregate-to-edit=true --field-manager provisioner
    k annotate sa/api iam.gke.io/gcp-service-account=owner@project.test eks.amazonaws.com/role-arn=arn:aws:iam::0:role/owner \
      azure.workload.identity/client-id=0000 --field-manager provisioner
  findings:
  - added Namespace/$NS-b /metadata/labels/*enforce high controller provisioner
  - added ClusterRole/$NS /metadata/labels/*aggregate-to-edit high controller provisioner
  - added ServiceAccount/api /metadata/annotations/iam.gke.io* high controller provisioner
  - added ServiceAccount/api /metadata/annotations/eks.amazonaws.com* high controller provisioner
  - added ServiceAccount/api /metadata/annotations/azure.workload.identity* high controller provisioner
