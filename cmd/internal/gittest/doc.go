// Package gittest tests `scan --desired` and `adopt` against a real API server, Helm and helmfile.
package gittest
