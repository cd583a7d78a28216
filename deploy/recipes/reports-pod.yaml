# Holds the chart's volume open for ten minutes, so that `kubectl cp` can fetch the reports.
apiVersion: v1
kind: Pod
metadata:
  name: driftscan-reports
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  terminationGracePeriodSeconds: 1
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    # Only their owner may read the reports. This has the kubelet give the group access too, in case that is another user.
    fsGroup: 65532
    seccompProfile: {type: RuntimeDefault}
  containers:
  - name: wait
    image: busybox:1.37.0-musl
    command: [sleep, "600"]
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
    volumeMounts:
    - {name: reports, mountPath: /reports, readOnly: true}
  volumes:
  - name: reports
    persistentVolumeClaim: {claimName: driftscan}
