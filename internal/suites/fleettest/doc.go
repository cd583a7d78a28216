// Package fleettest fills a real API server with seeded releases of many shapes. It times each command on them, for the
// figures in docs/performance.md, and scans them under the race detector. It holds only tests.
package fleettest
