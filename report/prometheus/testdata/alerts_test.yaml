rule_files: [../../../deploy/prometheus/alerts.yaml]
evaluation_interval: 1h
tests:
- name: critical and high drift alerts for as long as it stands, with its team
  interval: 1m
  input_series:
  - {series: 'driftscan_release_findings{cluster="a",release_namespace="shop",release="web",severity="critical",baseline="new"}', values: 1x59 stale}
  - {series: 'driftscan_release_findings{cluster="a",release_namespace="shop",release="web",severity="critical",baseline="unchanged"}', values: _x60 1x120}
  - {series: 'driftscan_release_findings{cluster="a",release_namespace="shop",release="db",severity="high",baseline="stale",label_team="x"}', values: 1x180}
  - {series: 'driftscan_release_findings{cluster="a",release_namespace="shop",release="mild",severity="medium",baseline="new"}', values: 1x180}
  alert_rule_test:
  - eval_time: 2h
    alertname: DriftscanCriticalDrift
    exp_alerts:
    - exp_labels: {severity: critical, cluster: a, release_namespace: shop, release: web}
      exp_annotations: {summary: Release shop/web in a has critical drift.}
  - eval_time: 2h
    alertname: DriftscanHighDrift
    exp_alerts:
    - exp_labels: {severity: warning, cluster: a, release_namespace: shop, release: db, label_team: x}
      exp_annotations: {summary: Release shop/db in a has high drift.}

- name: an error alerts unless it is acknowledged
  interval: 1h
  input_series:
  - {series: 'driftscan_errors{acknowledged="false",cluster="",code="shard-missing"}', values: 1x2}
  - {series: 'driftscan_errors{acknowledged="false",cluster="a",code="forbidden"}', values: 2x2}
  - {series: 'driftscan_errors{acknowledged="true",cluster="b",code="forbidden"}', values: 1x2}
  alert_rule_test:
  - eval_time: 1h
    alertname: DriftscanErrors
    exp_alerts:
    - exp_labels: {severity: warning, code: shard-missing}
      exp_annotations: {summary: Part of the fleet could not be checked for drift (shard-missing).}
    - exp_labels: {severity: warning, cluster: a, code: forbidden}
      exp_annotations: {summary: Part of a could not be checked for drift (forbidden).}

- name: a cluster goes two days without a complete scan
  interval: 1h
  input_series:
  - {series: 'driftscan_scan_timestamp_seconds{cluster="healthy"}', values: 0+3600x60}
  - {series: 'driftscan_complete_scan_timestamp_seconds{cluster="healthy"}', values: 0+3600x60}
  - {series: 'driftscan_scan_timestamp_seconds{cluster="old-file"}', values: 0x60}
  - {series: 'driftscan_complete_scan_timestamp_seconds{cluster="old-file"}', values: 0x60}
  - {series: 'driftscan_scan_timestamp_seconds{cluster="incomplete"}', values: 0+3600x60}
  - {series: 'driftscan_complete_scan_timestamp_seconds{cluster="incomplete"}', values: "0"}
  - {series: 'driftscan_scan_timestamp_seconds{cluster="vanished"}', values: "0"}
  - {series: 'driftscan_complete_scan_timestamp_seconds{cluster="vanished"}', values: "0"}
  alert_rule_test:
  - {eval_time: 47h, alertname: DriftscanNoCompleteScan, exp_alerts: []}
  - {eval_time: 50h, alertname: DriftscanSilent, exp_alerts: []}
  - eval_time: 50h
    alertname: DriftscanNoCompleteScan
    exp_alerts:
    - exp_labels: {severity: warning, cluster: old-file}
      exp_annotations: {summary: Cluster old-file has had no complete drift scan for two days.}
    - exp_labels: {severity: warning, cluster: incomplete}
      exp_annotations: {summary: Cluster incomplete has had no complete drift scan for two days.}
    - exp_labels: {severity: warning, cluster: vanished}
      exp_annotations: {summary: Cluster vanished has had no complete drift scan for two days.}

- name: nothing reports at all
  alert_rule_test:
  - eval_time: 2h
    alertname: DriftscanSilent
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations: {summary: No drift scan has reported for two days.}
