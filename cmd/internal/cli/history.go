package cli

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/report"
)

// This file keeps a run from losing a history, of which a report can hold the only copy. historyGuard is the rule itself, and
// every write passes it. The methods of delivery refuse a run that has read the file, but would still not carry it on.

// historyGuard lets a run replace a file with history only if it has read that file as it is now. The zero value has
// read nothing.
type historyGuard struct {
	// read holds the reports that the run has read, by the hash of their files.
	read map[[sha256.Size]byte]readHistory

	// masking is that of the report which the run writes. mayMaskMore lets it replace one that shows more.
	masking     masking
	mayMaskMore bool
}

// readHistory is what the guard keeps of a report that was read.
type readHistory struct {
	masking     masking
	hasFindings bool
}

// masking orders reports by how much they hide.
type masking int

const (
	unmasked masking = iota
	masked
	strictlyMasked
)

func maskingOf(isUnmasked, isStrict bool) masking {
	switch {
	case isUnmasked:
		return unmasked
	case isStrict:
		return strictlyMasked
	default:
		return masked
	}
}

// readReport reads a saved JSON report from a file, or for the path - from standard input, and notes that it has.
func (g *historyGuard) readReport(cmd *cobra.Command, path string) (*report.Report, error) {
	hash := sha256.New()
	r, err := readReport(cmd, path, hash)
	if err != nil {
		return nil, err
	}

	if g.read == nil {
		g.read = map[[sha256.Size]byte]readHistory{}
	}
	g.read[[sha256.Size]byte(hash.Sum(nil))] = readHistory{
		masking:     maskingOf(r.Unmasked, r.Strict),
		hasFindings: len(r.Findings)+len(r.Ignored)+len(r.History) > 0,
	}
	return r, nil
}

// check returns an error if replacing the file at path would lose what only that file holds.
func (g *historyGuard) check(path string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || isInDev(path) {
		return nil //nolint:nilerr // writing the file reports what is wrong with its path
	}
	holdsHistory, sum, err := inspect(path)
	if err != nil {
		return fmt.Errorf("cannot tell whether %s holds a history: %w; choose another place with -o", path, err)
	}

	known, wasRead := g.read[sum]
	switch {
	case !wasRead && holdsHistory:
		return fmt.Errorf("%[1]s holds a history that this run has not read, or another run has just replaced it; "+
			"give --baseline %[1]s to carry it on, choose another file, or delete it to start anew", path)
	case wasRead && known.hasFindings && g.masking > known.masking && !g.mayMaskMore:
		return fmt.Errorf("this run masks more than %s does, and would hide the values in its history for good; "+
			"write to another file, or give --mask-history if that is meant", path)
	default:
		return nil
	}
}

// inspect reports whether a file is a report with history, and returns its hash. A file that has gone holds none.
func inspect(path string) (holdsHistory bool, sum [sha256.Size]byte, err error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, sum, nil
	}
	if err != nil {
		return false, sum, err
	}
	defer file.Close()

	hash := sha256.New()
	content := io.TeeReader(io.LimitReader(file, report.MaxBytes), hash)
	holdsHistory = report.HoldsHistory(content)
	_, err = io.Copy(io.Discard, content)
	return holdsHistory, [sha256.Size]byte(hash.Sum(nil)), err
}

// guardOutputs tells the guard how the report is masked, and asks it about each output now, so that a run fails before its
// work and not after. Call it once all reports are read.
func (d *delivery) guardOutputs(written masking) error {
	d.guard.masking = written
	for _, o := range slices.Concat(d.outputs, d.replacements) {
		if err := d.guard.check(o.path); err != nil {
			return err
		}
	}
	return nil
}

// guardMerged is guardOutputs for a report that was made of saved ones. Unlike a scan, that can have a history of its own, or be
// older or narrower than the baseline.
func (d *delivery) guardMerged(r *report.Report) error {
	file := input{path: d.flags.baseline}
	isBaseline := func(o output) bool { return file.isChangedBy(o, nil) }
	replacesBaseline := d.baseline != nil && slices.ContainsFunc(d.replacements, isBaseline)
	replacesInput := slices.ContainsFunc(d.replacements, func(o output) bool { return !isBaseline(o) })
	losesPartOf := func(cluster report.Cluster) bool { return d.narrowing != nil && !d.narrowing.Keeps(cluster) }

	switch {
	case replacesInput && file.path != "" && r.Summary.Baseline != nil:
		return fmt.Errorf("the report has a history of its own, and would replace it with that of %s; "+
			"leave --baseline out, or write to another file", file.path)
	case replacesBaseline && d.baseline.StartedAt.After(r.StartedAt):
		return fmt.Errorf("the report is older than the baseline %s, and would replace it; give tonight's reports", file.path)
	case replacesBaseline && slices.ContainsFunc(d.baseline.Clusters, losesPartOf):
		return fmt.Errorf("the narrowed report would replace the baseline %s, which holds more; "+
			"give this part a baseline of its own", file.path)
	default:
		return d.guardOutputs(maskingOf(r.Unmasked, r.Strict))
	}
}

// refuseOtherCluster returns an error if the baseline is that of another cluster under the same name, unless --rebuilt gives
// the id of the one that was scanned.
func (d *delivery) refuseOtherCluster(r *report.Report) error {
	if d.baseline == nil {
		return nil
	}

	var failures []error
	for _, name := range r.OtherClusters(d.baseline) {
		if id := r.ClusterIDs[name].String(); !slices.Contains(d.flags.rebuilt, id) {
			failures = append(failures, fmt.Errorf("cluster %q is not the one that the baseline %s knows by that name; "+
				"check the kubeconfig, or name it apart with --cluster-name; if it was rebuilt, give --rebuilt %s to carry "+
				"the history on", name, d.flags.baseline, id))
		}
	}
	return errors.Join(failures...)
}
