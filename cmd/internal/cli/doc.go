// Package cli is driftscan's command line. It turns flags and environment variables into the options of the packages
// scanner, preview, rules and report, writes their results, and chooses the exit code. [Run] is the only entry point.
//
// Each command has a file of its name, with a struct for its flags, a constructor and a run method. Flags that several
// commands share are small structs with a register method, such as clusterFlags and gateFlags.
//
// The commands scan and report both end in a delivery (delivery.go). That checks the outputs before the work starts, and
// afterwards applies the baseline, writes and sends each format (formats.go), and asks the gate (gate.go) for the exit
// code.
//
// docs/reference/commands.md is generated from the commands' help; see reference_test.go. Whole commands are tested in
// cmd/driftscan, from transcripts.
//
// The package compares nothing itself, and is no API for other programs: Run silences the process's global loggers.
package cli
