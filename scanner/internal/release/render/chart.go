package render

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// Open reads a chart from a folder or an archive, as Helm 3 or Helm 4 does. Unlike Load, it accepts one that lacks its
// subcharts, as a checkout often does.
func Open(path string, asHelm4 bool) (*chart.Chart, error) {
	return sdkOf(asHelm4).open(path)
}

// OpenArchive is Open for the bytes of an archive.
func OpenArchive(archive []byte, asHelm4 bool) (*chart.Chart, error) {
	return sdkOf(asHelm4).openArchive(bytes.NewReader(archive))
}

// CheckDependencies returns an error if a chart lacks a subchart that it lists.
func CheckDependencies(c *chart.Chart) error {
	if err := action.CheckDependencies(c, c.Metadata.Dependencies); err != nil {
		return fmt.Errorf("%w; run `helm dependency build`", err)
	}
	return nil
}

// Prepare returns a copy of a chart with only the subcharts that the given values enable, and with their defaults merged
// into its own. The SDK does that in place, so without the copy a chart could be rendered with only one set of values:
// https://github.com/helm/helm/blob/v3.22.1/pkg/chartutil/dependencies.go
func Prepare(c *chart.Chart, given values.Table, asHelm4 bool) (*chart.Chart, error) {
	return sdkOf(asHelm4).prepare(c, given)
}

// switchNames returns the keys that can stand in the path of a value which switches a subchart on or off.
func switchNames(c *chart.Chart) sets.Set[string] {
	names := sets.New("tags", chartutil.GlobalKey)
	for _, each := range withSubcharts(c) {
		names.Insert(strings.Split(each.Name(), ".")...).Insert(each.Name())
		for _, dependency := range each.Metadata.Dependencies {
			names.Insert(dependency.Alias).Insert(dependency.Tags...)
			for key := range strings.FieldsFuncSeq(dependency.Condition, func(r rune) bool { return r == ',' || r == '.' }) {
				names.Insert(key, strings.TrimSpace(key))
			}
		}
	}
	return names
}

// withOnlyKeys returns a copy of some values without the keys, at any depth of maps, that have none of some names.
func withOnlyKeys(table values.Table, names sets.Set[string]) values.Table {
	kept := values.Table{}
	for key, value := range table {
		if !names.Has(key) {
			continue
		}
		if inner, isTable := value.(values.Table); isTable {
			value = withOnlyKeys(inner, names)
		}
		kept[key] = value
	}
	return kept
}

// clone returns a copy of a chart whose metadata and subcharts can be changed. It shares the
// content of the files, and the map of default values.
func clone(c *chart.Chart) *chart.Chart {
	copied := *c
	copied.Metadata = new(*c.Metadata)
	copied.Metadata.Dependencies = slices.Clone(c.Metadata.Dependencies)
	for i, dependency := range copied.Metadata.Dependencies {
		copied.Metadata.Dependencies[i] = new(*dependency)
	}

	copied.SetDependencies() // with no arguments, it empties the list
	for _, subchart := range c.Dependencies() {
		copied.AddDependency(clone(subchart))
	}
	return &copied
}

// withTemplates returns a copy of a chart in which each template has the text that edit gives for its full name.
func withTemplates(c *chart.Chart, edit func(name string, file *chart.File) []byte) *chart.Chart {
	copied := clone(c)
	for _, owner := range withSubcharts(copied) {
		owner.Templates = convertAll(owner.Templates, func(file *chart.File) *chart.File {
			return &chart.File{Name: file.Name, Data: edit(fullName(owner, file), file)}
		})
	}
	return copied
}

// Templates returns the templates of a chart and its subcharts, under the names that a manifest gives them.
func Templates(c *chart.Chart) map[string][]byte {
	all := map[string][]byte{}
	for _, owner := range withSubcharts(c) {
		for _, template := range owner.Templates {
			all[fullName(owner, template)] = template.Data
		}
	}
	return all
}

// withSubcharts returns a chart and its subcharts at any depth, each parent before its children.
func withSubcharts(c *chart.Chart) []*chart.Chart {
	all := []*chart.Chart{c}
	for _, subchart := range c.Dependencies() {
		all = append(all, withSubcharts(subchart)...)
	}
	return all
}

// fullName returns the name of a chart's file as Helm prints it, such as app/charts/redis/templates/service.yaml.
func fullName(c *chart.Chart, file *chart.File) string { return c.ChartFullPath() + "/" + file.Name }
