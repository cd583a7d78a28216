{{- define "metadata" }}
metadata:
  name: {{ .Release.Name }}
  labels:
    app.kubernetes.io/name: service
    app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}
{{- $selector := printf "{app.kubernetes.io/instance: %s}" .Release.Name }}
apiVersion: apps/v1
kind: Deployment
{{- template "metadata" . }}
spec:
  replicas: 2
  selector:
    matchLabels: {{ $selector }}
  template:
    metadata:
      labels: {{ $selector }}
    spec:
      serviceAccountName: {{ .Release.Name }}
      containers:
      - name: server
        image: images.test/server:1
        args: [serve, --port=8080]
        envFrom:
        - secretRef: {name: {{ .Release.Name }}}
        ports:
        - {name: http, containerPort: 8080}
        readinessProbe:
          httpGet: {path: /ready, port: http}
        resources:
          requests: {cpu: 100m, memory: 128Mi}
        securityContext: {runAsNonRoot: true, allowPrivilegeEscalation: false}
---
apiVersion: v1
kind: Service
{{- template "metadata" . }}
spec:
  clusterIP: None
  selector: {{ $selector }}
  ports:
  - {name: http, port: 80, targetPort: http}
---
apiVersion: v1
kind: ServiceAccount
{{- template "metadata" . }}
---
apiVersion: v1
kind: Secret
{{- template "metadata" . }}
data:
  TOKEN: bWFkZS11cA==
---
apiVersion: v1
kind: ConfigMap
{{- template "metadata" . }}
data:
  routes.conf: |
  {{- range until 150 }}
    route /section/{{ . }} to backend {{ mod . 7 }};
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{- template "metadata" . }}
rules:
- {apiGroups: [""], resources: [configmaps], verbs: [get, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{- template "metadata" . }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name }}}
subjects:
- {kind: ServiceAccount, name: {{ .Release.Name }}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{- template "metadata" . }}
spec:
  minAvailable: 1
  selector:
    matchLabels: {{ $selector }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{- template "metadata" . }}
spec:
  podSelector:
    matchLabels: {{ $selector }}
  ingress:
  - ports: [{port: http}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
{{- template "metadata" . }}
spec:
  defaultBackend:
    service: {name: {{ .Release.Name }}, port: {name: http}}
