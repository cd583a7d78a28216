# What hosted clusters and add-ons write, and their names on something else.

- name: aks-selectors
  install: [webhook]
  then: |
    add validatingwebhookconfiguration/$NS /webhooks/0/namespaceSelector/matchExpressions '[{key: control-plane, operator: NotIn, values: ["true"]},
      {key: kubernetes.azure.com/managedby, operator: NotIn, values: [aks]}]' --field-manager admissionsenforcer

- name: aks-selectors-appended
  install: [webhook]
  before: |
    echo '  namespaceSelector: {matchExpressions: [{key: guarded, operator: Exists}]}' >>"$TEMPLATE"
  then: |
    add validatingwebhookconfiguration/$NS /webhooks/0/namespaceSelector/matchExpressions/- \
      '{key: control-plane, operator: DoesNotExist}' --field-manager admissionsenforcer

- name: aks-name-on-another-selector
  install: [webhook]
  then: |
    add validatingwebhookconfiguration/$NS /webhooks/0/namespaceSelector/matchExpressions '[{key: control-plane, operator: DoesNotExist},
      {key: kubernetes.io/metadata.name, operator: NotIn, values: [shop]}]' --field-manager admissionsenforcer
  findings:
  - added|changed ValidatingWebhookConfiguration/$NS /webhooks/0/namespaceSelector* high controller admissionsenforcer

- name: gke-annotations
  install: [service, ingress, deployment]
  then: |
    k annotate service/api cloud.google.com/neg='{"ingress":true}' cloud.google.com/neg-status='{}' --field-manager glbc
    k annotate ingress/api ingress.kubernetes.io/backends='{}' ingress.kubernetes.io/url-map=map --field-manager glbc
    k annotate deploy/api autopilot.gke.io/resource-adjustment='{}' --field-manager warden

