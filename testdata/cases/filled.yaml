# The ground "it fills, and overwrites nothing", and harmful edits of the same shape.

- name: late-initialised
  install: [worker]
  then: resave worker/mailer provider '.spec.zone = "north" | .spec.replicas = 1 | .spec.routes[0].port = 25'
  findings:
  - added Worker/mailer /spec/zone info controller
  - added Worker/mailer /spec/replicas info controller
  - added Worker/mailer /spec/routes/0/port info controller

- name: more-than-late-initialised
  install: [worker]
  then: |
    resave worker/mailer provider '.spec |= (.replicas = 0 | .image = "images.test/other" | .routes += [{host: "elsewhere"}]
      | .agent = {env: [{name: "PROXY", value: "elsewhere"}]} | .template.spec.nodeName = "quiet-corner"
      | .template.spec.containers[0].volumeMounts = [{name: "keys", mountPath: "/keys"}])'
  findings:
  - added Worker/mailer /spec/replicas medium controller
  - added Worker/mailer /spec/image high controller
  - added Worker/mailer /spec/routes/1 medium controller
  - added Worker/mailer /spec/agent medium controller
  - added Worker/mailer $POD/nodeName medium controller
  - added Worker/mailer $MAIN/volumeMounts medium controller

- name: owner-added
  install: [configmap, account]
  then: |
    uid=$(k get sa/api -o 'jsonpath={.metadata.uid}')
    add cm/settings /metadata/ownerReferences "[{apiVersion: v1, kind: ServiceAccount, name: api, uid: '$uid'}]" --field-manager adopter
    add cm/settings /data/extra x --field-manager adopter
  findings:
  - added ConfigMap/settings /metadata/ownerReferences/0 info controller
  - added ConfigMap/settings /data/extra medium controller

- name: finalizer-under-an-appliers-name
  install: [worker]
  then: resave worker/mailer helm-controller '.metadata.finalizers = ["cases.test/cleanup"] | del(.spec.verbose)'
  findings:
  - added Worker/mailer /metadata/finalizers* info controller helm-controller
  - removed Worker/mailer /spec/verbose info

- name: copied-with-helms-markers
  install: [configmap, account, rbac]
  then: |
    kubectl create namespace $NS-b
    copy $NS $NS-b replicator cm/settings sa/api rolebinding/api
    k get sa/api -o json | jq '.metadata |= {name: "visitor", labels, annotations}' | k create -f - --field-manager replicator
  findings:
  - unlisted ConfigMap/settings - info controller
  - unlisted ServiceAccount/api - info controller
  - unlisted RoleBinding/api - critical controller
  - unlisted ServiceAccount/visitor - medium controller

- name: copied-and-exposed
  install: [service]
  then: |
    for type in ClusterIP NodePort; do
      k get service/api -o json | jq --arg type $type '.metadata |= {name: ("api-" + $type | ascii_downcase), labels, annotations}
        | .spec |= {type: $type, ports}' | k create -f - --field-manager replicator
    done
  findings:
  - unlisted Service/api-clusterip - info controller
  - unlisted Service/api-nodeport - medium controller

- name: guard-under-another-name
  manifest: |
    apiVersion: cases.test/v1
    kind: Worker
    metadata: {name: mailer}
    spec: {selector: {}, podSecurityContext: {allowPrivilegeEscalation: false, fsGroup: 1}}
  then: |
    resave worker/mailer provider '.spec |= (del(.podSecurityContext.allowPrivilegeEscalation)
      | .containerSecurityContext.privileged = true | .selector.app = "none")'
  findings:
  - removed Worker/mailer /spec/podSecurityContext/allowPrivilegeEscalation high
  - added Worker/mailer /spec/containerSecurityContext critical controller
  - added Worker/mailer /spec/selector/app medium controller
