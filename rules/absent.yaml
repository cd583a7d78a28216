# The missing objects that may never have existed. These get a lower severity than that of their check, object-missing,
# which is high.
#
# An entry has an id, a reason, a severity, and the keys that match, which docs/reference/rule-keys.md lists under "Matching".
#
# Order: the first entry that matches wins, and a user's severity rules come before these.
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
