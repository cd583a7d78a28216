# Include in .gitlab-ci.yml, and add a pipeline schedule. KUBECONFIG is a CI/CD variable of the type File.
driftscan:
  image: golang:1.26
  rules:
  - if: $CI_PIPELINE_SOURCE == "schedule"
  cache:
    key: driftscan-baseline
    paths: [drift.json]
  before_script:
  - go install github.com/driftscan/driftscan/cmd/driftscan@latest
  # GitLab reads findings only from a job that succeeded, so an incomplete scan (exit 3) must pass too. Its errors
  # become findings.
  script:
  - >-
    driftscan scan --cluster-name prod --redact strict --fail-on none --baseline drift.json --sarif-locations id
    -o text -o json=drift.json -o sarif=drift.sarif -o html=drift.html || [ $? -eq 3 ]
  artifacts:
    access: developer
    paths: [drift.json, drift.html]
    reports:
      sarif: drift.sarif
