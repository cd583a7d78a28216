# What the API server fills into the kinds that run and scale pods.
#
# An entry has an id, a reason, a group, a kind, a field, and one of value, values and computed. The order does not
# matter. defaults-pods.yaml explains these keys, and how to add a default.
defaults:
- id: replica-defaults
  reason: A workload has one replica
  group: [core, apps]
  kind: [Deployment, ReplicaSet, StatefulSet, ReplicationController]
  field: spec.replicas
  value: 1

- id: deployment-defaults
  reason: Defaults of a Deployment
  group: apps
  kind: Deployment
  field: spec
  values:
    revisionHistoryLimit: 10
    progressDeadlineSeconds: 600
    strategy.type: RollingUpdate
    strategy.rollingUpdate.maxSurge: 25%
    strategy.rollingUpdate.maxUnavailable: 25%

- id: stateful-set-defaults
  reason: Defaults of a StatefulSet
  group: apps
  kind: StatefulSet
  field: spec
  values:
    revisionHistoryLimit: 10
    podManagementPolicy: OrderedReady
    updateStrategy.type: RollingUpdate
    updateStrategy.rollingUpdate.partition: 0
    updateStrategy.rollingUpdate.maxUnavailable: 1
    persistentVolumeClaimRetentionPolicy.whenDeleted: Retain
    persistentVolumeClaimRetentionPolicy.whenScaled: Retain
    volumeClaimTemplates[*].spec.volumeMode: Filesystem

- id: daemon-set-defaults
  reason: Defaults of a DaemonSet
  group: apps
  kind: DaemonSet
  field: spec
  values:
    revisionHistoryLimit: 10
    updateStrategy.type: RollingUpdate
    updateStrategy.rollingUpdate.maxSurge: 0
    updateStrategy.rollingUpdate.maxUnavailable: 1

- id: replication-controller-selector
  reason: A ReplicationController selects its template's labels
  group: core
  kind: ReplicationController
  field: spec.selector.*
  computed: template-label

- id: job-defaults
  reason: Defaults of a Job
  group: batch
  kind: Job
  field: spec
  values: {parallelism: 1, completions: 1, completionMode: NonIndexed, suspend: false, manualSelector: false}

- id: job-failure-defaults
  reason: A failure policy looks for conditions that are true
  group: batch
  field: '**.podFailurePolicy.rules[*].onPodConditions[*].status'
  value: "True"

- id: job-retries
  reason: A Job's retries and replacement of pods follow from its failure settings
  group: batch
  kind: Job
  field: spec.{backoffLimit,podReplacementPolicy}
  computed: job-retries

- id: job-identity
  reason: A Job selects its pods by its own name and uid
  group: batch
  kind: Job
  field: ['spec.selector.matchLabels.*', 'spec.template.metadata.labels.*']
  computed: job-identity

- id: cron-job-defaults
  reason: Defaults of a CronJob
  group: batch
  kind: CronJob
  field: spec
  values: {concurrencyPolicy: Allow, suspend: false, successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 1}

- id: autoscaler-defaults
  reason: Defaults of a HorizontalPodAutoscaler
  group: autoscaling
  kind: HorizontalPodAutoscaler
  field: spec
  values:
    minReplicas: 1
    targetCPUUtilizationPercentage: 80
    metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]
    behavior.scaleUp.stabilizationWindowSeconds: 0
    behavior.scaleUp.selectPolicy: Max
    behavior.scaleUp.policies: [{type: Pods, value: 4, periodSeconds: 15}, {type: Percent, value: 100, periodSeconds: 15}]
    behavior.scaleDown.selectPolicy: Max
    behavior.scaleDown.policies: [{type: Percent, value: 100, periodSeconds: 15}]
