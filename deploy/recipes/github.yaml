# Copy to .github/workflows/driftscan.yaml. The secret KUBECONFIG holds a kubeconfig that may read the cluster.
# With the secret SLACK_WEBHOOK, chat hears of new drift and of a run that fails.
#
# A helmfile with templates goes through `helmfile build`. For that, install helmfile and Helm as your deploy job does, and set the
# variable HELMFILE_ENVIRONMENT to the cluster's environment, or to "default".
name: driftscan

on:
  schedule:
  - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  actions: read
  contents: read
  security-events: write

# Two runs at once would each carry on the same baseline, and one history would be lost.
concurrency: driftscan

jobs:
  scan:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
    # Brings the helmfile and .driftscan.yaml, if the repository has them.
    - uses: actions/checkout@v7
      with:
        # The history tells a hotfix from a merge that waits for its deploy.
        fetch-depth: 0
        persist-credentials: false

    - name: Install
      env:
        DRIFTSCAN_VERSION: 0.2.0
        DRIFTSCAN_RELEASES: https://github.com/driftscan/driftscan/releases/download
      run: |
        cd "$RUNNER_TEMP"
        base=$DRIFTSCAN_RELEASES/v$DRIFTSCAN_VERSION/driftscan-$DRIFTSCAN_VERSION
        curl --fail --silent --show-error --location --remote-name-all "$base-linux-amd64.tar.gz" "$base-checksums.txt"
        sha256sum --check --ignore-missing "driftscan-$DRIFTSCAN_VERSION-checksums.txt"
        tar -xzf "driftscan-$DRIFTSCAN_VERSION-linux-amd64.tar.gz" driftscan
        echo "$RUNNER_TEMP" >>"$GITHUB_PATH"

    # With a baseline, what cannot be checked tonight keeps its alerts.
    - uses: actions/cache/restore@v5
      with:
        path: drift.json
        key: driftscan-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: driftscan-

    - name: Scan
      id: scan
      env:
        KUBECONFIG_CONTENT: ${{ secrets.KUBECONFIG }}
        SLACK_WEBHOOK: ${{ secrets.SLACK_WEBHOOK }}
      run: |
        (umask 077 && printenv KUBECONFIG_CONTENT >"$RUNNER_TEMP/kubeconfig")
        desired=/dev/null
        if [ -e helmfile.yaml.gotmpl ] || [ -d helmfile.d ] || [ -n "${HELMFILE_ENVIRONMENT:-}" ]; then
          command -v helmfile >/dev/null || { echo "This helmfile needs \`helmfile build\`: install helmfile in this job." >&2; exit 1; }
          desired=$(mktemp "$RUNNER_TEMP/built.XXXXXX")
          env -u KUBECONFIG_CONTENT -u SLACK_WEBHOOK HELMFILE_UPGRADE_NOTICE_DISABLED=1 helmfile build >"$desired"
          set -- --desired -
        elif [ -e helmfile.yaml ]; then
          set -- --desired helmfile.yaml
        fi
        if [ -n "${SLACK_WEBHOOK:-}" ]; then
          set -- "$@" --send slack="$SLACK_WEBHOOK" --report-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
        fi
        echo started=true >>"${GITHUB_OUTPUT:-/dev/null}"
        driftscan scan "$@" --kubeconfig "$RUNNER_TEMP/kubeconfig" --cluster-name prod --redact strict --fail-on none \
          --baseline drift.json -o json=drift.json -o sarif=drift.sarif -o markdown <"$desired" >>"$GITHUB_STEP_SUMMARY"

    # driftscan tells of its own failures, but not of one before it has started.
    - name: Tell chat
      if: ${{ failure() && steps.scan.outputs.started != 'true' }}
      env:
        SLACK_WEBHOOK: ${{ secrets.SLACK_WEBHOOK }}
      run: |
        [ -z "$SLACK_WEBHOOK" ] || curl --fail --silent --header "Content-Type: application/json" "$SLACK_WEBHOOK" \
          --data "{\"text\": \"*driftscan* did not start: <$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID>\"}"

    # An incomplete scan fails the job, but what it found is still worth having.
    - name: Upload
      if: ${{ !cancelled() && hashFiles('drift.sarif') != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: drift.sarif

    - uses: actions/upload-artifact@v7
      if: ${{ !cancelled() && hashFiles('drift.sarif') != '' }}
      with:
        name: drift
        path: drift.json

    - uses: actions/cache/save@v5
      if: ${{ !cancelled() && hashFiles('drift.sarif') != '' }}
      with:
        path: drift.json
        key: driftscan-${{ github.run_id }}-${{ github.run_attempt }}
