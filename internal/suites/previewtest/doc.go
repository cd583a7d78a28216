// Package previewtest runs `driftscan preview` and `driftscan values` against a real control plane, and compares what
// they predict with what Helm 3 and Helm 4 then do. It holds only tests, which TestAgainstARealCluster lists.
package previewtest
