# A released chart names its own image. From a clone, build and push one (docs/reference/install.md), and name it here.
image:
  # The image, without its tag.
  repository: driftscan
  # Empty stands for the chart's appVersion.
  tag: ""
  # `sha256:...`, which takes the tag's place.
  digest: ""
  # Always, IfNotPresent or Never.
  pullPolicy: IfNotPresent
  # The names of Secrets with which to pull it.
  pullSecrets: []

# When the scan runs, in cron's form.
schedule: "0 2 * * *"
# The time zone of the schedules.
timeZone: Etc/UTC
# Suspends the CronJobs.
suspend: false

# The cluster's name in reports. It is part of every finding's id, so choose it once. If empty, it is made from the UID
# of kube-system.
clusterName: ""
# Scan only these namespaces, with a Role in each and a far narrower ClusterRole. They must exist, and `clusterName` be set.
namespaces: []
# The Job fails for findings of this severity or above: critical, high, medium, low, info or none.
failOn: low
# Known drift fails the Job again once it is this old, such as 14d. It needs `persistence`.
failAfter: ""
# The Job fails if one of `namespaces` has no release in any cluster or, without those, if a cluster has none.
failOnEmpty: true
# `default` hides secrets and random-looking tokens. `strict` shows only what is known to be harmless (docs/reference/masking.md).
redact: default
# The content of a rule file (docs/reference/rules.md). Helm does not validate it, and a mistake makes the scan exit 1, so
# try it with `driftscan rules check` first.
rules: {}
# The format of the pod's log: text, json, sarif, markdown or prometheus.
logFormat: text
# The scan ends after this long, and reports what it has.
timeoutMinutes: 10
# Further arguments of `driftscan scan`.
extraArgs: []

# What the releases are compared with: a helmfile with its values files, or Terraform's JSON (docs/reference/chart.md). Both can hold
# secrets, so the chart takes no content, only the place.
desired:
  # A Secret of the release's namespace, with a key for each file.
  secretName: ""
  # In its place, any source of a volume, such as `{persistentVolumeClaim: {claimName: checkout}}`.
  volume: {}
  # The paths in there that are given to `--desired`.
  files: [helmfile.yaml]

# Where each report is delivered (docs/reference/history.md), with the URL from a Secret of the release's namespace, such as
# `[{format: slack, secretName: driftscan-urls, key: slack}]`.
send: []
# Where you serve the report. A message to slack links there.
reportURL: ""
# Keys of the releases' labels to put on their metrics.
metricLabels: []
# Paths of the API server's audit log, which name the user of each change. docs/reference/chart.md shows how to mount them.
auditLog: []

# A volume for the latest reports. Its drift.json is the next night's baseline. Helm never deletes it.
persistence:
  # Keep the reports. The Job then fails only for drift that is new, changed or critical.
  enabled: false
  # Written beside drift.json: any of text, sarif, html, markdown, prometheus and openreports.
  formats: [sarif, html, prometheus]
  # How long drift.json keeps the findings that have ended.
  keepHistory: 400d
  # Lets `redact: strict` mask a history that was kept without it, which cannot be undone.
  maskHistory: false
  # The ids of clusters that were rebuilt, and whose history goes on. The scan that refuses one names its id.
  rebuilt: []
  # A PersistentVolumeClaim to use in place of the chart's own.
  existingClaim: ""
  # The class of the chart's own claim. Empty stands for the cluster's default.
  storageClassName: ""
  # The size of that claim.
  size: 1Gi

# Scan every context of a kubeconfig in place of this cluster, as an Indexed Job.
fleet:
  # A Secret whose key `config` holds the kubeconfig. Naming one switches this mode on.
  kubeconfigSecret: ""
  # The number of pods among which the contexts are shared.
  shards: 2
  # With persistence, a second CronJob merges the shards' reports. The volume must then be ReadWriteMany.
  merge:
    # When it runs. Put it after the scan Job's deadline, which is twice `timeoutMinutes` plus ten minutes.
    schedule: "0 3 * * *"
    # An older report is not tonight's, and its shard counts as lost.
    maxAgeHours: 12
    # A statically linked BusyBox, which selects the recent reports.
    image: busybox:1.37.0-musl

rbac:
  # Make the roles and their bindings. Without them, bind a role of your own to the ServiceAccount.
  create: true
  # With `namespaces`, list bindings, roles, routes, Applications and HelmReleases everywhere, and get argocd-cm. Without that, a
  # binding to cluster-admin goes unseen, and so does what Argo CD deploys.
  listBindings: true
  # With `namespaces`, further cluster-scoped resources that may be read, each as `{apiGroups, resources}`.
  clusterResources: []

serviceAccount:
  # A ServiceAccount of the release's namespace to run as and bind the role to, in place of the chart's own.
  existingName: ""
  # Annotations of the chart's own ServiceAccount, such as those of a cloud identity.
  annotations: {}

# The container's requests and limits.
resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    memory: 1Gi

# The user, group and owner of the volume. Set it to null where the platform picks one, as OpenShift does.
userID: 65532
# Run as root, with no capabilities. Only root may read the audit log on a control-plane node.
runAsRoot: false
# Further environment variables, as in a container.
env: []
# Further volumes of the scan's pod.
extraVolumes: []
# Where to mount them, as in a container.
extraVolumeMounts: []
# Further labels of the pods.
podLabels: {}
# Annotations of the pods.
podAnnotations: {}
# The labels of the nodes on which the pods may run.
nodeSelector: {}
# The pods' affinity.
affinity: {}
# The pods' tolerations.
tolerations: []
# The pods' priority class.
priorityClassName: ""
