{{- if and .Values.fleet.kubeconfigSecret .Values.persistence.enabled }}
{{- $merge := .Values.fleet.merge }}
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ include "driftscan.name" . }}-merge
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "driftscan.labels" . | nindent 4 }}
spec:
  schedule: {{ $merge.schedule | quote }}
  {{- include "driftscan.cronJobSpec" . | nindent 2 }}
  jobTemplate:
    spec:
      activeDeadlineSeconds: 1800
      backoffLimit: 1
      {{- include "driftscan.retries" "FailJob" | nindent 6 }}
      template:
        metadata:
          {{- include "driftscan.podMetadata" . | nindent 10 }}
        spec:
          {{- include "driftscan.podSpec" . | nindent 10 }}
          initContainers:
          {{- /*
          A shard that failed tonight leaves last night's file, which must not pass for a scan. Which files are left is
          known only at run time, so the merge also borrows a shell: driftscan's image has none. With no file left it is
          driftscan that fails, so that chat is told.
          */}}
          - name: collect
            image: {{ $merge.image | quote }}
            {{- include "driftscan.container" . | nindent 12 }}
            command:
            - sh
            - -ec
            - |
              cp /bin/sh /tonight/sh
              for file in $(find /reports/shard-*-of-{{ int .Values.fleet.shards }}.json -mmin -{{ mul $merge.maxAgeHours 60 }}); do
                cp "$file" /tonight/
              done
            volumeMounts:
            - {name: reports, mountPath: /reports}
            - {name: tonight, mountPath: /tonight}
          containers:
          - name: driftscan
            image: {{ include "driftscan.image" . | quote }}
            {{- include "driftscan.container" . | nindent 12 }}
            command:
            - /tonight/sh
            - -c
            - |
              for file in /tonight/*.json; do
                [ -e "$file" ] && break
                echo "No shard has a recent report; see the scan's Job." >&2
                exec driftscan report no-shard-has-a-recent-report "$@"
              done
              exec driftscan report /tonight/*.json "$@"
            - sh
            args:
            {{- if .Values.rules }}
            - --rules=/etc/driftscan/rules/rules.yaml
            {{- end }}
            {{- include "driftscan.deliveryArgs" . | nindent 12 }}
            {{- if or .Values.send .Values.env }}
            env:
            {{- if .Values.send }}
            {{- include "driftscan.deliveryEnv" . | trim | nindent 12 }}
            {{- end }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
            {{- end }}
            volumeMounts:
            {{- if .Values.rules }}
            - {name: rules, mountPath: /etc/driftscan/rules, readOnly: true}
            {{- end }}
            - {name: reports, mountPath: /reports}
            - {name: tonight, mountPath: /tonight}
          volumes:
          {{- include "driftscan.reportsVolume" . | nindent 10 }}
          - name: tonight
            emptyDir: {}
          {{- if .Values.rules }}
          - name: rules
            configMap:
              name: {{ include "driftscan.name" . | quote }}
          {{- end }}
{{- end }}
