# A manifest can say one thing in many ways, and the API server stores one of them.

- name: left-alone
  install: [deployment, service, configmap, secret, rbac, account, ingress, network-policy, webhook, cron-job, job]

- name: quantities
  manifest: |
    apiVersion: v1
    kind: PodTemplate
    metadata: {name: sized}
    template:
      spec:
        containers:
        - name: main
          image: images.test/main
          resources:
            requests: {cpu: 0.1, memory: 67108864, ephemeral-storage: 1e9}
            limits: {cpu: 3000m, memory: 0.5Gi, ephemeral-storage: 4096Mi}
          env: [{name: CORES, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1000m}}}]
        volumes: [{name: scratch, emptyDir: {sizeLimit: 1000M}}]
    ---
    apiVersion: v1
    kind: ResourceQuota
    metadata: {name: budget}
    spec: {hard: {services: 2000, limits.memory: 2048Gi}}
    ---
    apiVersion: v1
    kind: LimitRange
    metadata: {name: bounds}
    spec: {limits: [{type: Container, max: {cpu: 4.0}, min: {cpu: 0.0001}}]}

- name: zeros-and-nulls
  manifest: |
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      name: probe
      creationTimestamp: null
      labels:
      annotations: {}
      finalizers: []
    spec:
      minReadySeconds: 0
      updateStrategy: {}
      revisionHistoryLimit: null
      selector: {matchLabels: {app: probe}, matchExpressions: []}
      template:
        metadata: {labels: {app: probe}, annotations: null}
        spec:
          hostPID: false
          hostNetwork: false
          dnsPolicy: ""
          serviceAccountName: ""
          nodeSelector: {}
          affinity: {}
          securityContext:
          tolerations: []
          initContainers:
          volumes: [{name: implied-empty-dir}]
          containers:
          - name: probe
            image: images.test/probe:5
            args: []
            tty: false
            workingDir: ""
            imagePullPolicy: ""
            resources: {limits: {}, requests: null}
            ports: [{containerPort: 7000, hostPort: 0, protocol: ""}]
            env: [{name: UNSET, value: null}, {name: VOID, value: ""}]
            envFrom: [{secretRef: {name: extra, optional: false}}]
            volumeMounts: [{name: implied-empty-dir, mountPath: /run, readOnly: false}]
            startupProbe: {exec: {command: ["true"]}, periodSeconds: 0, initialDelaySeconds: 0}

- name: null-in-a-map-of-strings
  manifest: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: blanks
      labels: {blank: null}
      annotations: {blank: null}
    data: {blank: null, filled: x}

- name: secret-encodings
  manifest: |
    apiVersion: v1
    kind: Secret
    metadata: {name: mixed}
    data:
      binary: AP8A/w==
      overridden: bG9zZXI=
      empty: ""
      folded: |
        Zmlyc3QgaGFsZiwg
        c2Vjb25kIGhhbGY=
    stringData: {overridden: winner, blank: "", accented: café}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: bytes}
    binaryData:
      folded: |
        AP8A
        /w==

- name: env-name-twice
  helm: helm3 # server-side apply refuses repeated keys
  manifest: |
    apiVersion: v1
    kind: PodTemplate
    metadata: {name: twice}
    template:
      spec:
        containers:
        - {name: main, image: "images.test/main:1", env: [{name: TZ, value: UTC}, {name: LANG, value: C}, {name: TZ, value: CET}]}

- name: lists-and-comments
  manifest: |
    ---
    # This document holds nothing.
    ---
    apiVersion: v1
    kind: List
    items:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: anchor}, data: &both {size: big}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: alias}, data: {<<: *both, more: "yes"}}
    ---
    {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "json"}, "data": {"tab": "a\tb"}}

- name: edit-inside-a-list
  manifest: |
    apiVersion: v1
    kind: List
    items:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: one}, data: {size: big}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: two}, data: {size: big}}
  then: replace cm/two /data/size small
  findings:
  - changed ConfigMap/two /data/size medium manual = "big" -> "small"

