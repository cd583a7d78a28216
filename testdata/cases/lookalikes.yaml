# Histories that look like something harmless and are not, and the other way round.

- name: edit-in-a-map-that-helm-then-changes # Helm 3 comes to own the whole selector, with the edit in it
  helm: helm3
  install: [service]
  then: |
    add service/api /spec/selector/debug '"yes"'
    upgrade 's/selector: \{app: api/selector: {app: other/'
  findings:
  - added Service/api /spec/selector/debug medium unknown

- name: removal-restored-from-a-backup
  install: [deployment]
  then: |
    remove deploy/api $MAIN/livenessProbe
    k get deploy/api -o json --show-managed-fields >saved.json
    k delete deploy/api
    sleep 3
    jq 'del(.status, .metadata.uid, .metadata.resourceVersion, .metadata.managedFields)' saved.json | k create -f - --field-manager velero-server
    merge deploy/api "$(jq -c '{metadata: {managedFields: .metadata.managedFields}}' saved.json)"
  findings:
  - removed Deployment/api $MAIN/livenessProbe medium unknown

- name: left-behind-by-a-pruned-revision
  helm: helm3
  install: [configmap, service]
  then: |
    fails upgrade 's/^data:\n/data:\n  debug: "on"\n/m; s/port: 8000/port: -1/'
    for _ in 1 2 3; do upgrade '' --history-max 2; done
  findings:
  - added ConfigMap/* /data/debug medium unknown

- name: certificate-key-added-to-a-full-secret
  install: [secret]
  then: |
    merge secret/login 'stringData: {ca.crt: other}' --field-manager curl
    merge secret/login 'stringData: {tls.crt: other}' --field-manager issuer
  findings:
  - added Secret/login /data/ca.crt high manual curl
  - added Secret/login /data/tls.crt high controller issuer

- name: label-that-aggregates-under-any-name
  needs: [controllers]
  manifest: |
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: "{{ .Release.Namespace }}-all"}
    aggregationRule: {clusterRoleSelectors: [{matchLabels: {cases.test/part-of: "{{ .Release.Namespace }}"}}]}
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: "{{ .Release.Namespace }}"}
    rules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]
  then: kubectl label "clusterrole/$NS" "cases.test/part-of=$NS" --field-manager script
  findings:
  - added ClusterRole/$NS /metadata/labels/cases.test~1part-of high controller script

- name: annotated-without-the-label
  install: [configmap]
  then: |
    k create configmap adopted --from-literal a=b
    k annotate configmap/adopted meta.helm.sh/release-name=app "meta.helm.sh/release-namespace=$NS"
  findings:
  - unlisted ConfigMap/adopted - medium manual kubectl-annotate

- name: hand-edit-beside-a-failed-upgrade
  install: [service]
  then: |
    fails upgrade 's/port: 8000/port: -1/'
    replace service/api /spec/ports/0/targetPort 6666
  findings:
  - release - - medium
  - changed Service/api /spec/ports/0/targetPort medium manual kubectl-patch

- name: narrow-rule-removed
  manifest: |
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: api}
    rules:
    - {apiGroups: [""], resources: [pods], verbs: [list]}
    - {apiGroups: [""], resources: [secrets], resourceNames: [login], verbs: [get]}
  then: remove role/api /rules/1
  findings:
  - removed Role/api /rules/1 medium unknown

- name: verbs-swapped-for-a-star
  install: [rbac]
  then: replace role/api /rules/0/verbs '["*"]'
  findings:
  - changed Role/api /rules/0/verbs critical manual kubectl-patch

- name: reference-renamed
  manifest: |
    apiVersion: v1
    kind: ServiceAccount
    metadata: {name: api}
    imagePullSecrets: [{name: first}]
  then: replace serviceaccount/api /imagePullSecrets/0/name second
  findings:
  - changed ServiceAccount/api /imagePullSecrets/0/name medium manual kubectl-patch

- name: node-port-applied-as-it-is
  manifest: |
    apiVersion: v1
    kind: Service
    metadata: {name: api}
    spec: {type: NodePort, ports: [{port: 80}], sessionAffinity: None, sessionAffinityConfig: {clientIP: {timeoutSeconds: 60}}}
  then: k get service/api -o yaml | k apply --server-side --force-conflicts -f -

- name: app-armor-annotation-on-a-pod
  before: k create serviceaccount runner
  manifest: |
    apiVersion: v1
    kind: Pod
    metadata: {name: once, annotations: {container.apparmor.security.beta.kubernetes.io/main: runtime/default}}
    spec: {serviceAccountName: runner, containers: [{name: main, image: Images.test/Odd/name}]}

- name: harmless-names-that-sound-grave
  install: [ingress, configmap]
  then: |
    k annotate ingress/api example.test/author=someone
    merge "$(k get configmap -l app.kubernetes.io/managed-by=Helm -o name)" 'data: {securityContext: x}'
  findings:
  - added Ingress/api /metadata/annotations/example.test~1author low manual kubectl-annotate
  - added ConfigMap/* /data/securityContext medium manual kubectl-patch
