{{- if .Values.hasLogin }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  phrase: {{ .Values.phrase | default "" | quote }}
{{- end }}
