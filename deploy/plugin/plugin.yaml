# The form without apiVersion serves both Helm 3 and Helm 4. .goreleaser.yaml sets the version.
name: driftscan
version: 0.0.0
usage: find what differs between releases and the cluster
description: Compare the manifest of each release with the live objects, field by field.
platformCommand:
- os: windows
  command: ${HELM_PLUGIN_DIR}/driftscan.exe
- command: ${HELM_PLUGIN_DIR}/driftscan
