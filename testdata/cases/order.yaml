# Order counts where it changes behaviour, and only there.

- name: args-reordered
  install: [deployment]
  then: move deploy/api $MAIN/args/0 $MAIN/args/2
  findings:
  - "* Deployment/api $MAIN/args* medium|high"

- name: arg-repeated # the same set of words as before
  install: [deployment]
  then: add deploy/api $MAIN/args/- serve
  findings:
  - added|changed Deployment/api $MAIN/args* medium|high manual kubectl-patch

- name: init-containers-reordered
  install: [deployment]
  then: move deploy/api $POD/initContainers/1 $POD/initContainers/0
  findings:
  - changed Deployment/api $POD/initContainers medium|high unknown

- name: reordered-to-no-effect
  install: [deployment, service, rbac]
  then: |
    json_patch deploy/api "{op: move, from: $MAIN/env/2, path: $MAIN/env/0},
      {op: move, from: $MAIN/ports/1, path: $MAIN/ports/0},
      {op: move, from: $MAIN/volumeMounts/1, path: $MAIN/volumeMounts/0},
      {op: move, from: $POD/volumes/1, path: $POD/volumes/0},
      {op: move, from: $POD/containers/1, path: $POD/containers/0}"
    move service/api /spec/ports/1 /spec/ports/0
    json_patch role/api '{op: move, from: /rules/0/verbs/1, path: /rules/0/verbs/0}, {op: move, from: /rules/1, path: /rules/0}'
    move rolebinding/api /subjects/1 /subjects/0

- name: reordered-and-edited
  install: [deployment]
  then: |
    move deploy/api $POD/containers/1 $POD/containers/0
    k set image deploy/api api=images.test/api:4
  findings:
  - changed Deployment/api $POD/containers/1/image high manual kubectl-set
  fields: ["spec.template.spec.containers[name=api].image"]

- name: env-moved-before-its-source # $(HOST) is expanded only if HOST comes first
  manifest: |
    apiVersion: v1
    kind: PodTemplate
    metadata: {name: chained}
    template:
      spec:
        containers:
        - {name: main, image: "images.test/main:1", env: [{name: HOST, value: db}, {name: ADDRESS, value: "$(HOST):5432"}]}
  then: move podtemplate/chained /template/spec/containers/0/env/1 /template/spec/containers/0/env/0
  findings:
  - changed PodTemplate/chained /template/spec/containers/0/env medium unknown

- name: env-twins-swapped # the last one wins
  helm: helm3
  manifest: |
    apiVersion: v1
    kind: PodTemplate
    metadata: {name: twice}
    template: {spec: {containers: [{name: main, image: "images.test/main:1", env: [{name: TZ, value: UTC}, {name: TZ, value: CET}]}]}}
  then: move podtemplate/twice /template/spec/containers/0/env/1 /template/spec/containers/0/env/0
  findings:
  - "* PodTemplate/twice /template/spec/containers/0/env* medium"

- name: one-of-two-protocols-edited
  manifest: |
    apiVersion: v1
    kind: Service
    metadata: {name: edge}
    spec: {ports: [{name: tls, port: 443}, {name: quic, port: 443, protocol: UDP}]}
  then: replace service/edge /spec/ports/1/targetPort 8443
  findings:
  - added|changed Service/edge /spec/ports/1/targetPort medium manual kubectl-patch

- name: ingress-paths-reordered # only the second host leaves the matching to the controller
  manifest: |
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: edge}
    spec:
      rules:
      {{- range list "Prefix" "ImplementationSpecific" }}
      - host: {{ lower . }}.test
        http:
          paths:
          - {path: /admin, pathType: {{ . }}, backend: {service: {name: deny, port: {number: 80}}}}
          - {path: /, pathType: {{ . }}, backend: {service: {name: api, port: {number: 80}}}}
      {{- end }}
  then: |
    for rule in 0 1; do move ingress/edge /spec/rules/$rule/http/paths/1 /spec/rules/$rule/http/paths/0; done
    move ingress/edge /spec/rules/1 /spec/rules/0
  findings:
  - changed Ingress/edge /spec/rules high
  - changed Ingress/edge /spec/rules/0/http/paths high
