# Whole objects that are gone, or that claim to belong to a release.

- name: object-deleted
  install: [service, configmap]
  then: k delete cm/settings
  findings:
  - missing ConfigMap/settings - high

- name: cluster-object-deleted
  manifest: |
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: "{{ .Release.Namespace }}"}
  then: kubectl delete clusterrole/$NS
  findings:
  - missing ClusterRole/$NS - high

- name: being-deleted
  install: [configmap]
  then: |
    add cm/settings /metadata/finalizers '[cases.test/hold]'
    k delete cm/settings --wait=false
  findings:
  - missing ConfigMap/settings - high

- name: job-deleted
  install: [job]
  then: k delete job/import --cascade=background
  findings:
  - missing Job/import - high
  unsaved: played alone, it leaves no Job in the files

- name: job-removed-itself
  needs: [controllers]
  install: [job]
  before: |
    printf '  activeDeadlineSeconds: 1\n  ttlSecondsAfterFinished: 0\n' >>"$TEMPLATE"
  then: k wait job/import --for delete --timeout 2m
  unsaved: played alone, it leaves no Job in the files

- name: object-in-another-namespace
  before: kubectl create namespace $NS-b
  manifest: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: twin}
    data: {home: here}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: twin, namespace: "{{ .Release.Namespace }}-b"}
    data: {home: there}
  then: replace cm/twin /data/home elsewhere --namespace $NS-b
  findings:
  - changed ConfigMap/twin /data/home medium manual kubectl-patch = "there" -> "elsewhere"

- name: helm-label-removed # so a list filtered by that label no longer holds the object
  install: [configmap]
  then: "merge cm/settings '{metadata: {labels: {app.kubernetes.io/managed-by: null}}, data: {theme: dark}}'"
  findings:
  - removed ConfigMap/settings /metadata/labels* medium unknown
  - changed ConfigMap/settings /data/theme medium manual kubectl-patch

- name: made-anew-without-markers
  install: [account]
  then: |
    k delete sa/api
    k create sa api
  findings:
  - "* ServiceAccount/api /metadata/* medium unknown"

- name: taken-by-another-release
  install: [configmap]
  then: helm install rival "$CHART" --take-ownership
  findings:
  - changed ConfigMap/settings /metadata/annotations/meta.helm.sh~1release-name medium = "app" -> "rival"
  unpatchable: two releases claim the object

- name: restored-from-a-backup
  install: [deployment, service, secret]
  then: |
    k get deploy/api service/api secret/login -o json >backup.json
    k delete -f backup.json
    jq 'del(.items[] | .status, .metadata.uid, .metadata.resourceVersion, .spec.clusterIPs, .spec.clusterIP)' backup.json |
      k create -f - --field-manager restorer

- name: adopted-with-extras
  install: [configmap]
  before: |
    k create configmap settings --from-literal inherited=yes
    mark cm/settings
  findings:
  - added ConfigMap/settings /data/inherited medium manual kubectl-create

- name: marked-by-hand
  install: [configmap]
  then: |
    k create configmap stray
    mark cm/stray
    k create rolebinding stray --clusterrole view --user visitor
    mark rolebinding/stray
  findings:
  - unlisted ConfigMap/stray - medium
  - unlisted RoleBinding/stray - critical

- name: marked-custom-resource
  install: [queue]
  then: |
    perl -pe s/orders/stray/ "$TEMPLATE" | k create -f -
    mark queues.cases.test/stray
  findings:
  - unlisted Queue/stray - medium

- name: marked-but-owned # as a controller's children are when it copies its parent's metadata
  install: [configmap]
  then: |
    k create configmap child
    mark cm/child
    uid=$(k get cm/settings -o 'jsonpath={.metadata.uid}')
    add cm/child /metadata/ownerReferences "[{apiVersion: v1, kind: ConfigMap, name: settings, uid: '$uid', controller: true}]"

- name: labelled-but-not-annotated
  install: [configmap]
  then: |
    k create configmap lookalike
    k label cm/lookalike app.kubernetes.io/managed-by=Helm

- name: kept-by-policy
  install: [account]
  manifest: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: archive, annotations: {helm.sh/resource-policy: keep}}
  then: upgrade 's/---.*//s'
  findings:
  - unlisted ConfigMap/archive - info

- name: kept-after-adoption
  install: [account]
  manifest: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: archive, annotations: {helm.sh/resource-policy: keep}}
    data: {year: "2020"}
  before: |
    k create configmap archive --from-literal year=2020
    mark cm/archive
  then: upgrade 's/---.*//s'
  findings:
  - unlisted ConfigMap/archive - info

- name: kept-by-hand-alone
  install: [account]
  then: |
    k create configmap archive --from-literal year=2020
    k annotate cm/archive helm.sh/resource-policy=keep
    mark cm/archive
  findings:
  - unlisted ConfigMap/archive - medium manual

- name: kept-after-uninstall
  manifest: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: archive, annotations: {helm.sh/resource-policy: keep}}
  then: helm uninstall app
  gone: true
  findings:
  - unlisted ConfigMap/archive - info

- name: records-lost
  install: [configmap, service]
  then: k delete secret --selector owner=helm
  gone: true
  findings:
  - unlisted ConfigMap/settings - medium
  - unlisted Service/api - medium
