# A draft: delete the rules for what should be fixed, and give a reason for the rest.
ignore:
# findings: 1, worst: medium
- namespace: shop
  release: app
  kind: ConfigMap
  name: settings
  cluster: saved
  type: added
  check: config-changed
  field: data.client-x7Kq2mP9vL4tZ8wB
  exact: true
  value: reader
  cause: unknown
  reason: TODO say why this is accepted
# findings: 1, worst: medium
- namespace: shop
  release: app
  kind: ConfigMap
  name: settings
  cluster: saved
  type: changed
  check: config-changed
  field: data.level
  exact: true
  value: standby
  cause: unknown
  reason: TODO say why this is accepted
# findings: 1, worst: medium
- namespace: shop
  release: app
  kind: ConfigMap
  name: settings
  cluster: saved
  type: changed
  check: config-changed
  field: data["app.conf"]
  exact: true
  digest: d596ef5013fb0d50
  cause: unknown
  reason: TODO say why this is accepted
# findings: 1, worst: medium
- namespace: shop
  release: app
  kind: Deployment
  name: web
  cluster: saved
  type: added
  check: environment-changed
  field: spec.template.spec.containers[name=web].env[name=DB_PSW]
  exact: true
  digest: 85975438bbe871f9
  cause: unknown
  reason: TODO say why this is accepted
# findings: 1, worst: medium
- namespace: shop
  release: app
  kind: Deployment
  name: web
  cluster: saved
  type: added
  check: environment-changed
  field: spec.template.spec.containers[name=web].env[name=x7Kq2mP9vL4tZ8wB]
  exact: true
  digest: d58ea7a67b25f51e
  cause: unknown
  reason: TODO say why this is accepted
