# Include in .gitlab-ci.yml, and add a pipeline schedule. KUBECONFIG is a CI/CD variable of the type File.
# With the masked variable SLACK_WEBHOOK, chat hears of new drift and of a run that fails.
#
# A helmfile with templates goes through `helmfile build`. For that, install helmfile and Helm as your deploy job does, and set the
# variable HELMFILE_ENVIRONMENT to the cluster's environment, or to "default".
driftscan:
  image: buildpack-deps:bookworm-scm
  variables:
    # The history tells a hotfix from a merge that waits for its deploy.
    GIT_DEPTH: 0
    DRIFTSCAN_VERSION: 0.2.0
    DRIFTSCAN_RELEASES: https://github.com/driftscan/driftscan/releases/download
  rules:
  - if: $CI_PIPELINE_SOURCE == "schedule"
  # Two runs at once would each carry on the same baseline, and one history would be lost.
  resource_group: driftscan
  cache:
    key: driftscan-baseline
    paths: [drift.json]
  before_script:
  - |
    pushd "$(mktemp -d)"
    base=$DRIFTSCAN_RELEASES/v$DRIFTSCAN_VERSION/driftscan-$DRIFTSCAN_VERSION
    curl --fail --silent --show-error --location --remote-name-all "$base-linux-amd64.tar.gz" "$base-checksums.txt"
    sha256sum --check --ignore-missing "driftscan-$DRIFTSCAN_VERSION-checksums.txt"
    tar -xzf "driftscan-$DRIFTSCAN_VERSION-linux-amd64.tar.gz" driftscan
    PATH=$PWD:$PATH
    popd
  # GitLab shows info as Low. It merges results with the same rule and line, so --sarif-locations id gives each its own.
  # GitLab reads findings only from a job that succeeded, so an incomplete scan (exit 3) must pass too. Its errors
  # become findings. A scan that found no release has none to show, and would close them all, so it fails the job.
  script:
  - |
    desired=/dev/null
    if [ -e helmfile.yaml.gotmpl ] || [ -d helmfile.d ] || [ -n "${HELMFILE_ENVIRONMENT:-}" ]; then
      command -v helmfile >/dev/null || { echo "This helmfile needs \`helmfile build\`: install helmfile in this job." >&2; exit 1; }
      desired=$(mktemp)
      HELMFILE_UPGRADE_NOTICE_DISABLED=1 helmfile build >"$desired"
      set -- --desired -
    elif [ -e helmfile.yaml ]; then
      set -- --desired helmfile.yaml
    fi
    if [ -n "${SLACK_WEBHOOK:-}" ]; then
      set -- "$@" --send slack="$SLACK_WEBHOOK" --report-url "$CI_JOB_URL"
    fi
    touch .driftscan-started
  - >-
    driftscan scan "$@" --cluster-name prod --redact strict --fail-on none --baseline drift.json --sarif-locations id
    -o text -o json=drift.json -o sarif=drift.sarif -o html=drift.html <"$desired" || [ $? -eq 3 ]
  - >-
    if grep -q '"code": "no-release"' drift.json; then exit 3; fi
  # driftscan tells of its own failures, but not of one before it has started.
  after_script:
  - |
    [ -e .driftscan-started ] || [ -z "${SLACK_WEBHOOK:-}" ] || curl --fail --silent --header "Content-Type: application/json" \
      "$SLACK_WEBHOOK" --data "{\"text\": \"*driftscan* did not start: <$CI_JOB_URL>\"}"
  artifacts:
    access: developer
    paths: [drift.json, drift.html]
    reports:
      sarif: drift.sarif
