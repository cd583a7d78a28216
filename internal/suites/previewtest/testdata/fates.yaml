# Each case is one object: as installed (old), as edited (a JSON Patch, or deleted), and as the next chart has it (new; the
# same if left out, and gone if null). For each field that drifts it gives the fate under Helm 3 and under Helm 4.
# "declared" is kept, and in the new chart.
- name: edited
  kind: v1/ConfigMap
  old: {data: {a: "1", b: "1", c: "1", d: "1", e: "1"}}
  new: {data: {a: "1", b: "2", c: hand, e: "1"}}
  edit: [{op: replace, path: /data, value: {a: hand, b: hand, c: hand, d: hand, f: hand}}]
  fates:
    data.a: [overwritten, conflict]
    data.b: [overwritten, conflict]
    data.c: [declared, declared]
    data.d: [overwritten, kept]
    data.e: [overwritten, overwritten]
    data.f: [kept, kept]
- name: added-then-declared
  kind: v1/ConfigMap
  old: {data: {gone: "1"}}
  new: {data: {same: hand, other: chart}}
  edit: [{op: replace, path: /data, value: {same: hand, other: hand}}]
  fates:
    data.gone: [declared, declared]
    data.same: [declared, declared]
    data.other: [overwritten, conflict]
- name: missing
  kind: v1/ConfigMap
  old: {data: {a: "1"}}
  delete: true
  fates: {"": [overwritten, overwritten]}
- name: missing-and-dropped
  kind: v1/ConfigMap
  old: {data: {a: "1"}}
  new: null
  delete: true
  fates: {"": [declared, declared]}
- name: dropped
  kind: v1/ConfigMap
  old: {data: {a: "1"}}
  new: null
  edit: [{op: replace, path: /data/a, value: hand}]
  fates: {data.a: [overwritten, overwritten]}
- name: string-data
  kind: v1/Secret
  old: {stringData: {a: first}}
  edit: [{op: replace, path: /data, value: {a: aGFuZA==, b: aGFuZA==}}]
  fates:
    data.a: [overwritten, overwritten]
    data.b: [kept, kept]
- name: workload
  kind: apps/v1/Deployment
  old:
    spec:
      replicas: 2
      selector: &selector {matchLabels: {app: web}}
      template:
        metadata: &pod {labels: {app: web}}
        spec:
          tolerations: [{key: a, operator: Exists}]
          containers:
          - {name: web, image: "web:1", args: [one, two], env: [{name: A, value: a}, {name: B, value: b}], ports: [{containerPort: 80}]}
  new:
    spec:
      replicas: 2
      selector: *selector
      template:
        metadata: *pod
        spec:
          tolerations: [{key: a, operator: Exists}]
          securityContext: {fsGroup: 5}
          containers:
          - {name: web, image: "web:2", args: [one, two], env: [{name: A, value: a}, {name: B, value: b}, {name: NEW, value: new}], ports: [{containerPort: 80}]}
  edit:
  - {op: replace, path: /spec/replicas, value: 5}
  - {op: add, path: /spec/template/spec/hostNetwork, value: true}
  - {op: add, path: /spec/template/spec/securityContext/runAsUser, value: 7}
  - {op: add, path: /spec/template/spec/tolerations/-, value: {key: b, operator: Exists}}
  - {op: replace, path: /spec/template/spec/containers/0/image, value: "web:hotfix"}
  - {op: remove, path: /spec/template/spec/containers/0/args/0}
  - {op: remove, path: /spec/template/spec/containers/0/env/0}
  - {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: DEBUG, value: "1"}}
  - {op: add, path: /spec/template/spec/containers/0, value: {name: sidecar, image: "side:1"}}
  fates:
    spec.replicas: [overwritten, conflict]
    spec.template.spec.hostNetwork: [kept, kept]
    spec.template.spec.securityContext: [kept, kept]
    spec.template.spec.tolerations[key=b]: [overwritten, conflict]
    spec.template.spec.containers[name=web].image: [overwritten, conflict]
    spec.template.spec.containers[name=web].args[0]: [overwritten, conflict]
    spec.template.spec.containers[name=web].env[name=A]: [overwritten, overwritten]
    spec.template.spec.containers[name=web].env[name=DEBUG]: [kept, kept]
    spec.template.spec.containers[name=sidecar]: [kept, kept]
