apiVersion: v2
name: driftscan
description: A nightly scan for drift between Helm's releases and the cluster
version: 0.2.0
appVersion: 0.2.0
# Retries for each index of a Job are on by default from 1.29.
kubeVersion: ">=1.29.0-0"
