# The release's own history, and its records.

- name: upgraded
  install: [deployment, configmap, account]
  then: upgrade 's/api:3.1/api:3.2/; s/  theme. light\n//; s/.*ZONE.*\n//; s/kind. ServiceAccount/kind\x3a Secret/'

- name: rolled-back
  install: [configmap]
  then: |
    upgrade s/light/dark/
    helm rollback app 1

- name: tenth-revision # which sorts before the ninth as text
  install: [configmap]
  then: |
    for revision in 9 10; do
      read_record 1 | jq -c ".version = $revision | if .version == 9 then .manifest |= sub(\"light\"; \"dark\") else . end" |
        gzip | base64 | tr -d '\n' >record
      k create secret generic sh.helm.release.v1.app.v$revision --type helm.sh/release.v1 --from-file release=record
      k label secret/sh.helm.release.v1.app.v$revision owner=helm name=app status=deployed version=$revision
    done

- name: uninstalled-with-history
  install: [configmap]
  then: helm uninstall app --keep-history
  gone: true

- name: deployed-record-outlives-uninstall
  install: [configmap]
  then: |
    upgrade s/light/dark/
    helm uninstall app --keep-history
    set_status 1 deployed
  gone: true

- name: upgrade-failed-halfway
  install: [configmap, service]
  then: fails upgrade 's/light/dark/; s/8000/80000/'
  findings:
  - release - - medium
  - changed ConfigMap/settings /data/theme medium helm = "light" -> "dark"

- name: upgrade-failed-then-edited
  install: [configmap, service]
  then: |
    fails upgrade 's/light/dark/; s/8000/80000/'
    replace cm/settings /data/theme sepia
  findings:
  - release - - medium
  - changed ConfigMap/settings /data/theme medium manual kubectl-patch = "light" -> "sepia"

- name: object-of-a-failed-upgrade
  install: [service]
  then: |
    fails upgrade 's/8000/80000/; $_ .= "\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: early}}"'
  findings:
  - release - - medium
  - unlisted ConfigMap/early - medium

- name: install-failed
  install: [configmap, service]
  before: perl -pi -e s/8000/80000/ "$TEMPLATE"
  instead: fails helm install app "$CHART"
  findings:
  - release - - medium
  - missing Service/api - high

- name: left-by-a-failed-upgrade
  helm: helm3 # its next patch is made from the deployed manifest, which never had the key
  install: [configmap, service]
  then: |
    fails upgrade 's/theme:/verbose: "on"\n  theme:/; s/8000/80000/'
    upgrade ''
  findings:
  - added ConfigMap/settings /data/verbose medium helm

- name: secret-key-left-by-upgrade # the manifest dropped it from stringData, which is never stored
  install: [secret]
  then: upgrade 's/  seed.*\n//'
  findings:
  - added Secret/login /data/seed high helm|unknown
  hidden: [declared-seed-9052]

