# Objects that no release declares, and that act on one.

- name: account-bound-by-hand
  install: [account, rbac]
  then: |
    kubectl create namespace $NS-b
    k create rolebinding by-user --clusterrole edit --user system:serviceaccount:$NS:api
    kubectl create rolebinding from-afar --clusterrole view --serviceaccount $NS:api --namespace $NS-b
    k create rolebinding lent --role api --user visitor
    k create rolebinding unrelated --clusterrole edit --group system:serviceaccounts:$NS --serviceaccount $NS-b:api
  findings:
  - attached RoleBinding/by-user - high manual kubectl-create
  - attached RoleBinding/from-afar - high manual kubectl-create
  - attached RoleBinding/lent - high manual kubectl-create

- name: account-bound-by-automation
  install: [account]
  then: |
    kubectl create clusterrole $NS --verb '*' --resource '*'
    kubectl create clusterrolebinding $NS-all --clusterrole $NS --serviceaccount $NS:api --field-manager gitops
    kubectl create clusterrolebinding $NS-view --clusterrole view --serviceaccount $NS:api --field-manager gitops
    owner="[{apiVersion: v1, kind: ServiceAccount, name: api, uid: '$(k get sa/api -o 'jsonpath={.metadata.uid}')', controller: true}]"
    for role in view cluster-admin; do
      k create rolebinding owned-$role --clusterrole $role --serviceaccount $NS:api --field-manager operator
      add rolebinding/owned-$role /metadata/ownerReferences "$owner" --field-manager operator
    done
  findings:
  - attached ClusterRoleBinding/$NS-all - critical controller gitops
  - attached ClusterRoleBinding/$NS-view - info controller gitops
  - attached RoleBinding/owned-cluster-admin - critical controller operator
  checks: [admin-binding-attached, object-attached]

- name: token-issued-by-hand
  needs: [controllers]
  install: [account]
  then: |
    k create -f - <<<'{"apiVersion": "v1", "kind": "Secret", "type": "kubernetes.io/service-account-token",
      "metadata": {"name": "forever", "annotations": {"kubernetes.io/service-account.name": "api"}}}'
    await secret/forever .data.token
  findings:
  - attached Secret/forever - high manual kubectl-create

- name: policies-by-hand
  install: [deployment]
  then: |
    policy() { k create -f - <<<$'---\n'"{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: $1}, spec: {$2}}"; }
    policy allows 'podSelector: {matchExpressions: [{key: app, operator: In, values: [api]}]}, egress: [{}]'
    policy denies 'podSelector: {matchLabels: {app: api}}'
    policy others 'podSelector: {matchLabels: {app: other}}, ingress: [{}]'
    policy all 'podSelector: {}, ingress: [{}]'
    policy platform 'podSelector: {matchExpressions: [{key: app, operator: Exists}]}, egress: [{}]'
    policy nearly-all 'podSelector: {matchExpressions: [{key: quarantined, operator: DoesNotExist}]}, ingress: [{}]'
  findings:
  - attached NetworkPolicy/allows - high manual

- name: published-by-hand
  install: [deployment, service]
  then: |
    k expose deploy/api --name back-door --type NodePort --port 9000 --selector app=api,pod-template-hash=5d8f7c9b
    k create ingress fallback --default-backend api:8000
    k create ingress others --default-backend other:8000
    kubectl create namespace $NS-b
    kubectl create --namespace $NS-b -f - <<YAML
    apiVersion: gateway.networking.k8s.io/v1
    kind: HTTPRoute
    metadata: {name: from-afar}
    spec: {rules: [{backendRefs: [{name: api, namespace: $NS}]}]}
    YAML
  findings:
  - attached Service/back-door - high manual kubectl-expose
  - attached Ingress/fallback - high manual
  - attached HTTPRoute/from-afar - high manual
  says: acts on Deployment

- name: binding-of-a-hook-or-another-release
  install: [account]
  manifest: |
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: tester, annotations: {helm.sh/hook: test}}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
    subjects: [{kind: ServiceAccount, name: api}]
  then: |
    helm test app
    k create rolebinding neighbour --clusterrole view --serviceaccount $NS:api --dry-run=client -o yaml >"$TEMPLATE"
    helm install neighbour "$CHART"

- name: admin-binding-behind-markers
  install: [account]
  then: |
    kubectl create clusterrolebinding $NS --clusterrole cluster-admin --serviceaccount $NS:api
    kubectl annotate clusterrolebinding/$NS meta.helm.sh/release-name=gone
  findings:
  - attached ClusterRoleBinding/$NS - critical manual kubectl-create

- name: attached-behind-copied-markers
  install: [account, deployment, service]
  then: |
    k get service/api -o json | jq '.metadata |= {name: "debug", labels, annotations} | .spec |= {selector, ports}' | k create -f -
    k create ingress kept --default-backend api:8000 --annotation helm.sh/resource-policy=keep
    mark ingress/kept
    k create ingress orphan --default-backend api:8000
    mark ingress/orphan gone
    k create ingress others --default-backend other:8000
    mark ingress/others
  findings:
  - unlisted Service/debug - high manual kubectl-create
  - unlisted Ingress/kept - high manual
  - unlisted Ingress/orphan - high manual
  - unlisted Ingress/others - medium manual
  checks: [object-attached, object-unlisted]
  says: It acts on Service

- name: token-behind-copied-markers
  install: [account]
  then: |
    k create -f - <<<'{"apiVersion": "v1", "kind": "Secret", "type": "kubernetes.io/service-account-token",
      "metadata": {"name": "forever", "annotations": {"kubernetes.io/service-account.name": "api"}}}'
    mark secret/forever
  findings:
  - unlisted Secret/forever - high manual
