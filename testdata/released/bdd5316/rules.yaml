version: 1
ignore:
- id: incident
  cluster: demo
  namespace: shop
  release: storefront
  chart: "{store*,ledger}"
  group: apps
  kind: [Deployment, StatefulSet]
  name: "*"
  field: metadata.labels.incident
  exact: true
  type: added
  cause: manual
  manager: kubectl*
  check: metadata-changed
  expires: 2999-01-15
  reason: labelled during an incident
- labels: {sandbox: "yes"}
  value: mirror.example.com/*
  anyOf: [{kind: Job}, {field: '**.{containers,initContainers}[*].image'}]
  when: [autoscaled, aggregated, aggregating, placeholder, unowned, self-removing, kept, token-secret, in-progress, not-stored]
  reason: uses the other keys
- origin: [manifest, crds, hook]
  annotations: {'example.com/*': 'yes'}
  revision: 7
  expected: one
  digest: 0123456789abcdef
  mirror: mirror.example.com
  reason: uses the keys that select more
excuse:
- id: scheduled-scaling
  check: replicas-changed
  targetOf: {group: example.com, kind: ScalingSchedule, field: spec.workload, has: spec.active, value: true, keys: spec.keys, min: 1, max: spec.peak}
  reason: our scheduler scales the workload that the chart hands to it
attachments:
- {apiVersion: route.openshift.io/v1, kind: Route, field: spec.to, to: Service, has: spec.host, anyNamespace: true}
harmless:
- {field: '**.env[name=LOG_LEVEL].value', reason: one of four words}
defaults:
- {field: spec.template.spec.nodeSelector, value: {pool: general}}
- kind: Deployment
  field: '**.containers[*].securityContext'
  values: {runAsNonRoot: true, seccompProfile.type: RuntimeDefault}
severity:
- {check: image-changed, severity: critical}
checks:
- id: backups-suspended
  kind: CronJob
  field: spec.suspend
  severity: high
  firm: true
  safer: [{value: false}]
  title: Backups are suspended
  description: A backup job no longer runs on its schedule.
  help: Resume it, and take a backup now.
appliers: [our-deployer]
tools: [our-portal, 'ops-cli*']
secrets:
- {kind: ConfigMap, name: licence, field: data}
- {key: '*_pin', except: gpio_pin}
acknowledge:
- {code: not-checked, release: [catalog, ledger], reason: its policies are not saved, expires: 2999-03-31}
disable: [restart-stamps]
