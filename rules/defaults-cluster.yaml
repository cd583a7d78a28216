# What the API server fills into the kinds for storage, access and the cluster's own machinery.
#
# An entry has an id, a reason, a group, a kind, a field, and one of value, values and computed. The order does not
# matter. defaults-pods.yaml explains these keys, and how to add a default.
defaults:
- {id: secret-defaults, reason: Defaults of a Secret, group: core, kind: Secret, field: type, value: Opaque}

- {id: namespace-defaults, reason: Defaults of a Namespace, group: core, kind: Namespace, field: spec.finalizers, value: [kubernetes]}

- id: namespace-name-label
  reason: A Namespace is labelled with its name
  group: core
  kind: Namespace
  field: metadata.labels["kubernetes.io/metadata.name"]
  computed: own-name

- id: new-node-taint
  reason: Admission taints a Node until it is ready
  group: core
  kind: Node
  field: spec.taints[*]
  value: {key: node.kubernetes.io/not-ready, effect: NoSchedule}

- id: limit-range-defaults
  reason: A container's default limits and requests follow from its bounds
  group: core
  kind: LimitRange
  field: spec.limits[*].{default,defaultRequest}.*
  computed: limit-range

- id: volume-mode-default
  reason: A volume holds a file system
  group: core
  kind: [PersistentVolume, PersistentVolumeClaim]
  field: spec.volumeMode
  value: Filesystem

- id: persistent-volume-defaults
  reason: Defaults of a PersistentVolume
  group: core
  kind: PersistentVolume
  field: spec.persistentVolumeReclaimPolicy
  value: Retain

- id: claim-data-source
  reason: A claim's two data source fields mirror each other
  group: core
  kind: PersistentVolumeClaim
  field: spec.{dataSource,dataSourceRef}
  computed: data-source

- id: storage-class-defaults
  reason: Defaults of a StorageClass
  group: storage.k8s.io
  kind: StorageClass
  values: {reclaimPolicy: Delete, volumeBindingMode: Immediate}

- id: volume-attachment-defaults
  reason: Defaults of a VolumeAttachment
  group: storage.k8s.io
  kind: VolumeAttachment
  field: spec.source.inlineVolumeSpec
  values: {persistentVolumeReclaimPolicy: Retain, volumeMode: Filesystem}

- id: csi-driver-defaults
  reason: Defaults of a CSIDriver
  group: storage.k8s.io
  kind: CSIDriver
  field: spec
  values:
    attachRequired: true
    podInfoOnMount: false
    storageCapacity: false
    requiresRepublish: false
    seLinuxMount: false
    preventPodSchedulingIfMissing: false
    fsGroupPolicy: ReadWriteOnceWithFSType
    volumeLifecycleModes: [Persistent]

- id: binding-defaults
  reason: Roles, users and groups belong to the RBAC group
  group: rbac.authorization.k8s.io
  field: [roleRef.apiGroup, 'subjects[*].apiGroup']
  value: rbac.authorization.k8s.io

- id: priority-class-defaults
  reason: Defaults of a PriorityClass
  group: scheduling.k8s.io
  field: preemptionPolicy
  value: PreemptLowerPriority

- id: webhook-defaults
  reason: Defaults of an admission webhook
  group: admissionregistration.k8s.io
  field: webhooks[*]
  values:
    failurePolicy: Fail
    matchPolicy: Equivalent
    reinvocationPolicy: Never
    timeoutSeconds: 10
    namespaceSelector: {}
    objectSelector: {}
    clientConfig.service.port: 443
    rules[*].scope: "*"

- id: admission-policy-defaults
  reason: Defaults of an admission policy and its binding
  group: admissionregistration.k8s.io
  field: spec
  values:
    failurePolicy: Fail
    paramRef.parameterNotFoundAction: Deny
    "{matchConstraints,matchResources}.matchPolicy": Equivalent
    "{matchConstraints,matchResources}.namespaceSelector": {}
    "{matchConstraints,matchResources}.objectSelector": {}
    "{matchConstraints,matchResources}.{resourceRules,excludeResourceRules}[*].scope": "*"

- id: custom-resource-definition-defaults
  reason: Defaults of a CustomResourceDefinition
  group: apiextensions.k8s.io
  field: spec.conversion
  values: {strategy: None, webhook.clientConfig.service.port: 443}

- id: custom-resource-definition-names
  reason: The singular and the list's kind follow from the kind
  group: apiextensions.k8s.io
  field: spec.names.{singular,listKind}
  computed: kind-names

- {id: api-service-defaults, reason: Defaults of an APIService, group: apiregistration.k8s.io, field: spec.service.port, value: 443}

- id: flow-control-defaults
  reason: Defaults of a FlowSchema and a PriorityLevelConfiguration
  group: flowcontrol.apiserver.k8s.io
  field: spec
  values:
    matchingPrecedence: 1000
    limited.nominalConcurrencyShares: 30
    limited.lendablePercent: 0
    limited.limitResponse.queuing.queues: 64
    limited.limitResponse.queuing.handSize: 8
    limited.limitResponse.queuing.queueLengthLimit: 50
    exempt.nominalConcurrencyShares: 0
    exempt.lendablePercent: 0

- id: device-request-defaults
  reason: Defaults of a request for devices
  group: resource.k8s.io
  field: ['**.devices.requests[*]', '**.devices.requests[*].exactly', '**.devices.requests[*].firstAvailable[*]']
  values: {allocationMode: ExactCount, count: 1, "tolerations[*].operator": Equal}

- id: signing-request-author
  reason: The server records who asked for a certificate
  group: certificates.k8s.io
  kind: CertificateSigningRequest
  field: spec.{username,uid,groups,extra}
  computed: set-by-server