- name: gke-prefix-on-a-snippet
  install: [ingress]
  then: k annotate ingress/api ingress.kubernetes.io/configuration-snippet='return 200;' --field-manager glbc
  findings:
  - added Ingress/api /metadata/annotations/*configuration-snippet high controller glbc

- name: openshift-pull-secrets
  install: [account]
  then: |
    merge sa/api '{secrets: [{name: api-dockercfg-x7k2p}], imagePullSecrets: [{name: api-dockercfg-x7k2p}]}' \
      --field-manager openshift.io/image-registry-pull-secrets_service-account-controller

- name: openshift-name-on-another-secret
  install: [account]
  then: |
    merge sa/api 'imagePullSecrets: [{name: elsewhere}]' --field-manager openshift.io/image-registry-pull-secrets_service-account-controller
  findings:
  - added ServiceAccount/api /imagePullSecrets* * controller

- name: openshift-name-on-another-field
  install: [account]
  then: |
    add sa/api /automountServiceAccountToken true --field-manager openshift.io/image-registry-pull-secrets_service-account-controller
    add sa/api /imagePullSecrets '[{name: private}]'
  findings:
  - added ServiceAccount/api /automountServiceAccountToken medium|high controller openshift.io/*
  - added ServiceAccount/api /imagePullSecrets* medium manual kubectl-patch

- name: rancher-endpoints
  install: [service, ingress]
  then: |
    k annotate service/api field.cattle.io/publicEndpoints='[]' --field-manager rancher
    k annotate ingress/api field.cattle.io/publicEndpoints='[]' --field-manager agent

- name: rancher-name-on-a-port
  install: [service]
  then: replace service/api /spec/ports/0/targetPort 22 --field-manager rancher
  findings:
  - changed Service/api /spec/ports/0/targetPort medium manual|controller rancher

- name: rollouts-selector
  install: [service]
  then: add service/api /spec/selector/rollouts-pod-template-hash 5d8f7c9b --field-manager rollouts-controller

- name: rollouts-name-on-another-selector # a selector has one owner as a whole
  install: [service]
  then: "merge service/api 'spec: {selector: {rollouts-pod-template-hash: 5d8f7c9b, app: other}}' --field-manager rollouts-controller"
  findings:
  - changed Service/api /spec/selector/app medium controller rollouts-controller

- name: rollouts-weights
  install: [virtual-service]
  then: |
    json_patch virtualservice/api '{op: replace, path: /spec/http/0/route/0/weight, value: 80},
      {op: replace, path: /spec/http/0/route/1/weight, value: 20}' --field-manager rollouts-controller

- name: rollouts-weights-over-an-edit # it comes to own the whole list, with the edit in it
  install: [virtual-service]
  then: |
    replace virtualservice/api /spec/http/0/route/1/destination/host elsewhere
    json_patch virtualservice/api '{op: replace, path: /spec/http/0/route/0/weight, value: 80},
      {op: replace, path: /spec/http/0/route/1/weight, value: 20}' --field-manager rollouts-controller
  findings:
  - changed VirtualService/api /spec/http/0/route/1/destination/host medium|high

- name: image-under-a-trigger
  install: [deployment]
  before: &trigger |
    trigger='[{"from":{"name":"api:latest"},"fieldPath":"spec.template.spec.containers[?(@.name==\"api\")].image"}]'
    trigger=$trigger perl -pi -e 's|example.test/owner: library|image.openshift.io/triggers: \x27$ENV{trigger}\x27|' "$TEMPLATE"
  then: |
    digest=sha256:$(printf %064d 7)
    k set image deploy/api api=images.test/api@$digest proxy=images.test/proxy@$digest --field-manager openshift-controller-manager
  findings:
  - changed Deployment/api $MAIN/image info controller
  - changed Deployment/api $POD/containers/1/image high controller

- name: script-under-a-trigger
  install: [deployment]
  before: *trigger
  then: k set image deploy/api api=elsewhere.test/api@sha256:$(printf %064d 7) --field-manager nightly
  findings:
  - changed Deployment/api $MAIN/image high controller

- name: notes-beside-the-manifest
  install: [service]
  then: |
    read_record 1 | jq -c '.info.annotations = {"deployer.test/commit": "abc", "deployer.test/env": "test"}' | gzip | write_record 1
    k annotate service/api deployer.test/commit=abc deployer.test/env=production deployer.test/other=abc --field-manager helm
  findings:
  - added Service/api /metadata/annotations/deployer.test~1env low|medium
  - added Service/api /metadata/annotations/deployer.test~1other low|medium

- name: saved-from-a-console
  install: [deployment]
  then: |
    eventually resave deploy/api Mozilla '.spec.template.metadata.namespace = env.NS |
      .spec.template.spec.containers[].securityContext.readOnlyRootFilesystem = false'
  findings:
  - changed Deployment/api $MAIN/securityContext/readOnlyRootFilesystem high|medium manual

- name: baseline-enforced
  manifest: |
    {apiVersion: v1, kind: Namespace, metadata: {name: "{{ .Release.Namespace }}-a"}}
    ---
    {apiVersion: v1, kind: Namespace, metadata: {name: "{{ .Release.Namespace }}-b"}}
  then: |
    kubectl label ns/$NS-a pod-security.kubernetes.io/enforce=baseline --field-manager tenants
    kubectl label ns/$NS-b pod-security.kubernetes.io/enforce=privileged --field-manager tenants
  findings:
  - added Namespace/$NS-a /metadata/labels/*enforce info controller
  - added Namespace/$NS-b /metadata/labels/*enforce high|critical controller

- name: fields-of-an-extension-server # it records no owner for them, and is no webhook
  install: [worker]
  then: |
    merge workers/mailer 'spec: {host: mailer.apps.test, replicas: 9, image: "images.test/mail:5", suspend: true}' --field-manager server
    forget workers/mailer server
    merge workers/mailer 'spec: {alias: elsewhere.test}'
  findings:
  - added Worker/mailer /spec/host info unknown
  - added Worker/mailer /spec/replicas medium unknown
  - added Worker/mailer /spec/image high unknown
  - added Worker/mailer /spec/suspend medium unknown
  - added Worker/mailer /spec/alias medium manual kubectl-patch

- name: console-says-that-root-is-allowed
  install: [deployment, cron-job]
  before: perl -pi -e 's/runAsUser. 1000/runAsNonRoot\x3a true/' "$TEMPLATE"
  then: |
    add deploy/api $MAIN/securityContext/runAsNonRoot false
    add cronjob/remind /spec/jobTemplate$MAIN/securityContext '{runAsNonRoot: false}'
  findings:
  - added Deployment/api $MAIN/securityContext/runAsNonRoot high manual
