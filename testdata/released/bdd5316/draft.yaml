# A draft: delete the rules for what should be fixed, and give a reason for the rest.
ignore:
# findings: 1, worst: critical. Fix this rather than accept it
- namespace: monitoring
  release: log-agent
  kind: DaemonSet
  name: log-agent
  cluster: demo
  type: changed
  check: privileged-container
  field: spec.template.spec.containers[name=agent].securityContext.privileged
  exact: true
  value: "true"
  cause: manual
  manager: kubectl-edit
  reason: TODO say why this is accepted
# findings: 1, worst: critical. Fix this rather than accept it
- namespace: payments
  release: ledger
  kind: Role
  name: ledger
  cluster: demo
  type: added
  check: rbac-widened
  field: rules[1]
  exact: true
  digest: d6344ec229e406a5
  cause: manual
  manager: kubectl-patch
  reason: TODO say why this is accepted
# findings: 1, worst: high
- namespace: payments
  release: ledger
  kind: NetworkPolicy
  name: ledger
  cluster: demo
  type: missing
  check: object-missing
  cause: unknown
  reason: TODO say why this is accepted
# findings: 1, worst: high. The value is masked, so the rule also hides later edits to this field
- namespace: payments
  release: ledger
  kind: Secret
  name: ledger-db
  cluster: demo
  type: changed
  check: secret-changed
  field: data.password
  exact: true
  cause: manual
  manager: kubectl-patch
  reason: TODO say why this is accepted
# findings: 1, worst: high
- namespace: shop
  release: storefront
  kind: Deployment
  name: storefront
  cluster: demo
  type: changed
  check: image-changed
  field: spec.template.spec.containers[name=web].image
  exact: true
  value: registry.example.com/shop/storefront:2.8.1-hotfix
  cause: manual
  manager: kubectl-set
  reason: TODO say why this is accepted
# findings: 1, worst: medium. The rule also hides later edits to an unlisted object
- namespace: monitoring
  release: log-agent
  kind: ConfigMap
  name: log-agent-filters
  cluster: demo
  type: unlisted
  check: object-unlisted
  cause: manual
  manager: kubectl-annotate
  reason: TODO say why this is accepted
# findings: 1, worst: medium
- namespace: monitoring
  release: log-agent
  kind: DaemonSet
  name: log-agent
  cluster: demo
  type: changed
  check: resources-changed
  field: spec.template.spec.containers[name=agent].resources.limits.memory
  exact: true
  value: 384Mi
  cause: controller
  manager: rightsizer
  reason: TODO say why this is accepted
# findings: 1, worst: medium
- namespace: payments
  release: ledger
  kind: CronJob
  name: ledger-backup
  cluster: demo
  type: added
  check: other-drift
  field: spec.suspend
  exact: true
  value: "true"
  cause: manual
  manager: kubectl-patch
  reason: TODO say why this is accepted
# findings: 1, worst: medium
- namespace: shop
  release: mailer
  cluster: demo
  type: release
  check: release-unsettled
  revision: "2"
  cause: helm
  reason: TODO say why this is accepted
# findings: 1, worst: medium
- namespace: shop
  release: mailer
  kind: ConfigMap
  name: mailer
  cluster: demo
  type: changed
  check: config-changed
  field: data.BATCH_SIZE
  exact: true
  value: "500"
  cause: helm
  manager: helm
  reason: TODO say why this is accepted
# findings: 1, worst: medium
- namespace: shop
  release: storefront
  kind: ConfigMap
  name: storefront
  cluster: demo
  type: changed
  check: config-changed
  field: data["site.conf"]
  exact: true
  digest: 4eddcc9705c46ccf
  cause: manual
  manager: kubectl-edit
  reason: TODO say why this is accepted
# findings: 1, worst: low
- namespace: shop
  release: storefront
  kind: Deployment
  name: storefront
  cluster: demo
  type: added
  check: metadata-changed
  field: metadata.labels.incident
  exact: true
  value: slow-checkout
  cause: manual
  manager: kubectl-label
  reason: TODO say why this is accepted
# findings: 1, worst: info
- namespace: shop
  release: storefront
  kind: Service
  name: storefront
  cluster: demo
  type: added
  check: metadata-changed
  field: metadata.annotations["dns.example.com/record"]
  exact: true
  value: shop.example.com
  cause: controller
  manager: dns-controller
  reason: TODO say why this is accepted
