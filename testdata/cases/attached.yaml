# Objects that no release declares, and that act on one.

- name: account-bound-by-hand
  install: [account, rbac]
  then: |
    kubectl create namespace $NS-b
    k create rolebinding by-user --clusterrole edit --user system:serviceaccount:$NS:api
    kubectl create rolebinding from-afar --clusterrole view --serviceaccount $NS:api --namespace $NS-b
    k create rolebinding lent --role api --user visitor
    k create rolebinding unrelated --clusterrole edit --group system:serviceaccounts:$NS-b --serviceaccount $NS-b:api
  findings:
  - attached RoleBinding/by-user - high manual kubectl-create
  - attached RoleBinding/from-afar - high manual kubectl-create
  - attached RoleBinding/lent - high manual kubectl-create

- name: account-bound-by-automation
  install: [account]
  then: |
    kubectl create clusterrole $NS --verb '*' --resource '*'
    kubectl create clusterrolebinding $NS-all --clusterrole $NS --serviceaccount $NS:api --field-manager gitops
    kubectl create clusterrolebinding $NS-view --clusterrole view --serviceaccount $NS:api --field-manager argocd-controller
    kubectl create clusterrolebinding $NS-other --clusterrole view --serviceaccount $NS:api --field-manager gitops
    owner="[{apiVersion: v1, kind: ServiceAccount, name: api, uid: '$(k get sa/api -o 'jsonpath={.metadata.uid}')', controller: true}]"
    for role in view cluster-admin; do
      k create rolebinding owned-$role --clusterrole $role --serviceaccount $NS:api --field-manager operator
      add rolebinding/owned-$role /metadata/ownerReferences "$owner" --field-manager operator
    done
  findings:
  - attached ClusterRoleBinding/$NS-all - critical controller gitops
  - attached ClusterRoleBinding/$NS-view - info controller argocd-controller
  - attached ClusterRoleBinding/$NS-other - high controller gitops
  - attached RoleBinding/owned-cluster-admin - critical controller operator
  checks: [admin-binding-attached, object-attached]

- name: operators-objects-redirected-by-hand
  install: [account, deployment]
  then: |
    owner="[{apiVersion: v1, kind: ServiceAccount, name: api, uid: '$(k get sa/api -o 'jsonpath={.metadata.uid}')', controller: true}]"
    make() { # KIND NAME ARGUMENTS
      k create $1 $2 "${@:3}" --field-manager operator
      add $1/$2 /metadata/ownerReferences "$owner" --field-manager operator
    }
    make rolebinding widened --clusterrole edit --user visitor
    make rolebinding marked --clusterrole edit --user visitor
    mark rolebinding/marked
    k set subject rolebinding widened marked --serviceaccount $NS:api
    make rolebinding labelled --clusterrole edit --serviceaccount $NS:api
    k label rolebinding/labelled team=shop
    k expose deploy/api --name tuned --port 9000 --field-manager operator
    add service/tuned /metadata/ownerReferences "$owner" --field-manager operator
    merge service/tuned 'spec: {sessionAffinity: ClientIP}'
  findings:
  - attached RoleBinding/widened - high manual kubectl-set
  - attached RoleBinding/marked - high manual kubectl-set

# A binding that lets system:serviceaccounts or system:authenticated write would be attached to the releases of all other
# cases too, so the tests of package sweep have those.
- name: account-bound-through-a-group
  install: [account]
  then: |
    group=system:serviceaccounts:$NS
    bind() { k create role $1 "${@:3}" && k create rolebinding $1 --role $1 --group $2; }
    bind writes $group --verb patch --resource deployments
    bind reads-secrets $group --verb list --resource secrets
    bind reads $group --verb get,list,watch --resource pods,configmaps
    bind reviews $group --verb create --resource localsubjectaccessreviews
    bind all-accounts-read system:serviceaccounts --verb get --resource configmaps
    bind everyone-reads system:authenticated --verb get --resource configmaps
    k create rolebinding no-such-role --role absent --group $group
    k create rolebinding user-of-that-name --role writes --user $group
    kubectl create clusterrolebinding $NS --clusterrole cluster-admin --group $group
  findings:
  - attached RoleBinding/writes - high manual kubectl-create
  - attached RoleBinding/reads-secrets - high manual kubectl-create
  - attached ClusterRoleBinding/$NS - critical manual kubectl-create

- name: group-may-use-security-constraints
  install: [account]
  then: |
    bind() { # NAME GROUP CONSTRAINTS
      k create -f - <<<$'---\n'"{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: $1},
        rules: [{apiGroups: [security.openshift.io], verbs: [use], resources: [securitycontextconstraints], resourceNames: [$3]}]}"
      k create rolebinding $1 --role $1 --group $2
    }
    bind privileged system:serviceaccounts:$NS privileged
    bind also-anyuid system:serviceaccounts:$NS 'restricted-v2, anyuid'
    bind any system:serviceaccounts:$NS ''
    bind restricted system:serviceaccounts:$NS restricted-v2
    bind everyone-restricted system:authenticated 'restricted, restricted-v2'
  findings:
  - attached RoleBinding/privileged - high manual kubectl-create
  - attached RoleBinding/also-anyuid - high manual kubectl-create
  - attached RoleBinding/any - high manual kubectl-create

