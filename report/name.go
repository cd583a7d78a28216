package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
)

// This file reads the names by which people refer to releases and findings.

// ParseRelease splits namespace/name. For a name alone, the namespace is empty.
func ParseRelease(text string) ReleaseRef {
	if namespace, name, found := strings.Cut(text, "/"); found {
		return ReleaseRef{Namespace: namespace, Name: name}
	}
	return ReleaseRef{Name: text}
}

// IsAmong reports whether a list has the release, by its name alone or as namespace/name.
func (r ReleaseRef) IsAmong(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		other := ParseRelease(name)
		return other == r || other == ReleaseRef{Name: r.Name}
	})
}

// allowsRelease reports whether a filter lists a release. An empty filter allows every one.
func allowsRelease(filter []string, release ReleaseRef) bool {
	return len(filter) == 0 || release.IsAmong(filter...)
}

// intersectReleases is intersect for the names of releases. Of web and shop/web it keeps the narrower.
func intersectReleases(only, except, wanted []string) ([]string, bool) {
	if len(wanted) == 0 {
		return only, true
	}
	names := slices.DeleteFunc(slices.Concat(only, wanted), func(name string) bool {
		release := ParseRelease(name)
		return !allowsRelease(only, release) || !release.IsAmong(wanted...) || release.IsAmong(except...)
	})
	return slices.Compact(slices.Sorted(slices.Values(names))), len(names) > 0
}

// ShortIDLength returns how many characters of an id tell a report's findings apart. It is at least 7.
func (r *Report) ShortIDLength() int {
	length := 7
	ids := r.sortedIDs()
	for i := 1; i < len(ids); i++ {
		for length < len(ids[i-1]) && strings.HasPrefix(ids[i], ids[i-1][:length]) {
			length++
		}
	}
	return length
}

// sortedIDs returns the ids of the open findings, each once.
func (r *Report) sortedIDs() []string {
	ids := make([]string, len(r.Findings))
	for i := range r.Findings {
		ids[i] = r.Findings[i].ID
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// ExpandIDs returns the whole ids of the open findings that some ids, or their first characters, stand for. It fails on one that
// fits no finding or several, or that is short enough to fit one by a slip.
func (r *Report) ExpandIDs(prefixes ...string) ([]string, error) {
	const minLength, maxNamed = 4, 4
	ids := r.sortedIDs()

	var whole []string
	for _, prefix := range prefixes {
		fitting := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !strings.HasPrefix(id, strings.ToLower(prefix)) })
		switch {
		case len(fitting) == 0:
			return nil, fmt.Errorf("there is no finding %s now; an id holds the cluster's name, so give --cluster-name as the scan had it", prefix)
		case len(fitting) > 1:
			return nil, fmt.Errorf("the id %q is ambiguous: it begins %s; give more of it", prefix, display.JoinFirst(fitting, maxNamed))
		case len(prefix) < minLength:
			return nil, fmt.Errorf("the id %q is too short; give at least %d characters of it", prefix, minLength)
		}
		whole = append(whole, fitting[0])
	}
	return whole, nil
}
