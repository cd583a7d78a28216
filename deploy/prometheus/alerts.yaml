# Sample alerts on the metrics of `driftscan scan -o prometheus`, for a scan that runs each night.
groups:
- name: driftscan
  rules:
  # These fire for as long as the drift stands, also while it cannot be checked. The labels of --metric-label stay on them.
  - alert: DriftscanCriticalDrift
    expr: sum without (baseline, severity) (driftscan_release_findings{severity="critical"}) > 0
    labels:
      severity: critical
    annotations:
      summary: Release {{ $labels.release_namespace }}/{{ $labels.release }} in {{ $labels.cluster }} has critical drift.

  - alert: DriftscanHighDrift
    expr: sum without (baseline, severity) (driftscan_release_findings{severity="high"}) > 0
    labels:
      severity: warning
    annotations:
      summary: Release {{ $labels.release_namespace }}/{{ $labels.release }} in {{ $labels.cluster }} has high drift.

  # A lost shard's error belongs to no cluster, and its clusters have no metrics of their own that night.
  - alert: DriftscanErrors
    expr: sum by (cluster, code) (driftscan_errors{acknowledged="false"}) > 0
    labels:
      severity: warning
    annotations:
      summary: Part of {{ or $labels.cluster "the fleet" }} could not be checked for drift ({{ $labels.code }}).

  # A collector serves an old file for ever, so this goes by the scan's own time. A cluster whose metrics have
  # vanished is remembered for 14 days.
  - alert: DriftscanNoCompleteScan
    expr: |
      group by (cluster) (last_over_time(driftscan_scan_timestamp_seconds[14d]))
      unless on (cluster)
      time() - max_over_time(driftscan_complete_scan_timestamp_seconds[2d]) < 2 * 24 * 3600
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: Cluster {{ $labels.cluster }} has had no complete drift scan for two days.

  - alert: DriftscanSilent
    expr: absent_over_time(driftscan_scan_timestamp_seconds[2d])
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: No drift scan has reported for two days.
