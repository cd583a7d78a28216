// Package fleettest fills a real API server with many releases, and scans them: for the figures in docs/performance.md,
// and under the race detector. It holds only tests.
package fleettest
