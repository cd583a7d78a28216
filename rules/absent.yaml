# A missing object is high, unless it may never have existed.
severity:
- id: definitions-skipped
  reason: None of the chart's definitions exists, as after an install with --skip-crds
  type: missing
  when: all-absent
  severity: info

- id: definition-never-installed
  reason: An upgrade added the definition to the chart, and Helm installs none then
  type: missing
  origin: crds
  cause: helm
  severity: medium

- id: hook-of-a-pruned-revision
  reason: The revision that would show whether the hook ran is gone
  type: missing
  when: unverified
  severity: medium
