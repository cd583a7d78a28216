# The ground "it only tightens", and harmful edits of the same shape.

- name: tightened-at-admission
  needs: [kubernetes-1.34]
  install: [deployment]
  before: |
    mutate_at_admission 'JSONPatch{op: "add", path: "/spec/template/spec/securityContext/seccompProfile", value: {"type": "RuntimeDefault"}},
      JSONPatch{op: "add", path: "/spec/template/spec/containers/1/securityContext", value: {"capabilities": {"drop": ["NET_RAW"]}}}' NET_RAW
  findings:
  - added Deployment/api $POD/securityContext/seccompProfile info admission
  - added Deployment/api $POD/containers/1/securityContext info admission

- name: loosened-at-admission
  needs: [kubernetes-1.34]
  install: [deployment]
  before: |
    mutate_at_admission 'JSONPatch{op: "add", path: "/spec/template/spec/securityContext/seccompProfile", value: {"type": "Unconfined"}},
      JSONPatch{op: "replace", path: "/spec/template/spec/containers/0/securityContext/capabilities/drop", value: ["NET_RAW"]}' NET_RAW
  findings:
  - added Deployment/api $POD/securityContext/seccompProfile high admission
  - changed Deployment/api $MAIN/securityContext/capabilities/drop/0 high admission

- name: tightened-and-loosened-at-once
  install: [deployment]
  then: "add deploy/api $POD/containers/1/securityContext '{readOnlyRootFilesystem: true, runAsUser: 0}' --field-manager hardener"
  findings:
  - added Deployment/api $POD/containers/1/securityContext high controller hardener

- name: tightened-by-hand
  install: [deployment]
  then: add deploy/api $POD/securityContext/runAsNonRoot true
  findings:
  - added Deployment/api $POD/securityContext/runAsNonRoot high manual

- name: pod-security-levels
  manifest: |
    apiVersion: v1
    kind: Namespace
    metadata: {name: "{{ .Release.Namespace }}-b"}
  then: kubectl label namespace/$NS-b pod-security.kubernetes.io/{warn=restricted,warn-version=v1.30,enforce=privileged} --field-manager syncer
  findings:
  - added Namespace/* /metadata/labels/*warn info controller
  - added Namespace/* /metadata/labels/*warn-version info controller
  - added Namespace/* /metadata/labels/*enforce high controller

- name: container-overrides-its-pod
  install: [deployment]
  before: |
    perl -pi -e 's/runAsUser: 1000/$&, seccompProfile: {type: Localhost, localhostProfile: strict.json}/' "$TEMPLATE"
  then: |
    json_patch deploy/api "{op: add, path: $MAIN/securityContext/seccompProfile, value: {type: RuntimeDefault}},
      {op: add, path: $POD/containers/1/securityContext, value: {runAsUser: 1000, runAsNonRoot: true}}" --field-manager hardener
  findings:
  - added Deployment/api $MAIN/securityContext/seccompProfile high controller
  - added Deployment/api $POD/containers/1/securityContext info controller

- name: mount-made-writable-at-admission
  needs: [kubernetes-1.34]
  install: [deployment]
  before: |
    perl -pi -e 's{mountPath: /cache}{$&, readOnly: true}' "$TEMPLATE"
    mutate_at_admission 'JSONPatch{op: "add", path: "/spec/template/spec/containers/0/volumeMounts/0/readOnly", value: false},
      JSONPatch{op: "add", path: "/spec/template/spec/containers/0/volumeMounts/-", value: {"name": "cache", "mountPath": "/injected"}},
      JSONPatch{op: "add", path: "/spec/template/spec/containers/0/volumeMounts/2/readOnly", value: true}' injected
  findings:
  - removed Deployment/api $MAIN/volumeMounts/0/readOnly high admission
  - added Deployment/api $MAIN/volumeMounts/2 info admission
