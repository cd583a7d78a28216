# The ground "the release asked for it", and harmful edits of the same shape.

- name: placeholders-filled
  manifest: |
    apiVersion: v1
    kind: Secret
    metadata: {name: state}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings}
    data: {endpoint: "", theme: light}
  then: |
    merge secret/state 'stringData: {session: filled-session-4471}' --field-manager portal
    merge cm/settings 'data: {endpoint: db.test}' --field-manager portal
  findings:
  - added Secret/state /data/session info controller
  - changed ConfigMap/settings /data/endpoint info controller
  hidden: [filled-session-4471]

- name: blanks-filled-without-an-author
  unpatchable: the annotation that records the fill has no author either, so the patch removes it
  manifest: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: plain, annotations: {mesh.test/inject: disabled}}, data: {endpoint: ""}}
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: asks, annotations: {mirror.test/replicate-from: a/b}}, data: {endpoint: ""}}
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: records}, data: {endpoint: ""}}
  then: |
    k annotate cm/records mirror.test/replicated-at=today
    for name in plain asks records; do
      merge cm/$name 'data: {endpoint: db.test}'
      replace cm/$name /metadata/managedFields '[{}]'
    done
  findings:
  - changed ConfigMap/plain /data/endpoint medium unknown
  - changed ConfigMap/asks /data/endpoint info unknown
  - changed ConfigMap/records /data/endpoint info unknown
  - added ConfigMap/records /metadata/annotations/* info|low unknown

- name: empty-json-filled
  manifest: |
    apiVersion: v1
    kind: Secret
    metadata: {name: registry}
    type: kubernetes.io/dockerconfigjson
    stringData: {.dockerconfigjson: '{"auths": {}}'}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings}
    data: {state: "{}", policy: '{"open": false}'}
  then: |
    merge secret/registry "stringData: {.dockerconfigjson: '{\"auths\": {\"images.test\": {}}}'}" --field-manager refresher
    merge cm/settings "data: {state: '{\"a\": 1}', policy: '{\"open\": true}'}" --field-manager refresher
  findings:
  - changed Secret/registry /data/.dockerconfigjson info controller
  - changed ConfigMap/settings /data/state info controller
  - changed ConfigMap/settings /data/policy medium controller

- name: placeholder-filled-by-a-script
  manifest: |
    apiVersion: v1
    kind: Secret
    metadata: {name: state}
  then: "merge secret/state 'stringData: {session: x}' --field-manager python-requests"
  findings:
  - added Secret/state /data/session high manual python-requests

- name: placeholder-filled-with-a-loosened-guard
  install: [deployment]
  before: perl -pi -e 's/^( *)image. images.test.proxy.*/$&\n$1securityContext\x3a {}\n$1resources\x3a {}\n$1env\x3a []/' "$TEMPLATE"
  then: |
    json_patch deploy/api "{op: add, path: $POD/containers/1/securityContext, value: {runAsUser: 0}},
      {op: add, path: $POD/containers/1/resources, value: {requests: {cpu: 10m}}},
      {op: add, path: $POD/containers/1/env, value: [{name: PROXY, value: elsewhere}]}" --field-manager tuner
  findings:
  - added Deployment/api $POD/containers/1/securityContext high controller
  - added Deployment/api $POD/containers/1/resources info controller
  - added Deployment/api $POD/containers/1/env/0 medium controller

- name: keys-that-an-annotation-names
  manifest: |
    apiVersion: v1
    kind: Secret
    metadata: {name: login, annotations: {generator.test/generate: "password, salt"}}
    stringData: {user: api}
  then: "merge secret/login 'stringData: {password: x, spare: x}' --field-manager generator"
  findings:
  - added Secret/login /data/password info controller
  - added Secret/login /data/spare high controller

