package scanner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired/adopt"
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
type AdoptionOutcome = adopt.Outcome

// Adopt scans one cluster against Options.Desired, and finds the change to the values that makes git say what is live.
// It writes no file. For a release of Terraform's, the outcome's remark says which attribute to set. It refuses a [DesiredRelease]
// that Argo CD deploys.
//
// Given the ids of findings, or their starts, it adopts only those. It never adopts a masked value, and adopts a critical finding only if
// its id is given.
func Adopt(ctx context.Context, options Options, findings ...string) (*Adoption, error) {
	if options.Desired == nil || len(options.Clusters) != 1 {
		return nil, errors.New("adopting takes a desired state and exactly one cluster")
	}

	options.Secrets = MaskSecrets
	if len(options.Releases) == 0 {
		for _, release := range options.Desired.Entries {
			if release.Source == nil || release.Name != release.Source.Address { // Terraform does not know every name yet
				options.Releases = append(options.Releases, release.Name)
			}
		}
	}

	options.Releases = slices.Compact(slices.Sorted(slices.Values(options.Releases)))

	var releases adopt.Releases
	scans := newScans(options, releases.Keep)
	scanned, err := runScans(ctx, options, scans)
	if err != nil {
		return nil, err
	}
	if scans[0].err != nil {
		return nil, scans[0].err
	}

	if err := refuseFilesForApplication(scanned, options.Desired); err != nil {
		return nil, err
	}
	if findings, err = scanned.ExpandIDs(findings...); err != nil {
		return nil, err
	}
	patch, outcomes, err := adopt.Run(ctx, options.Desired.files, options.Desired.resources, &releases, scanned.Findings, findings, options.SearchProgress)
	if err != nil {
		return nil, err
	}
	outcomes = pointToControllers(outcomes, scanned, options.Desired, findings)
	return &Adoption{Patch: patch, Outcomes: outcomes, Report: scanned}, nil
}

// refuseFilesForApplication returns an error if the desired state is only a chart with values files, and the release is an
// Application. It has no record with which a patch could be proved.
func refuseFilesForApplication(scanned *report.Report, files *Desired) error {
	for _, release := range scanned.Releases {
		if release.Storage == report.StorageApplication && files.files.IsOnlyFiles() {
			return fmt.Errorf("%s declares release %s, so no values file is patched; make the change in the files that it comes from",
				release.Controller.Resource, release.Ref())
		}
	}
	return nil
}

// pointToControllers returns the outcomes with one for each finding that only a HelmRelease or an Application can keep, which says so.
// Those objects do not tell which files they come from.
func pointToControllers(outcomes []AdoptionOutcome, scanned *report.Report, files *Desired, named []string) []AdoptionOutcome {
	releases := scanned.ReleasesByKey()
	isInFiles := map[string]bool{}
	for _, entry := range files.Entries {
		isInFiles[entry.Name] = true
	}

	var pointers []AdoptionOutcome
	isReplaced := map[string]bool{}
	for _, f := range scanned.Findings {
		controller := f.Controller
		if release, isScanned := releases[f.ReleaseKey()]; isScanned && (release.Deployer == report.ArgoCD || !isInFiles[release.Name]) {
			controller = cmp.Or(controller, release.Controller)
		}
		if isSelected := slices.Contains(named, f.ID) || (len(named) == 0 && f.IsDrift()); controller == nil || !isSelected {
			continue
		}

		isReplaced[f.ID] = true
		remark := fmt.Sprintf("%s declares the release; make the change in the files that it comes from", controller.Resource)
		pointers = append(pointers, AdoptionOutcome{Finding: f, Remark: remark})
	}
	return append(slices.DeleteFunc(outcomes, func(o AdoptionOutcome) bool { return isReplaced[o.Finding.ID] }), pointers...)
}
