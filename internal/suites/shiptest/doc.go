// Package shiptest tests driftscan as it reaches its users: the chart, the archives, the image, the Helm plugin, and the
// guide and recipes of the manual. It holds only tests. No container runs: a pod's command runs as a plain process.
package shiptest
