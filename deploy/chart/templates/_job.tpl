{{/* What the scan's CronJob and the merge's have in common, from the outside in. */}}

{{- define "driftscan.cronJobSpec" -}}
{{- with .Values.timeZone -}}
timeZone: {{ . | quote }}
{{ end -}}
{{- if .Values.suspend -}}
suspend: true
{{ end -}}
concurrencyPolicy: Forbid
failedJobsHistoryLimit: 3
{{- end }}

{{/*
Exit 2 and 3 come with a report. A second try would take that for its baseline, and find nothing new. The exception is a
scan that a drain has interrupted: it exits 3, and leaves its new findings new. The first rule that matches decides.
Exit 1 is tried once more, so chat hears of it twice.
*/}}
{{- define "driftscan.retries" -}}
podFailurePolicy:
  rules:
  - action: {{ . }}
    onExitCodes: {containerName: driftscan, operator: In, values: [2]}
  - action: Ignore
    onPodConditions:
    - {type: DisruptionTarget, status: "True"}
  - action: {{ . }}
    onExitCodes: {containerName: driftscan, operator: In, values: [3]}
{{- end }}

{{- define "driftscan.podMetadata" -}}
labels:
  {{- merge (include "driftscan.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 2 }}
{{- with .Values.podAnnotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "driftscan.podSpec" -}}
restartPolicy: Never
serviceAccountName: {{ include "driftscan.serviceAccount" . | quote }}
automountServiceAccountToken: {{ not .Values.fleet.kubeconfigSecret }}
securityContext:
  runAsNonRoot: {{ not .Values.runAsRoot }}
  {{- if .Values.runAsRoot }}
  runAsUser: 0
  {{- else if .Values.userID }}
  runAsUser: {{ int64 .Values.userID }}
  {{- end }}
  {{- with .Values.userID }}
  runAsGroup: {{ int64 . }}
  fsGroup: {{ int64 . }}
  {{- end }}
  seccompProfile:
    type: RuntimeDefault
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
{{- range . }}
- name: {{ quote . }}
{{- end }}
{{- end }}
{{- with .Values.nodeSelector }}
nodeSelector:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.affinity }}
affinity:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.priorityClassName }}
priorityClassName: {{ quote . }}
{{- end }}
{{- with .Values.tolerations }}
tolerations:
{{ toYaml . }}
{{- end }}
{{- end }}

{{- define "driftscan.container" -}}
imagePullPolicy: {{ .Values.image.pullPolicy | default "IfNotPresent" }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- with .Values.resources }}
resources:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
