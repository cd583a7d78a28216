# The archives of a release. `make dist` builds them without signatures, and .github/workflows/release.yaml with.
version: 2
project_name: driftscan
dist: bin/goreleaser

snapshot:
  version_template: "{{ .Env.VERSION }}"

before:
  hooks:
  - "sh -c 'mkdir -p bin/plugin && sed \"s/^version: .*/version: {{ .Version }}/\" deploy/plugin/plugin.yaml >bin/plugin/plugin.yaml'"

# Each platform has a build of its own, so that PLATFORMS can leave it out.
builds:
- &build
  id: linux-amd64
  targets: [linux_amd64]
  skip: '{{ not (contains (envOrDefault "PLATFORMS" "linux/amd64") "linux/amd64") }}'
  main: ./cmd/driftscan
  binary: driftscan
  env: [CGO_ENABLED=0]
  flags: ['{{ envOrDefault "BUILD_FLAGS" "-trimpath" }}']
  ldflags: ["-s -w -X {{ .ModulePath }}/internal/version.stamp={{ .Version }}"]
- <<: *build
  id: linux-arm64
  targets: [linux_arm64]
  skip: '{{ not (contains (envOrDefault "PLATFORMS" "linux/arm64") "linux/arm64") }}'
- <<: *build
  id: darwin-amd64
  targets: [darwin_amd64]
  skip: '{{ not (contains (envOrDefault "PLATFORMS" "darwin/amd64") "darwin/amd64") }}'
- <<: *build
  id: darwin-arm64
  targets: [darwin_arm64]
  skip: '{{ not (contains (envOrDefault "PLATFORMS" "darwin/arm64") "darwin/arm64") }}'
- <<: *build
  id: windows-amd64
  targets: [windows_amd64]
  skip: '{{ not (contains (envOrDefault "PLATFORMS" "windows/amd64") "windows/amd64") }}'
- <<: *build
  id: windows-arm64
  targets: [windows_arm64]
  skip: '{{ not (contains (envOrDefault "PLATFORMS" "windows/arm64") "windows/arm64") }}'

archives:
- id: program
  name_template: driftscan-{{ .Version }}-{{ .Os }}-{{ .Arch }}
  files: [LICENSE]
  format_overrides:
  - {goos: windows, formats: [zip]}
# Helm names the plugin's folder after what precedes the version, and reads no zip.
- id: plugin
  name_template: driftscan-{{ .Version }}-helm-plugin-{{ .Os }}-{{ .Arch }}
  files:
  - LICENSE
  - {src: bin/plugin/plugin.yaml, strip_parent: true}

sboms:
- artifacts: archive
  ids: [program]

checksum:
  name_template: driftscan-{{ .Version }}-checksums.txt

# The checksums cover every other file. The key is the workflow's own identity, so there is none to keep.
signs:
- cmd: cosign
  artifacts: checksum
  signature: ${artifact}.sigstore.json
  args: [sign-blob, --yes, "--bundle=${signature}", "${artifact}"]

release:
  prerelease: auto
