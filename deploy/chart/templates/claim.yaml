{{- if and .Values.persistence.enabled (not .Values.persistence.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "driftscan.name" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "driftscan.labels" . | nindent 4 }}
  annotations:
    {{- /* The volume holds the only copy of the history, so no uninstall or upgrade deletes it. */}}
    helm.sh/resource-policy: keep
spec:
  accessModes: [{{ ternary "ReadWriteOnce" "ReadWriteMany" (empty .Values.fleet.kubeconfigSecret) }}]
  {{- with .Values.persistence.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.persistence.size | quote }}
{{- end }}
