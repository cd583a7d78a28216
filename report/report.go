package report

import (
	"slices"
	"time"
)

// SchemaVersion is the version of the JSON form that this package writes, and the newest that it reads.
const SchemaVersion = 1

// Report is everything that one scan, or one merge of scans, found.
type Report struct {
	SchemaVersion   int       `json:"schemaVersion"`
	Tool            Tool      `json:"tool"`
	StartedAt       time.Time `json:"startedAt"`
	DurationSeconds float64   `json:"durationSeconds"`
	// Complete is false when any error is not acknowledged.
	Complete bool `json:"complete"`
	// Unmasked says that the report may hold secret values.
	Unmasked bool `json:"unmasked"`
	// Strict says that the report shows only the values that are known to be harmless.
	Strict bool `json:"strict,omitempty"`
	// Derived says that the report's history is only a copy of that in the reports which it was merged or narrowed from.
	Derived  bool      `json:"derived,omitempty"`
	Summary  Summary   `json:"summary"`
	Rules    Rules     `json:"rules"`
	Shards   []Shard   `json:"shards"`
	Clusters []Cluster `json:"clusters"`
	// ClusterIDs holds, by name, the clusters of this scan and of those before it. A report inherits its baseline's.
	ClusterIDs map[string]ClusterID `json:"clusterIds,omitempty"`
	Releases   []Release            `json:"releases"`
	Findings   []Finding            `json:"findings"`
	Errors     []Error              `json:"errors"`
	Patches    []Patch              `json:"patches"`
	// Resolved holds the baseline's findings that were checked again and are gone.
	Resolved []Finding `json:"resolved"`
	// Ignored holds the drift that the user accepts, and on request the routine changes. Summary.Ignored counts both.
	Ignored []Finding `json:"ignored"`
	// History holds the findings that have ended since HistorySince, newest first. A report inherits its baseline's.
	History      []Finding `json:"history,omitzero"`
	HistorySince time.Time `json:"historySince,omitzero"`
	// Events holds what Helm did since HistorySince, by release and oldest first. See [Report.NewEvents].
	Events []Event `json:"events,omitzero"`
	// Unscanned holds the releases that this scan did not read, as the baseline last knew them.
	Unscanned []Release `json:"unscanned,omitzero"`
	// Checks describes each check that a finding names, so that a saved report needs no rule file.
	Checks []Check `json:"checks"`
}

// Tool names the program that wrote a report.
type Tool struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Summary counts the lists of a report.
type Summary struct {
	Releases   int            `json:"releases"`
	Drifted    int            `json:"drifted"`
	Resources  int            `json:"resources"`
	Findings   int            `json:"findings"`
	Errors     int            `json:"errors"`
	Ignored    int            `json:"ignored"`
	BySeverity SeverityCounts `json:"bySeverity"`
	// Baseline is set only when the report was compared with one.
	Baseline *BaselineCounts `json:"baseline,omitempty"`
}

// BaselineCounts counts findings by how they relate to the baseline.
type BaselineCounts struct {
	New       int `json:"new"`
	Changed   int `json:"changed"`
	Unchanged int `json:"unchanged"`
	Stale     int `json:"stale"`
	Resolved  int `json:"resolved"`
}

// Rules says which rules were in force, and what the user's own did.
type Rules struct {
	// Digest changes when the rules do.
	Digest string `json:"digest"`
	// Unused names the user's rules that matched nothing.
	Unused []string `json:"unused"`
	// Accepted holds the ids of the findings that the user's rules or a manifest's opt-out ignored. It lets a
	// baseline tell them from findings that were fixed.
	Accepted []string `json:"accepted"`
}

// Shard is the share of a fleet's clusters that one scan took. Index counts from 0, as in a Kubernetes Indexed Job.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Check describes one kind of finding. [Finding.Check] holds its ID.
type Check struct {
	ID          string `json:"id"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Help        string `json:"help"`
}

// Fails reports whether the report should fail a gate, that is, whether it has a finding at or above the threshold.
// After [Report.ApplyBaseline], a finding that is unchanged or stale counts only if it is critical. Errors do not count.
func (r *Report) Fails(threshold Severity) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool {
		if f.Baseline.IsKnown() && f.Severity != Critical {
			return false
		}
		return f.Severity.Rank() >= threshold.Rank()
	})
}

// orZero returns the value that p points to, or the zero value if p is nil.
func orZero[T any](p *T) T {
	if p == nil {
		var zero T
		return zero
	}
	return *p
}
