// Package compattest holds driftscan to its two promises: a program written against a release keeps working, and
// what users stored with a release opens whole. It holds only tests. Each folder of testdata/released is one release.
package compattest
