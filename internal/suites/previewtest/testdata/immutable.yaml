# Changes to immutable fields, and their neighbours that can change. writes_test.go describes the form.
- {name: account, kind: v1/ServiceAccount, objectName: default, old: {}}

- {name: frozen-data, kind: v1/ConfigMap, old: {immutable: true, data: {a: b}}, new: {data: {a: c}}, refused: immutable data.a}
- {name: frozen-thaw, kind: v1/ConfigMap, old: {immutable: true}, new: {immutable: false}, refused: immutable immutable}
- {name: frozen-label, kind: v1/ConfigMap, old: {immutable: true, data: {a: b}}, new: {metadata: {labels: {a: b}}}}
- {name: freezing, kind: v1/ConfigMap, old: {data: {a: b}}, new: {immutable: true, data: {a: c}}}
- {name: frozen-secret, kind: v1/Secret, old: {immutable: true, stringData: {a: canary-one}}, new: {stringData: {a: canary-two}}, refused: immutable data.a}
- {name: frozen-same, kind: v1/Secret, old: {immutable: true, stringData: {a: canary-one}}, new: {metadata: {labels: {a: b}}}}
- {name: secret-type, kind: v1/Secret, old: {}, new: {type: example.test/token}, refused: immutable type}
- {name: secret-opaque, kind: v1/Secret, old: {type: Opaque}, new: {type: null}}
- {name: quota, kind: v1/ResourceQuota, old: {spec: {scopes: [Terminating]}}, new: {spec: {scopes: [NotTerminating]}}, refused: immutable spec.scopes}
- {name: node, kind: v1/Node, old: {spec: {providerID: a}}, new: {spec: {providerID: b}}, refused: immutable spec.providerID}
- {name: node-unset, kind: v1/Node, old: {}, new: {spec: {providerID: b}}}

- {name: to-headless, kind: v1/Service, old: &service {spec: {ports: [{port: 80}]}}, new: {spec: {clusterIP: None}}, refused: immutable spec.clusterIP}
- {name: empty-address, kind: v1/Service, old: *service, new: {spec: {clusterIP: ""}}}
- {name: to-external, kind: v1/Service, old: *service, new: {spec: {type: ExternalName, externalName: localhost}}}
- {name: to-balancer, kind: v1/Service, old: *service, new: {spec: {type: LoadBalancer, loadBalancerClass: example.test/a}}}
- name: balancer-class
  kind: v1/Service
  old: {spec: {type: LoadBalancer, ports: [{port: 80}]}}
  new: {spec: {loadBalancerClass: example.test/a}}
  refused: immutable spec.loadBalancerClass
- name: health-port
  kind: v1/Service
  old: {spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 3000$HELM, ports: [{port: 80}]}}
  new: {spec: {healthCheckNodePort: 3001$HELM}}
  refused: immutable spec.healthCheckNodePort

- {name: pod-image, kind: v1/Pod, old: &pod {spec: {containers: [{name: a, image: "a:1"}]}}, new: {spec: {containers: [{name: a, image: "a:2"}]}}}
- {name: pod-args, kind: v1/Pod, old: *pod, new: {spec: {containers: [{name: a, image: "a:1", args: [x]}]}}, refused: "immutable spec.containers[name=a].args"}
- {name: pod-deadline, kind: v1/Pod, old: *pod, new: {spec: {activeDeadlineSeconds: 100000}}}
- name: pod-later
  kind: v1/Pod
  old: {spec: {activeDeadlineSeconds: 100000, containers: [{name: a, image: "a:1"}]}}
  new: {spec: {activeDeadlineSeconds: 200000}}
  refused: immutable spec.activeDeadlineSeconds
- name: pod-ungated
  kind: v1/Pod
  old: {spec: {schedulingGates: [{name: a}], containers: [{name: a, image: "a:1"}]}}
  new: {spec: {schedulingGates: null, nodeSelector: {a: b}}}

- {name: growing-class, kind: storage.k8s.io/v1/StorageClass, old: {provisioner: example.test/a}, new: {allowVolumeExpansion: true}}
- name: claim-unbound
  kind: v1/PersistentVolumeClaim
  old: &claim {spec: {accessModes: [ReadWriteOnce], storageClassName: growing-class-$NS, resources: {requests: {storage: 2Gi}}}}
  new: &larger {spec: {resources: {requests: {storage: 3Gi}}}}
  refused: immutable spec.resources.requests.storage
- {name: claim-grows, kind: v1/PersistentVolumeClaim, old: *claim, status: &bound {phase: Bound, capacity: {storage: 2Gi}}, new: *larger}
- {name: claim-respelt, kind: v1/PersistentVolumeClaim, old: *claim, new: {spec: {resources: {requests: {storage: 2048Mi}}}}}
- name: claim-shrinks
  kind: v1/PersistentVolumeClaim
  old: *claim
  status: *bound
  new: {spec: {resources: {requests: {storage: 1Gi}}}}
  refused: immutable spec.resources.requests.storage
- name: claim-classless
  kind: v1/PersistentVolumeClaim
  old: &classless {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}
  status: *bound
  new: *larger
  refused: immutable spec.resources.requests.storage
- {name: claim-gets-class, kind: v1/PersistentVolumeClaim, old: *classless, new: {spec: {storageClassName: fast, volumeName: one}}}
- {name: claim-loses-class, kind: v1/PersistentVolumeClaim, old: *claim, new: {spec: {storageClassName: null}}, refused: immutable spec.storageClassName}
- {name: claim-modes, kind: v1/PersistentVolumeClaim, old: *claim, new: {spec: {accessModes: [ReadWriteMany]}}, refused: immutable spec.accessModes}
- name: volume-source
  kind: v1/PersistentVolume
  old: &volume {spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /a}}}
  new: {spec: {hostPath: {path: /b}}}
  refused: immutable spec.hostPath.path
- {name: volume-size, kind: v1/PersistentVolume, old: *volume, new: {spec: {capacity: {storage: 2Gi}, mountOptions: null}}}

- name: deployment
  kind: apps/v1/Deployment
  old: &workload {spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: "a:1"}]}}}}
  new: &reselected {spec: {selector: {matchLabels: {c: d}}, template: {metadata: {labels: {c: d}}}}}
  refused: immutable spec.selector.matchLabels.c
- {name: relabelled, kind: apps/v1/Deployment, old: *workload, new: {spec: {template: {metadata: {labels: {c: d}}}}}}
- {name: daemons, kind: apps/v1/DaemonSet, old: *workload, new: *reselected, refused: immutable spec.selector.matchLabels.c}
- {name: replicas, kind: apps/v1/ReplicaSet, old: *workload, new: *reselected, refused: immutable spec.selector.matchLabels.c}
- {name: set-service, kind: apps/v1/StatefulSet, old: *workload, new: {spec: {serviceName: a}}, refused: immutable spec.serviceName}
- {name: set-parallel, kind: apps/v1/StatefulSet, old: *workload, new: {spec: {podManagementPolicy: Parallel}}, refused: immutable spec.podManagementPolicy}
- {name: set-ordered, kind: apps/v1/StatefulSet, old: *workload, new: {spec: {podManagementPolicy: OrderedReady}}}
- name: set-claims
  kind: apps/v1/StatefulSet
  old: &claiming
    spec:
      selector: {matchLabels: {a: b}}
      template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: "a:1"}]}}
      volumeClaimTemplates: [{metadata: {name: data}, <<: *classless}]
  new: {spec: {volumeClaimTemplates: [{metadata: {name: data, labels: {version: two}}, <<: *classless}]}}
  refused: immutable spec.volumeClaimTemplates
- {name: set-same-claims, kind: apps/v1/StatefulSet, old: *claiming, new: {spec: {replicas: 2}}}
- {name: history, kind: apps/v1/ControllerRevision, old: {revision: 1, data: {a: b}}, new: {data: {a: c}}, refused: immutable data.a}

- name: job-image
  kind: batch/v1/Job
  old: &job {spec: {template: {spec: &once {restartPolicy: Never, containers: [{name: a, image: "a:1", env: [{name: A}, {name: B}]}]}}}}
  new: {spec: {template: {spec: {containers: [{name: a, image: "a:2", env: [{name: A}, {name: B}]}]}}}}
  refused: "immutable spec.template.spec.containers[name=a].image"
- name: job-order
  kind: batch/v1/Job
  old: *job
  new: {spec: {template: {spec: {containers: [{name: a, image: "a:1", env: [{name: B}, {name: A}]}]}}}}
  refused: "immutable spec.template.spec.containers[0].env"
- {name: job-label, kind: batch/v1/Job, old: *job, new: &labelled {spec: {template: {metadata: {labels: {v: two}}}}}, refused: immutable spec.template.metadata.labels.v}
- {name: job-suspended, kind: batch/v1/Job, old: {spec: {suspend: true, template: {spec: *once}}}, new: *labelled}
- {name: job-retries, kind: batch/v1/Job, old: *job, new: {spec: {backoffLimit: 2, parallelism: 2}}}
- {name: job-completions, kind: batch/v1/Job, old: *job, new: {spec: {completions: 2}}, refused: immutable spec.completions}
- name: job-elastic
  kind: batch/v1/Job
  old: {spec: {completionMode: Indexed, completions: 2, parallelism: 2, template: {spec: *once}}}
  new: {spec: {completions: 3, parallelism: 3}}

