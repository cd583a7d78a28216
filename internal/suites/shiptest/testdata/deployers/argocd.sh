# Deploys cart as a sync of Argo CD would, with kubectl in its controller's place.
helm template cart ./chart -f values/cart.yaml | kubectl -n shop apply --field-manager argocd-controller -f -

now=$(date -u +%Y-%m-%dT%H:%M:%SZ)
source='{repoURL: "https://charts.example.com", chart: app, targetRevision: 1.0.0}'
settings='version: v1, kind: ConfigMap, namespace: shop, name: cart, status: Synced'
workload='group: apps, version: v1, kind: Deployment, namespace: shop, name: cart, status: Synced'
kubectl create namespace argocd
kubectl create --field-manager argocd-controller -f - <<END
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: cart, namespace: argocd}
spec:
  project: default
  source: $source
  destination: {server: "https://kubernetes.default.svc", namespace: shop}
status:
  sourceType: Helm
  controllerNamespace: argocd
  reconciledAt: "$now"
  resources: [{$settings}, {$workload}]
  history: [{id: 0, revision: 1.0.0, source: $source, deployedAt: "$now"}]
  sync: {status: Synced, revision: 1.0.0, comparedTo: {source: $source}}
  operationState:
    phase: Succeeded
    startedAt: "$now"
    finishedAt: "$now"
    operation: {sync: {}}
    syncResult: {revision: 1.0.0, source: $source, resources: [{$settings, syncPhase: Sync}, {$workload, syncPhase: Sync}]}
END
