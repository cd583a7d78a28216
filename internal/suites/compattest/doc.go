// Package compattest checks driftscan's two promises: what a release's manual shows keeps working, and what users stored
// with a release can still be read in full. It holds only tests, which run the built program and need no control plane.
// Each folder of testdata/released is one release.
package compattest
