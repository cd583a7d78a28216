// Package openreports writes a report as Reports and ClusterReports of openreports.io, in YAML for `kubectl apply`. Policy
// Reporter shows those, and forwards their results. [Write] applies nothing.
//
// Policy Reporter filters by a report's namespace, and forwards no result that is a pass or a skip.
//
// Each release has a Report in its namespace, and each cluster a ClusterReport for its own errors. A release's results go into
// that ClusterReport unless its namespace is known to exist where the output is applied. Names stay the same from scan to scan,
// so each apply replaces the last one's results.
//
// No result holds a value, since more people may read a Report than Helm's records.
package openreports

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/report"
)

const (
	source = "driftscan"

	// partSize is the most results in one object. None is over 3,000 bytes of JSON, so an object fits the 256 KiB of the
	// annotation in which `kubectl apply` repeats it, and with that etcd's 1.5 MiB.
	partSize = 80

	// scopeLabel names the cluster and the filters of the scan that wrote an object. batchLabel is a hash of the names of all
	// objects in the output. So an object of the same scope and of another batch is left over, and can be deleted.
	scopeLabel = "driftscan/scope"
	batchLabel = "driftscan/batch"
	// passLabel marks the objects that hold a pass, so that they can be deleted after a run that wrote nothing.
	passLabel = "driftscan/passes"
)

// object is a Report or a ClusterReport.
type object struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string
	Metadata   metadata
	Source     string
	Summary    map[status]int
	Results    []result
}

type metadata struct {
	Name      string
	Namespace string `yaml:",omitempty"`
	Labels    map[string]string
}

// Write writes the objects as YAML documents.
func Write(w io.Writer, r *report.Report) error {
	objects := objectsOf(r)
	var names []string
	for _, o := range objects {
		names = append(names, o.Metadata.Namespace, o.Metadata.Name)
	}
	batch := "b" + digest(names...)

	for _, o := range objects {
		o.Metadata.Labels[batchLabel] = batch
		text, err := yaml.Marshal(o)
		if err != nil {
			return err
		}
		if _, err := w.Write(append([]byte("---\n"), text...)); err != nil {
			return err
		}
	}
	return nil
}

// objectsOf puts each release's results into its own Report or into its cluster's, and cuts those into parts.
func objectsOf(r *report.Report) []object {
	sheets := sheetsOf(r)
	keys := slices.SortedFunc(maps.Keys(sheets), func(a, b report.ReleaseKey) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Release.String(), b.Release.String()))
	})
	// The output of several clusters is applied to one, which need not have the others' namespaces.
	isFleet := keys[0].Cluster != keys[len(keys)-1].Cluster
	exists := existingNamespaces(r)

	var homes []report.ReleaseKey
	for _, key := range keys {
		cluster := report.ReleaseKey{Cluster: key.Cluster}
		if key == cluster || (!isFleet && exists[key.Release.Namespace] && isNamespace.MatchString(key.Release.Namespace)) {
			homes = append(homes, key)
			continue
		}
		sheets[cluster].results = append(sheets[cluster].results, sheets[key].results...)
		sheets[cluster].ended += sheets[key].ended
	}

	var objects []object
	for _, key := range homes {
		objects = append(objects, sheets[key].parts(key, scopeName(r, key.Cluster))...)
	}
	return objects
}

var isNamespace = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)

