// Package archtest checks that imports keep to the layers and floors of docs/contributing/architecture.md. It holds only tests.
package archtest
