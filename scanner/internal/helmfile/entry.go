package helmfile

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/render"
)

// release reads one entry of a document.
func (r *reader) release(p *part, index int) (*Release, error) {
	node := &p.Releases[index]
	var e entry
	if err := decode(p.file, node, &e); err != nil {
		return nil, err
	}
	if err := p.refuseTemplatedEntry(node, &e); err != nil {
		return nil, err
	}
	if chartutil.ValidateReleaseName(e.Name) != nil {
		return nil, fmt.Errorf("%s:%d: the release has no name that Helm takes: lower case, digits, dots and dashes, up to 53", p.file, node.Line)
	}

	release := &Release{
		Name:      e.Name,
		Namespace: cmp.Or(p.Namespace, e.Namespace),
		Context:   cmp.Or(p.KubeContext, e.KubeContext, p.environmentContext(), p.HelmDefaults.KubeContext),
		Labels:    map[string]string{},
		Presence:  p.presence(&e),
		Chart:     p.chart(&e),
		Entry:     r.entrySource(p, &e, node.Line),
	}
	maps.Copy(release.Labels, e.Labels)
	maps.Copy(release.Labels, p.CommonLabels)
	if release.Presence == Uninstalled {
		return release, nil
	}

	var err error
	if version := release.Chart.Version; version != "" && !release.Chart.IsLocal && release.Chart.Name != "" {
		if _, err = semver.NewConstraint(version); err != nil {
			err = fmt.Errorf("%q is neither a version nor a range of versions", version)
		}
	}
	if err == nil {
		err = r.addLayers(release, p, &e, field.Path{{Key: "releases"}, {IsItem: true, Index: index}})
	}
	if err != nil {
		return nil, fmt.Errorf("%s:%d: release %s: %w", p.file, node.Line, e.Name, err)
	}
	return release, nil
}

// environmentContext returns the context of the default environment. A built document does not say which it is for.
func (p *part) environmentContext() string {
	if p.isBuilt() && len(p.Environments) > 1 {
		return ""
	}
	return p.Environments["default"].KubeContext
}

func (p *part) presence(e *entry) Presence {
	isEnabled, err := strconv.ParseBool(cmp.Or(e.Condition, "true"))
	if err != nil && p.isBuilt() {
		isEnabled = field.Get[bool](p.RenderedValues, strings.Split(e.Condition, ".")...)
	}

	switch {
	case e.Installed != nil && !*e.Installed:
		return Uninstalled
	case err != nil && !p.isBuilt():
		return Undecided
	case isEnabled:
		return Installed
	default:
		return Uninstalled
	}
}

// within returns a path that the document gives, as seen from the working directory.
func (p *part) within(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.folder, name)
}

// ociTag matches the tag and the digest that can follow the name of a chart in a registry.
var ociTag = regexp.MustCompile(`(?::([^:/@]+))?(?:@[^/]+)?$`)

// chart tells a path from a reference as helmfile and Helm do: REPOSITORY/NAME is a path only if it exists. One whose
// folder does, and is no repository of the file, is taken for a path with a mistake.
func (p *part) chart(e *entry) Chart {
	reference := cmp.Or(e.Chart, e.Directory)
	chart := Chart{
		Source:         render.Source{Reference: reference, Version: e.Version, Devel: e.Devel, PlainHTTP: e.PlainHTTP},
		IsRebuilt:      len(e.Dependencies)+len(e.JSONPatches)+len(e.StrategicMergePatches)+len(e.Transformers) > 0 || e.ForceNamespace != "",
		IsPostRendered: e.PostRenderer != "" || p.HelmDefaults.PostRenderer != "",
	}
	first, rest, _ := strings.Cut(reference, "/")
	_, err := os.Stat(p.within(reference))
	folder, _ := os.Stat(p.within(first)) // it is nil if there is none
	listed := slices.IndexFunc(p.Repositories, func(r repository) bool { return r.Name == first })

	switch {
	case strings.HasPrefix(reference, "oci://"):
		found := ociTag.FindStringSubmatch(reference)
		chart.Name = path.Base(strings.TrimSuffix(reference, found[0]))
		chart.Version = cmp.Or(e.Version, strings.ReplaceAll(found[1], "_", "+"))
	case reference == "" || isRemote(reference):
	case err == nil || rest == "" || first == "" || first == "." || first == ".." || (listed < 0 && folder != nil && folder.IsDir()):
		chart.IsLocal = true
		chart.Source = render.Source{Reference: Relative(p.within(reference))}
	default:
		chart.Name = path.Base(rest)
		if listed >= 0 {
			p.locate(&chart.Source, p.Repositories[listed], rest)
		}
	}
	return chart
}

// isRemote reports whether helmfile downloads a path.
func isRemote(path string) bool { return strings.Contains(path, "://") || strings.Contains(path, "::") }

// locate points a chart's source at a repository of the file. helmfile takes the credentials that the file leaves out
// from variables that are named after the repository.
func (p *part) locate(source *render.Source, r repository, name string) {
	source.Reference = name
	source.Repository = r.URL
	if r.OCI {
		source.Reference = "oci://" + strings.TrimSuffix(strings.TrimPrefix(r.URL, "oci://"), "/") + "/" + name
		source.Repository = ""
	}

	variable := strings.ToUpper(strings.ReplaceAll(r.Name, "-", "_"))
	source.Username = cmp.Or(r.Username, os.Getenv(variable+"_USERNAME"))
	source.Password = cmp.Or(r.Password, os.Getenv(variable+"_PASSWORD"))
	source.CAFile = p.within(r.CAFile)
	source.CertFile = p.within(r.CertFile)
	source.KeyFile = p.within(r.KeyFile)
	source.PassCredentials = r.PassCredentials
	source.InsecureSkipTLSVerify = r.SkipTLSVerify
	source.PlainHTTP = source.PlainHTTP || r.PlainHTTP
}

var topLevelKey = regexp.MustCompile(`^(\w+):`)

// entrySource returns where a release is listed. For one that was built and piped in, that is the line of its helmfile
// that names it, if there is exactly one.
func (r *reader) entrySource(p *part, e *entry, line int) *report.Source {
	if p.file.Path != "-" || !p.isBuilt() {
		return p.file.source(line)
	}
	origin, err := r.open(p.within(filepath.Base(p.FilePath)))
	if err != nil {
		return nil
	}
	if !slices.Contains(r.state.Names, origin.Path) {
		r.state.Names = append(r.state.Names, origin.Path)
	}

	naming := regexp.MustCompile(`^ {0,4}(?:- +\{? *| )name: *["']?` + regexp.QuoteMeta(e.Name) + `["']?\s*(?:[,#}]|$)`)
	var lines []int
	var section string
	for i, text := range strings.Split(origin.Content, "\n") {
		if key := topLevelKey.FindStringSubmatch(text); key != nil {
			section = key[1]
		}
		if section == "releases" && naming.MatchString(text) {
			lines = append(lines, i+1)
		}
	}
	if len(lines) != 1 {
		return nil
	}
	return origin.source(lines[0])
}
