# shellcheck shell=bash
# The commands of a case. It is given:
#   $NS     its namespace           $HELM   helm3 or helm4      $CHART  its chart      $CASES  this folder
#   $POD    the JSON Pointer of a workload's pod spec           $MAIN   that of its first container

TEMPLATE=$CHART/templates/objects.yaml

k() { kubectl --namespace "$NS" "$@"; }
helm() { "$HELM" --namespace "$NS" "$@"; }
# Succeeds if a command fails.
fails() { if "$@"; then echo "should have failed: $*" >&2; return 1; fi; }

# Edits by kubectl patch. Values are YAML, and further arguments go to kubectl.
json_patch() { k patch "$1" --type json --patch "[$2]" "${@:3}"; }
add() { json_patch "$1" "{op: add, path: '$2', value: $3}" "${@:4}"; }         # OBJECT POINTER VALUE
replace() { json_patch "$1" "{op: replace, path: '$2', value: $3}" "${@:4}"; } # OBJECT POINTER VALUE
remove() { json_patch "$1" "{op: remove, path: '$2'}" "${@:3}"; }              # OBJECT POINTER
move() { json_patch "$1" "{op: move, from: '$2', path: '$3'}" "${@:4}"; }      # OBJECT FROM TO
merge() { k patch "$1" --type merge --patch $'---\n'"$2" "${@:3}"; }           # OBJECT PATCH

# Waits until a field exists, or has a value.
await() { k wait "$1" --for "jsonpath={$2}${3:+=$3}" --timeout 2m; } # OBJECT JSONPATH [VALUE]

mark() { # OBJECT [RELEASE]: give it Helm's ownership markers
  merge "$1" "metadata: {labels: {app.kubernetes.io/managed-by: Helm},
    annotations: {meta.helm.sh/release-name: ${2:-app}, meta.helm.sh/release-namespace: $NS}}"
}

# Upgrades to the case's first template as a Perl program, such as s/a/b/, rewrites it.
upgrade() { # PROGRAM [HELM_FLAG...]
  [[ -f first.yaml ]] || cp "$TEMPLATE" first.yaml
  perl -0777 -pe "$1" first.yaml >"$TEMPLATE"
  helm upgrade app "$CHART" "${@:2}"
}

# Kills Helm while it waits for pods, which never come, so that the revision stays pending.
interrupt() { # install|upgrade|rollback REVISION CONDITION...
  local source=$CHART
  [[ $1 != rollback ]] || source=1
  "$HELM" --namespace "$NS" "$1" app "$source" --wait --timeout 10m >&2 &
  eventually k get "secret/sh.helm.release.v1.app.v$2"
  eventually "${@:3}"
  kill -9 $!
}

# Print and replace the record of a REVISION. The first gives JSON, and the second takes gzipped JSON.
read_record() { k get "secret/sh.helm.release.v1.app.v$1" -o 'jsonpath={.data.release}' | base64 -d | base64 -d | gunzip; }
write_record() { merge "secret/sh.helm.release.v1.app.v$1" "stringData: {release: '$(base64 | tr -d '\n')'}"; }

set_status() { # REVISION STATUS
  read_record "$1" | jq -c --arg status "$2" '.info.status = $status' | gzip | write_record "$1"
  k label "secret/sh.helm.release.v1.app.v$1" "status=$2" --overwrite
}

backdate() { # REVISION: to the first of January 2020
  read_record "$1" | jq -c '.info.last_deployed = "2020-01-01T00:00:00Z"' | gzip | write_record "$1"
  k label "secret/sh.helm.release.v1.app.v$1" createdAt=1577836800 modifiedAt=1577836800 --overwrite
}

# Defines the kind Queue in another API group than cases.test, and waits until it is served.
define_queues() { # GROUP [JQ_PROGRAM]
  kubectl create --dry-run=client -o json -f "$CASES/manifests/queue-definition.yaml" |
    jq --arg group "$1" '.spec.group = $group | .metadata.name = "queues." + $group | '"${2:-.}" | kubectl create -f -
  eventually kubectl get "queues.$1"
}

# Has the API server apply JSON Patch operations, written in CEL, to each Deployment that is created in the namespace.
mutate_at_admission() { # OPERATIONS TEXT_THAT_THEY_ADD
  kubectl create -f - <<YAML
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: $NS}
spec:
  matchConstraints:
    resourceRules: [{operations: [CREATE], apiGroups: [apps], apiVersions: ["*"], resources: [deployments]}]
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: $NS}}
  reinvocationPolicy: Never
  mutations: [{patchType: JSONPatch, jsonPatch: {expression: '[$1]'}}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: $NS}
spec: {policyName: $NS}
YAML
  eventually is_mutated "$2"
}
is_mutated() { [[ $(k create --dry-run=server -o yaml -f "$CASES/manifests/deployment.yaml") == *"$1"* ]]; }

# Gives the namespace a mutating webhook that matches every object, and changes none: nothing answers it.
match_everything_at_admission() { # [JQ_PROGRAM]
  kubectl get mutatingwebhookconfiguration/bystander -o json | jq --arg ns "$NS" '.metadata = {name: $ns} | .webhooks[0] |= (. + {
    failurePolicy: "Ignore", namespaceSelector: {matchLabels: {"kubernetes.io/metadata.name": $ns}},
    rules: [{operations: ["*"], apiGroups: ["*"], apiVersions: ["*"], resources: ["*"]}]} | '"${1:-.})" | kubectl create -f -
}

# Updates a whole object as an operator does, after a jq program has changed it.
resave() { k get "$1" -o json | jq "$3" | k replace -f - --field-manager "$2"; } # OBJECT MANAGER JQ_PROGRAM

# Deletes a manager's entry of managedFields, so that its fields have no owner, as those of a webhook have none.
forget() { # OBJECT MANAGER
  replace "$1" /metadata/managedFields "$(k get "$1" -o json --show-managed-fields | jq -c --arg name "$2" '[.metadata.managedFields[] | select(.manager != $name)]')"
}

# Copies objects, with their labels and annotations, from one namespace into another.
copy() { # FROM TO MANAGER OBJECT...
  kubectl get --namespace "$1" -o json "${@:4}" | jq '(.items[]? // .) | .metadata |= {name, labels, annotations}' |
    kubectl create --namespace "$2" --field-manager "$3" -f -
}

# Writes the kind Queue, in a group of the case's own, into the chart's crds folder.
ship_queues() { # [GROUP_PREFIX [JQ_PROGRAM]]
  mkdir -p "$CHART/crds"
  kubectl create --dry-run=client -o json -f "$CASES/manifests/queue-definition.yaml" |
    jq --arg group "${1:-}$NS.test" '.spec.group = $group | .metadata.name = "queues." + $group | '"${2:-.}" >"$CHART/crds/${1:-}queues.json"
}

# A jq program for ship_queues that adds a field, and the JSON Pointer of the fields of a Queue in its definition.
export WITH_COLOUR='.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.colour = {type: "string"}'
export QUEUE_FIELDS=/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties
