# New objects, each beside its nearest neighbour that is valid. A pod stands for the spec of a Deployment's pods, and a
# container for fields of its only container. $N stands for a name of N letters.
- {name: Upper, kind: v1/ConfigMap, refused: true}
- {name: with.dots, kind: v1/ConfigMap}
- {name: under_score, kind: example.test/v1/Widget, refused: true}
- {name: custom-label, kind: example.test/v1/Widget, body: {metadata: {labels: {chart: web-1.0+build}}}, refused: true}
- {name: "system:Reader", kind: rbac.authorization.k8s.io/v1/Role}
- {name: Budget, kind: policy/v1/PodDisruptionBudget}
- {name: with.dot, kind: v1/Service, body: &service {spec: {ports: [{port: 80}]}}, refused: true}
- {name: $63, kind: v1/Service, body: *service}
- {name: $64, kind: v1/Service, body: *service, refused: true}
- {name: 2nd, kind: v1/Service, body: *service, refused: true, before: 36}
- {name: $52, kind: batch/v1/CronJob, body: &cron {spec: {schedule: "0 3 * * *", jobTemplate: &job {spec: {template: &once {spec: {restartPolicy: Never, containers: &one [{name: a, image: a}]}}}}}}}
- {name: $53, kind: batch/v1/CronJob, body: *cron, refused: true}
- {name: hourly, kind: batch/v1/CronJob, body: {spec: {schedule: "@hourly", jobTemplate: *job}}}
- {name: late, kind: batch/v1/CronJob, body: {spec: {schedule: "0 24 * * *", jobTemplate: *job}}, refused: true}
- {name: zoned, kind: batch/v1/CronJob, body: {spec: {schedule: "TZ=UTC 0 3 * * *", jobTemplate: *job}}, refused: true}
- {name: never, kind: batch/v1/CronJob, body: {spec: {jobTemplate: *job}}, refused: true}
- {name: j$62, kind: batch/v1/Job, body: *job}
- {name: j$63, kind: batch/v1/Job, body: *job, refused: true}
- {name: i$60, kind: batch/v1/Job, body: &indexed {spec: {completionMode: Indexed, completions: 10, template: *once}}}
- {name: i$61, kind: batch/v1/Job, body: *indexed, refused: true}
- {name: restarting, kind: batch/v1/Job, body: {spec: {template: {spec: {containers: *one}}}}, refused: true}
- {name: s$62, kind: apps/v1/StatefulSet, body: &workload {spec: {selector: &selector {matchLabels: {a: b}}, template: &pods {metadata: {labels: {a: b}}, spec: {containers: *one}}}}}
- {name: dotted.set, kind: apps/v1/StatefulSet, body: *workload, refused: true}
- name: claims
  kind: apps/v1/StatefulSet
  body:
    spec:
      selector: *selector
      template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a, volumeMounts: [{name: data, mountPath: /a}]}]}}
      volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]

- {name: long-label, kind: v1/ConfigMap, body: {metadata: {labels: {a: $64}}}, refused: true}
- {name: fine-label, kind: v1/ConfigMap, body: {metadata: {labels: {example.test/A_b: $63, blank: ""}}}}
- {name: label-key, kind: v1/ConfigMap, body: {metadata: {labels: {a/b/c: d}}}, refused: true}
- {name: annotation-key, kind: v1/ConfigMap, body: {metadata: {annotations: {a b: c}}}, refused: true}
- {name: annotation-case, kind: v1/ConfigMap, body: {metadata: {annotations: {Example.Test/a: any text+}}}}
- {name: annotation-size, kind: v1/ConfigMap, body: {metadata: {annotations: {a: $262144}}}, refused: true}
- {name: data-key, kind: v1/ConfigMap, body: {data: {conf/a: b}}, refused: true}
- {name: fine-key, kind: v1/ConfigMap, body: {data: {.A_b-c.d: b}}}
- {name: data-size, kind: v1/ConfigMap, body: {data: {a: $1048577}}, refused: true}
- {name: secret-key, kind: v1/Secret, body: {stringData: {a b: canary-value}}, refused: true}
- {name: secret-size, kind: v1/Secret, body: {data: {a: $1200000}}}

- {name: no-selector, kind: apps/v1/Deployment, body: {spec: {template: *pods}}, refused: true}
- {name: empty-selector, kind: apps/v1/Deployment, body: {spec: {selector: {}, template: *pods}}, refused: true}
- {name: expression, kind: apps/v1/Deployment, body: {spec: {selector: {matchExpressions: [{key: a, operator: Exists}]}, template: *pods}}}
- {name: missed, kind: apps/v1/DaemonSet, body: {spec: {selector: {matchExpressions: [{key: c, operator: Exists}]}, template: *pods}}, refused: true}
- {name: pod-label, kind: apps/v1/Deployment, body: {spec: {selector: *selector, template: {metadata: {labels: {a: b, c: d+}}, spec: {containers: *one}}}}, refused: true}
- {name: policy, kind: networking.k8s.io/v1/NetworkPolicy, body: {spec: {podSelector: {matchLabels: {a: b c}}}}, refused: true}
- {name: node-selector, pod: {nodeSelector: {a: b c}}, refused: true}
- {name: account, pod: {serviceAccountName: Web}, refused: true}
- {name: once, pod: {restartPolicy: Never}, refused: true}
- {name: twin-containers, pod: {initContainers: *one}, refused: true}
- {name: twin-volumes, pod: {volumes: [{name: a}, {name: a}]}, refused: true}
- {name: volume-name, pod: {volumes: [{name: a.conf}]}, refused: true}
- {name: mounted, pod: &volume {volumes: [{name: a}]}, container: {volumeMounts: [{name: a, mountPath: /a}, {name: a, mountPath: /b}]}}
- {name: twin-mounts, pod: *volume, container: {volumeMounts: [{name: a, mountPath: /a}, {name: a, mountPath: /a}]}, refused: true}
- {name: no-volume, pod: *volume, container: {volumeMounts: [{name: b, mountPath: /a}]}, refused: true}
- {name: container-name, container: {name: a_b}, refused: true}
- {name: no-image, container: {image: ""}, refused: true}
- {name: env-name, container: {env: [{value: a}]}, refused: true}
- {name: port-name, container: {ports: [{name: $16, containerPort: 80}]}, refused: true}
- {name: fine-ports, container: {ports: [{name: $15, containerPort: 80}, {containerPort: 81}, {containerPort: 82}]}}
- {name: twin-ports, container: {ports: [{name: a, containerPort: 80}, {name: a, containerPort: 81}]}, refused: true}
- {name: port-number, container: {ports: [{containerPort: 70000}]}, refused: true}
- {name: quoted-port, container: {readinessProbe: {httpGet: {port: "80"}}}, refused: true}
- {name: above-limit, container: {resources: {requests: {memory: 1Gi}, limits: {memory: 1G}}}, refused: true}
- {name: at-limit, container: {resources: {requests: {cpu: 0.5, memory: 1Gi}, limits: {cpu: 500m}}}}
- {name: protocol, container: {ports: [{containerPort: 80, protocol: tcp}]}, refused: true}
- {name: pull-policy, container: {imagePullPolicy: always}, refused: true}
- {name: escalation, container: {securityContext: {privileged: true, allowPrivilegeEscalation: false}}, refused: true}
- {name: privileged, container: {securityContext: {privileged: true}}}
- {name: threshold, container: {livenessProbe: {tcpSocket: {port: 80}, successThreshold: 2}}, refused: true}
- {name: ready-twice, container: {readinessProbe: {tcpSocket: {port: 80}, successThreshold: 2}}}
- {name: stuck, kind: apps/v1/Deployment, body: {spec: {strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0%}}, selector: *selector, template: *pods}}, refused: true}
- {name: no-modes, kind: v1/PersistentVolumeClaim, body: {spec: {resources: {requests: {storage: 1Gi}}}}, refused: true}
- {name: half-pair, kind: v1/Secret, body: {type: kubernetes.io/tls, stringData: {tls.crt: a}}, refused: true}
- {name: blank-pair, kind: v1/Secret, body: {type: kubernetes.io/tls, data: {tls.crt: ""}, stringData: {tls.key: ""}}}
- {name: service-type, kind: v1/Service, body: {spec: {type: Headless, ports: [{port: 80}]}}, refused: true}
- {name: host, kind: networking.k8s.io/v1/Ingress, body: {spec: {rules: [{host: Shop.example.test}]}}, refused: true}
- {name: wildcard, kind: networking.k8s.io/v1/Ingress, body: {spec: {rules: [{host: "*.example.test"}]}}}
- {name: scaler, kind: autoscaling/v2/HorizontalPodAutoscaler, body: {spec: {minReplicas: 3, maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}}, refused: true}

- {name: node-port, kind: v1/Service, body: {spec: {ports: [{port: 80, nodePort: 31024}]}}, refused: true}
- {name: zero-ports, kind: v1/Service, body: {spec: {ports: [{port: 80, nodePort: 0, targetPort: 0}], loadBalancerSourceRanges: []}}}
- {name: traffic, kind: v1/Service, body: {spec: {externalTrafficPolicy: Local, ports: [{port: 80}]}}, refused: true}
- {name: ranges, kind: v1/Service, body: {spec: {loadBalancerSourceRanges: [127.0.0.0/8], ports: [{port: 80}]}}, refused: true}
- {name: no-ports, kind: v1/Service, body: {spec: {}}, refused: true}
- {name: headless, kind: v1/Service, body: {spec: {clusterIP: None}}}
- {name: unnamed, kind: v1/Service, body: {spec: {ports: [{name: a, port: 80}, {port: 81}]}}, refused: true}
- {name: one-number, kind: v1/Service, body: {spec: {ports: [{name: a, port: 80}, {name: b, port: 80, protocol: TCP}]}}, refused: true}
- {name: protocols, kind: v1/Service, body: {spec: {ports: [{name: $63, port: 80}, {name: b, port: 80, protocol: UDP}]}}}
- {name: target, kind: v1/Service, body: {spec: {ports: [{port: 80, targetPort: $16}]}}, refused: true}
- {name: selecting, kind: v1/Service, body: {spec: {selector: {a: b c}, ports: [{port: 80}]}}, refused: true}
- {name: path-type, kind: networking.k8s.io/v1/Ingress, body: {spec: {rules: [{http: {paths: [{path: /, backend: {service: {name: a, port: {number: 80}}}}]}}]}}, refused: true}

- {name: set-mount, kind: apps/v1/StatefulSet, body: {spec: {selector: *selector, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a, volumeMounts: [{name: data, mountPath: /a}]}]}}}}, refused: true, since: 34}
- {name: set-port, kind: apps/v1/StatefulSet, body: {spec: {selector: *selector, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a, ports: [{name: $16, containerPort: 80}]}]}}}}, refused: true, since: 34}
- {name: set-volumes, kind: apps/v1/StatefulSet, body: {spec: {selector: *selector, template: {metadata: {labels: {a: b}}, spec: {containers: *one, volumes: [{name: a}, {name: a}]}}}}, refused: true, since: 34}
