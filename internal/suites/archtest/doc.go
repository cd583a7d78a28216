// Package archtest checks that docs/architecture.md is true of the code: imports keep to its layers, and it names every
// package. It holds only tests.
package archtest