- name: account-may-bind-by-name
  install: [account]
  then: |
    grant() { # NAME VERB ROLE
      kubectl create clusterrole $NS-$1 --verb $2 --resource clusterroles --resource-name $3
      kubectl create clusterrolebinding $NS-$1 --clusterrole $NS-$1 --serviceaccount $NS:api
    }
    kubectl create clusterrole $NS-all --verb '*' --resource '*'
    grant admin bind cluster-admin
    grant its-like escalate $NS-all
    grant viewer bind view
    k create rolebinding here --clusterrole $NS-admin --serviceaccount $NS:api
  findings:
  - attached ClusterRoleBinding/$NS-admin - critical manual
  - attached ClusterRoleBinding/$NS-its-like - critical manual
  - attached ClusterRoleBinding/$NS-viewer - high manual
  - attached RoleBinding/here - critical manual

- name: account-may-impersonate-by-name
  install: [account]
  then: |
    grant() { # NAME RESOURCES NAMES
      kubectl create -f - <<<$'---\n'"{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: $NS-$1},
        rules: [{apiGroups: [''], verbs: [impersonate], resources: [$2], resourceNames: [$3]}]}"
      kubectl create clusterrolebinding $NS-$1 --clusterrole $NS-$1 --serviceaccount $NS:api
    }
    grant masters 'users, groups' 'visitor, "system:masters"'
    grant guests 'users, groups' 'visitor, guests'
    grant user-of-that-name users '"system:masters"'
    k create rolebinding here --clusterrole $NS-masters --serviceaccount $NS:api
  findings:
  - attached ClusterRoleBinding/$NS-masters - critical manual
  - attached ClusterRoleBinding/$NS-guests - high manual
  - attached ClusterRoleBinding/$NS-user-of-that-name - high manual
  - attached RoleBinding/here - high manual

- name: token-issued-by-hand
  needs: [controllers]
  install: [account]
  then: |
    k create -f - <<<'{"apiVersion": "v1", "kind": "Secret", "type": "kubernetes.io/service-account-token",
      "metadata": {"name": "forever", "annotations": {"kubernetes.io/service-account.name": "api"}}}'
    await secret/forever .data.token
    k create secret generic plain
    k annotate secret/plain kubernetes.io/service-account.name=api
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
    policy all-spelled-out 'podSelector: {matchLabels: {}, matchExpressions: []}, ingress: [{}]'
    policy exists 'podSelector: {matchExpressions: [{key: app, operator: Exists}]}, egress: [{}]'
    policy nearly-all 'podSelector: {matchExpressions: [{key: quarantined, operator: DoesNotExist}]}, ingress: [{}]'
    policy not-in 'podSelector: {matchExpressions: [{key: app, operator: NotIn, values: [other]}]}, ingress: [{}]'
    policy all-others 'podSelector: {matchExpressions: [{key: app, operator: NotIn, values: [api]}]}, ingress: [{}]'
    policy hashed 'podSelector: {matchLabels: {app: api}, matchExpressions: [{key: pod-template-hash, operator: Exists}]}, ingress: [{}]'
    policy egress-off 'podSelector: {matchLabels: {app: api}}, policyTypes: [Ingress], egress: [{}]'
    policy ingress-off 'podSelector: {matchLabels: {app: api}}, policyTypes: [Egress], ingress: [{}]'
    policy egress-on 'podSelector: {matchLabels: {app: api}}, policyTypes: [Egress], ingress: [{}], egress: [{}]'
  findings:
  - attached NetworkPolicy/allows - high manual
  - attached NetworkPolicy/exists - high manual
  - attached NetworkPolicy/nearly-all - high manual
  - attached NetworkPolicy/not-in - high manual
  - attached NetworkPolicy/hashed - high manual
  - attached NetworkPolicy/egress-on - high manual

- name: policy-for-pods-without-labels
  install: [job]
  then: |
    k create -f - <<YAML
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: unlabelled}
    spec: {podSelector: {matchExpressions: [{key: app, operator: DoesNotExist}]}, egress: [{}]}
    YAML
  findings:
  - attached NetworkPolicy/unlabelled - high manual

- name: published-by-hand
  install: [deployment, service]
  then: |
    k expose deploy/api --name back-door --type NodePort --port 9000 --selector app=api,pod-template-hash=5d8f7c9b
    k create ingress fallback --default-backend api:8000
    k create ingress others --default-backend other:8000
  findings:
  - attached Service/back-door - high manual kubectl-expose
  - attached Ingress/fallback - high manual
  says: acts on Deployment

