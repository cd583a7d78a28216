// Package faulttest runs the driftscan binary against real control planes under faults, narrow permissions and many
// clusters. It holds only tests, which TestCluster lists. Faults come from a proxy on loopback, which tells requests apart
// by their URLs: a change to the scan's requests can need a change here.
package faulttest
