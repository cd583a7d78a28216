package desired

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/render"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// chartChange is a way in which the deployed chart is not the desired one. Its path is the finding's field.
type chartChange struct {
	diff.Change
	// file is the chart's file that differs, if it is one. keys holds the defaults that do, if that is values.yaml.
	file helmstore.File
	keys []field.Path
}

func (c chartChange) isTemplate() bool {
	return strings.HasPrefix(c.file.Name, helmstore.TemplatesFolder)
}

var chartFiles = field.Keys(report.FieldChart, "files")

// compareChart finds how the deployed chart differs from the entry's. It returns a local chart if that is the deployed
// one by its name and version, and has its subcharts.
func (r *Release) compareChart(base *helmstore.Revision) *chart.Chart {
	entry := r.Desired.Chart
	deployed := base.Chart.Metadata
	switch {
	case entry.IsLocal:
		return r.compareLocalChart(base)
	case entry.Name == "":
		r.skip("the chart", "its name and version cannot be told from the entry", report.FieldChart)
	case entry.Name != deployed.Name:
		r.differsIn("name", entry.Name, deployed.Name)
	case !allows(entry.Version, deployed.Version):
		r.differsIn("version", entry.Version, deployed.Version)
	}
	return nil
}

// differsIn records a difference in the chart's metadata, and reports whether there is one.
func (r *Release) differsIn(key, wanted, deployed string, within ...string) bool {
	if wanted != deployed {
		path := field.Keys(slices.Concat([]string{report.FieldChart}, within, []string{key})...)
		change := diff.Change{Type: report.TypeChanged, Path: path, Expected: wanted, Actual: deployed}
		r.chartChanges = append(r.chartChanges, chartChange{Change: change})
	}
	return wanted != deployed
}

func (r *Release) compareLocalChart(base *helmstore.Revision) *chart.Chart {
	local, err := r.loadChart()
	if err != nil {
		r.skip("the chart", err.Error(), report.FieldChart)
		return nil
	}

	// Another chart or version is one difference, and not one for each of its files.
	deployed := base.Chart.Metadata
	if r.differsIn("name", local.Name(), deployed.Name) || r.differsIn("version", local.Metadata.Version, deployed.Version) {
		return nil
	}
	if r.Desired.Chart.IsRebuilt {
		r.skip("the chart's files", "helmfile deploys a patched copy of the chart", chartFiles.String())
		return nil
	}
	if len(deployed.Dependencies) > 0 {
		r.skip("the templates of subcharts", "Helm's record holds none of them")
	}

	r.differsIn("appVersion", local.Metadata.AppVersion, deployed.AppVersion)
	r.compareDependencies(local, base)
	r.compareFiles(local, base)
	isWhole := render.CheckDependencies(local) == nil
	r.compareDefaults(local, isWhole, base)
	if !isWhole {
		return nil
	}
	return local
}

// compareDependencies compares the versions of the subcharts that the release has: as Chart.yaml asks for them, and else
// as Chart.lock has resolved that.
func (r *Release) compareDependencies(local *chart.Chart, base *helmstore.Revision) {
	for _, deployed := range base.Chart.Metadata.Dependencies {
		wanted := &chart.Dependency{}
		for _, listed := range local.Metadata.Dependencies {
			if cmp.Or(listed.Alias, listed.Name) == deployed.Name {
				wanted = listed
			}
		}
		if r.differsIn(deployed.Name, wanted.Version, deployed.Version, "dependencies") || local.Lock == nil {
			continue
		}

		locked := slices.IndexFunc(local.Lock.Dependencies, func(d *chart.Dependency) bool { return d.Name == wanted.Name })
		stored := slices.IndexFunc(base.Chart.Lock.Dependencies, func(d helmstore.Dependency) bool { return d.Name == wanted.Name })
		if locked >= 0 && stored >= 0 {
			r.differsIn(deployed.Name, local.Lock.Dependencies[locked].Version, base.Chart.Lock.Dependencies[stored].Version, "dependencies")
		}
	}
}

