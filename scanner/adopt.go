package scanner

import (
	"context"
	"errors"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/adopt"
)

// Adoption is the result of [Adopt]: a change to the values in git, which makes them say what is live.
type Adoption struct {
	// Patch is for `git apply` in the working directory. It is empty if nothing was adopted.
	Patch []byte
	// Outcomes has an entry for each finding whose ID was given to Adopt or, if none was, for each finding above info.
	Outcomes []AdoptionOutcome
	// Report is the scan that made the findings. Its errors say what was not checked, and so not adopted.
	Report *report.Report
}

// AdoptionOutcome is what became of one finding.
type AdoptionOutcome struct {
	// Finding is the drift. If no value gives its field, its Source is the line of a local chart's template.
	Finding report.Finding
	// IsAdopted says that the patch holds the finding's live value.
	IsAdopted bool
	// Keys names the values that the patch changes for this finding.
	Keys []string
	// Remark tells a person why the finding was not adopted, or what else follows from adopting it.
	Remark string
	// NeedsEdit says that the values were found, but their file cannot be patched: the patch would quote a secret, or the
	// file is UTF-16. Remark then says which key to set at which line.
	NeedsEdit bool
}

// Adopt scans one cluster against Options.Desired, and finds the change to the values that makes git say what is live.
// It writes no file.
//
// Given the ids of findings, it adopts only those. It never adopts a masked value, and adopts a critical finding only if
// its id is given.
func Adopt(ctx context.Context, options Options, findings ...string) (*Adoption, error) {
	if options.Desired == nil || len(options.Clusters) != 1 {
		return nil, errors.New("adopting takes a desired state and exactly one cluster")
	}

	options.Secrets = MaskSecrets
	if len(options.Releases) == 0 {
		for _, release := range options.Desired.state().Releases {
			options.Releases = append(options.Releases, release.Name)
		}
	}

	scans := newScans(options)
	scans[0].isForAdoption = true
	scanned, err := runScans(ctx, options, scans)
	if err != nil {
		return nil, err
	}
	if scans[0].err != nil {
		return nil, scans[0].err
	}

	patch, outcomes, err := adopt.Run(ctx, scans[0].desired, scanned.Findings, findings)
	if err != nil {
		return nil, err
	}

	adoption := &Adoption{Patch: patch, Report: scanned}
	for _, outcome := range outcomes {
		adoption.Outcomes = append(adoption.Outcomes, AdoptionOutcome(*outcome))
	}
	return adoption, nil
}
