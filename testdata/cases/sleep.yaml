# Workloads that sleep on a schedule that the release declares, and others that were stopped.

- name: asleep-by-a-resource
  install: [deployment, cron-job]
  manifest: &schedule |
    {apiVersion: cases.test/v1, kind: Syncer, metadata: {name: nights}, spec: {from: "20:00", until: "07:30"}}
  then: |
    merge syncers/nights 'status: {phase: asleep}' --field-manager sandman
    merge deploy/api 'spec: {replicas: 0}' --field-manager sandman
    merge cronjob/remind 'spec: {suspend: true}' --field-manager sandman
  findings:
  - changed Deployment/api /spec/replicas info controller sandman
  - added|changed CronJob/remind /spec/suspend info controller sandman

- name: stopped-beside-a-schedule
  install: [deployment, cron-job]
  manifest: *schedule
  then: |
    merge syncers/nights 'status: {phase: awake}' --field-manager sandman
    k scale deploy/api --replicas 0
    merge cronjob/remind 'spec: {suspend: true}' --field-manager nightly
  findings:
  - changed Deployment/api /spec/replicas medium
  - added|changed CronJob/remind /spec/suspend medium controller nightly

- name: woken-too-small
  install: [deployment]
  manifest: *schedule
  then: |
    merge syncers/nights 'status: {phase: awake}' --field-manager sandman
    merge deploy/api 'spec: {replicas: 1}' --field-manager sandman
  findings:
  - changed Deployment/api /spec/replicas medium controller sandman

- name: stopped-beside-a-backup-schedule
  install: [deployment]
  manifest: '{apiVersion: cases.test/v1, kind: Syncer, metadata: {name: backup}, spec: {schedule: "0 3 * * *"}}'
  then: "merge deploy/api 'spec: {replicas: 0}' --field-manager nightly"
  findings:
  - changed Deployment/api /spec/replicas medium controller nightly

- name: stopped-though-exempt
  install: [deployment]
  manifest: '{apiVersion: cases.test/v1, kind: Syncer, metadata: {name: nights}, spec: {sleepAt: "20:00", exclude: [{name: api}]}}'
  then: "merge deploy/api 'spec: {replicas: 0}' --field-manager sandman"
  findings:
  - changed Deployment/api /spec/replicas medium controller sandman

- name: asleep-by-an-annotation
  install: [deployment]
  before: &annotate |
    perl -pi -e 's|example.test/owner: library|sandman.test/uptime: "Mon-Fri 07:30-20:00 UTC"|' "$TEMPLATE"
  then: |
    k annotate deploy/api sandman.test/original-replicas=2 --field-manager sandman
    k scale deploy/api --replicas 0
  findings:
  - changed Deployment/api /spec/replicas info
  - added Deployment/api /metadata/annotations/*original-replicas info controller sandman

- name: stopped-beside-an-annotation # the note is a person's too
  install: [deployment]
  before: *annotate
  then: |
    k annotate deploy/api sandman.test/original-replicas=2
    k scale deploy/api --replicas 0
  findings:
  - changed Deployment/api /spec/replicas medium
  - added Deployment/api /metadata/annotations/*original-replicas low|medium manual

- name: asleep-on-no-declared-schedule
  install: [deployment]
  then: |
    k annotate deploy/api sandman.test/uptime='Mon-Fri 07:30-20:00 UTC' sandman.test/original-replicas=2 --field-manager sandman
    merge deploy/api 'spec: {replicas: 0}' --field-manager sandman
  findings:
  - changed Deployment/api /spec/replicas medium controller sandman
  - "* Deployment/api /metadata/annotations/* info controller sandman"

- name: stopped-by-a-script-beside-an-annotation # it left no note, and its name is not the schedule's
  install: [deployment]
  before: *annotate
  then: "merge deploy/api 'spec: {replicas: 0}' --field-manager nightly"
  findings:
  - changed Deployment/api /spec/replicas medium controller nightly

- name: paused-by-the-schedules-controller # no schedule pauses rollouts
  install: [deployment]
  before: *annotate
  then: "merge deploy/api 'spec: {paused: true}' --field-manager sandman"
  findings:
  - added|changed Deployment/api /spec/paused medium controller sandman

- name: asleep-after-a-hand-edit # it will wake to the number in the note
  install: [deployment]
  before: *annotate
  then: |
    k scale deploy/api --replicas 1
    merge deploy/api '{metadata: {annotations: {sandman.test/original-replicas: "1"}}, spec: {replicas: 0}}' --field-manager sandman
  findings:
  - changed Deployment/api /spec/replicas medium controller sandman
  - added Deployment/api /metadata/annotations/*original-replicas info

- name: asleep-in-other-fields
  manifest: |
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: api, annotations: {sandman.test/downtime: always}}
    spec: {minAvailable: 3, selector: {matchLabels: {app: api}}}
    ---
    apiVersion: cases.test/v1
    kind: Worker
    metadata: {name: mailer, annotations: {sandman.test/downtime: 8pm-7am}}
    spec: {instances: 3, retries: 3}
  then: |
    note='metadata: {annotations: {sandman.test/original-replicas: "3"}}'
    merge pdb/api "{$note, spec: {minAvailable: 1}}" --field-manager client
    merge workers/mailer "{$note, spec: {instances: 0, retries: 0}}" --field-manager client
  findings:
  - changed PodDisruptionBudget/api /spec/minAvailable info controller
  - changed Worker/mailer /spec/instances info controller
  - changed Worker/mailer /spec/retries medium controller
  - "* * /metadata/annotations/*original-replicas info"

- name: stopped-by-an-unnamed-controller # many operators go by this name, so it ties none to a schedule
  install: [deployment, cron-job]
  manifest: |
    {apiVersion: cases.test/v1, kind: Syncer, metadata: {name: backup}, spec: {schedule: "0 3 * * *"}}
    ---
    {apiVersion: cases.test/v1, kind: Syncer, metadata: {name: unused}, spec: {sleepAt: "20:00", enabled: false}}
    ---
    {apiVersion: cases.test/v1, kind: Syncer, metadata: {name: nights}, spec: {sleepAt: "8:00pm", exclude: {matchLabels: {tier: backend}}}}
  then: |
    for name in backup unused nights; do merge syncers/$name 'status: {ready: true}' --field-manager manager; done
    merge deploy/api 'spec: {replicas: 0}' --field-manager manager
    merge cronjob/remind 'spec: {suspend: true}' --field-manager runner
  findings:
  - changed Deployment/api /spec/replicas medium controller manager
  - added|changed CronJob/remind /spec/suspend info controller runner

- name: asleep-by-a-scaler-with-a-clock
  install: [deployment]
  manifest: |
    apiVersion: cases.test/v1
    kind: Syncer
    metadata: {name: clock}
    spec: {scaleTargetRef: {kind: Deployment, name: api}, jobs: [{at: "0 20 * * *", targetSize: 0}]}
  then: k scale deploy/api --replicas 0
  findings:
  - changed Deployment/api /spec/replicas info
