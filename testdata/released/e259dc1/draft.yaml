# A draft: delete the rules for what should be fixed, and give a reason for the rest.
ignore:
# findings: 1, worst: critical. Fix this rather than accept it: the rule also hides later edits to the same field.
- namespace: monitoring
  release: log-agent
  kind: DaemonSet
  name: log-agent
  field: spec.template.spec.containers[name=agent].securityContext.privileged
  check: privileged-container
  value: "true"
  manager: kubectl-edit
  reason: TODO say why this is accepted
# findings: 1, worst: critical. Fix this rather than accept it: the rule also hides later edits to the same field.
- namespace: payments
  release: ledger
  kind: Role
  name: ledger
  field: rules[1]
  check: rbac-widened
  manager: kubectl-patch
  reason: TODO say why this is accepted
# findings: 1, worst: high
- namespace: payments
  release: ledger
  kind: NetworkPolicy
  name: ledger
  type: missing
  reason: TODO say why this is accepted
# findings: 1, worst: high
- namespace: payments
  release: ledger
  kind: Secret
  name: ledger-db
  field: data.password
  check: secret-changed
  manager: kubectl-patch
  reason: TODO say why this is accepted
# findings: 1, worst: high
- namespace: shop
  release: storefront
  kind: Deployment
  name: storefront
  field: spec.template.spec.containers[name=web].image
  check: image-changed
  value: registry.example.com/shop/storefront:2.8.1-hotfix
  manager: kubectl-set
  reason: TODO say why this is accepted
# findings: 1, worst: medium
- namespace: monitoring
  release: log-agent
  kind: ConfigMap
  name: log-agent-filters
  type: unlisted
  reason: TODO say why this is accepted
# findings: 1, worst: medium
- namespace: monitoring
  release: log-agent
  kind: DaemonSet
  name: log-agent
  field: spec.template.spec.containers[name=agent].resources.limits.memory
  check: resources-changed
  manager: rightsizer
  reason: TODO say why this is accepted
# findings: 1, worst: medium
- namespace: payments
  release: ledger
  kind: CronJob
  name: ledger-backup
  field: spec.suspend
  check: other-drift
  manager: kubectl-patch
  reason: TODO say why this is accepted
# findings: 1, worst: medium
- namespace: shop
  release: mailer
  type: release
  reason: TODO say why this is accepted
# findings: 1, worst: medium
- namespace: shop
  release: mailer
  kind: ConfigMap
  name: mailer
  field: data.BATCH_SIZE
  check: config-changed
  manager: helm
  reason: TODO say why this is accepted
# findings: 1, worst: medium
- namespace: shop
  release: storefront
  kind: ConfigMap
  name: storefront
  field: data["site.conf"]
  check: config-changed
  manager: kubectl-edit
  reason: TODO say why this is accepted
# findings: 1, worst: low
- namespace: shop
  release: storefront
  kind: Deployment
  name: storefront
  field: metadata.labels.incident
  check: metadata-changed
  manager: kubectl-label
  reason: TODO say why this is accepted
# findings: 1, worst: info
- namespace: shop
  release: storefront
  kind: Service
  name: storefront
  field: metadata.annotations["dns.example.com/record"]
  check: metadata-changed
  manager: dns-controller
  reason: TODO say why this is accepted