- name: yaml-one-point-one
  manifest: |
    apiVersion: v1
    kind: PodTemplate
    metadata: {name: old-yaml}
    template:
      spec:
        enableServiceLinks: no
        automountServiceAccountToken: on
        containers: [{name: main, image: "images.test/main:1"}]
        volumes: [{name: files, configMap: {name: files, defaultMode: 0440}}]
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: keys
      labels: {stage: loser, stage: winner}
    data:
      5432: a number as key
      day: 2024-02-29
      stream: |
        first: 1
        ---
        second: 2

- name: block-at-the-end
  manifest: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: clipped}\ndata:\n  motd: |\n    hello\n\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: kept}\ndata:\n  motd: |+\n    goodbye\n\n\n"

- name: markers-overridden-by-helm
  manifest: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: claimed
      labels: {app.kubernetes.io/managed-by: kustomize}

- name: namespace-on-a-cluster-object
  manifest: |
    apiVersion: scheduling.k8s.io/v1
    kind: PriorityClass
    metadata: {name: "{{ .Release.Namespace }}", namespace: "{{ .Release.Namespace }}"}
    value: 0

- name: status-in-the-manifest
  manifest: |
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: api, generation: 40}
    spec: {minAvailable: 50%, selector: {}}
    status: {currentHealthy: 7, desiredHealthy: 7, disruptionsAllowed: 7, expectedPods: 7}

- name: hooks
  install: [configmap]
  manifest: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: removed-hook
      annotations: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: edited-hook
      labels: {app.kubernetes.io/managed-by: Helm}
      annotations: {helm.sh/hook: pre-install}
    data: {run: once}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: test-never-run, annotations: {helm.sh/hook: test}}
  then: replace cm/edited-hook /data/run twice
  findings:
  - changed ConfigMap/edited-hook /data/run medium manual kubectl-patch

- name: nothing-to-install
  manifest: "# every template is switched off"

- name: misplaced-field
  helm: helm3 # server-side apply refuses unknown fields
  manifest: |
    apiVersion: v1
    kind: PodTemplate
    metadata: {name: slip}
    template:
      spec:
        containers: [{name: main, image: "images.test/main:1", securityContext: {runAsUser: 7, fsGroup: 7}}]
  findings:
  - removed PodTemplate/slip /template/spec/containers/0/securityContext/fsGroup info

- name: field-behind-a-closed-gate
  manifest: |
    apiVersion: v1
    kind: PodTemplate
    metadata: {name: early}
    template:
      spec:
        containers: [{name: main, image: "images.test/main:1", lifecycle: {preStop: {exec: {command: [stop]}}, stopSignal: SIGUSR1}}]
        os: {name: linux}
  needs: [kubernetes-1.34]
  findings:
  - removed PodTemplate/early /template/spec/containers/0/lifecycle/stopSignal info

- name: volumes-behind-closed-gates
  needs: [kubernetes-1.34]
  manifest: |
    apiVersion: v1
    kind: PodTemplate
    metadata: {name: early}
    template:
      spec:
        containers: [{name: main, image: "images.test/main:1"}]
        volumes:
        - {name: trust, projected: {sources: [{clusterTrustBundle: {name: roots, path: roots.pem}}]}}
        - {name: model, image: {reference: "images.test/model:1"}}
  findings:
  - removed PodTemplate/early /template/spec/volumes/0* info
  - removed PodTemplate/early /template/spec/volumes/1* info

- name: allocated-addresses
  manifest: |
    apiVersion: v1
    kind: Service
    metadata: {name: outside}
    spec:
      type: LoadBalancer
      clusterIP: ""
      externalTrafficPolicy: Local
      sessionAffinity: ClientIP
      ports: [{name: a, port: 25, nodePort: 0}, {name: b, port: 587, nodePort: null}]
    ---
    apiVersion: v1
    kind: Service
    metadata: {name: headless}
    spec:
      clusterIP: None
      ports: [{name: quic, port: 443, protocol: UDP}, {name: tls, port: 443}]

- name: old-autoscaler-version
  manifest: |
    apiVersion: autoscaling/v1
    kind: HorizontalPodAutoscaler
    metadata: {name: api}
    spec: {maxReplicas: 4, targetCPUUtilizationPercentage: 60, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: absent}}
  needs: [controllers]
  then: await hpa/api .status.conditions[0].type
  unsaved: kubectl saves autoscaling/v2, which has other fields
