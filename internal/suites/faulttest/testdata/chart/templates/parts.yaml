{{- $name := .Release.Name }}
{{- range .Values.parts }}
---
kind: {{ . }}
metadata: {name: {{ $name }}}
{{- if eq . "ConfigMap" }}
apiVersion: v1
data: {mode: {{ $.Values.mode }}}
{{- else if eq . "Secret" }}
apiVersion: v1
stringData: {password: declared-password}
{{- else if eq . "ServiceAccount" }}
apiVersion: v1
{{- else if eq . "Deployment" }}
apiVersion: apps/v1
spec:
  replicas: 2
  selector: {matchLabels: {app: {{ $name }}}}
  template:
    metadata: {labels: {app: {{ $name }}}}
    spec:
      containers: [{name: web, image: "example.test/web:{{ $.Values.mode }}"}]
{{- else if eq . "HorizontalPodAutoscaler" }}
apiVersion: autoscaling/v2
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $name }}}
  maxReplicas: 9
{{- else if eq . "NetworkPolicy" }}
apiVersion: networking.k8s.io/v1
spec: {podSelector: {}}
{{- else if eq . "ClusterRole" }}
apiVersion: rbac.authorization.k8s.io/v1
rules: [{apiGroups: [""], resources: [nodes], verbs: [get]}]
{{- else if eq . "Widget" }}
apiVersion: example.test/v1
spec: {size: 1}
{{- end }}
{{- end }}
