# What controllers write every day is no drift. The same controller writing anything else is, and so is
# anyone else writing the same field. A case plays a controller by using its field manager's name.

- name: autoscaled
  needs: [controllers]
  install: [deployment, autoscaler]
  before: perl -pi -e 's/minReplicas. 1/minReplicas\x3a 3/' "$TEMPLATE"
  then: await deploy/api .spec.replicas 3

- name: autoscaled-from-outside-the-release
  install: [deployment]
  then: |
    k create -f "$CASES/manifests/autoscaler.yaml"
    replace deploy/api /spec/replicas 3 --subresource scale --field-manager k3s
  findings:
  - attached HorizontalPodAutoscaler/api - medium manual kubectl-create

- name: autoscaled-custom-resource
  install: [queue, autoscaler]
  before: perl -pi -e 's{apps/v1, kind. Deployment, name. api}{cases.test/v1, kind\x3a Queue, name\x3a orders}' "$TEMPLATE"
  then: replace queues.cases.test/orders /spec/replicas 3 --subresource scale --field-manager kube-controller-manager

- name: autoscaled-but-scaled-to-zero # which an autoscaler never does, and which switches it off
  install: [deployment, autoscaler]
  then: k scale deploy/api --replicas 0
  findings:
  - changed Deployment/api /spec/replicas medium unknown - = 2 -> 0

- name: scaled-to-zero-by-keda
  install: [deployment]
  then: |
    k create --field-manager keda -f - <<YAML
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata:
      name: keda-hpa-api
      labels: {app.kubernetes.io/managed-by: keda-operator, scaledobject.keda.sh/name: api}
      ownerReferences: [{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, name: api, uid: "1", controller: true}]
    spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}}
    YAML
    replace deploy/api /spec/replicas 0 --subresource scale --field-manager keda

- name: autoscaler-of-another-workload
  install: [deployment, autoscaler]
  before: perl -pi -e 's/Deployment, name/StatefulSet, name/' "$TEMPLATE"
  then: k scale deploy/api --replicas 3
  findings:
  - changed Deployment/api /spec/replicas medium manual kubectl

- name: autoscalers-name-on-an-image
  install: [deployment, autoscaler]
  then: k set image deploy/api api=images.test/other --field-manager kube-controller-manager
  findings:
  - changed Deployment/api $MAIN/image high controller kube-controller-manager

- name: restarted
  install: [deployment]
  then: |
    k rollout restart deploy/api
    merge deploy/api 'spec: {template: {metadata: {annotations: {reloader.stakater.com/last-reloaded-from: x}}}}' --field-manager Reloader

- name: applied-unchanged
  install: [deployment, configmap]
  then: k apply -f "$TEMPLATE"

- name: volume-bound
  needs: [controllers]
  manifest: |
    apiVersion: v1
    kind: PersistentVolume
    metadata: {name: "{{ .Release.Namespace }}"}
    spec: {storageClassName: "{{ .Release.Namespace }}", accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /unused}}
    ---
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: store}
    spec: {storageClassName: "{{ .Release.Namespace }}", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  then: await pvc/store .status.phase Bound

- name: token-filled-in
  needs: [controllers]
  install: [account]
  manifest: |
    apiVersion: v1
    kind: Secret
    type: kubernetes.io/service-account-token
    metadata: {name: api-token, annotations: {kubernetes.io/service-account.name: api}}
  then: await secret/api-token .data.token

- name: control-planes-name-on-a-secret
  install: [secret]
  then: "merge secret/login 'stringData: {token: planted-token-1147}' --field-manager kube-controller-manager"
  findings:
  - added Secret/login /data/token high controller kube-controller-manager
  hidden: [planted-token-1147]

- name: role-aggregated
  needs: [controllers]
  manifest: |
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: "{{ .Release.Namespace }}"}
    aggregationRule: {clusterRoleSelectors: [{matchLabels: {kubernetes.io/bootstrapping: rbac-defaults, rbac.authorization.k8s.io/aggregate-to-view: "true"}}]}
    rules: []
  then: await clusterrole/$NS '.rules[0].verbs[0]'

- name: aggregators-name-on-a-plain-role
  manifest: |
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: "{{ .Release.Namespace }}"}
  then: "add clusterrole/$NS /rules '[{apiGroups: [\"\"], resources: [secrets], verbs: [get]}]' --field-manager clusterrole-aggregation-controller"
  findings:
  - added ClusterRole/$NS /rules* critical controller clusterrole-aggregation-controller

