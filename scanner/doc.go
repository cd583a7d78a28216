// Package scanner finds the differences between Helm's releases and the objects that a cluster holds.
//
// [Scan] returns a [report.Report] on one or more clusters. With [Options.Desired], it also compares each release with
// what git says, and [Adopt] finds the change to git that keeps a live edit.
//
// The package only reads: it sends a cluster nothing but GET requests. It does not promise a snapshot, since objects are
// read one list after another, but it reads a release again if Helm changed it during the scan. What it could not check
// is an error or a note in the report.
package scanner