- name: atomic-list
  kind: rbac.authorization.k8s.io/v1/Role
  old: {rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}
  edit: [{op: add, path: /rules/-, value: {apiGroups: [apps], resources: [deployments], verbs: [list]}}]
  fates: {"rules[1]": [overwritten, conflict]}
- name: service
  kind: v1/Service
  old: {spec: {selector: {app: web}, ports: [{name: http, port: 80}]}}
  edit:
  - {op: add, path: /spec/selector/track, value: blue}
  - {op: add, path: /spec/ports/-, value: {name: debug, port: 9000}}
  - {op: replace, path: /spec/type, value: NodePort}
  fates:
    spec.selector.track: [kept, conflict]
    spec.ports[port=9000,protocol=TCP]: [kept, kept]
    spec.type: [kept, kept]
- name: unchanged-custom
  kind: example.test/v1/Widget
  old: {spec: {size: 1, color: red, steps: [{run: a}]}}
  edit:
  - {op: replace, path: /spec/size, value: 9}
  - {op: remove, path: /spec/color}
  - {op: replace, path: /spec/mode, value: manual}
  - {op: add, path: /spec/steps/-, value: {run: b}}
  fates:
    spec.size: [kept, conflict]
    spec.color: [kept, overwritten]
    spec.mode: [kept, kept]
    spec.steps[1]: [kept, conflict]
- name: changed-custom
  kind: example.test/v1/Widget
  old: {spec: {size: 1, color: red, steps: [{run: a}], parts: [{name: a, count: 1}]}}
  new: {spec: {size: 2, color: blue, steps: [{run: a}, {run: b}], parts: [{name: a, count: 2}]}}
  edit:
  - {op: replace, path: /spec/size, value: 9}
  - {op: replace, path: /spec/color, value: blue}
  - {op: add, path: /spec/steps/-, value: {run: b}}
  - {op: add, path: /spec/parts/-, value: {name: hand}}
  fates:
    spec.size: [overwritten, conflict]
    spec.color: [declared, declared]
    spec.steps[1]: [declared, declared]
    spec.parts[name=hand]: [overwritten, kept]
- name: untracked
  kind: v1/ConfigMap
  old: {data: {u: "1"}}
  edit: [{op: replace, path: /data/u, value: hand}, {op: replace, path: /metadata/managedFields, value: [{}]}]
  fates: {data.u: [overwritten, conflict]}
- name: order-and-defaults
  kind: apps/v1/DaemonSet
  old:
    spec:
      selector: {matchLabels: {app: agent}}
      template:
        metadata: {labels: {app: agent, tier: low}}
        spec:
          initContainers: [{name: first, image: "a:1"}, {name: second, image: "b:1"}]
          containers: [{name: agent, image: "agent:1", command: [a, b], resources: {limits: {cpu: 1000m, memory: 1Gi}}}]
  edit:
  - {op: move, from: /spec/template/spec/initContainers/0, path: /spec/template/spec/initContainers/1}
  - {op: remove, path: /spec/template/metadata/labels/tier}
  - {op: replace, path: /spec/template/spec/containers/0/command, value: [c, d]}
  - {op: replace, path: /spec/template/spec/containers/0/imagePullPolicy, value: Always}
  - {op: remove, path: /spec/template/spec/containers/0/resources}
  fates:
    spec.template.metadata.labels.tier: [overwritten, overwritten]
    spec.template.spec.initContainers: [overwritten, overwritten]
    spec.template.spec.containers[name=agent].command: [overwritten, conflict]
    spec.template.spec.containers[name=agent].imagePullPolicy: [kept, kept]
    spec.template.spec.containers[name=agent].resources: [overwritten, overwritten]
- name: subjects
  kind: rbac.authorization.k8s.io/v1/RoleBinding
  old: {roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: atomic-list}, subjects: [{kind: User, name: a}, {kind: User, name: b}]}
  edit: [{op: remove, path: /subjects/0}]
  fates: {"subjects[kind=User,name=a]": [overwritten, conflict]}
