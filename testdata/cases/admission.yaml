# A change is put down to admission only if a webhook or policy matches the object, and a match alone is not enough.
# The sleeps put two writes into different seconds: the server's timestamps are no finer.

- name: edit-under-helms-name
  install: [configmap]
  then: replace cm/settings /data/theme dark --field-manager helm
  findings:
  - changed ConfigMap/settings /data/theme medium unknown helm

- name: witness-for-other-objects
  install: [configmap]
  before: "match_everything_at_admission '.objectSelector.matchLabels.inject = \"yes\"'"
  instead: |
    helm install app "$CHART"
    read_record 1 | jq -c '.manifest |= sub("light"; "dark")' | gzip | write_record 1
  findings:
  - changed ConfigMap/settings /data/theme medium unknown helm

- name: witness-for-this-object # the record stands in for a request that the webhook rewrote
  install: [configmap]
  before: match_everything_at_admission
  then: read_record 1 | jq -c '.manifest |= sub("light"; "dark")' | gzip | write_record 1
  findings:
  - changed ConfigMap/settings /data/theme info admission helm
  admitted: MutatingWebhookConfiguration/$NS/bystander.cases.test

- name: stuck-record-deleted
  install: [configmap, service]
  before: match_everything_at_admission
  then: |
    sleep 2
    fails upgrade 's/light/dark/; s/8000/80000/'
    k delete secret/sh.helm.release.v1.app.v2
  findings:
  - changed ConfigMap/settings /data/theme medium unknown helm

- name: stuck-record-deleted-and-upgraded-again
  helm: helm3 # its next patch is made from the deployed manifest, which never had the key
  install: [configmap, service]
  before: match_everything_at_admission
  then: |
    fails upgrade 's/theme:/verbose: "on"\n  theme:/; s/8000/80000/'
    k delete secret/sh.helm.release.v1.app.v2
    upgrade ''
  findings:
  - added ConfigMap/settings /data/verbose medium unknown helm

- name: default-mutated-on-an-old-release
  needs: [kubernetes-1.34]
  install: [deployment]
  before: |
    mutate_at_admission 'JSONPatch{op: "add", path: "/spec/template/spec/containers/0/imagePullPolicy", value: "Always"}' 'PullPolicy: Always'
  then: for _ in 1 2 3; do upgrade '' --history-max 2; done
  findings:
  - added Deployment/api $MAIN/imagePullPolicy info admission
  admitted: MutatingAdmissionPolicy/$NS

- name: own-entry-deleted-after-an-edit
  install: [deployment]
  then: |
    k set env deploy/api -c api TRACE=all
    entries=$(k get deploy/api -o json --show-managed-fields | jq -c '[.metadata.managedFields[] | select(.manager != "kubectl-set")]')
    replace deploy/api /metadata/managedFields "$entries"
  findings:
  - added Deployment/api $MAIN/env/3 medium unknown -

- name: applier-of-another-name
  needs: [kubernetes-1.34]
  install: [deployment]
  before: |
    mutate_at_admission 'JSONPatch{op: "add", path: "/spec/template/spec/priorityClassName", value: "tenant"}' 'Name: tenant'
  then: |
    for object in deploy/api secret/sh.helm.release.v1.app.v1; do
      entries=$(k get $object -o json --show-managed-fields | jq -c '.metadata.managedFields | map(.manager |= sub("^[hH]elm$"; "shipper"))')
      replace $object /metadata/managedFields "$entries"
    done
  findings:
  - added Deployment/api $POD/priorityClassName info admission

- name: newest-record-deleted # its upgrade wrote last to the record before it
  install: [configmap]
  before: match_everything_at_admission
  then: |
    sleep 2
    upgrade s/light/dark/
    k delete secret/sh.helm.release.v1.app.v2
  findings:
  - changed ConfigMap/settings /data/theme medium unknown helm

- name: removed-then-defaulted # Helm 3 is left owning an empty map, which is no claim to what is put into it
  install: [deployment]
  then: |
    match_everything_at_admission
    remove deploy/api $MAIN/resources
    add deploy/api $MAIN/resources/limits '{cpu: 100m, memory: 128Mi}' --field-manager defaulter
    forget deploy/api defaulter
  findings:
  - changed Deployment/api $MAIN/resources/limits/cpu medium unknown - = "250m" -> "100m"
