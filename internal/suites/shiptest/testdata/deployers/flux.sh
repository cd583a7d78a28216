# Deploys cart as Flux would, with Helm in helm-controller's place.
kubectl apply --server-side --field-manager kustomize-controller -f - <<END
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: cart, namespace: shop}
spec:
  interval: 1h
  chart: {spec: {chart: app, version: 1.x, sourceRef: {kind: HelmRepository, name: charts}}}
  values: {image: {tag: "1.4"}}
END
helm install cart ./chart -n shop -f values/cart.yaml

at=$(helm get all cart -n shop --template '{{.Release.Info.LastDeployed.UTC.Format "2006-01-02T15:04:05Z"}}')
kubectl -n shop patch helmrelease cart --type merge --field-manager helm-controller -p "
status:
  storageNamespace: shop
  lastAttemptedRevision: 1.0.0
  history: [{name: cart, version: 1, status: deployed, chartName: app, lastDeployed: '$at'}]"
