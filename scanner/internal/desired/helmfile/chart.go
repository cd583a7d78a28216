package helmfile

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
)

// ociSuffix matches what can follow a chart's name in a registry, as in `:1.2.3@sha256:abc`, and captures the tag. Both
// parts are optional, so it matches every reference.
var ociSuffix = regexp.MustCompile(`(?::([^:/@]+))?(?:@[^/]+)?$`)

// reference returns the entry's chart as it is written. The document's overrides it.
func (e *entry) reference() string { return cmp.Or(e.document.Chart, e.Chart, e.Directory) }

// chart returns where the entry's chart is: in a registry, at a URL, on disk, or in a repository.
func (e *entry) chart() desired.ChartSource {
	d, defaults, given := e.document, e.document.HelmDefaults, e.arguments
	reference := e.reference()
	version, digest := cutDigest(cmp.Or(given.value("--version"), e.Version))
	chart := desired.ChartSource{Source: render.Source{
		Reference:             reference,
		Version:               version,
		Devel:                 given.isOn(firstGiven(e.Devel, defaults.Devel), "--devel"),
		PlainHTTP:             given.isOn(e.PlainHTTP || defaults.PlainHTTP, "--plain-http"),
		InsecureSkipTLSVerify: given.isOn(e.InsecureSkipTLSVerify || defaults.InsecureSkipTLSVerify, "--insecure-skip-tls-verify"),
	}}
	if e.isRebuilt() {
		chart.RebuiltBy = "helmfile"
	}
	if cmp.Or(e.PostRenderer, defaults.PostRenderer, given.value("--post-renderer")) != "" {
		chart.PostRenderedBy = "helmfile"
	}

	switch {
	case strings.HasPrefix(reference, "oci://"):
		suffix := ociSuffix.FindStringSubmatch(reference)
		chart.Name = path.Base(strings.TrimSuffix(reference, suffix[0]))
		// A tag cannot hold the plus sign of a version, and has an underscore in its place.
		chart.Version = cmp.Or(version, strings.ReplaceAll(suffix[1], "_", "+"))
	case reference == "" || isRemote(reference):
		// Only the chart itself could tell its name.
	case d.isLocalChart(reference):
		chart.IsLocal = true
		chart.Source = render.Source{Reference: Relative(d.resolvePath(reference))}
	default:
		repository, name := d.repositoryOf(reference)
		chart.Name = path.Base(name)
		if repository != nil {
			d.useRepository(&chart.Source, repository, name)
		}
	}

	if digest != "" && strings.HasPrefix(chart.Reference, "oci://") && !strings.Contains(chart.Reference, "@") {
		chart.Reference += "@" + digest
	}
	return chart
}

// cutDigest splits a version such as 1.2.3@sha256:abc. Either part can be empty.
func cutDigest(pin string) (version, digest string) {
	if strings.HasPrefix(pin, "sha256:") {
		return "", pin
	}
	version, digest, _ = strings.Cut(pin, "@")
	return version, digest
}

// isRebuilt reports whether the entry has any key that makes helmfile build a chart of its own.
func (e *entry) isRebuilt() bool {
	patches := len(e.JSONPatches) + len(e.StrategicMergePatches) + len(e.Transformers)
	return patches > 0 || len(e.Dependencies) > 0 || e.ForceNamespace != ""
}

// checkVersion returns an error if a chart from a repository has a version that Helm could not match against any.
func checkVersion(c desired.ChartSource) error {
	if c.Version == "" || c.IsLocal || c.Name == "" {
		return nil
	}
	if _, err := semver.NewConstraint(c.Version); err != nil {
		return fmt.Errorf("its version %q is neither a version nor a range of versions", c.Version)
	}
	return nil
}

// isRemote reports whether helmfile downloads a chart or a values file, as it does for https://host/x and git::host/x:
// https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/remote/remote.go
func isRemote(path string) bool { return strings.Contains(path, "://") || strings.Contains(path, "::") }

// isLocalChart reports whether a reference is a path, as opposed to REPOSITORY/NAME. As for helmfile and Helm, one that
// could be either is a path if it exists, unless the repository is a registry: helmfile pulls from that before it looks.
func (d *document) isLocalChart(reference string) bool {
	repository, _ := d.repositoryOf(reference)
	if repository != nil && repository.OCI {
		return false
	}

	first, rest, _ := strings.Cut(reference, "/")
	if exists(d.resolvePath(reference)) || rest == "" || slices.Contains([]string{"", ".", ".."}, first) || path.Ext(rest) == ".tgz" {
		return true
	}
	if repository != nil {
		return false
	}

	// charts/typo is more likely a path that leads nowhere than a chart in a repository that nobody here knows.
	info, err := os.Stat(d.resolvePath(first))
	isFolder := first == "chart" || first == "charts" || err == nil && info.IsDir()
	return isFolder && !render.HasRepository(first)
}

// repositoryOf splits REPOSITORY/NAME. The repository is nil if the document has none of that name.
func (d *document) repositoryOf(reference string) (repository *repositorySpec, name string) {
	first, name, hasName := strings.Cut(reference, "/")
	if i := slices.IndexFunc(d.Repositories, func(r repositorySpec) bool { return r.Name == first }); i >= 0 && hasName {
		repository = &d.Repositories[i]
	}
	return repository, name
}

// useRepository points a source at the chart of a name in one of the document's repositories.
func (d *document) useRepository(source *render.Source, repository *repositorySpec, name string) {
	if repository.OCI {
		registry := strings.TrimSuffix(strings.TrimPrefix(repository.URL, "oci://"), "/")
		source.Reference = "oci://" + registry + "/" + name
	} else {
		source.Reference = name
		source.Repository = repository.URL
	}

	// helmfile takes the login that the file leaves out from variables that are named after the repository. See
	// gatherUsernamePassword in https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/state/state.go
	prefix := strings.ToUpper(strings.ReplaceAll(repository.Name, "-", "_"))
	source.Username = cmp.Or(repository.Username, os.Getenv(prefix+"_USERNAME"))
	source.Password = cmp.Or(repository.Password, os.Getenv(prefix+"_PASSWORD"))
	source.PassCredentials = repository.PassCredentials

	source.CAFile = d.resolvePath(repository.CAFile)
	source.CertFile = d.resolvePath(repository.CertFile)
	source.KeyFile = d.resolvePath(repository.KeyFile)
	source.InsecureSkipTLSVerify = source.InsecureSkipTLSVerify || repository.SkipTLSVerify
	source.PlainHTTP = source.PlainHTTP || repository.PlainHTTP
}