- name: scope
  kind: apiextensions.k8s.io/v1/CustomResourceDefinition
  objectName: scopes.$NS.test
  old: {spec: {group: $NS.test, scope: Namespaced, names: {kind: Scope, plural: scopes}, versions: [&v1 {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}
  new: {spec: {scope: Cluster}}
  refused: immutable spec.scope
- name: stored
  kind: apiextensions.k8s.io/v1/CustomResourceDefinition
  objectName: stores.$NS.test
  old: {spec: {group: $NS.test, scope: Namespaced, names: {kind: Store, plural: stores}, versions: [*v1]}}
  new: {spec: {versions: [{name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}
  refused: immutable spec.versions
- name: unstored
  kind: apiextensions.k8s.io/v1/CustomResourceDefinition
  objectName: spares.$NS.test
  old: {spec: {group: $NS.test, scope: Namespaced, names: {kind: Spare, plural: spares}, versions: [*v1, {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}]}}
  new: {spec: {versions: [*v1]}}

- {name: slice, kind: discovery.k8s.io/v1/EndpointSlice, old: {addressType: IPv4}, new: {addressType: IPv6}, refused: immutable addressType}
- {name: ingresses, kind: networking.k8s.io/v1/IngressClass, old: {spec: {controller: example.test/a}}, new: {spec: {controller: example.test/b}}, refused: immutable spec.controller}
- name: address
  since: 33
  kind: networking.k8s.io/v1/IPAddress
  objectName: 127.97.0.$HELM
  old: {spec: {parentRef: {resource: pods, name: a}}}
  new: {spec: {parentRef: {name: b}}}
  refused: immutable spec.parentRef.name
- {name: range, since: 33, kind: networking.k8s.io/v1/ServiceCIDR, old: {spec: {cidrs: [127.98.$HELM.0/24]}}, new: {spec: {cidrs: [127.99.$HELM.0/24]}}, refused: immutable spec.cidrs}
- {name: runtime, kind: node.k8s.io/v1/RuntimeClass, old: {handler: a}, new: {handler: b}, refused: immutable handler}
- {name: binding, kind: rbac.authorization.k8s.io/v1/RoleBinding, old: &binding {roleRef: {kind: ClusterRole, name: a}}, new: {roleRef: {name: b}}, refused: immutable roleRef.name}
- {name: wide-binding, kind: rbac.authorization.k8s.io/v1/ClusterRoleBinding, old: *binding, new: {roleRef: {name: b}}, refused: immutable roleRef.name}
- {name: subjects, kind: rbac.authorization.k8s.io/v1/RoleBinding, old: *binding, new: {subjects: [{kind: User, name: a}]}}
- name: devices
  since: 34
  kind: resource.k8s.io/v1/ResourceClaim
  old: &devices {spec: {devices: {requests: [{name: a, exactly: {deviceClassName: a}}]}}}
  new: &otherDevices {spec: {devices: {requests: [{name: a, exactly: {deviceClassName: b}}]}}}
  refused: immutable spec.devices.requests
- {name: same-devices, since: 34, kind: resource.k8s.io/v1/ResourceClaim, old: *devices, new: {metadata: {labels: {a: b}}}}
- {name: device-template, since: 34, kind: resource.k8s.io/v1/ResourceClaimTemplate, old: {spec: *devices}, new: {spec: *otherDevices}, refused: immutable spec.spec.devices.requests}
- name: device-pool
  since: 34
  kind: resource.k8s.io/v1/ResourceSlice
  old: {spec: {driver: a.test, allNodes: true, pool: {name: a, generation: 1, resourceSliceCount: 1}}}
  new: {spec: {pool: {name: b}}}
  refused: immutable spec.pool.name
- {name: priority, kind: scheduling.k8s.io/v1/PriorityClass, old: {value: 1}, new: {value: 2}, refused: immutable value}
- {name: described, kind: scheduling.k8s.io/v1/PriorityClass, old: {value: 1}, new: {description: a}}
- {name: driver, kind: storage.k8s.io/v1/CSIDriver, old: {spec: {}}, new: {spec: {attachRequired: false}}, refused: immutable spec.attachRequired}
- {name: driver-policy, kind: storage.k8s.io/v1/CSIDriver, old: {spec: {}}, new: {spec: {fsGroupPolicy: File}}}
- {name: capacity, kind: storage.k8s.io/v1/CSIStorageCapacity, old: {storageClassName: a}, new: {storageClassName: b}, refused: immutable storageClassName}
- {name: class, kind: storage.k8s.io/v1/StorageClass, old: {provisioner: example.test/a}, new: {parameters: {a: b}}, refused: immutable parameters.a}
- {name: class-default, kind: storage.k8s.io/v1/StorageClass, old: {provisioner: example.test/a, reclaimPolicy: Retain}, new: {reclaimPolicy: null}, refused: immutable reclaimPolicy}
- name: attachment
  kind: storage.k8s.io/v1/VolumeAttachment
  old: {spec: {attacher: a.test, nodeName: a, source: {persistentVolumeName: a}}}
  new: {spec: {nodeName: b}}
  refused: immutable spec.nodeName
- {name: attributes, since: 34, kind: storage.k8s.io/v1/VolumeAttributesClass, old: {driverName: a.test, parameters: {a: b}}, new: {parameters: {a: c}}, refused: immutable parameters.a}
