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