// compareFiles compares the templates, the definitions, and the files that a template may read.
func (r *Release) compareFiles(local *chart.Chart, base *helmstore.Revision) {
	readsFiles := slices.ContainsFunc(local.Templates, func(template *chart.File) bool { return bytes.Contains(template.Data, []byte(".Files")) })
	wanted := map[string][]byte{}
	for _, file := range slices.Concat(local.Templates, local.Files) {
		wanted[file.Name] = file.Data
	}
	deployed := map[string][]byte{}
	for _, file := range slices.Concat(base.Chart.Templates, base.Chart.Files) {
		deployed[file.Name] = file.Data
	}

	all := maps.Clone(wanted)
	maps.Copy(all, deployed)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		change := chartChange{file: helmstore.File{Name: name}}
		mayCount := change.isTemplate() || change.file.IsDefinition() || (readsFiles && !change.file.IsManual())
		if !mayCount || bytes.Equal(wanted[name], deployed[name]) || normalText(wanted[name]) == normalText(deployed[name]) {
			continue
		}

		change.Change = diff.Change{Type: report.TypeChanged, Path: chartFiles.With(field.Step{Key: name})}
		if _, isWanted := wanted[name]; isWanted {
			change.Expected = normalText(wanted[name])
		} else {
			change.Type = report.TypeAdded
		}
		if _, isDeployed := deployed[name]; isDeployed {
			change.Actual = normalText(deployed[name])
		} else {
			change.Type = report.TypeRemoved
		}
		r.chartChanges = append(r.chartChanges, change)
	}
}

// normalText leaves out how a file was saved. Helm has dropped any byte order mark.
func normalText(data []byte) string {
	return strings.TrimRight(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n") + "\n"
}

// localDefaults returns a chart's defaults as Helm stores them: with those of the subcharts that the values enable.
func localDefaults(local *chart.Chart, given values.Table) values.Table {
	prepared, err := render.Prepare(local, given)
	if err != nil {
		return local.Values
	}
	return prepared.Values
}

// compareDefaults finds the defaults that differ and that the release's values do not override. Of a chart that lacks
// its subcharts, only the keys that it has itself can be compared.
func (r *Release) compareDefaults(local *chart.Chart, isWhole bool, base *helmstore.Revision) {
	defaults := func() values.Table {
		if isWhole {
			return localDefaults(local, r.Deployed.Values)
		}
		return values.Merge(base.Defaults(), local.Values)
	}

	// The releases of one chart mostly have the same defaults, which are slow to compare.
	stored := storedDefaults{chart: r.Desired.Chart.Reference, sum: sha256.Sum256(fmt.Append(slices.Clip([]byte(base.Chart.Values)), base.Chart.Metadata.Dependencies))}
	areSame, _ := r.cluster.Charts.sameDefaults.Get(stored, func() (bool, error) {
		return len(differences(values.Plain(defaults()), values.Plain(base.Defaults()))) == 0, nil
	})
	if areSame {
		return
	}

	wanted := Computed(defaults(), r.Deployed.Values)
	deployed := Computed(base.Defaults(), r.Deployed.Values)
	change := chartChange{file: helmstore.File{Name: chartutil.ValuesfileName}}
	var expected, actual values.Table
	for _, difference := range differences(wanted, deployed) {
		key := values.Key(difference.Path)
		change.keys = append(change.keys, key)
		expected = values.Take(expected, wanted, key)
		actual = values.Take(actual, deployed, key)
	}
	if len(change.keys) > 0 {
		path := chartFiles.With(field.Step{Key: change.file.Name})
		change.Change = diff.Change{Type: report.TypeChanged, Path: path, Expected: values.Merge(expected, nil), Actual: values.Merge(actual, nil)}
		r.chartChanges = append(r.chartChanges, change)
	}
}