- name: routes-of-every-kind
  install: [service]
  then: |
    route() { k create -f - <<<$'---\n'"{apiVersion: $1, kind: $2, metadata: {name: $3}, spec: {$4}}"; }
    gateway=gateway.networking.k8s.io
    route $gateway/v1 GRPCRoute grpc 'parentRefs: [{name: edge}], rules: [{backendRefs: [{name: api}]}]'
    route $gateway/v1 GRPCRoute mirror 'parentRefs: [{name: edge}], rules: [{backendRefs: [{name: other, filters: [{requestMirror: {backendRef: {name: api}}}]}]}]'
    route $gateway/v1alpha3 TLSRoute tls 'parentRefs: [{name: edge}], rules: [{backendRefs: [{name: api}]}]'
    route $gateway/v1alpha2 TCPRoute tcp 'parentRefs: [{name: edge}], rules: [{backendRefs: [{name: api}]}]'
    route $gateway/v1alpha2 UDPRoute udp 'parentRefs: [{name: edge}], rules: [{backendRefs: [{name: api}]}]'
    route $gateway/v1 HTTPRoute core-group 'parentRefs: [{name: edge}], rules: [{backendRefs: [{group: "", kind: Service, name: api}]}]'
    route $gateway/v1 HTTPRoute other-group 'parentRefs: [{name: edge}], rules: [{backendRefs: [{group: serving.knative.dev, kind: Service, name: api}]}]'
    route route.openshift.io/v1 Route main 'to: {kind: Service, name: api}'
    route route.openshift.io/v1 Route alternate 'to: {kind: Service, name: other}, alternateBackends: [{kind: Service, name: api}]'
    route route.openshift.io/v1 Route others 'to: {kind: Service, name: other}'
  findings:
  - attached GRPCRoute/grpc - high manual
  - attached GRPCRoute/mirror - high manual
  - attached TLSRoute/tls - high manual
  - attached TCPRoute/tcp - high manual
  - attached UDPRoute/udp - high manual
  - attached HTTPRoute/core-group - high manual
  - attached Route/main - high manual
  - attached Route/alternate - high manual

- name: published-to-no-effect
  install: [deployment, service]
  then: |
    create() { k create -f - <<<$'---\n'"{apiVersion: $1, kind: $2, metadata: {name: $3}, spec: {$4}}"; }
    create v1 Service alias 'type: ExternalName, externalName: example.test, selector: {app: api}'
    create v1 Service headless 'clusterIP: None, selector: {app: api}'
    create gateway.networking.k8s.io/v1 HTTPRoute default-parents 'useDefaultGateways: All, rules: [{backendRefs: [{name: api}]}]'
  findings:
  - attached Service/headless - high manual
  - attached HTTPRoute/default-parents - high manual

- name: mesh-routes
  install: [service]
  then: |
    route() { # KIND NAMESPACE NAME PARENT
      kubectl create -f - <<<$'---\n'"{apiVersion: gateway.networking.k8s.io/v1, kind: $1, metadata: {namespace: $2, name: $3},
        spec: {parentRefs: [{$4}], rules: [{backendRefs: [{name: other}]}]}}"
    }
    kubectl create namespace $NS-b
    route HTTPRoute $NS http 'group: "", kind: Service, name: api'
    route GRPCRoute $NS grpc 'group: core, kind: Service, name: api'
    route HTTPRoute $NS-b of-a-client "group: '', kind: Service, name: api, namespace: $NS"
    route HTTPRoute $NS others 'group: "", kind: Service, name: other'
    route HTTPRoute $NS gateway-of-that-name 'name: api'
  findings:
  - attached HTTPRoute/http - high manual
  - attached GRPCRoute/grpc - high manual
  - attached HTTPRoute/of-a-client - high manual

- name: routes-from-other-namespaces
  install: [service]
  then: |
    create() { kubectl create -f - <<<$'---\n'"{apiVersion: gateway.networking.k8s.io/$1, kind: $2, metadata: {namespace: $3, name: $4}, spec: {$5}}"; }
    route() { create v1 $1 $2 $3 "parentRefs: [{name: edge}], rules: [{backendRefs: [{name: api, namespace: $NS}]}]"; }
    grant() { # IN FROM [SERVICE]
      create v1beta1 ReferenceGrant $1 $2 "from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: $2}],
        to: [{group: '', kind: Service${3:+, name: $3}}]"
    }
    for name in any named misnamed misplaced; do
      kubectl create namespace $NS-$name
      route HTTPRoute $NS-$name $name
    done
    route GRPCRoute $NS-any of-another-kind
    grant $NS $NS-any
    grant $NS $NS-named api
    grant $NS $NS-misnamed other
    grant $NS-misplaced $NS-misplaced
  findings:
  - attached HTTPRoute/any - high manual
  - attached HTTPRoute/named - high manual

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
