{{- define "metadata" }}
metadata:
  name: {{ .name }}
  labels:
    app.kubernetes.io/instance: {{ .name }}
    app.kubernetes.io/managed-by: Helm
{{- end }}
{{- range $component, $c := .Values.components }}
{{- $name := printf "%s-%s" $.Release.Name $component }}
{{- $named := dict "name" $name }}
{{- $selector := printf "{app.kubernetes.io/instance: %s}" $name }}
---
apiVersion: apps/v1
kind: {{ $c.kind }}
{{- template "metadata" $named }}
spec:
  replicas: {{ $c.replicas }}
  selector:
    matchLabels: {{ $selector }}
  template:
    metadata:
      labels: {{ $selector }}
    spec:
      serviceAccountName: {{ $name }}
      containers:
      - name: server
        image: {{ $c.image }}
        args: [serve, --port=8080, --log-level={{ $.Values.logLevel }}]
        {{- with $c.env }}
        env:
        {{- range $key, $value := . }}
        - {name: {{ $key }}, value: {{ quote $value }}}
        {{- end }}
        {{- end }}
        ports:
        - {name: http, containerPort: 8080}
        readinessProbe:
          httpGet: {path: /ready, port: http}
        resources:
          requests: {cpu: "0.1", memory: 128Mi}
        securityContext: {runAsNonRoot: true, allowPrivilegeEscalation: false}
---
apiVersion: v1
kind: Service
{{- template "metadata" $named }}
spec:
  clusterIP: None
  selector: {{ $selector }}
  ports:
  - {name: http, port: 80, targetPort: http}
---
apiVersion: v1
kind: ServiceAccount
{{- template "metadata" $named }}
---
apiVersion: v1
kind: ConfigMap
{{- template "metadata" $named }}
data:
  mode: plain
  routes.conf: |
  {{- range until (int $c.routes) }}
    route /section/{{ . }} to backend {{ mod . 7 }};
  {{- end }}
{{- with $c.password }}
---
apiVersion: v1
kind: Secret
{{- template "metadata" $named }}
data:
  password: {{ b64enc . }}
{{- end }}
{{- if $c.rbac }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{- template "metadata" $named }}
rules:
- {apiGroups: [""], resources: [configmaps], verbs: [get, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{- template "metadata" $named }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
- {kind: ServiceAccount, name: {{ $name }}}
{{- end }}
{{- if $c.public }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{- template "metadata" $named }}
spec:
  minAvailable: 1
  selector:
    matchLabels: {{ $selector }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{- template "metadata" $named }}
spec:
  podSelector:
    matchLabels: {{ $selector }}
  ingress:
  - ports: [{port: http}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
{{- template "metadata" $named }}
spec:
  defaultBackend:
    service: {name: {{ $name }}, port: {name: http}}
{{- end }}
{{- end }}
