apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  clusterIP: None
  selector: {app: {{ .Release.Name }}}
  ports:
  - {name: http, port: 80, targetPort: {{ .Values.port }}}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
data:
  password: {{ b64enc .Values.password }}
  banner: {{ b64enc .Values.banner }}
  session: {{ randAlphaNum 24 | b64enc }}
{{- if .Values.budget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .Release.Name }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: {{ .Release.Name }}}
{{- end }}
