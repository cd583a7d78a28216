package render

import (
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v4/pkg/chart/common"
	chart4 "helm.sh/helm/v4/pkg/chart/v2"
)

// Helm 3 and Helm 4 each have their own types for the same chart. A converted chart is a copy whose metadata and subcharts
// can be changed. It shares the content of the files and the default values, and leaves out Raw, which only packaging reads.
//
// The fields are copied one by one. A round trip through JSON would turn an empty list or map into nil, and both templates
// and ProcessDependencies tell the two apart.

// toHelm4 returns a chart in Helm 4's types.
func toHelm4(c *chart.Chart) *chart4.Chart {
	file := func(f *chart.File) *common.File { return &common.File{Name: f.Name, Data: f.Data} }
	dependency := func(d *chart.Dependency) *chart4.Dependency { return new(chart4.Dependency(*d)) }
	maintainer := func(m *chart.Maintainer) *chart4.Maintainer { return new(chart4.Maintainer(*m)) }

	m := c.Metadata
	converted := &chart4.Chart{
		Metadata: &chart4.Metadata{
			APIVersion:   m.APIVersion,
			Name:         m.Name,
			Version:      m.Version,
			AppVersion:   m.AppVersion,
			KubeVersion:  m.KubeVersion,
			Type:         m.Type,
			Description:  m.Description,
			Home:         m.Home,
			Icon:         m.Icon,
			Sources:      m.Sources,
			Keywords:     m.Keywords,
			Annotations:  m.Annotations,
			Condition:    m.Condition,
			Tags:         m.Tags,
			Deprecated:   m.Deprecated,
			Maintainers:  convertAll(m.Maintainers, maintainer),
			Dependencies: convertAll(m.Dependencies, dependency),
		},
		Templates: convertAll(c.Templates, file),
		Files:     convertAll(c.Files, file),
		Values:    c.Values,
		Schema:    c.Schema,
	}
	if lock := c.Lock; lock != nil {
		converted.Lock = &chart4.Lock{Generated: lock.Generated, Digest: lock.Digest}
		converted.Lock.Dependencies = convertAll(lock.Dependencies, dependency)
	}
	converted.SetDependencies(convertAll(c.Dependencies(), toHelm4)...)
	return converted
}

// fromHelm4 returns a chart in Helm 3's types.
func fromHelm4(c *chart4.Chart) *chart.Chart {
	file := func(f *common.File) *chart.File { return &chart.File{Name: f.Name, Data: f.Data} }
	dependency := func(d *chart4.Dependency) *chart.Dependency { return new(chart.Dependency(*d)) }
	maintainer := func(m *chart4.Maintainer) *chart.Maintainer { return new(chart.Maintainer(*m)) }

	m := c.Metadata
	converted := &chart.Chart{
		Metadata: &chart.Metadata{
			APIVersion:   m.APIVersion,
			Name:         m.Name,
			Version:      m.Version,
			AppVersion:   m.AppVersion,
			KubeVersion:  m.KubeVersion,
			Type:         m.Type,
			Description:  m.Description,
			Home:         m.Home,
			Icon:         m.Icon,
			Sources:      m.Sources,
			Keywords:     m.Keywords,
			Annotations:  m.Annotations,
			Condition:    m.Condition,
			Tags:         m.Tags,
			Deprecated:   m.Deprecated,
			Maintainers:  convertAll(m.Maintainers, maintainer),
			Dependencies: convertAll(m.Dependencies, dependency),
		},
		Templates: convertAll(c.Templates, file),
		Files:     convertAll(c.Files, file),
		Values:    c.Values,
		Schema:    c.Schema,
	}
	if lock := c.Lock; lock != nil {
		converted.Lock = &chart.Lock{Generated: lock.Generated, Digest: lock.Digest}
		converted.Lock.Dependencies = convertAll(lock.Dependencies, dependency)
	}
	converted.SetDependencies(convertAll(c.Dependencies(), fromHelm4)...)
	return converted
}

// convertAll converts each item of a list. A nil list stays nil.
func convertAll[From, To any](items []From, convert func(From) To) []To {
	if items == nil {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
