# The rows of docs/reference/peers.md. Run each in this folder, alone, after
#
#   helm install shop ./chart -n peers --create-namespace
#
# `helm uninstall` leaves what the last two change.
- name: Nothing
  run: "true"
- name: Image changed
  run: kubectl -n peers set image deployment/shop app=registry.example.com/shop:2.0
- name: ConfigMap deleted
  run: kubectl -n peers delete configmap shop
- name: "`helm upgrade --set`"
  run: helm upgrade shop ./chart -n peers --set logLevel=debug
- name: Variable added
  run: kubectl -n peers set env deployment/shop DEBUG=true
- name: Sidecar added
  run: >-
    kubectl -n peers patch deployment shop
    -p '{"spec":{"template":{"spec":{"containers":[{"name":"shell","image":"registry.example.com/shell:1.0"}]}}}}'
- name: "`hostNetwork: true` added"
  run: kubectl -n peers patch deployment shop -p '{"spec":{"template":{"spec":{"hostNetwork":true}}}}'
- name: ServiceAccount bound to `cluster-admin`
  run: kubectl create clusterrolebinding peers --clusterrole cluster-admin --serviceaccount peers:shop
- name: CRD of `crds/` edited
  run: >-
    kubectl patch crd orders.peers.example.com --type json
    -p '[{"op":"replace","path":"/spec/versions/0/schema/openAPIV3Schema/properties/count/maximum","value":99}]'