- name: port-lost-by-upgrade # its patch merges ports by number alone
  helm: helm3
  manifest: |
    apiVersion: v1
    kind: Service
    metadata: {name: edge}
    spec:
      ports:
      - {name: tls, port: 443, protocol: TCP}
  then: |
    upgrade 's/TCP}/TCP}\n  - {name: quic, port: 443, protocol: UDP}/'
  findings:
  - removed Service/edge /spec/ports/* medium

- name: edit-outlives-upgrade
  install: [deployment]
  then: |
    k set env deploy/api -c api TRACE=all
    upgrade s/proxy:8/proxy:9/
  findings:
  - added Deployment/api $MAIN/env/3 medium manual kubectl-set

- name: upgrade-in-progress
  install: [deployment]
  then: |
    perl -pi -e s/library/archive/ "$TEMPLATE"
    interrupt upgrade 2 await deploy/api '.metadata.annotations.example\.test/owner' archive
  findings:
  - release - - info
  - changed Deployment/api /metadata/annotations/example.test~1owner info helm

# An upgrade copies the label modifiedAt from the revision before, so on an old release that label is old.
- name: upgrade-in-progress-on-an-old-release
  install: [deployment]
  then: |
    backdate 1
    perl -pi -e s/proxy:8/proxy:9/ "$TEMPLATE"
    interrupt upgrade 2 await deploy/api '.spec.template.spec.containers[1].image' images.test/proxy:9
  findings:
  - release - - info
  - changed Deployment/api $POD/containers/1/image info helm

- name: upgrade-stuck
  install: [deployment]
  then: |
    perl -pi -e s/proxy:8/proxy:9/ "$TEMPLATE"
    interrupt upgrade 2 await deploy/api '.spec.template.spec.containers[1].image' images.test/proxy:9
    backdate 2
  findings:
  - release - - medium
  - changed Deployment/api $POD/containers/1/image high helm

- name: install-in-progress
  install: [deployment]
  instead: interrupt install 1 k get deploy/api
  findings:
  - release - - info

- name: install-stuck
  install: [deployment]
  instead: |
    interrupt install 1 k get deploy/api
    backdate 1
  findings:
  - release - - medium

- name: none-deployed # the moment in an upgrade between its last two writes
  install: [configmap]
  then: |
    upgrade s/light/dark/
    set_status 2 pending-upgrade
  findings:
  - release - - info

- name: records-in-config-maps
  install: [configmap]
  instead: HELM_DRIVER=configmap helm install app "$CHART"
  then: replace cm/settings /data/theme dark
  findings:
  - changed ConfigMap/settings /data/theme medium manual kubectl-patch

- name: record-in-another-namespace # as Flux stores it
  install: [configmap]
  instead: |
    helm install app "$CHART" --namespace $NS-b --create-namespace
    k get secret --selector owner=helm --namespace $NS-b -o json >records.json
    kubectl delete -f records.json
    jq '.items[].metadata |= {name, labels}' records.json | k create -f -
  then: replace cm/settings /data/theme dark --namespace $NS-b
  findings:
  - changed ConfigMap/settings /data/theme medium manual kubectl-patch

- name: record-not-compressed
  install: [configmap]
  then: |
    read_record 1 | write_record 1
    replace cm/settings /data/theme dark
  findings:
  - changed ConfigMap/settings /data/theme medium manual kubectl-patch

- name: newest-record-damaged # the one before it must not pass for current
  install: [configmap]
  then: |
    upgrade s/light/dark/
    read_record 2 | gzip >record.gz
    head -c 100 record.gz | write_record 2
  errors: [damaged-record]

- name: old-record-damaged
  install: [configmap]
  then: |
    upgrade s/light/dark/
    echo nonsense | write_record 1

- name: name-left-to-the-server
  helm: helm4
  install: [deployment]
  manifest: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {generateName: run-}
  instead: helm install app "$CHART" --server-side=false
  then: k scale deploy/api --replicas 7
  findings:
  - changed Deployment/api /spec/replicas medium manual kubectl

- name: restored-into-another-namespace
  install: [configmap, account]
  manifest: |
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: api}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
    subjects: [{kind: ServiceAccount, name: api, namespace: "{{ .Release.Namespace }}"}]
  instead: |
    helm install app "$CHART" --namespace $NS-b --create-namespace
    copy $NS-b $NS restorer secret/sh.helm.release.v1.app.v1 cm/settings rolebinding/api
    replace rolebinding/api /subjects/0/namespace $NS --field-manager restorer
    k label cm/settings restored=yes --field-manager restorer
  then: replace cm/settings /data/theme dark
  findings:
  - missing ServiceAccount/api - high
  - added ConfigMap/settings /metadata/labels/restored info controller restorer
  - changed ConfigMap/settings /data/theme medium manual kubectl-patch

- name: record-handed-down # with the ConfigMaps, but without the rest
  install: [configmap, account]
  instead: |
    helm install app "$CHART" --namespace $NS-b --create-namespace
    copy $NS-b $NS propagator secret/sh.helm.release.v1.app.v1 cm/settings
    k label secret/sh.helm.release.v1.app.v1 inherited-from=$NS-b --field-manager propagator
    k annotate cm/settings meta.helm.sh/release-namespace-
  gone: true
  note: copied-records

- name: rendered-twice # Helm 3 sends no patch for the second copy, which has not changed
  helm: helm3
  install: [queue]
  then: |
    upgrade '$_ = s/replicas: 1/replicas: 3/r . "---\n$_"'
    replace queues.cases.test/orders /spec/rate 9
  findings:
  - changed Queue/orders /spec/replicas info helm
  - changed Queue/orders /spec/rate medium manual
  note: rendered-twice

- name: record-edited-to-match
  install: [configmap]
  then: |
    add cm/settings /metadata/labels/extra here
    read_record 1 | jq -c '.manifest |= sub("metadata:"; "metadata:\n  labels: {extra: here}")' | gzip | write_record 1
  skipped: its record was edited by hand
