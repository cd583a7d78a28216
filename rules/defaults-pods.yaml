# What the API server fills into pods and pod templates. A live field that the manifest leaves out is no difference while
# it holds its default. Any other value is reported as added.
#
# An entry in any defaults-*.yaml has an id, a reason, a group and usually a kind, a field, and one of:
#   value      The field's default.
#   values     A map from fields, written relative to `field`, to their defaults.
#   computed   The name of a function in scanner/internal/kube/diff, for a default that follows from other fields or that
#              the server allocates.
#
# Any entry that fits is enough, so neither the order nor the file matters.
#
# To add a default, add a line to the `values` of its kind, or write a new entry. TestDefaults in internal/suites/e2e installs
# every kind on a real API server, and fails on whatever the server fills in that these files lack.
defaults:
- id: pod-defaults
  reason: Defaults of a pod's spec
  group: &pod-groups [core, apps, batch]
  field: '**.spec'
  values:
    dnsPolicy: ClusterFirst
    restartPolicy: Always
    schedulerName: default-scheduler
    terminationGracePeriodSeconds: 30

- id: container-defaults
  reason: Defaults of a container
  group: *pod-groups
  field: '**.{containers,initContainers,ephemeralContainers}[*]'
  values:
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
    ports[*].protocol: TCP
    env[*].valueFrom.fieldRef.apiVersion: v1
    env[*].valueFrom.fileKeyRef.optional: false
    "**.httpGet.path": /
    "**.httpGet.scheme": HTTP

- id: probe-defaults
  reason: Defaults of a probe
  group: *pod-groups
  field: '**.{livenessProbe,readinessProbe,startupProbe}'
  values: {timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3, grpc.service: ""}

- id: volume-defaults
  reason: Defaults of a pod's volumes
  group: *pod-groups
  field: '**.volumes[*]'
  values:
    "{configMap,secret,downwardAPI,projected}.defaultMode": 420
    "**.fieldRef.apiVersion": v1
    projected.sources[*].serviceAccountToken.expirationSeconds: 3600
    projected.sources[*].podCertificate.maxExpirationSeconds: 86400
    ephemeral.volumeClaimTemplate.spec.volumeMode: Filesystem

- id: volume-source-defaults
  reason: Defaults of the volume sources that pods and persistent volumes share
  group: *pod-groups
  field: ['**.volumes[*]', spec]
  values:
    hostPath.type: ""
    iscsi.iscsiInterface: default
    rbd.pool: rbd
    rbd.user: admin
    rbd.keyring: /etc/ceph/keyring
    azureDisk.cachingMode: ReadWrite
    azureDisk.fsType: ext4
    azureDisk.kind: Shared
    azureDisk.readOnly: false
    scaleIO.storageMode: ThinProvisioned
    scaleIO.fsType: xfs

- id: image-pull-policy
  reason: Always for an image tagged latest or not at all, else IfNotPresent
  group: *pod-groups
  field: ['**.{containers,initContainers,ephemeralContainers}[*].imagePullPolicy', '**.volumes[*].image.pullPolicy']
  computed: pull-policy

- id: host-network-ports
  reason: On the host's network, a container's port is its host port
  group: *pod-groups
  field: '**.ports[*].hostPort'
  computed: host-port

- id: bare-pod-defaults
  reason: Defaults that a Pod gets and a template does not
  group: core
  kind: Pod
  field: spec
  values: {enableServiceLinks: true, serviceAccountName: default, priority: 0, preemptionPolicy: PreemptLowerPriority}

- id: bare-pod-requests
  reason: A Pod's requests default to its limits
  group: core
  kind: Pod
  field: '**.resources.requests.*'
  computed: request-from-limit

- id: bare-pod-tolerations
  reason: Admission lets a Pod outlast a short loss of its node
  group: core
  kind: Pod
  field: spec.tolerations[*]
  computed: eviction-toleration

- id: bare-pod-app-armor
  reason: The server copies a Pod's AppArmor annotation into its container
  group: core
  kind: Pod
  field: spec.*[*].securityContext.appArmorProfile
  computed: app-armor

- id: bare-pod-token
  reason: Admission mounts the service account's token into a Pod
  group: core
  kind: Pod
  field: ['spec.volumes[name=kube-api-access-*]', 'spec.*[*].volumeMounts[mountPath=/var/run/secrets/kubernetes.io/serviceaccount]']
  computed: token-volume
