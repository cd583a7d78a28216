apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicaCount }}
  revisionHistoryLimit: 3
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
      annotations:
        checksum/config: {{ include (print .Template.BasePath "/configmap.yaml") . | sha256sum }}
        rollme: {{ randAlphaNum 12 | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ . }}
      {{- end }}
      containers:
      - name: web
        image: {{ .Values.image.registry }}/{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
        args:
        - --log-level={{ .Values.logLevel }}
        {{- range .Values.extraArgs }}
        - {{ quote . }}
        {{- end }}
        env:
        - {name: MODE, value: fixed}
        {{- with .Values.env }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
        ports:
        - {name: http, containerPort: {{ .Values.port }}}
        {{- if .Values.debugging }}
        securityContext: {privileged: true}
        {{- end }}
        resources: {{ .Values.resources | default (dict "limits" (dict "cpu" "1" "memory" "64Mi")) | toJson }}
      - name: agent
        image: images.test/agent:1
        {{- with .Values.variables }}
        env:
        {{- range $name, $value := . }}
        - {name: {{ $name }}, value: {{ quote $value }}}
        {{- end }}
        {{- end }}
