package sarif

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
)

// category tells a dashboard which earlier run this one replaces. It names each filter, or a narrowed scan would close
// the alerts of all that it left out.
func category(c report.Cluster) string {
	var filters []string
	add := func(name string, values ...string) {
		var escaped []string
		for _, value := range values {
			escaped = append(escaped, segment(value))
		}
		if slices.Sort(escaped); len(escaped) > 0 {
			filters = append(filters, name+"="+strings.Join(escaped, ",")+"/")
		}
	}
	add("namespace", c.Scope.Namespaces...)
	add("exclude-namespace", c.Scope.ExcludeNamespaces...)
	add("release", c.Scope.Releases...)
	add("exclude-release", c.Scope.ExcludeReleases...)
	if c.Scope.Selector != "" {
		add("selector", c.Scope.Selector)
	}
	if c.Scope.MinSeverity != "" {
		add("min-severity", string(c.Scope.MinSeverity))
	}
	scope := strings.Join(filters, "")
	if len(scope) > 120 {
		scope = "scope=" + hash(scope) + "/"
	}
	return "driftscan/" + segment(c.Name) + "/" + scope
}

// emptyCategory cannot be a cluster's, in whose name "=" is escaped.
func emptyCategory(shards []report.Shard) string {
	if len(shards) == 1 {
		return fmt.Sprintf("driftscan/shard=%d-of-%d/", shards[0].Index, shards[0].Count)
	}
	return "driftscan/clusters=none/"
}

// location returns a finding's source, or else a made-up place. A file outside the working directory is in no repository
// that a dashboard could show.
func location(f *report.Finding) (file string, line int) {
	if f.Source == nil || !fs.ValidPath(f.Source.File) {
		return uri(f.Cluster, f.Release, f.Resource, f.ID), 1
	}
	parts := strings.Split(f.Source.File, "/")
	for i, part := range parts {
		parts[i] = segment(part)
	}
	return strings.Join(parts, "/"), max(1, f.Source.Line)
}

// uri is a made-up relative path: GitHub refuses a whole upload for one URI with a scheme. It ends in the id, since
// GitLab merges results at the same place.
func uri(cluster string, release report.ReleaseRef, object *report.Resource, id string) string {
	kind, name := "Release", release.Name
	if object != nil {
		kind, name = object.Kind, object.Name
	}
	parts := []string{cluster, release.Namespace, release.Name, kind, name, id}
	for i, part := range parts {
		parts[i] = segment(part)
	}
	return strings.Join(parts, "/")
}

func segment(s string) string {
	if s == "." || s == ".." {
		// Percent-encoding would not do: URI parsers resolve %2E%2E too.
		return "_" + s
	}
	return cmp.Or(strings.ReplaceAll(url.QueryEscape(s), "+", "%20"), "_")
}

func hash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:8])
}
