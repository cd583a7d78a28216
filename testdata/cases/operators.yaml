# What an operator or its webhook fills into a custom resource, and harmful edits of the same shape.

- name: operator-picks-defaults
  install: [worker]
  then: |
    resave workers/mailer mail-operator '.metadata.finalizers = ["mail.test/queue"] |
      .spec += {image: "images.test/mail:5", serviceAccountName: "mailer", exporter: {image: "images.test/exporter:1"}}'
  findings:
  - added Worker/mailer /metadata/finalizers* info controller mail-operator
  - added Worker/mailer /spec/image info controller mail-operator
  - added Worker/mailer /spec/serviceAccountName info controller mail-operator
  - added Worker/mailer /spec/exporter info controller mail-operator

- name: script-picks-defaults # it keeps neither the status nor a finalizer
  install: [worker]
  then: |
    merge workers/mailer 'status: {ready: true}' --field-manager mail-operator
    merge workers/mailer 'spec: {image: "elsewhere.test/mail:5", exporter: {image: "elsewhere.test/exporter:1", port: 9100}}' --field-manager nightly
  findings:
  - added Worker/mailer /spec/image high controller nightly
  - added Worker/mailer /spec/exporter/image high controller nightly
  - added Worker/mailer /spec/exporter/port info controller nightly

- name: operator-goes-beyond-defaults
  install: [worker]
  then: |
    resave workers/mailer mail-operator '.status.ready = true | .spec.version = "2.0" | .spec.suspend = true |
      .spec.template.spec.serviceAccountName = "admin" | .spec.securityContext.privileged = true'
  findings:
  - changed Worker/mailer /spec/version medium controller mail-operator
  - added Worker/mailer /spec/suspend medium controller mail-operator
  - added Worker/mailer /spec/template/spec/serviceAccountName high controller mail-operator
  - added Worker/mailer /spec/securityContext critical controller mail-operator

- name: operator-defaults-without-authors
  install: [worker]
  then: |
    resave workers/mailer mail-operator '.status.ready = true | .spec.image = "images.test/mail:5"'
    replace workers/mailer /metadata/managedFields '[{}]'
  findings:
  - added Worker/mailer /spec/image high unknown

- name: operator-known-from-another-kind # it has had no reason yet to write the Worker's status
  install: [worker, queue]
  then: |
    merge queues.cases.test/orders 'status: {depth: 0}' --subresource status --field-manager mail-operator
    merge workers/mailer 'spec: {image: "images.test/mail:5"}' --field-manager mail-operator
  findings:
  - added Worker/mailer /spec/image info controller mail-operator

- name: operator-adds-the-spec
  manifest: '{apiVersion: cases.test/v1, kind: Worker, metadata: {name: bare}}'
  then: |
    resave workers/bare manager '.status.ready = true | .spec = {image: "images.test/mail:5", replicas: 1, tls: {}}'
  findings:
  - added Worker/bare /spec info controller manager

- name: person-edits-a-filled-section
  install: [worker]
  then: |
    resave workers/mailer mail-operator '.status.ready = true | .spec.settings = {durable: "on", archive: "on", log: {format: "json"}}'
    merge workers/mailer 'spec: {settings: {durable: "off"}}'
  findings:
  - added Worker/mailer /spec/settings/durable medium manual kubectl-patch = - -> "off"
  - added Worker/mailer /spec/settings/archive info controller mail-operator
  - added Worker/mailer /spec/settings/log info controller mail-operator

- name: person-inherits-empty-structs # with the atomic list around them
  install: [worker]
  then: |
    resave workers/mailer mail-operator '.status.ready = true | .spec.routes[0].limits = {}'
    replace workers/mailer /spec/routes/0/host elsewhere
  findings:
  - changed Worker/mailer /spec/routes/0/host medium manual kubectl-patch
  - added Worker/mailer /spec/routes/0/limits info controller

