# Kinds that only a schema in the cluster describes.

- name: queue-left-alone
  install: [queue]
  then: "merge queues.cases.test/orders 'status: {replicas: 1, depth: 40}' --subresource status --field-manager queue-operator"

- name: queue-edited
  install: [queue]
  then: "merge queues.cases.test/orders 'spec: {rate: 2.5, quota: \"1\", durability: memory, options: {broker: {host: null}}}'"
  findings:
  - changed Queue/orders /spec/rate medium manual kubectl-patch = 2 -> 2.5
  - changed Queue/orders /spec/quota medium manual kubectl-patch = "1000m" -> "1"
  - added|changed Queue/orders /spec/durability medium manual kubectl-patch
  - removed Queue/orders /spec/options/broker/host medium unknown

- name: queue-offset-off-by-one # the two are the same float64
  install: [queue]
  then: replace queues.cases.test/orders /spec/offset 9007199254740992
  findings:
  - changed Queue/orders /spec/offset medium manual kubectl-patch = 9007199254740993 -> 9007199254740992

- name: queue-emptiness-counts
  install: [queue]
  then: "merge queues.cases.test/orders 'spec: {paused: false, options: {tls: null, allow: []}}'"
  findings:
  - added Queue/orders /spec/paused medium manual kubectl-patch = - -> false
  - added Queue/orders /spec/options/allow medium manual kubectl-patch = - -> []
  - removed Queue/orders /spec/options/tls medium unknown - = {} -> -

- name: queue-consumer-inserted
  install: [queue]
  then: "add queues.cases.test/orders /spec/consumers/0 '{name: spy}'"
  findings:
  - added Queue/orders /spec/consumers/0 medium manual kubectl-patch

- name: queue-map-list-reordered
  install: [queue]
  then: move queues.cases.test/orders /spec/consumers/1 /spec/consumers/0

- name: queue-steps-reordered
  install: [queue]
  then: move queues.cases.test/orders /spec/steps/2 /spec/steps/0
  findings:
  - "* Queue/orders /spec/steps* medium"

- name: queue-field-pruned
  helm: helm3 # server-side apply refuses unknown fields
  manifest: |
    apiVersion: cases.test/v1
    kind: Queue
    metadata: {name: orders}
    spec: {replicas: 1, replcias: 3, quota: null}
  findings:
  - removed Queue/orders /spec/replcias info

- name: queue-edit-outlives-upgrade
  helm: helm3
  install: [queue]
  then: |
    replace queues.cases.test/orders /spec/quota 5m
    upgrade 's/replicas: 1/replicas: 2/'
  findings:
  - changed Queue/orders /spec/quota medium manual kubectl-patch

- name: queue-deleted
  install: [queue]
  then: k delete queues.cases.test/orders
  findings:
  - missing Queue/orders - high
  unsaved: played alone, it leaves no Queue in the files

- name: definition-deleted
  install: [own-queue]
  before: define_queues $NS.test
  then: kubectl delete crd/queues.$NS.test
  findings:
  - missing Queue/orders - high
  unsaved: files do not show that a kind is gone

- name: definition-gains-a-default
  install: [own-queue]
  before: define_queues $NS.test
  then: |
    add crd/queues.$NS.test /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/paused/default false
    await queues.$NS.test/orders .spec.paused false

- name: version-no-longer-served
  install: [own-queue]
  before: define_queues $NS.test '.spec.versions += [.spec.versions[0] + {name:"v2", storage:false}]'
  then: |
    replace queues.v2.$NS.test/orders /spec/replicas 4
    replace crd/queues.$NS.test /spec/versions/0/served false
    eventually fails kubectl get --raw /apis/$NS.test/v1/queues
  findings:
  - changed Queue/orders /spec/replicas medium manual kubectl-patch

- name: definition-in-the-crds-folder
  install: [own-queue]
  before: |
    mkdir "$CHART/crds"
    perl -pe s/cases.test/$NS.test/ "$CASES/manifests/queue-definition.yaml" >"$CHART/crds/queue.yaml"
  then: add crd/queues.$NS.test /spec/names/categories '[work]'
  findings:
  - added CustomResourceDefinition/queues.$NS.test /spec/names/categories medium manual kubectl-patch

- name: definition-in-a-template
  before: perl -pe s/cases.test/$NS.test/ "$CASES/manifests/queue-definition.yaml" >"$TEMPLATE"
  then: replace crd/queues.$NS.test /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/durability/default memory
  findings:
  - changed CustomResourceDefinition/* /spec/versions/0/schema/*/durability/default medium manual kubectl-patch = "disk" -> "memory"
