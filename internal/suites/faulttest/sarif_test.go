package faulttest

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
)

// sarifRun is as much of a SARIF run as the tests read.
type sarifRun struct {
	Properties  struct{ Cluster string }
	Invocations []struct{ ExecutionSuccessful bool }
	Results     []struct {
		RuleID              string
		PartialFingerprints map[string]string
	}
}

func readSARIF(t *testing.T, path string) []sarifRun {
	t.Helper()
	var log struct{ Runs []sarifRun }
	must(t, json.Unmarshal([]byte(readFile(t, path)), &log))
	return log.Runs
}

// hasResultFor reports whether the run has a result for a finding, so that a dashboard would keep its alert open.
func (run sarifRun) hasResultFor(f report.Finding) bool {
	for _, result := range run.Results {
		for _, fingerprint := range result.PartialFingerprints {
			if strings.Contains(fingerprint, f.ID) {
				return true
			}
		}
	}
	return false
}