- name: pauses-are-no-defaults
  manifest: |
    {apiVersion: cases.test/v1, kind: Worker, metadata: {name: one}, spec: {size: 1}}
    ---
    {apiVersion: cases.test/v1, kind: Worker, metadata: {name: two}, spec: {size: 1}}
    ---
    {apiVersion: cases.test/v1, kind: Worker, metadata: {name: three}, spec: {size: 1}}
  then: |
    resave workers/one mail-operator '.status.ready = true | .spec.suspend = false | .spec.maintenanceMode = {enabled: true} | .spec.shutdown = true'
    resave workers/two mail-operator '.status.ready = true | .spec.managementState = "Unmanaged"'
    k annotate workers/three mail.test/hibernation=on mail.test/paused= mail.test/managed=false --field-manager mail-plugin
  findings:
  - added Worker/one /spec/suspend info controller
  - added Worker/one /spec/maintenanceMode medium controller
  - added Worker/one /spec/shutdown medium controller
  - added Worker/two /spec/managementState medium controller
  - added Worker/three /metadata/annotations/*hibernation low|medium controller
  - added Worker/three /metadata/annotations/*paused low|medium controller
  - added Worker/three /metadata/annotations/*managed low|medium controller

- name: schema-default-respelled
  manifest: |
    {apiVersion: "{{ .Release.Namespace }}.test/v1", kind: Queue, metadata: {name: same}, spec: {replicas: 1}}
    ---
    {apiVersion: "{{ .Release.Namespace }}.test/v1", kind: Queue, metadata: {name: raised}, spec: {replicas: 1}}
  before: define_queues $NS.test '.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.quota.default = "2000m"'
  then: |
    merge queues.$NS.test/same 'spec: {quota: "2"}' --field-manager queue-operator
    merge queues.$NS.test/raised 'spec: {quota: "20"}'
  findings:
  - added|changed Queue/raised /spec/quota medium manual kubectl-patch
  unsaved: files do not hold the defaults of a schema

- name: script-opens-a-route # an unknown name excuses nothing in a kind that lets traffic in
  manifest: '{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: web}, spec: {parentRefs: [{name: edge}]}}'
  then: "merge httproutes/web 'spec: {hostnames: [elsewhere.test]}' --field-manager nightly"
  findings:
  - added HTTPRoute/web /spec/hostnames* medium|high controller nightly

- name: target-has-the-resources-name
  manifest: |
    {apiVersion: cases.test/v1, kind: Syncer, metadata: {name: roots}, spec: {target: {configMap: {key: roots.pem}}}}
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: roots}, data: {note: trusted}}
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: other}, data: {note: trusted}}
  then: |
    merge cm/roots 'data: {roots.pem: bundle, proxy: elsewhere.test}' --field-manager syncer
    merge cm/other 'data: {roots.pem: bundle}' --field-manager syncer
  findings:
  - added ConfigMap/roots /data/roots.pem info controller
  - added ConfigMap/roots /data/proxy medium controller
  - added ConfigMap/other /data/roots.pem medium controller

- name: person-adds-a-section-with-required-fields
  unpatchable: the server refuses the section without them, and an operator has written to it
  manifest: '{apiVersion: "{{ .Release.Namespace }}.test/v1", kind: Queue, metadata: {name: orders}, spec: {replicas: 1}}'
  before: |
    define_queues $NS.test '.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.expose =
      {type: "object", required: ["host"], properties: {host: {type: "string"}, port: {type: "integer"}}}'
  then: |
    merge queues.$NS.test/orders 'spec: {expose: {host: elsewhere.test}}'
    merge queues.$NS.test/orders 'spec: {expose: {port: 80}}' --field-manager queue-operator
  findings:
  - added Queue/orders /spec/expose/host medium manual kubectl-patch
  - added Queue/orders /spec/expose/port info controller queue-operator

- name: person-inherits-an-operators-field # with the atomic list around it
  unpatchable: the image may be the operator's, so the patch leaves it
  install: [worker]
  then: |
    resave workers/mailer mail-operator '.status.ready = true | .spec.routes[0].image = "images.test/router:5"'
    replace workers/mailer /spec/routes/0/host elsewhere
  findings:
  - changed Worker/mailer /spec/routes/0/host medium manual kubectl-patch
  - added Worker/mailer /spec/routes/0/image medium|high manual kubectl-patch

- name: null-over-a-map-of-zeros
  manifest: '{apiVersion: cases.test/v1, kind: Worker, metadata: {name: shop}, spec: {values: {ingress: {enabled: false}}}}'
  then: |
    merge workers/shop 'status: {ready: true}' --field-manager shop-operator
    replace workers/shop /spec/values/ingress null
  findings:
  - removed|changed Worker/shop /spec/values/ingress medium

- name: declared-null-removed # in a chart's values, that brings a default back
  manifest: '{apiVersion: cases.test/v1, kind: Queue, metadata: {name: orders}, spec: {options: {limits: null, kept: null}}}'
  then: remove queues.cases.test/orders /spec/options/limits
  findings:
  - removed Queue/orders /spec/options/limits medium unknown

- name: script-fills-a-routes-host
  manifest: '{apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: web}, spec: {host: "", to: {name: elsewhere}}}'
  then: "merge routes.route.openshift.io/web 'spec: {host: elsewhere.test}' --field-manager nightly"
  findings:
  - changed Route/web /spec/host medium|high controller nightly

- name: script-edits-an-owned-binding
  install: [account]
  then: |
    owner="[{apiVersion: v1, kind: ServiceAccount, name: api, uid: '$(k get sa/api -o 'jsonpath={.metadata.uid}')'}]"
    for name in kept edited; do
      k create rolebinding $name --clusterrole view --serviceaccount $NS:api --field-manager operator
      add rolebinding/$name /metadata/ownerReferences "$owner" --field-manager operator
    done
    add rolebinding/edited /subjects/- '{kind: User, name: visitor}' --field-manager nightly
  findings:
  - attached RoleBinding/kept - info controller operator
  - attached RoleBinding/edited - high controller nightly

- name: script-writes-into-a-filled-section
  install: [worker]
  then: |
    resave workers/mailer mail-operator '.status.ready = true | .spec.agents = {relay: {port: 25}, size: 1}'
    merge workers/mailer 'spec: {agents: {relay: {image: "elsewhere.test/relay:1"}, level: debug}}' --field-manager nightly
  findings:
  - added Worker/mailer /spec/agents/relay/image high controller nightly
  - added Worker/mailer /spec/agents/level info controller nightly
  - added Worker/mailer /spec/agents/relay/port info controller mail-operator
  - added Worker/mailer /spec/agents/size info controller mail-operator

- name: webhook-picks-one-replica # any other number without an owner can come from a scale
  manifest: |
    {apiVersion: cases.test/v1, kind: Worker, metadata: {name: one}, spec: {size: 1}}
    ---
    {apiVersion: cases.test/v1, kind: Worker, metadata: {name: nine}, spec: {size: 1}}
  then: |
    match_everything_at_admission
    merge workers/one 'spec: {replicas: 1}' --field-manager webhook; forget workers/one webhook
    merge workers/nine 'spec: {replicas: 9}' --field-manager webhook; forget workers/nine webhook
  findings:
  - added Worker/one /spec/replicas info admission
  - added Worker/nine /spec/replicas medium unknown
