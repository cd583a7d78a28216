apiVersion: cases.test/v1
kind: Worker
metadata:
  name: mailer
spec:
  version: "1.10"
  memory: 2048Mi
  timeout: 90m
  retries: 0
  verbose: false
  routes: [{host: stable}]
  template:
    spec:
      hostNetwork: false
      containers:
      - name: main
        image: images.test/mailer:2
        resources: {limits: {cpu: 1000m}}
        securityContext: {allowPrivilegeEscalation: false, runAsUser: 1000}
