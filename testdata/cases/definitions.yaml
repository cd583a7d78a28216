# The crds folder, which Helm installs once and never updates.

- name: definition-deleted-from-two
  install: [configmap]
  before: ship_queues; ship_queues b.
  then: kubectl delete crd/queues.b.$NS.test
  findings:
  - missing CustomResourceDefinition/queues.b.$NS.test - high

- name: definitions-skipped
  install: [configmap]
  before: ship_queues
  instead: helm install app "$CHART" --skip-crds
  findings:
  - missing CustomResourceDefinition/queues.$NS.test - info

- name: only-definition-deleted-though-used
  install: [own-queue]
  before: ship_queues
  then: kubectl delete crd/queues.$NS.test
  findings:
  - missing CustomResourceDefinition/queues.$NS.test - high
  - missing Queue/orders - high
  unsaved: files do not show that a kind is gone

- name: definition-added-by-an-upgrade
  install: [configmap]
  before: ship_queues
  then: ship_queues b.; upgrade ''
  findings:
  - missing CustomResourceDefinition/queues.b.$NS.test - medium helm

- name: definition-left-old
  helm: helm3 # server-side apply refuses the new field
  install: [own-queue]
  before: ship_queues
  then: |
    ship_queues '' "$WITH_COLOUR"
    upgrade 's/replicas: 1/$&\n  colour: red/' --disable-openapi-validation
  findings:
  - changed CustomResourceDefinition/queues.$NS.test /spec medium helm
  - removed Queue/orders /spec/colour info helm
  says: older than the one in the chart's crds folder
  unpatchable: the fix is to apply the definition

- name: definition-left-old-long-ago
  install: [configmap]
  before: ship_queues
  then: |
    ship_queues '' "$WITH_COLOUR"
    for _ in 1 2 3; do upgrade '' --history-max 2; done
  findings:
  - changed CustomResourceDefinition/queues.$NS.test /spec medium helm
  unpatchable: the fix is to apply the definition

- name: definition-left-old-and-edited
  install: [configmap]
  before: ship_queues
  then: |
    ship_queues '' "$WITH_COLOUR"
    upgrade ''
    replace crd/queues.$NS.test $QUEUE_FIELDS/durability/default memory
  findings:
  - changed CustomResourceDefinition/queues.$NS.test /spec medium helm
  - changed CustomResourceDefinition/queues.$NS.test /spec/versions/0/*/default medium manual kubectl-patch
  unpatchable: the fix is to apply the definition

- name: definition-applied-then-rolled-back
  install: [configmap]
  before: ship_queues
  then: |
    ship_queues '' "$WITH_COLOUR"
    kubectl apply --server-side --force-conflicts -f "$CHART/crds"
    upgrade ''
    helm rollback app 1

- name: definition-shared
  install: [configmap]
  before: |
    ship_queues
    helm install first "$CHART" --namespace $NS-b --create-namespace
    ship_queues '' "$WITH_COLOUR"
  instead: helm install app "$CHART" --skip-crds

- name: definition-given-a-ca-bundle
  install: [configmap]
  before: |
    ship_queues '' '.spec.conversion = {strategy: "Webhook", webhook: {conversionReviewVersions: ["v1"], clientConfig: {url: "https://127.0.0.1:1/"}}}'
  then: |
    ca=$(kubectl config view --raw -o 'jsonpath={.clusters[0].cluster.certificate-authority-data}')
    add crd/queues.$NS.test /spec/conversion/webhook/clientConfig/caBundle "$ca" --field-manager injector
    kubectl label crd/queues.$NS.test helm.toolkit.fluxcd.io/name=app --field-manager helm-controller

- name: definition-made-anew-with-a-bound
  install: [configmap]
  before: ship_queues
  then: |
    kubectl delete crd/queues.$NS.test
    define_queues $NS.test '.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.replicas.minimum = 9'
  findings:
  - changed CustomResourceDefinition/queues.$NS.test /spec medium
  unpatchable: the fix is to apply the definition

- name: definition-shared-and-too-old
  helm: helm3 # server-side apply refuses the new field
  install: [own-queue]
  before: |
    ship_queues
    cp -r "$CHART" first && rm first/templates/*
    helm install first ./first --namespace $NS-b --create-namespace
    ship_queues '' "$WITH_COLOUR"
    echo '  colour: red' >>"$TEMPLATE"
  findings:
  - changed CustomResourceDefinition/queues.$NS.test /spec medium helm
  - removed Queue/orders /spec/colour info helm
  says: older than the one in the chart's crds folder
  unpatchable: the fix is to apply the definition

- name: definition-no-longer-served
  install: [configmap]
  before: ship_queues
  then: replace crd/queues.$NS.test /spec/versions/0/served false
  findings:
  - changed CustomResourceDefinition/queues.$NS.test /spec/versions/0/served * manual kubectl-patch = true -> false

- name: definition-of-another-chart
  install: [configmap]
  before: |
    ship_queues
    cp -r "$CHART" first && rm first/templates/* && mv first/crds/* first/templates
    helm install first ./first --namespace $NS-b --create-namespace
    ship_queues '' "$WITH_COLOUR"
    sed 's/cases.test/'$NS'.test/; $a\  colour: red' "$CASES/manifests/queue.yaml" >"$CHART/templates/queue.yaml"
  helm: helm3 # server-side apply refuses the new field
  findings:
  - changed CustomResourceDefinition/queues.$NS.test /spec medium helm
  - removed Queue/orders /spec/colour info helm
  says: -b/first installed it
  unpatchable: the fix is to upgrade the other release

- name: definition-as-another-ships-it
  helm: helm3 # server-side apply refuses the new field
  install: [own-queue]
  before: |
    ship_queues '' "${WITH_COLOUR/colour/shape}"
    cp -r "$CHART" first && rm first/templates/*
    helm install first ./first --namespace $NS-b --create-namespace
    ship_queues '' "$WITH_COLOUR"
    echo '  colour: red' >>"$TEMPLATE"
  findings:
  - changed CustomResourceDefinition/queues.$NS.test /spec medium helm
  - removed Queue/orders /spec/colour info helm
  says: -b/first ships it
  unpatchable: the fix is a definition that serves both releases