// existingNamespaces returns the namespaces in which a scan saw something. It adds those of the releases that could not be
// checked, since a pass may stand there.
func existingNamespaces(r *report.Report) map[string]bool {
	exists := map[string]bool{}
	isMissing := map[report.ObjectKey]bool{}
	for i := range r.Findings {
		f := &r.Findings[i]
		switch {
		case f.Resource == nil || f.Baseline == report.Stale:
		case f.Type == report.TypeMissing:
			isMissing[f.ObjectKey()] = true
		default:
			exists[f.Resource.Namespace] = true
		}
	}

	if !r.Complete {
		for _, release := range missedReleases(r) {
			exists[release.Namespace] = true
		}
	}
	for _, release := range r.Releases {
		coverage := cmp.Or(release.Coverage, &report.Coverage{})
		switch {
		case release.State == report.Incomplete:
			exists[release.Namespace] = true
		case release.Storage == report.StorageApplication:
			for _, synced := range coverage.Objects {
				if coverage.Manifest > 0 && !isMissing[synced.Resource.Key()] {
					exists[synced.Resource.Namespace] = true
				}
			}
		case release.Storage == report.StorageSQL:
			exists[release.TargetNamespace] = exists[release.TargetNamespace] || coverage.Manifest > 0
		default:
			exists[release.Namespace] = true
		}
	}
	return exists
}

// parts returns the objects that hold a sheet. It adds empty ones where the baseline's results may have needed more.
func (s *sheet) parts(key report.ReleaseKey, scope string) []object {
	kind, name := "ClusterReport", scope
	if key.Release.Namespace != "" {
		kind, name = "Report", objectName(key.Release.Name, key.Cluster)
	}
	// A part that is left over then holds as few passes as can be.
	slices.SortStableFunc(s.results, func(a, b result) int { return cmp.Compare(b.Result.rank(), a.Result.rank()) })

	var objects []object
	for start := 0; start == 0 || start < len(s.results)+s.ended; start += partSize {
		o := object{
			APIVersion: "openreports.io/v1alpha1",
			Kind:       kind,
			Metadata: metadata{
				Name:      name,
				Namespace: key.Release.Namespace,
				Labels:    map[string]string{"app.kubernetes.io/managed-by": source, scopeLabel: scope},
			},
			Source:  source,
			Summary: map[status]int{pass: 0, fail: 0, warn: 0, unchecked: 0, skip: 0},
			Results: s.results[min(start, len(s.results)):min(start+partSize, len(s.results))],
		}
		if start > 0 {
			o.Metadata.Name += fmt.Sprintf("-%d", 1+start/partSize)
		}

		for _, result := range o.Results {
			o.Summary[result.Result]++
			// Policy Reporter stores one result for each resultID among all reports, and forwards one whose resultID is new.
			// https://github.com/kyverno/policy-reporter/blob/4e5e05b8cd20fe30d52228f86adc1e5ce78d64a9/pkg/report/result/id_generator.go
			result.Properties["resultID"] = digest(o.Metadata.Namespace, o.Metadata.Name, result.identity, string(result.Result), string(result.Severity))
		}
		if o.Summary[pass] > 0 {
			o.Metadata.Labels[passLabel] = "true"
		}
		objects = append(objects, o)
	}
	return objects
}

// scopeName returns the name of a cluster's ClusterReport. A scan with other filters has another, and leaves this one alone.
func scopeName(r *report.Report, cluster string) string {
	var filters []string
	for _, scan := range r.Clusters {
		s := scan.Scope
		if own := slices.Concat(s.Namespaces, s.ExcludeNamespaces, s.Releases, s.ExcludeReleases); scan.Name == cluster && (len(own) > 0 || s.Selector != "") {
			filters = append(filters, fmt.Sprint(s.Namespaces, s.ExcludeNamespaces, s.Releases, s.ExcludeReleases, s.Selector))
		}
	}
	slices.Sort(filters)
	return objectName(cluster, filters...)
}

var unfitForName = regexp.MustCompile(`[^a-z0-9]+`)

// objectName returns a name that is also a valid value of a label. It shows what it can of a word, and has a hash of all.
func objectName(word string, others ...string) string {
	const maxShown = 35
	shown := unfitForName.ReplaceAllString(strings.ToLower(source+"-"+word), "-")
	shown = strings.TrimSuffix(shown[:min(len(shown), len(source)+maxShown)], "-")
	return shown + "-" + digest(append([]string{word}, others...)...)
}

func digest(words ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(words, "\x00")))
	return fmt.Sprintf("%x", sum[:8])
}
