# Warns during a plan, and never blocks one. Scan before the plan, and preview before the apply:
#   terraform show -json | driftscan scan --desired - --fail-on none -o json=helm-drift.json
#   terraform plan -out tfplan && terraform show -json tfplan | driftscan preview --desired -
# It needs Terraform 1.5 or later, or OpenTofu, and no provider. Keep helm-drift.json and tfplan out of git.

locals {
  drift_report = try(jsondecode(file("${path.module}/helm-drift.json")), null)
  drift = [
    for finding in try(local.drift_report.findings, []) :
    "${finding.severity}: ${try("${finding.source.address}: ", "")}${finding.message}" if finding.severity != "info"
  ]
}

check "helm_drift" {
  assert {
    condition     = length(local.drift) == 0
    error_message = "Helm releases have drifted:\n${join("\n", local.drift)}"
  }

  # No report, an old one, an empty one and an incomplete one must not pass for "no drift".
  assert {
    condition = try(
      local.drift_report.complete && local.drift_report.summary.releases > 0 &&
      timecmp(timeadd(local.drift_report.startedAt, "26h"), plantimestamp()) > 0,
      false
    )
    error_message = "There is no complete drift scan from the last day. Run: terraform show -json | driftscan scan --desired - --fail-on none -o json=helm-drift.json"
  }
}
