# What git says of the demo's cluster.
releases:
- name: storefront
  namespace: shop
  chart: ./storefront
- name: catalog
  namespace: shop
  chart: ./catalog
- name: mailer
  namespace: shop
  chart: ./mailer
  values: [values/mailer.yaml]
- name: ledger
  namespace: payments
  chart: ./ledger
- name: log-agent
  namespace: monitoring
  chart: ./log-agent
