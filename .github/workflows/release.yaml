# Publishes a tag: the archives and the plugin as a GitHub release, and the image and the chart to the repository's packages.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: write
  packages: write
  # Signatures are made with the workflow's identity.
  id-token: write

jobs:
  # This tries out a build of the archives and the image. It has a machine of its own, so that nothing of it is published.
  packaging:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
    - uses: actions/checkout@v7
      with:
        persist-credentials: false
    - uses: actions/setup-go@v7
      with:
        go-version: "1.26"
    - uses: imjasonh/setup-crane@v0.4
    - uses: goreleaser/goreleaser-action@v6
      with:
        version: v2.11.2
        install-only: true

    # The image's command runs in a user namespace, which Ubuntu restricts.
    - name: Test packaging
      run: |
        sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
        make test-packaging

  release:
    needs: packaging
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
    # A registry takes no capitals, and no plus in a tag. This fails before anything is published.
    - name: Names
      run: |
        [[ $GITHUB_REF_NAME != *+* ]]
        echo "IMAGE=ghcr.io/${GITHUB_REPOSITORY,,}" >>"$GITHUB_ENV"
        echo "CHARTS=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/charts" >>"$GITHUB_ENV"

    - uses: actions/checkout@v7
      with:
        fetch-depth: 0
        persist-credentials: false

    # No cache: what is signed is built from the source alone. go.mod would give its oldest patch of Go, without the
    # security fixes since.
    - uses: actions/setup-go@v7
      with:
        go-version: "1.26"
        check-latest: true
        cache: false

    - uses: sigstore/cosign-installer@v4.0.0
    - uses: anchore/sbom-action/download-syft@v0
    - uses: azure/setup-helm@v4
    - uses: imjasonh/setup-crane@v0.4

    - name: Test
      run: go test -short ./...

    - name: Vulnerabilities
      run: go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 ./cmd/driftscan

    - name: Archives
      uses: goreleaser/goreleaser-action@v6
      with:
        version: v2.11.2
        args: release --clean --timeout 60m
      env:
        GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}

    # Helm and cosign read the credentials that crane stores.
    - name: Log in
      env:
        TOKEN: ${{ secrets.GITHUB_TOKEN }}
      run: printenv TOKEN | crane auth login "${IMAGE%%/*}" --username "$GITHUB_ACTOR" --password-stdin

    - name: Image
      run: |
        version=${GITHUB_REF_NAME#v}
        scripts/image "$version" bin/goreleaser linux/amd64 linux/arm64
        mkdir "$RUNNER_TEMP/image"
        tar -xf "bin/goreleaser/driftscan-$version-image.tar" -C "$RUNNER_TEMP/image"
        crane push "$RUNNER_TEMP/image" "$IMAGE:$version"

    - name: Chart
      run: |
        version=${GITHUB_REF_NAME#v}
        cp -r deploy/chart "$RUNNER_TEMP/chart"
        sed -i "s|^  repository: .*|  repository: $IMAGE|" "$RUNNER_TEMP/chart/values.yaml"
        helm package "$RUNNER_TEMP/chart" --version "$version" --app-version "$version" --destination "$RUNNER_TEMP"
        helm push "$RUNNER_TEMP/driftscan-$version.tgz" "oci://$CHARTS"

    - name: Sign
      run: |
        version=${GITHUB_REF_NAME#v}
        image=$(crane digest --full-ref "$IMAGE:$version")
        cosign sign --yes "$image"
        cosign attest --yes --type spdxjson --predicate "bin/goreleaser/driftscan-$version-linux-amd64.tar.gz.sbom.json" "$image"
        cosign sign --yes "$(crane digest --full-ref "$CHARTS/driftscan:$version")"
