// Package report holds the result of a scan, and the operations on one that need no cluster.
//
// A [Report] comes from the package scanner, or from [Read]. [Report.WriteJSON] saves it, and the sub-packages write it
// in the other formats. [Merge] joins the reports of several scans, [Report.Narrow] picks a part of one,
// [Report.ApplyBaseline] compares one with an earlier report, and [Report.Fails] says whether it should fail a gate.
//
// The JSON form is described by schemas/report.schema.json. Fields may be added without raising [SchemaVersion].
//
// An empty list of findings does not by itself mean that there is no drift. [Report.Complete], each [Scope] and each
// release's [Coverage] say what was not checked. This package does not look for secrets: values are masked by the scan.
// The methods that change a report do so in place, and are not safe for concurrent use.
package report
