apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  app.yaml: |
    {{- toYaml .Values.config | nindent 4 }}
  motd: {{ quote .Values.motd }}
