// Package e2e tests what a scan finds, with the built driftscan, real Helm and a real control plane. It holds only tests.
// TestCases plays the histories in testdata/cases, TestScenarios the longer ones, and TestDefaults every built-in kind.
// Faults, previews, git and packaging have suites of their own.
package e2e
