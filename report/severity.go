package report

import "slices"

// Severity says how much a finding matters. The rule that matches the finding sets it.
type Severity string

// The severities, least first. Info is not drift: a release whose findings are all Info is in sync.
const (
	Info     Severity = "info"
	Low      Severity = "low"
	Medium   Severity = "medium"
	High     Severity = "high"
	Critical Severity = "critical"
)

// Severities lists every severity, worst first.
func Severities() []Severity {
	return []Severity{Critical, High, Medium, Low, Info}
}

// Rank returns a number by which to compare severities: from 0 for Info to 4 for Critical, and -1 for any other word.
func (s Severity) Rank() int {
	return slices.Index([]Severity{Info, Low, Medium, High, Critical}, s)
}

// SeverityCounts counts findings by severity.
type SeverityCounts struct {
	Critical int `json:"critical"`
	High     int `json:"high"`
	Medium   int `json:"medium"`
	Low      int `json:"low"`
	Info     int `json:"info"`
}

// Of returns the count for one severity.
func (c SeverityCounts) Of(s Severity) int {
	return *c.counter(s)
}

// counter returns the field that counts a severity. An unknown word counts as Info.
func (c *SeverityCounts) counter(s Severity) *int {
	switch s {
	case Critical:
		return &c.Critical
	case High:
		return &c.High
	case Medium:
		return &c.Medium
	case Low:
		return &c.Low
	default:
		return &c.Info
	}
}