- name: ca-from-cert-manager
  install: [webhook]
  then: add validatingwebhookconfiguration/$NS /webhooks/0/clientConfig/caBundle Um9vdA== --field-manager cert-manager-cainjector

- name: ca-from-an-operator
  install: [webhook]
  then: add validatingwebhookconfiguration/$NS /webhooks/0/clientConfig/caBundle Um9vdA== --field-manager queue-operator

- name: ca-over-a-placeholder # a line break, from when the field could not be empty
  install: [webhook]
  before: perl -pi -e 's/^    service/    caBundle\x3a Cg==\n$&/' "$TEMPLATE"
  then: replace validatingwebhookconfiguration/$NS /webhooks/0/clientConfig/caBundle Um9vdA== --field-manager queue-operator

- name: ca-and-policy-from-certgen
  install: [webhook]
  then: |
    json_patch validatingwebhookconfiguration/$NS '{op: add, path: /webhooks/0/clientConfig/caBundle, value: Um9vdA==},
      {op: replace, path: /webhooks/0/failurePolicy, value: Fail}' --field-manager kube-webhook-certgen

- name: policy-from-istio
  install: [webhook]
  then: replace validatingwebhookconfiguration/$NS /webhooks/0/failurePolicy Fail --field-manager pilot-discovery

- name: ca-in-a-definition
  before: |
    perl -pe s/cases.test/$NS.test/ "$CASES/manifests/queue-definition.yaml" >"$TEMPLATE"
    echo "  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: x, namespace: $NS}}}}" >>"$TEMPLATE"
  then: |
    ca=$(kubectl config view --raw -o 'jsonpath={.clusters[0].cluster.certificate-authority-data}')
    add crd/queues.$NS.test /spec/conversion/webhook/clientConfig/caBundle "$ca" --field-manager cert-manager-cainjector

- name: ca-in-an-api-service # nothing serves it, so its discovery fails, which must trouble no other case
  manifest: |
    apiVersion: apiregistration.k8s.io/v1
    kind: APIService
    metadata: {name: "v1.{{ .Release.Namespace }}.test"}
    spec:
      group: "{{ .Release.Namespace }}.test"
      version: v1
      groupPriorityMinimum: 100
      versionPriority: 100
      service: {name: absent, namespace: "{{ .Release.Namespace }}"}
  then: add apiservice/v1.$NS.test /spec/caBundle Um9vdA== --field-manager cert-manager-cainjector

- name: ca-by-hand
  install: [webhook]
  then: add validatingwebhookconfiguration/$NS /webhooks/0/clientConfig/caBundle Um9vdA== --field-manager kubectl-edit
  findings:
  - added ValidatingWebhookConfiguration/$NS /webhooks/0/clientConfig/caBundle high manual kubectl-edit

- name: injectors-name-on-other-fields
  install: [webhook]
  before: perl -pi -e s/Ignore/Fail/ "$TEMPLATE"
  then: |
    json_patch validatingwebhookconfiguration/$NS '{op: replace, path: /webhooks/0/clientConfig/service/name, value: other},
      {op: replace, path: /webhooks/0/failurePolicy, value: Ignore}' --field-manager kube-webhook-certgen
  findings:
  - changed ValidatingWebhookConfiguration/$NS /webhooks/0/clientConfig/service/name high controller kube-webhook-certgen
  - changed ValidatingWebhookConfiguration/$NS /webhooks/0/failurePolicy high controller kube-webhook-certgen

- name: placeholder-certificate-filled
  manifest: |
    apiVersion: v1
    kind: Secret
    type: kubernetes.io/tls
    metadata: {name: serving}
    data: {tls.crt: "", tls.key: ""}
  then: "merge secret/serving 'stringData: {tls.crt: issued, tls.key: issued, ca.crt: issued}' --field-manager queue-operator"

- name: declared-certificate-replaced
  manifest: |
    apiVersion: v1
    kind: Secret
    type: kubernetes.io/tls
    metadata: {name: serving}
    stringData: {tls.crt: ours, tls.key: our-key-3015}
  then: "merge secret/serving 'stringData: {tls.key: their-key-6692}' --field-manager queue-operator"
  findings:
  - changed Secret/serving /data/tls.key high controller queue-operator
  hidden: [our-key-3015, their-key-6692]
