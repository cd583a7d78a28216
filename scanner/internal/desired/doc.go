// Package desired compares Helm's record of a release with the release's entry in the desired state, which is what git says
// should be installed. It also finds the line in git behind each of the release's findings.
//
// [Cluster] is the entry point, and a release goes through two steps:
//
//  1. [Cluster.Compare] finds the differences in the values and the chart while the record is in memory. It renders nothing.
//  2. [Release.Finish] runs once the release's objects have been compared, so that its live Secrets are known and can be
//     masked. It renders the chart to give each difference a severity, and to find the line behind each drifted field.
//
// Only a release with a difference, or with drift above info, is rendered. The templates of subcharts are not compared,
// since Helm's record holds none. Values that are encrypted or remote are reported as skipped, and are never a difference.
package desired
