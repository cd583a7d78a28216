// Package view arranges and words a report for people, so that every format says the same thing.
//
// [Verdict], [Counts] and [Notes] sum a report up. [Arrange] lays out its findings and fixes, and [NewLists] the rest.
// [Names] and
// the functions that take a finding word the details.
//
// The package escapes nothing. Its results can hold any text from a cluster, and each format must escape them.
package view
