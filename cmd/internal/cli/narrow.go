package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftscan/driftscan/report"
)

// narrowFlags pick a part of a saved report.
type narrowFlags struct {
	report.Narrowing
	minSeverity string
}

// narrowFlagNames holds the flags that register adds.
var narrowFlagNames = []string{"namespace", "selector", "cluster", "release", "min-severity"}

func (f *narrowFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVarP(&f.Namespaces, "namespace", "n", nil,
		"keep only the releases stored in this `namespace` (repeatable)")
	flags.StringVarP(&f.Selector, "selector", "l", "", "keep only the releases whose labels match this `selector`")
	flags.StringArrayVar(&f.Clusters, "cluster", nil, "keep only the cluster of this `name` (repeatable)")
	flags.StringSliceVar(&f.Releases, "release", nil, "keep only the releases of this `name`, or namespace/name (repeatable)")
	flags.StringVar(&f.minSeverity, "min-severity", "", "keep only the findings of this `severity` or above")
}

// parse returns the part of the report that the flags ask for, or nil if none of them is given.
func (f *narrowFlags) parse(cmd *cobra.Command) (*report.Narrowing, error) {
	isGiven := false
	for _, name := range narrowFlagNames {
		flag := cmd.Flag(name)
		if !flag.Changed {
			continue
		}
		// pflag prints an empty list as [].
		if value := flag.Value.String(); value == "" || value == "[]" {
			return nil, emptyFlagError(name)
		}
		isGiven = true
	}
	if !isGiven {
		return nil, nil //nolint:nilnil // the whole report needs no narrowing
	}

	var err error
	f.Releases, f.Namespaces, err = splitReleases(f.Releases, f.Namespaces...)
	if err != nil {
		return nil, err
	}

	f.MinSeverity = report.Severity(strings.ToLower(f.minSeverity))
	if f.minSeverity != "" && f.MinSeverity.Rank() < 0 {
		known := strings.Join(severityNames(), ", ")
		return nil, fmt.Errorf("unknown severity %q for --min-severity; choose one of %s", f.minSeverity, known)
	}

	// Package report imports nothing of Kubernetes, so it is handed the selector as a function.
	selector, err := labels.Parse(f.Selector)
	if err != nil {
		return nil, fmt.Errorf("bad selector %q: %w; write it as for kubectl, such as team=shop", f.Selector, err)
	}
	if !selector.Empty() {
		f.Selects = func(own report.Labels) bool { return selector.Matches(labels.Set(own)) }
	}
	return &f.Narrowing, nil
}
