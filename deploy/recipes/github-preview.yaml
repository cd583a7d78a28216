# Copy to .github/workflows/preview.yaml, and check DEPLOYS_EVERY_RELEASE below. The secret KUBECONFIG holds a kubeconfig that may
# read the cluster.
#
# A chart can look up whatever that kubeconfig may read, and print it in a form that no masking knows. So this runs only
# for branches of the repository itself. Never change the trigger to pull_request_target, which gives forks the secret.
# Dependabot has secrets of its own, and needs KUBECONFIG among those too.
#
# A helmfile with templates goes through `helmfile build`. For that, install helmfile and Helm as your deploy job does, and set the
# variable HELMFILE_ENVIRONMENT to the cluster's environment, or to "default".
name: preview

on: pull_request

env:
  # `helm upgrade` and `helmfile sync` deploy every release, and so wipe out edits even where nothing changes in git. Set this to
  # "false" only if you deploy with `helmfile apply`, which skips such a release.
  DEPLOYS_EVERY_RELEASE: "true"

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: preview-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  preview:
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
    - uses: actions/checkout@v7
      with:
        # The pull request's merge commit, whose first parent is the base branch. The history tells a hotfix from a merge.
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

    # The rules are those of the base branch. Otherwise a pull request could ignore the very edit that it wipes out.
    - name: Rules
      run: |
        found=$(git ls-tree --name-only HEAD^1 .driftscan.yaml)
        if [ -n "$found" ]; then git show HEAD^1:.driftscan.yaml; else echo 'version: 1'; fi >"$RUNNER_TEMP/rules.yaml"

    # The job fails if Helm would refuse a release, if an edit in the cluster would be lost, or if a preview is missing.
    - name: Preview
      env:
        KUBECONFIG_CONTENT: ${{ secrets.KUBECONFIG }}
      run: |
        (umask 077 && printenv KUBECONFIG_CONTENT >"$RUNNER_TEMP/kubeconfig")
        desired=/dev/null
        if [ -e helmfile.yaml.gotmpl ] || [ -d helmfile.d ] || [ -n "${HELMFILE_ENVIRONMENT:-}" ]; then
          command -v helmfile >/dev/null || { echo "This helmfile needs \`helmfile build\`: install helmfile in this job." >&2; exit 1; }
          desired=$(mktemp "$RUNNER_TEMP/built.XXXXXX")
          env -u KUBECONFIG_CONTENT HELMFILE_UPGRADE_NOTICE_DISABLED=1 helmfile build >"$desired"
          set -- --desired -
        else
          set -- --desired helmfile.yaml
        fi
        driftscan preview "$@" --sync="${DEPLOYS_EVERY_RELEASE:-true}" --fail-on refusal,overwritten \
          --kubeconfig "$RUNNER_TEMP/kubeconfig" --rules "$RUNNER_TEMP/rules.yaml" \
          -o summary -o markdown="$RUNNER_TEMP/preview.md" <"$desired"

    # Each push replaces the last comment that any workflow made on the pull request.
    - name: Comment
      if: ${{ !cancelled() }}
      env:
        GH_TOKEN: ${{ github.token }}
        NUMBER: ${{ github.event.pull_request.number }}
      run: |
        # Whichever step has failed, the comment must not go on showing the preview of an earlier push.
        [ -s "$RUNNER_TEMP/preview.md" ] || echo "## ⚠️ driftscan preview: failed. The job's log says why." >"$RUNNER_TEMP/preview.md"
        cat "$RUNNER_TEMP/preview.md" >>"$GITHUB_STEP_SUMMARY"
        gh pr comment "$NUMBER" --repo "$GITHUB_REPOSITORY" --body-file "$RUNNER_TEMP/preview.md" --edit-last --create-if-none
