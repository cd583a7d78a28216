replicaCount: 1
image:
  registry: images.test
  repository: shop/app
  tag: ""
logLevel: info
debugging: false
port: 8080
extraArgs: []
env: []
variables: {}
podAnnotations: {}
resources: {}
config:
  workers: 2
motd: |
  Welcome.
  Mind the gap.
budget:
  enabled: true
password: default-password
# This goes into the Secret, though its key does not say so.
banner: default-banner
unused: 1
