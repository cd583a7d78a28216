// Package gittest tests `scan --desired` and `adopt` against a real API server, Helm, helmfile and git. It holds only
// tests, which TestAgainstGit lists.
package gittest
