package audit

import (
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
)

// cluster is one that a cloud's log names. project and location can be empty.
type cluster struct{ project, location, name string }

// String returns the name by which a scan would pick the cluster.
func (c cluster) String() string {
	if c.project != "" && c.location != "" {
		return strings.Join([]string{"gke", c.project, c.location, c.name}, "_")
	}
	return c.name
}

// fit says how well a log's cluster agrees with the names of the scanned one.
type fit int

const (
	contradicts fit = iota
	mayBeIt
	hasItsName
)

// fitTo compares the cluster with a scan's name and context, which can be as each cloud's command line writes it.
func (c cluster) fitTo(scan report.Cluster) fit {
	best := mayBeIt
	for _, name := range []string{scan.Context, scan.Name} {
		agrees := func(own, given string) bool { return own == "" || own == given }
		gke := strings.Split(name, "_")
		isGKE, isEKS := len(gke) == 4 && gke[0] == "gke", strings.HasPrefix(name, "arn:aws") && strings.Contains(name, ":cluster/")

		switch {
		case isGKE && agrees(c.project, gke[1]) && agrees(c.location, gke[2]) && c.name == gke[3],
			isEKS && strings.HasSuffix(name, ":cluster/"+c.name):
			return hasItsName
		case isGKE || isEKS:
			return contradicts
		case strings.EqualFold(name, c.name) || strings.EqualFold(name, c.name+"-admin"):
			best = hasItsName
		}
	}
	return best
}

// picker picks the scanned cluster's events from logs that can hold those of many, in one pass and in any order. That cluster
// is the only one which fits best.
type picker struct {
	scan report.Cluster
	// fits holds the clusters that were seen, and best the first of those that fit best.
	fits map[cluster]fit
	best cluster
	// onSwitch is called when the events so far turn out to be another cluster's.
	onSwitch func()
}

// takes reports whether an event's cluster is, for all that is known so far, the scanned one.
func (p *picker) takes(c cluster) bool {
	if c.name == "" || c == p.best {
		return true
	}
	if _, wasSeen := p.fits[c]; wasSeen {
		return false
	}

	p.fits[c] = c.fitTo(p.scan)
	if p.fits[c] <= p.fits[p.best] {
		return false
	}
	if p.best.name != "" {
		p.onSwitch()
	}
	p.best = c
	return true
}

// undecided returns the logs' clusters if none of them, or more than one, can be the scanned one.
func (p *picker) undecided() (names []string) {
	rivals := 0
	for c, fit := range p.fits {
		names = append(names, c.String())
		if fit == p.fits[p.best] {
			rivals++
		}
	}
	if rivals == 1 && p.best.name != "" {
		return nil
	}
	slices.Sort(names)
	return names
}
