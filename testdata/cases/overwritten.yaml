# A zero or a null that the server stores was set by somebody, who owns it.

- name: false-in-a-manifests-definition
  instead: |
    ship_queues
    mv "$CHART/crds/queues.json" "$TEMPLATE"
    helm install app "$CHART"
  then: replace crd/queues.$NS.test /spec/versions/0/served false
  findings:
  - changed CustomResourceDefinition/queues.$NS.test /spec/versions/0/served * manual kubectl-patch = true -> false

- name: zero-alone-in-its-struct
  manifest: |
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db}
    spec:
      replicas: 0
      ordinals: {start: 5}
      selector: {matchLabels: {app: db}}
      template:
        metadata: {labels: {app: db}}
        spec: {containers: [{name: db, image: "images.test/db:1"}]}
  then: replace statefulset/db /spec/ordinals/start 0
  findings:
  - changed StatefulSet/db /spec/ordinals/start medium manual kubectl-patch = 5 -> 0

- name: null-added-to-free-form
  install: [queue]
  then: "add queues.cases.test/orders /spec/options/limit null; upgrade 's/replicas: 1/replicas: 2/'"
  findings:
  - added Queue/orders /spec/options/limit medium manual kubectl-patch = - -> null

- name: null-added-to-untyped-maps
  before: |
    define_queues $NS.test '.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties += {
      any: {type: "object", additionalProperties: true},
      raw: {type: "object", additionalProperties: {nullable: true, "x-kubernetes-preserve-unknown-fields": true}}}'
  manifest: |
    apiVersion: "{{ .Release.Namespace }}.test/v1"
    kind: Queue
    metadata: {name: orders}
    spec: {any: {a: 1, declared: null}, raw: {a: 1, declared: null}}
  then: add queues.$NS.test/orders /spec/any/b null; add queues.$NS.test/orders /spec/raw/b null
  findings:
  - added Queue/orders /spec/any/b medium manual kubectl-patch = - -> null
  - added Queue/orders /spec/raw/b medium manual kubectl-patch = - -> null

- name: null-over-a-false # which is not the operator's dropping a zero
  manifest: |
    apiVersion: cases.test/v1
    kind: Queue
    metadata: {name: orders}
    spec: {options: {public: false}}
  then: |
    merge queues.cases.test/orders 'status: {ready: true}' --subresource status --field-manager queue-operator
    replace queues.cases.test/orders /spec/options/public null
  findings:
  - changed Queue/orders /spec/options/public medium manual kubectl-patch = false -> null
