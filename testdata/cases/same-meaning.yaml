# The ground "it means the same", and harmful edits of the same shape.

- name: saved-through-a-go-type
  install: [worker]
  then: |
    resave worker/mailer mail-operator '.spec |= (del(.retries, .verbose, .template.spec.hostNetwork) | .memory = "2Gi" | .timeout = "1h30m0s"
      | .tuning = {} | .template.metadata = {creationTimestamp: null}
      | .template.spec.containers[0] |= (.resources.limits.cpu = "1" | .imagePullPolicy = "IfNotPresent"))'
  findings:
  - changed Worker/mailer /spec/memory info controller
  - changed Worker/mailer /spec/timeout info controller
  - removed Worker/mailer /spec/retries info
  - removed Worker/mailer /spec/verbose info
  - added Worker/mailer /spec/tuning info controller

- name: saved-with-other-values
  install: [worker]
  then: |
    resave worker/mailer mail-operator '.spec |= (.version = "1.1" | .memory = "20Gi" | .timeout = "1m30s" | .verbose = true
      | .template.spec.containers[0] |= (.resources.limits.cpu = "8" | del(.securityContext.allowPrivilegeEscalation)))'
  findings:
  - changed Worker/mailer /spec/version medium controller
  - changed Worker/mailer /spec/memory medium controller
  - changed Worker/mailer /spec/timeout medium controller
  - changed Worker/mailer /spec/verbose medium controller
  - changed Worker/mailer $MAIN/resources/limits/cpu medium controller
  - removed Worker/mailer $MAIN/securityContext/allowPrivilegeEscalation high

- name: zero-removed-with-no-controller
  install: [worker]
  then: remove worker/mailer /spec/retries
  findings:
  - removed Worker/mailer /spec/retries medium unknown

- name: zero-that-is-root
  manifest: |
    apiVersion: cases.test/v1
    kind: Worker
    metadata: {name: mailer}
    spec: {securityContext: {fsGroup: 2000}, sidecar: {name: x}}
  then: resave worker/mailer mail-operator '.spec.securityContext.runAsUser = 0 | .spec.sidecar.securityContext = {}'
  findings:
  - added Worker/mailer /spec/securityContext/runAsUser high controller
  - added Worker/mailer /spec/sidecar/securityContext info controller

- name: zero-dropped-against-a-default
  install: [own-queue]
  before: |
    define_queues $NS.test '.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.paused.default = true'
    echo '  paused: false' >>"$TEMPLATE"
  then: resave queues.$NS.test/orders queue-operator 'del(.spec.paused) | .metadata.labels.seen = "yes"'
  findings:
  - changed Queue/orders /spec/paused medium
  - added Queue/orders /metadata/labels/seen info controller

- name: quantity-by-its-schema
  install: [own-queue]
  before: |
    define_queues $NS.test '.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.quota.pattern = "^[0-9]+(([KMGTPE]i)|[numkMGTPE])?$"'
    echo '  quota: 1024Mi' >>"$TEMPLATE"
  then: replace queues.$NS.test/orders /spec/quota '"1073741824"'

- name: rule-split-in-two
  install: [webhook]
  before: perl -pi -e 's/\[UPDATE/[CREATE, UPDATE/' "$TEMPLATE"
  then: resave validatingwebhookconfiguration/$NS guard '.webhooks[0].rules |= [.[0] | .operations = (["CREATE"], ["UPDATE"])]'

- name: rule-split-with-a-loss
  install: [webhook]
  before: perl -pi -e 's/\[UPDATE/[CREATE, UPDATE, DELETE/' "$TEMPLATE"
  then: resave validatingwebhookconfiguration/$NS guard '.webhooks[0].rules |= [.[0] | .operations = (["CREATE"], ["UPDATE"])]'
  findings:
  - "* ValidatingWebhookConfiguration/$NS /webhooks/0/rules* high"

- name: null-added-to-a-free-form-part
  install: [queue]
  then: add queues.cases.test/orders /spec/options/limits null
  findings:
  - added Queue/orders /spec/options/limits medium manual kubectl-patch = - -> null

- name: null-declared-in-a-free-form-part # Helm 3 stores it on an install, and deletes it on an upgrade
  install: [queue]
  before: perl -pi -e 's/host. broker.test/$&, port\x3a null/' "$TEMPLATE"
  then: upgrade 's/host. broker.test/host\x3a null/'

- name: empty-secret-value-saved-again
  manifest: |
    apiVersion: v1
    kind: Secret
    metadata: {name: login}
    data: {token: ""}
  then: add secret/login /data/token null
