# The grounds on which a finding is lowered to info. They go by what can be verified, and name no operator.
# docs/reference/comparison.md explains each under "What is only info". A reason ends with what the rule does not verify, so that
# the report says that too.
#
# An entry has an id, a reason, and the keys that match, which docs/reference/rule-keys.md lists under "Matching". It lowers a high or
# firm check only if its `check` key matches that. No entry applies to a critical finding, a person's edit, or a value
# that Helm wrote. A change that pauses an object is excused only by the entries that are about pauses.
#
# A list under `when` needs one of its conditions, so a second condition that must hold too stands under `anyOf`.
#
# Order: the entries are grouped by their ground. The first that matches is the one that the finding names in excusedBy.
excuse:

# It means the same.

- id: respelled-values
  reason: A controller saved the object, and Go spells this value so
  check: '*'
  when: respelled

- id: empty-values
  reason: A controller saved the object, and Go does not tell an empty value from none
  check: [security-context-changed, service-account-changed, image-changed]
  when: empty-value

- id: zero-values
  reason: A controller saved the object, and Go does not tell a zero from none; a removal by hand would look the same
  when: zero-value

# It only tightens. Each check says under `safer` which way that is.

- id: tightened-guards
  reason: It only tightens a guard; whether the workload still runs is not checked
  check: '*'
  cause: [admission, controller]
  when: tightens

- id: first-source-ranges
  reason: It only tightens a guard, since a load balancer without source ranges is open to all; the ranges are not checked
  check: service-exposure-changed
  field: spec.loadBalancerSourceRanges
  exact: true
  type: added
  cause: [admission, controller]

# The release asked for it.

- id: filled-placeholders
  reason: The chart leaves this blank, for a controller to fill; the value is not checked
  type: [added, changed]
  when: declared-blank
  # A blank that was filled with no author may have been filled by anyone.
  # So may one in a route or a policy, by an unknown name.
  anyOf: &filler
  - cause: admission
  - when: [annotated, by-operator]
  - {cause: controller, anyOf: [{when: grants-nothing}, {kind: [Secret, Service]}]}

- id: filled-secrets
  reason: The chart leaves this blank, for a controller to fill; the value is not checked
  check: secret-changed
  type: [added, changed]
  when: declared-blank
  anyOf: *filler

- id: generated-keys
  reason: An annotation in the chart asks for this key to be generated; the value is not checked
  check: [secret-changed, config-changed]
  field: data.*
  type: [added, changed]
  anyOf:
  - {when: named-by-annotation, annotations: {'*{generat,inject,random,key,field}*': '*'}}
  - {type: added, cause: controller, annotations: {'*generator*/type': '*'}}

- id: requested-ca-bundles
  reason: The chart asks for a CA bundle to be injected; the value is not checked
  check: admission-control-changed
  field: '**.caBundle'
  type: [added, changed]
  anyOf:
  - {when: declared-blank, anyOf: *filler}
  - annotations: {'*/inject-{ca,apiserver-ca}*': ['true', '*/*']}

- id: requested-config-keys
  reason: An annotation or label in the chart asks for this key; the value is not checked
  check: config-changed
  type: added
  anyOf:
  - {field: 'data["service-ca.crt"]', annotations: {'*/inject-cabundle': "true"}}
  - {field: 'data["ca-bundle.crt"]', labels: {config.openshift.io/inject-trusted-cabundle: "true"}}

- id: requested-pauses
  reason: The chart asks for a pause after each reload, or for a place in a queue
  when: pauses
  anyOf:
  - {field: spec.paused, cause: controller, annotations: {'*/pause-period': '?*'}}
  - {field: spec.suspend, cause: [controller, admission], labels: {kueue.x-k8s.io/queue-name: '?*'}}

- id: scheduled-sleep
  reason: The release declares a schedule, on which a controller has put this workload to sleep; whether it should be awake by now is not checked
  check: [replicas-changed, metadata-changed, other-drift]
  type: [added, changed]
  when: asleep
  anyOf:
  - field: ['spec.{replicas,minReplicas,minAvailable,maxUnavailable,parallelism,instances,numberOfInstances}']
  - {field: spec.suspend, value: "true"}
  - {field: [metadata.annotations, 'spec.{hibernat*,shutdown,stopped}'], when: pauses}
  - {kind: DaemonSet, field: spec.template.spec.nodeSelector, type: added, cause: controller}

- id: triggered-images
  reason: The chart has a trigger that keeps this image at the digest of an image stream; the digest is not checked
  check: image-changed
  value: '*@sha256:*'
  when: triggered
  anyOf: [{cause: admission}, {manager: ['openshift*', microshift]}]

- id: targeted-secrets
  reason: Another object of the release names this Secret as its target; the value is not checked
  check: secret-changed
  anyOf:
  - type: added
    targetOf:
      field: &secret-targets
      - spec.{target,targetRef,destination,output}
      - spec.{target,destination,output,write*,managed*}Secret*
      - spec.{target,destination,output,write*,managed*}Secret*[*]
      - spec.secret{Target,Destination,Output}*
      keys: &written-keys ['spec.data[*].secretKey', spec.target.template.data.*]
  - {type: added, targetOf: {field: *secret-targets, has: 'spec.dataFrom[*]'}}
  - {type: changed, targetOf: {field: *secret-targets, has: *written-keys, keys: *written-keys}}
  - type: [added, changed]
    field: ['data["tls*.*"]', 'data["ca.crt"]', 'data["key.der"]', 'data["*store.jks"]', 'data["*store.p12"]']
    targetOf: {kind: Certificate, field: spec.secretName}
  - {type: added, targetOf: {field: 'spec.{target,destination,output}.secret', keys: &target-keys 'spec.{target,destination,output}.**.key'}}
  - {type: [added, changed], targetOf: {kind: SealedSecret, field: metadata.name, keys: spec.encryptedData.*}}

