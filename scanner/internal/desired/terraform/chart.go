package terraform

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/desired/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
)

// chart returns where the resource's chart is. It fails if a plan does not know the chart or its version. See chartPathOptions in
// https://github.com/hashicorp/terraform-provider-helm/blob/v3.1.2/helm/resource_helm_release.go
func (r *resource) chart() (desired.ChartSource, error) {
	chart := r.locateChart()
	if r.PostRender.value.BinaryPath != "" || r.unknown.attribute("postrender").hasAny() {
		chart.PostRenderedBy = "Terraform"
	}

	needed := []string{"chart", "repository"}
	if !chart.IsLocal {
		needed = append(needed, "version")
	}
	for _, name := range needed {
		if r.unknown.attribute(name).hasAny() {
			return chart, fmt.Errorf("the %s of %s is not known before the apply", name, r.address)
		}
	}
	return chart, nil
}

// locateChart returns the chart on disk, in a registry, at a URL or in a repository.
func (r *resource) locateChart() desired.ChartSource {
	source := render.Source{
		Reference: strings.TrimSpace(r.Chart),
		Version:   strings.TrimSpace(r.Version),
		Devel:     r.Devel,
		Username:  r.Username, Password: r.Password, PassCredentials: r.PassCredentials,
	}
	source.CAFile, _ = r.find(r.CAFile)
	source.CertFile, _ = r.find(r.CertFile)
	source.KeyFile, _ = r.find(r.KeyFile)

	_, notURL := url.ParseRequestURI(r.Repository)
	switch {
	case strings.HasPrefix(r.Repository, "oci://"):
		source.Reference = strings.TrimSuffix(r.Repository, "/") + "/" + strings.TrimPrefix(source.Reference, "/")
	case notURL == nil:
		source.Repository = r.Repository
	case r.Repository != "" && !strings.Contains(source.Reference, "/"):
		source.Reference = r.Repository + "/" + source.Reference
	}

	// The provider has Helm 3 take a chart on disk before the one in the repository.
	if local, exists := r.find(source.Reference); exists && (source.Repository == "" || isChart(local)) {
		return desired.ChartSource{Source: render.Source{Reference: local}, IsLocal: true}
	}

	chart := desired.ChartSource{Source: source, Name: r.chartName(source), IsRefreshed: !r.isPlanned}
	switch reference := source.Reference; {
	case reference == "" || strings.Contains(reference, "://") || (r.Repository != "" && !strings.HasPrefix(r.Repository, ".")):
	case isPath(reference) || !strings.Contains(reference, "/") || strings.HasSuffix(reference, ".tgz"):
		chart.NotFound = r.describeAbsent(reference)
	default:
		chart.MayBeLocal = true // it looks like REPOSITORY/NAME
	}
	return chart
}

// describeAbsent says where find has looked for a chart.
func (r *resource) describeAbsent(name string) string {
	text := "there is no chart at " + filepath.Clean(name)
	if filepath.IsAbs(name) {
		return text
	}
	text += ", seen from the working directory"
	if r.folder != "." {
		text += " or from " + r.folder
	}
	return text + "; run driftscan in the root module's folder"
}

// isPath reports whether a chart's reference is more than a name, or REPOSITORY/NAME.
func isPath(reference string) bool {
	return strings.HasPrefix(reference, ".") || filepath.IsAbs(reference) || strings.Count(reference, "/") > 1
}

// chartName returns the name of a chart that is not on disk, or "" if it cannot be told.
func (r *resource) chartName(source render.Source) string {
	base := path.Base(source.Reference)
	switch {
	case strings.HasPrefix(source.Reference, "oci://"):
		// A tag or a digest can follow the name.
		return base[:strings.IndexAny(base+":", ":@")]
	case isPath(source.Reference):
		// A folder or a URL can have any name, but an archive usually has the chart's.
		if name, isArchive := strings.CutSuffix(base, "-"+source.Version+".tgz"); isArchive {
			return cmp.Or(r.Metadata.value.Chart, name)
		}
		return r.Metadata.value.Chart
	case r.Repository == "":
		// REPOSITORY/NAME looks like a folder that is not at hand.
		return cmp.Or(r.Metadata.value.Chart, base)
	default:
		return base
	}
}

// find returns a path of the root module as one from the working directory. A file does not say where that module is, so it tries
// the file's own folder, and then the working directory.
func (r *resource) find(name string) (found string, exists bool) {
	if name == "" {
		return "", false
	}
	candidates := []string{name}
	if !filepath.IsAbs(name) {
		candidates = []string{filepath.Join(r.folder, name), name}
	}

	for _, candidate := range candidates {
		if _, err := os.Stat(candidate); err == nil {
			return helmfile.Relative(candidate), true
		}
	}
	return name, false
}

func isChart(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, "Chart.yaml"))
	return err == nil
}
