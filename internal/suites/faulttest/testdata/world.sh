# shellcheck shell=bash
# Releases whose scan takes every kind of request: records of both kinds, by list and by name; discovery and a schema;
# autoscalers; an object that is confirmed missing.
chart=$DATA/chart

kubectl create -f "$DATA/widgets.yaml"
helm4 install web "$chart" -n shop --create-namespace --labels tier=front --set 'parts={Deployment,ConfigMap}'
helm4 install api "$chart" -n shop --labels tier=back --set 'parts={Deployment,HorizontalPodAutoscaler}'
helm3 install cache "$chart" -n shop
helm3 install ledger "$chart" -n payments --create-namespace --set 'parts={Secret}'
helm3 upgrade ledger "$chart" -n payments --labels tier=back --set 'parts={Secret,NetworkPolicy}'
eventually kubectl get --raw /openapi/v3/apis/example.test/v1
helm4 install widgets "$chart" -n payments --set 'parts={Widget}'
HELM_DRIVER=configmap helm3 install agent "$chart" -n ops --create-namespace --set 'parts={ServiceAccount,ClusterRole}'

# Flux keeps a release's records in another namespace than its objects.
helm3 install remote "$chart" -n apps --create-namespace
kubectl create namespace flux-system
kubectl -n apps get secret sh.helm.release.v1.remote.v1 -o yaml | sed 's/namespace: apps/namespace: flux-system/' | kubectl create -f -
kubectl -n apps delete secret sh.helm.release.v1.remote.v1

kubectl -n shop set image deployment/web web=example.test/web:edited
kubectl -n shop patch deployment/api --subresource scale --field-manager kube-controller-manager -p '{"spec": {"replicas": 5}}'
kubectl -n payments patch secret/ledger -p '{"stringData": {"password": "edited-password"}}'
kubectl -n payments delete networkpolicy/ledger
kubectl -n payments patch widget/widgets --type merge -p '{"spec": {"size": 2}}'
kubectl -n apps patch configmap/remote -p '{"data": {"mode": "edited"}}'
kubectl create -f - <<YAML
apiVersion: v1
kind: ConfigMap
metadata:
  name: leftover
  namespace: ops
  labels: {app.kubernetes.io/managed-by: Helm}
  annotations: {meta.helm.sh/release-name: agent, meta.helm.sh/release-namespace: ops}
YAML
