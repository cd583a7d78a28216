# The objects that hooks leave. Every revision renders a hook anew, whether it runs it or not.

- name: hook-rendered-anew-and-edited
  install: [hook, account]
  then: |
    upgrade ''
    replace cm/seed /data/mode open
  findings:
  - changed ConfigMap/seed /data/mode medium manual kubectl-patch = "safe" -> "open"

- name: hook-object-deleted
  install: [hook, account]
  then: |
    upgrade 's/name: seed/$&\n  namespace: {{ .Release.Namespace }}/'
    k delete cm/seed
  findings:
  - missing ConfigMap/seed - high

- name: hook-that-never-ran
  install: [hook, account]
  instead: helm install app "$CHART" --no-hooks
  then: upgrade ''

- name: hook-added-too-late-to-run
  install: [account]
  then: |
    upgrade ''
    cp "$CASES/manifests/hook.yaml" "$CHART/templates"
    upgrade '' --history-max 2

- name: hook-rerun-then-rolled-back # the rollback copies the first revision's run, but the object is the second's
  install: [hook, account]
  before: perl -pi -e 's/pre-install/"pre-install,pre-upgrade"/' "$TEMPLATE"
  then: upgrade ''; helm rollback app 1

- name: hook-rerun-by-a-failed-upgrade
  install: [hook, service]
  before: perl -pi -e 's/pre-install/"pre-install,pre-upgrade"/' "$TEMPLATE"
  then: fails upgrade s/8000/80000/
  findings:
  - release - - medium

- name: hook-for-a-rollback-that-never-came
  install: [hook, account]
  before: perl -pi -e s/pre-install/pre-rollback/ "$TEMPLATE"
  then: for _ in 1 2 3; do upgrade '' --history-max 2; done

- name: hook-that-deletes-itself
  install: [hook, account]
  before: perl -pi -e 's{pre-install}{$&, helm.sh/hook-delete-policy\x3a hook-succeeded}' "$TEMPLATE"

- name: hook-pruned-and-edited
  install: [hook, account]
  then: |
    for _ in 1 2 3; do upgrade '' --history-max 2; done
    replace cm/seed /data/mode open
  findings:
  - changed ConfigMap/seed /data/mode medium manual kubectl-patch
  skipped: the revision in which the hook ran is pruned
  unpatchable: what Helm wrote is not known

- name: hook-pruned-and-deleted
  install: [hook, account]
  then: |
    for _ in 1 2 3; do upgrade '' --history-max 2; done
    k delete cm/seed
  findings:
  - missing ConfigMap/seed - medium

- name: hook-of-the-install-alone-edited
  install: [hook, account]
  before: perl -0777 -pi -e 's/apiVersion.*mode. safe\n/{{ if .Release.IsInstall }}\n$&\{{ end }}\n/s' "$TEMPLATE"
  then: |
    upgrade ''
    replace cm/seed /data/mode open
  findings:
  - changed ConfigMap/seed /data/mode medium manual kubectl-patch = "safe" -> "open"

- name: hook-of-the-install-alone-deleted
  install: [account]
  before: &apart |
    { echo '{{ if .Release.IsInstall }}'; cat "$CASES/manifests/hook.yaml"; echo '{{ end }}'; } >"$CHART/templates/hook.yaml"
  then: upgrade ''; k delete cm/seed
  findings:
  - missing ConfigMap/seed - high

- name: hook-of-the-install-alone-pruned
  install: [account]
  before: *apart
  then: for _ in 1 2 3; do upgrade '' --history-max 2; done
  skipped: only a pruned revision can have rendered the hook

- name: hook-of-a-pruned-upgrade-edited
  install: [hook, account]
  before: perl -pi -e s/pre-install/pre-upgrade/ "$TEMPLATE"
  then: |
    upgrade ''
    for _ in 1 2 3; do upgrade '' --history-max 2 --no-hooks; done
    replace cm/seed /data/mode open
  findings:
  - changed ConfigMap/seed /data/mode medium manual kubectl-patch
  unpatchable: what Helm wrote is not known

- name: subchart-is-not-stored
  install: [account]
  before: |
    mkdir -p "$CHART/charts/inner/templates"
    printf 'apiVersion: v2\nname: inner\nversion: 1.0.0\n' >"$CHART/charts/inner/Chart.yaml"
    cp "$CASES/manifests/configmap.yaml" "$CHART/charts/inner/templates"
  skipped: Helm does not store subcharts