- id: targeted-config-maps
  reason: Another object of the release names this ConfigMap as its target; the value is not checked
  check: config-changed
  type: added
  anyOf:
  - targetOf: {field: 'spec.{target,destination,output,write*}ConfigMap*'}
  - targetOf: {field: 'spec.{target,destination,output}.configMap', keys: *target-keys}
  - targetOf: {field: 'spec.{target,targetRef,destination,output}', has: 'spec.{target,targetRef,destination,output}.**.kind', value: ConfigMap}

- id: targeted-replicas
  reason: Another object of the release scales this workload, and allows this number; it may not be the one that set it
  check: replicas-changed
  type: [added, changed]
  anyOf:
  - targetOf:
      field: spec.scaleTargetRef
      min: &least [&paused 'metadata.annotations["*/paused-replicas"]', 'spec.{minReplicas,minReplicaCount}', spec.replicas.min, 1]
      max: &most [*paused, &maximum 'spec.{maxReplicas,maxReplicaCount}', spec.replicas.max, 100]
  - targetOf: {field: 'spec.{targetRef,target,workloadRef}', has: *maximum, min: *least, max: *most}
  # KEDA rests at its idle count, or at a minimum that is zero by default.
  - targetOf:
      kind: ScaledObject
      field: spec.scaleTargetRef
      min: &resting [*paused, spec.idleReplicaCount, spec.minReplicaCount, 0]
      max: *resting
  # A scaler that goes by the clock, and lists zero among its sizes.
  - targetOf: {field: spec.scaleTargetRef, has: 'spec.*[*].{targetSize,targetReplicas,replicas}', value: 0, max: 0}
  # These run the pods from a copy, and scale the declared workload down to zero.
  - targetOf: {kind: Canary, field: spec.targetRef, max: 0}
  - targetOf: {field: spec.workloadRef, has: spec.workloadRef.scaleDown, value: onsuccess, max: 0}
  - targetOf: {field: spec.workloadRef, has: spec.workloadRef.scaleDown, value: progressively, max: [spec.replicas, 1]}

- id: targeted-services
  reason: A Canary of the release sets the ports of this Service, and points it at its primary pods; the ports are not checked
  group: core
  kind: Service
  targetOf: {kind: Canary, field: [spec.targetRef.name, spec.service.name]}
  anyOf:
  - {field: spec.selector, type: [added, changed], value: '*-primary'}
  - {field: spec.ports, cause: controller}
  - {field: 'spec.{selector,ports}', type: removed, when: beside-controller}

- id: rollout-services
  reason: A Rollout of the release points this Service at one of its versions; the value is not checked
  group: core
  kind: Service
  field: spec.selector.rollouts-pod-template-hash
  type: added
  targetOf: {kind: Rollout, field: 'spec.strategy.*.{active,preview,stable,canary}Service'}

- id: targeted-daemon-sets
  reason: A Canary of the release stops this DaemonSet with a selector that no node has
  kind: DaemonSet
  field: spec.template.spec.nodeSelector
  type: added
  targetOf: {kind: Canary, field: spec.targetRef}
  cause: controller

- id: assigned-addresses
  reason: The object's status shows that it was given this address
  check: service-exposure-changed
  field: spec.{loadBalancerIP,externalIPs}
  type: added
  when: in-status

# It fills, and overwrites nothing.

- id: added-metadata
  reason: A controller added metadata of its own
  field: ['**.metadata.{labels,annotations}', 'metadata.{finalizers,ownerReferences}']
  type: added
  cause: controller

- id: undeclared-replicas
  reason: A controller set replicas that the chart leaves open
  check: replicas-changed
  type: added
  value: '[1-9]*'
  anyOf: [{cause: controller}, {when: by-operator, anyOf: [{when: outside-pods}]}]

- id: late-initialised-fields
  reason: A controller filled a field that the chart leaves open; the value is not checked
  type: added
  cause: controller
  when: custom-field
  anyOf:
  - when: grants-nothing
  # Crossplane resolves references under a name that keeps no status, also in a cloud's Role or Route.
  - {field: spec.forProvider, manager: 'managed.crossplane.io/*'}

- id: operators-defaults
  reason: The resource's operator, or a webhook, filled a field that the chart leaves open; the value is not checked
  check: [image-changed, service-account-changed, security-context-changed, other-drift]
  when: outside-pods
  anyOf:
  - {type: added, when: by-operator}
  - {type: changed, expected: '', when: by-operator}

- id: copied-objects
  reason: A controller copied Helm's markers onto an object of its own
  type: unlisted
  cause: controller
  when: copy

- id: automated-attachments
  reason: GitOps or an operator made this object, and keeps it
  check: '*' # also a check that is added for another kind; a critical one is never excused
  type: attached
  cause: controller
  # Any client can pick any name, so where the object grants something, an unknown one is not enough.
  anyOf:
  - when: owned
  - manager: [argocd-controller, argocd-application-controller, kustomize-controller, fleetagent, fleet-agent, configsync.gke.io, kapp]
  - when: grants-nothing

# Admission did it, and the finding names the webhook or policy.

- id: admitted-changes
  reason: The server changed this as Helm sent it, going by managedFields; no webhook is called to confirm that
  cause: admission

- id: servers-defaults
  reason: No client wrote this field, so the server that serves the kind did; an edit whose author was erased would look the same
  type: added
  value: '*[!0-9]*' # a person's `kubectl scale` can leave a number without an owner
  when: unowned
  anyOf: [{when: outside-pods}]
