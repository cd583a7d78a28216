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

// maxScopeBytes is the length past which a category has a hash in place of its filters.
const maxScopeBytes = 120

// category returns the id by which a dashboard knows which earlier run a scan's run replaces. GitHub wants it to end in a
// slash. It names each filter, or a narrowed scan would close the alerts of all that it left out. Each run of one upload
// needs its own.
func category(c report.Cluster) string {
	scope := filterSegment("namespace", c.Scope.Namespaces...) +
		filterSegment("exclude-namespace", c.Scope.ExcludeNamespaces...) +
		filterSegment("release", c.Scope.Releases...) +
		filterSegment("exclude-release", c.Scope.ExcludeReleases...)
	if c.Scope.Selector != "" {
		scope += filterSegment("selector", c.Scope.Selector)
	}
	if c.Scope.MinSeverity != "" {
		scope += filterSegment("min-severity", string(c.Scope.MinSeverity))
	}

	if len(scope) > maxScopeBytes {
		scope = "scope=" + hash(scope) + "/"
	}
	return "driftscan/" + escapeSegment(c.Name) + "/" + scope
}

// filterSegment returns "name=a,b/", or "" if there are no values. It sorts them, so that the order of flags does not count.
func filterSegment(name string, values ...string) string {
	if len(values) == 0 {
		return ""
	}

	escaped := escapeSegments(values)
	slices.Sort(escaped)
	return name + "=" + strings.Join(escaped, ",") + "/"
}

// emptyCategory returns the category of a report without clusters. It cannot be that of a cluster, in whose name "=" would
// be escaped.
func emptyCategory(shards []report.Shard) string {
	if len(shards) == 1 {
		return fmt.Sprintf("driftscan/shard=%d-of-%d/", shards[0].Index, shards[0].Count)
	}
	return "driftscan/clusters=none/"
}

// location returns the URI and the line of a finding's source. If it has none, it returns a made-up place. So it does for a
// file outside the working directory, which is in no repository that a dashboard could show.
func location(f *report.Finding) (uri string, line int) {
	if len(f.Releases) > 0 {
		// The place names no release, so that the alert outlasts each of them.
		return syntheticURI(f.Cluster, report.ReleaseRef{}, f.Resource, f.ID), 1
	}
	if f.Source == nil || !fs.ValidPath(f.Source.File) {
		return syntheticURI(f.Cluster, f.Release, f.Resource, f.ID), 1
	}

	segments := escapeSegments(strings.Split(f.Source.File, "/"))
	return strings.Join(segments, "/"), max(1, f.Source.Line)
}

// syntheticURI returns a made-up path for a result that has no file. It is relative, since GitHub refuses a whole upload
// for one URI with a scheme such as k8s://. It ends in the id, since GitLab merges results that are at the same place.
func syntheticURI(cluster string, release report.ReleaseRef, object *report.Resource, id string) string {
	if object == nil {
		object = &report.Resource{Kind: "Release", Name: release.Name}
	}

	segments := escapeSegments([]string{cluster, release.Namespace, release.Name, object.Kind, object.Name, id})
	return strings.Join(segments, "/")
}

func escapeSegments(segments []string) []string {
	escaped := make([]string, len(segments))
	for i, segment := range segments {
		escaped[i] = escapeSegment(segment)
	}
	return escaped
}

// escapeSegment returns a text as one segment of a URI's path, which is never empty and never leads upwards.
func escapeSegment(s string) string {
	if s == "." || s == ".." {
		// Percent-encoding would not do: URI parsers resolve %2E%2E too.
		return "_" + s
	}
	return cmp.Or(strings.ReplaceAll(url.QueryEscape(s), "+", "%20"), "_")
}

// hash returns a short hash of some texts.
func hash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:8])
}
