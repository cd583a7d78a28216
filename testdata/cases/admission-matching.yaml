# A webhook or a policy accounts for a change only if the server would have shown it the object.

- name: policy-changes-a-webhook
  needs: [kubernetes-1.34]
  install: [webhook]
  before: |
    match_everything_at_admission ".objectSelector.matchLabels.case = \"$NS\""
    perl -pi -e "s/^metadata:/metadata:\n  labels: {case: $NS}/" "$TEMPLATE"
    kubectl create -f - <<YAML
    apiVersion: admissionregistration.k8s.io/v1beta1
    kind: MutatingAdmissionPolicy
    metadata: {name: $NS}
    spec:
      matchConstraints:
        resourceRules:
        - {operations: [CREATE], apiGroups: [admissionregistration.k8s.io], apiVersions: [v1], resources: [validatingwebhookconfigurations]}
        objectSelector: {matchLabels: {case: $NS}}
      reinvocationPolicy: Never
      mutations: [{patchType: JSONPatch, jsonPatch: {expression: '[JSONPatch{op: "add", path: "/metadata/labels/team", value: "platform"}]'}}]
    ---
    apiVersion: admissionregistration.k8s.io/v1beta1
    kind: MutatingAdmissionPolicyBinding
    metadata: {name: $NS}
    spec: {policyName: $NS}
    YAML
    is_labelled() { [[ $(helm template "$CHART" | k create --dry-run=server -o yaml -f -) == *"team: platform"* ]]; }
    eventually is_labelled
  findings:
  - added ValidatingWebhookConfiguration/$NS /metadata/labels/team info admission
  admitted: MutatingAdmissionPolicy/$NS

- name: webhook-never-sees-a-webhook # the record stands in for an edit under Helm's name
  install: [webhook]
  before: |
    match_everything_at_admission ".objectSelector.matchLabels.case = \"$NS\""
    perl -pi -e "s/^metadata:/metadata:\n  labels: {case: $NS, team: platform}/" "$TEMPLATE"
  then: read_record 1 | jq -c '.manifest |= sub("platform"; "shop")' | gzip | write_record 1
  findings:
  - changed ValidatingWebhookConfiguration/$NS /metadata/labels/team * unknown helm

- name: exclusion-of-another-operation
  needs: [kubernetes-1.34]
  install: [deployment]
  before: |
    mutate_at_admission 'JSONPatch{op: "add", path: "/spec/template/spec/priorityClassName", value: "tenant"}' 'Name: tenant'
    add mutatingadmissionpolicy/$NS /spec/matchConstraints/excludeResourceRules \
      '[{operations: [UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [deployments]}]'
    replace mutatingadmissionpolicy/$NS /spec/mutations/0/jsonPatch/expression \
      "'[JSONPatch{op: \"add\", path: \"$POD/priorityClassName\", value: \"guest\"}]'"
    eventually is_mutated 'Name: guest' # so the server has the exclusion too
  findings:
  - added Deployment/api $POD/priorityClassName info admission
  admitted: MutatingAdmissionPolicy/$NS

- name: exclusion-of-the-same-operation
  needs: [kubernetes-1.34]
  install: [deployment]
  before: |
    mutate_at_admission 'JSONPatch{op: "add", path: "/spec/template/spec/priorityClassName", value: "tenant"}' 'Name: tenant'
    add mutatingadmissionpolicybinding/$NS /spec/matchResources \
      '{excludeResourceRules: [{operations: [CREATE], apiGroups: [apps], apiVersions: [v1], resources: [deployments]}]}'
    eventually fails is_mutated 'Name: tenant'
  then: |
    add deploy/api $POD/priorityClassName tenant
    entries=$(k get deploy/api -o json --show-managed-fields | jq -c '[.metadata.managedFields[] | select(.manager != "kubectl-patch")]')
    replace deploy/api /metadata/managedFields "$entries"
  findings:
  - added Deployment/api $POD/priorityClassName medium unknown -
