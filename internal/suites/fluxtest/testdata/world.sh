# Each namespace holds one history. TESTDATA is this folder.
chart=$TESTDATA/chart
kubectl apply -f "$TESTDATA/definition.yaml"
kubectl wait --for condition=established -f "$TESTDATA/definition.yaml"

cat >labels <<'END'
#!/bin/sh
sed 's|^    tier: web$|&\n    helm.toolkit.fluxcd.io/name: shop\n    helm.toolkit.fluxcd.io/namespace: any|'
END
printf '#!/bin/sh\nsed s/plain/festive/\n' >festive
chmod +x labels festive

# declare_release NAMESPACE [SPEC] applies a HelmRelease as git's, and makes its namespace the current one.
declare_release() {
  namespace=$1
  kubectl apply --server-side --field-manager kustomize-controller -f - <<END
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "$1"}}
{"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": {"namespace": "$1", "name": "shop"}, "spec": {
  ${2:+$2,} "interval": "1h", "values": {"replicas": 2},
  "chart": {"spec": {"chart": "shop", "version": "1.x", "sourceRef": {"kind": "HelmRepository", "name": "charts"}}}}}
END
}
edit() { kubectl -n "$namespace" patch "$1" shop --type merge -p "$2" "${@:3}"; }
upgrade() { helm3 -n "$namespace" upgrade --install shop "$@"; }

# reconcile [FLAG...] installs the release with Flux's labels, and lists that in the status.
reconcile() {
  upgrade "$chart" --set replicas=2 --post-renderer ./labels "$@"
  local at
  at=$(helm3 -n "$namespace" get all shop --template '{{.Release.Info.LastDeployed.UTC.Format "2006-01-02T15:04:05Z"}}')
  edit helmrelease '{"status": {"storageNamespace": "'"$namespace"'", "lastAttemptedRevision": "1.0.0", "history": [
    {"name": "shop", "version": 1, "status": "deployed", "chartName": "shop", "lastDeployed": "'"$at"'"}]}}' --field-manager helm-controller
}

from_secret='"valuesFrom": [{"kind": "Secret", "name": "login", "valuesKey": "word", "targetPath": "note"}]'

# declare_values NAME VALUES applies a ConfigMap as git's.
declare_values() {
  kubectl -n "$namespace" apply --server-side --field-manager kustomize-controller -f - <<END
{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "$1", "labels": {"from": "git"}}, "data": {"values.yaml": "$2"}}
END
}
edit_values() { kubectl -n "$1" patch configmap "$2" -p '{"data": {"values.yaml": "'"$3"'"}}'; }

# These are edited at the end, so that their first revisions are older by a second or more.
for name in source-twice source-beside source-pruned; do
  declare_release $name '"valuesFrom": [{"kind": "ConfigMap", "name": "given"}]'
  if [ $name = source-twice ]; then
    declare_values given 'note: first'
    reconcile --set note=first
  else
    declare_values given 'hostNetwork: true'
    reconcile --set hostNetwork=true
  fi
done
declare_release source-bared '"valuesFrom": [{"kind": "ConfigMap", "name": "base"}, {"kind": "ConfigMap", "name": "given"}]'
declare_values base 'hostNetwork: true'
declare_values given 'hostNetwork: false'
reconcile --set hostNetwork=false

declare_release untouched "$from_secret"
kubectl -n untouched create secret generic login --from-literal word=correct-horse
reconcile --set note=correct-horse
edit configmap '{"metadata": {"labels": {"helm.toolkit.fluxcd.io/name": null}}}'

declare_release rotated "$from_secret"
kubectl -n rotated create secret generic login --from-literal word=battery-staple
reconcile --set note=purple-monkey

declare_release hotfix
reconcile
edit helmrelease '{"spec": {"suspend": true}}' --field-manager flux
upgrade "$chart" --reuse-values --set replicas=5

declare_release same-values
reconcile
upgrade "$chart" --reuse-values

declare_release post-rendered
reconcile
upgrade "$chart" --reuse-values --post-renderer ./festive

declare_release in-range
reconcile
helm3 package "$chart" --version 1.1.0
upgrade shop-1.1.0.tgz --reuse-values

declare_release preserved '"upgrade": {"preserveValues": true}'
reconcile --set tag=kept
upgrade "$chart" --reuse-values --set note=added

# by_flux REVISION... has the records say that Flux made those revisions.
by_flux() {
  for revision; do
    kubectl -n "$namespace" patch secret "sh.helm.release.v1.shop.v$revision" --type json \
      -p '[{"op": "replace", "path": "/metadata/managedFields/0/manager", "value": "helm-controller"}]'
  done
}

# Flux takes over a release, and later carries a hotfix on.
declare_release carried '"upgrade": {"preserveValues": true}'
upgrade "$chart" --set note=adopted
upgrade "$chart" --reuse-values --set replicas=2
upgrade "$chart" --reuse-values --set tag=3.0,replicas=5
upgrade "$chart" --reuse-values --set replicas=2
by_flux 2 4

# Flux's upgrade writes the ConfigMap, and fails at the Deployment.
declare_release half-done
reconcile
edit helmrelease '{"spec": {"values": {"note": "next"}}}' --field-manager kustomize-controller
upgrade "$chart" --reuse-values --set note=next,replicas=-1 && exit 1
by_flux 2

declare_release uninstalled
reconcile
helm3 -n uninstalled uninstall shop

declare_release new
declare_release remote '"kubeConfig": {"secretRef": {"name": "other"}}'

declare_release overridden
reconcile --set hostNetwork=true
edit helmrelease '{"spec": {"values": {"hostNetwork": true}}}'