- name: annotation-on-the-live-object-alone
  install: [deployment]
  then: "merge deploy/api '{metadata: {annotations: {reloader.test/pause-period: 5m}}, spec: {paused: true}}' --field-manager reloader"
  findings:
  - added Deployment/api /metadata/annotations/* info controller
  - added Deployment/api /spec/paused medium controller

- name: pause-that-an-annotation-asks-for
  install: [deployment]
  before: perl -pi -e 's{example.test/owner}{reloader.test/pause-period}' "$TEMPLATE"
  then: add deploy/api /spec/paused true --field-manager reloader
  findings:
  - added Deployment/api /spec/paused info controller

- name: secret-named-as-a-target
  install: [secret, configmap]
  manifest: |
    apiVersion: cases.test/v1
    kind: Syncer
    metadata: {name: settings}
    spec: {target: {name: login}, data: [{secretKey: fetched}]}
  then: |
    merge secret/login 'stringData: {fetched: x, spare: x, seed: x}' --field-manager syncer
    merge cm/settings 'data: {fetched: x}' --field-manager syncer
  findings:
  - added Secret/login /data/fetched info controller
  - added Secret/login /data/spare high controller
  - changed Secret/login /data/seed high controller
  - added ConfigMap/settings /data/fetched medium controller

- name: secrets-listed-as-targets
  install: [secret]
  manifest: |
    apiVersion: v1
    kind: Secret
    metadata: {name: local}
    stringData: {user: api}
    ---
    apiVersion: cases.test/v1
    kind: Syncer
    metadata: {name: settings}
    spec: {managedSecretReferences: [{secretName: login}, {secretName: local, secretNamespace: elsewhere}]}
  then: |
    merge secret/login 'stringData: {fetched: x}' --field-manager syncer
    merge secret/local 'stringData: {fetched: x}' --field-manager syncer
  findings:
  - added Secret/login /data/fetched info controller
  - added Secret/local /data/fetched high controller

- name: service-named-by-a-rollout
  install: [service]
  manifest: |
    apiVersion: cases.test/v1
    kind: Rollout
    metadata: {name: api}
    spec: {strategy: {blueGreen: {activeService: api}}}
  then: "merge service/api 'spec: {selector: {rollouts-pod-template-hash: 5d8f7c9b, app: other}}' --field-manager steerer"
  findings:
  - added Service/api /spec/selector/rollouts-pod-template-hash info controller
  - changed Service/api /spec/selector/app medium controller

- name: secret-named-as-a-source
  install: [secret]
  manifest: |
    apiVersion: cases.test/v1
    kind: Syncer
    metadata: {name: login}
    spec: {secretRef: {name: login}, secretName: login, target: {name: other}}
  then: "merge secret/login 'stringData: {fetched: x}' --field-manager syncer"
  findings:
  - added Secret/login /data/fetched high controller

- name: scaled-to-zero-as-allowed
  install: [deployment]
  manifest: |
    apiVersion: cases.test/v1
    kind: ScaledObject
    metadata: {name: api}
    spec: {scaleTargetRef: {name: api}}
  then: replace deploy/api /spec/replicas 0 --subresource scale --field-manager scaler
  findings:
  - changed Deployment/api /spec/replicas info unknown

- name: scaled-to-zero-against-a-minimum # the autoscaler that KEDA makes does not show whether zero is allowed
  install: [deployment]
  manifest: |
    apiVersion: cases.test/v1
    kind: ScaledObject
    metadata: {name: api}
    spec: {scaleTargetRef: {name: api}, minReplicaCount: 1}
  then: |
    k create -f "$CASES/manifests/autoscaler.yaml" --field-manager keda
    uid=$(k get scaledobject/api -o 'jsonpath={.metadata.uid}')
    add hpa/api /metadata/ownerReferences "[{apiVersion: cases.test/v1, kind: ScaledObject, name: api, uid: '$uid', controller: true}]"
    k scale deploy/api --replicas 0
  findings:
  - changed Deployment/api /spec/replicas medium unknown

- name: scaled-past-a-maximum
  install: [deployment]
  manifest: |
    apiVersion: cases.test/v1
    kind: Syncer
    metadata: {name: api}
    spec: {scaleTargetRef: {kind: Deployment, name: api}, maxReplicas: 5}
  then: replace deploy/api /spec/replicas 6 --field-manager scaler
  findings:
  - changed Deployment/api /spec/replicas medium controller

- name: target-whose-replicas-are-not-managed # as under a VerticalPodAutoscaler
  install: [deployment]
  manifest: |
    apiVersion: cases.test/v1
    kind: Syncer
    metadata: {name: api}
    spec: {targetRef: {kind: Deployment, name: api}}
  then: replace deploy/api /spec/replicas 0 --field-manager scaler
  findings:
  - changed Deployment/api /spec/replicas medium controller

- name: handed-to-a-canary
  install: [deployment, service]
  manifest: |
    apiVersion: cases.test/v1
    kind: Canary
    metadata: {name: api}
    spec: {targetRef: {kind: Deployment, name: api}}
  then: |
    replace deploy/api /spec/replicas 0 --field-manager promoter
    merge service/api 'spec: {selector: {app: api-primary}, ports: [{name: web, port: 8000, targetPort: 9000}]}' --field-manager promoter
    k set image deploy/api api=images.test/other --field-manager promoter
  findings:
  - changed Deployment/api /spec/replicas info
  - changed Service/api /spec/selector/app info controller
  - changed Service/api /spec/ports/0/name info controller
  - changed Service/api /spec/ports/0/targetPort info controller
  - removed Service/api /spec/ports/1 info unknown
  - changed Deployment/api $MAIN/image high controller

- name: canarys-service-pointed-elsewhere
  install: [service]
  manifest: |
    apiVersion: cases.test/v1
    kind: Canary
    metadata: {name: api}
    spec: {targetRef: {kind: Deployment, name: api}}
  then: |
    replace service/api /spec/selector/app other --field-manager promoter
    remove service/api /spec/ports/1
  findings:
  - removed Service/api /spec/ports/1 medium unknown
  - changed Service/api /spec/selector/app medium controller

- name: addresses-and-the-status
  manifest: |
    apiVersion: v1
    kind: Service
    metadata: {name: edge}
    spec: {type: LoadBalancer, ports: [{port: 443}]}
  then: |
    merge service/edge 'spec: {loadBalancerIP: 192.0.2.7, externalIPs: [192.0.2.7, 192.0.2.8]}' --field-manager balancer
    merge service/edge 'status: {loadBalancer: {ingress: [{ip: 192.0.2.7}]}}' --subresource status --field-manager balancer
  findings:
  - added Service/edge /spec/loadBalancerIP info controller
  - added Service/edge /spec/externalIPs high controller

- name: role-aggregated-without-authors
  needs: [controllers]
  manifest: |
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: "{{ .Release.Namespace }}"}
    aggregationRule: {clusterRoleSelectors: [{matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}]}
  then: |
    await clusterrole/$NS '.rules[0].verbs[0]'
    replace clusterrole/$NS /metadata/managedFields '[{}]'