declare_release ignoring '"driftDetection": {"ignore": [
  {"paths": ["/spec/replicas", "/spec/template/spec/hostNetwork", "spec"], "target": {"kind": "Deploy.*", "labelSelector": "tier=web"}},
  {"paths": [""], "target": {"name": "sho"}}]}'
reconcile
edit deployment '{"spec": {"replicas": 9, "template": {"spec": {"hostNetwork": true}}}}'
edit configmap '{"data": {"theme": "dark"}}'

declare_release deleted
reconcile
kubectl -n deleted delete configmap shop

printf '#!/bin/sh\nsed "s/hostNetwork: false/hostNetwork: true/"\n' >exposed
chmod +x exposed
declare_release beside
reconcile
upgrade "$chart" --reuse-values --set replicas=5 --post-renderer ./exposed

declare_release unread '"valuesFrom": [{"kind": "Secret", "name": "hidden"}]'
kubectl -n unread create secret generic hidden --from-literal values.yaml='note: quiet-meadow'
reconcile --set note=quiet-meadow
upgrade "$chart" --reuse-values --set hostNetwork=true

declare_release dropped
reconcile --set note=silver-otter,tag=readable

declare_release moved '"valuesFrom": [{"kind": "Secret", "name": "rest"}]'
kubectl -n moved create secret generic rest --from-literal values.yaml='{}'
reconcile --set note=amber-falcon
edit helmrelease '{"spec": {"values": {"note": "public"}}}' --field-manager kustomize-controller

declare_release unlinked
upgrade "$chart" --set note=velvet-badger
upgrade "$chart" --set note=copper-heron
by_flux 1 2
kubectl -n unlinked delete helmrelease shop
edit configmap '{"data": {"note": "edited"}}'

declare_release settings
reconcile
edit helmrelease '{"spec": {"serviceAccountName": "admin", "interval": "1h0m0s", "kubeConfig": {"secretRef": {"name": "other"}}}}' \
  --field-manager flux-client-side-apply

declare_release by-hand
reconcile
kubectl -n by-hand patch helmrelease shop --type json -p '[{"op": "replace", "path": "/metadata/managedFields", "value": [
  {"manager": "kubectl-create", "operation": "Update", "apiVersion": "helm.toolkit.fluxcd.io/v2", "fieldsType": "FieldsV1",
   "fieldsV1": {"f:spec": {"f:values": {"f:replicas": {}}}}}]}]'
edit helmrelease '{"spec": {"interval": "1h0m0s"}}' --field-manager helm-controller

# condition TYPE STATUS TIME gives the HelmRelease that one condition.
condition() {
  edit helmrelease '{"status": {"conditions": [{"type": "'"$1"'", "status": "'"$2"'", "lastTransitionTime": "'"$3"'"}]}}' \
    --field-manager helm-controller
}
declare_release stalled
reconcile
condition Stalled True 2020-01-01T00:00:00Z

declare_release unready
reconcile
condition Ready False "$(date -u +%Y-%m-%dT%H:%M:%SZ)"

# fall_behind has the spec change after Flux last saw it.
fall_behind() {
  edit helmrelease '{"status": {"observedGeneration": 1}}' --field-manager helm-controller
  edit helmrelease '{"spec": {"releaseName": "other"}}' --field-manager kustomize-controller
}
declare_release behind
reconcile
fall_behind

declare_release far-behind
reconcile
fall_behind
# The server drops an update that changes only these times.
kubectl -n far-behind get helmrelease shop -o json --show-managed-fields |
  jq '.metadata.managedFields[].time = "2020-01-01T00:00:00Z" | .metadata.labels.aged = "yes"' | kubectl replace -f -

declare_release patched
reconcile
edit helmrelease '{"spec": {"postRenderers": [{"kustomize": {"images": [{"name": "a", "newTag": "olive-heron"}]}}]}}'

declare_release relinked
reconcile
kubectl -n relinked create configmap given --from-literal values.yaml='tag: a'
edit helmrelease '{"spec": {"valuesFrom": [{"kind": "ConfigMap", "name": "given"}]}}'

# Helm's record lacks a subchart, whose helper the one chart calls, and whose object the other has.
for name in with-helper with-subchart; do
  cp -r "$TESTDATA/chart" $name
  chart=$PWD/$name
  mkdir -p $name/charts/cache/templates
  echo '{apiVersion: v2, name: cache, version: 1.0.0}' >$name/charts/cache/Chart.yaml
  echo '{{ define "size" }}{{ .Values.size }}{{ end }}' >$name/charts/cache/templates/_size.tpl
  [ $name = with-helper ] && folder=$name/templates || folder=$name/charts/cache/templates
  printf 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: cache}\ndata: {size: "{{ include "size" . }}"}\n' >$folder/cache.yaml
  declare_release $name
  reconcile
  [ $name = with-helper ] && key=size || key=cache.size
  upgrade "$chart" --reuse-values --set $key=large
done
chart=$TESTDATA/chart

# deploy_edit NAMESPACE VALUES edits the ConfigMap, and has Flux deploy that.
deploy_edit() {
  namespace=$1
  edit_values "$1" given "$2"
  upgrade "$chart" --set replicas=2 --post-renderer ./labels -f - <<<"$2"
}
deploy_edit source-twice '{hostNetwork: true}'
sleep 1
deploy_edit source-twice '{hostNetwork: true, note: second}'
by_flux 2 3
deploy_edit source-beside '{hostNetwork: true, note: second}'
by_flux 2
deploy_edit source-pruned '{hostNetwork: true, note: second}'
by_flux 2
kubectl -n source-pruned delete secret sh.helm.release.v1.shop.v1
edit_values source-bared given '{}'
