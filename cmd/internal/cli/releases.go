package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
)

// oneRelease returns the release that an argument names, as NAME or NAMESPACE/NAME. Its namespace is empty if neither the
// argument nor -n gives one.
func oneRelease(arg, namespace string) (report.ReleaseRef, error) {
	_, _, err := splitReleases([]string{arg}, namespace)
	release := report.ParseRelease(arg)
	release.Namespace = cmp.Or(release.Namespace, namespace)
	return release, err
}

// splitReleases returns the filters that select the releases which some arguments name, each as NAME or NAMESPACE/NAME. given
// holds the values of -n. A name keeps its namespace only where the filter on namespaces would let its namesakes through, so
// that shop/web is the same scope as web -n shop.
func splitReleases(args []string, given ...string) (names, namespaces []string, err error) {
	given = slices.DeleteFunc(slices.Clone(given), func(namespace string) bool { return namespace == "" })
	for _, arg := range args {
		release := report.ParseRelease(arg)
		namespaces = append(namespaces, release.Namespace)
		switch {
		case strings.Contains(arg, "://"):
			// An address can be a credential, and so is not repeated.
			return nil, nil, errors.New("an address stands where a release should; give each address a --send of its own")
		case !strings.Contains(arg, "/"):
		case release.Namespace == "" || release.Name == "" || strings.Contains(release.Name, "/") || strings.HasPrefix(arg, "."):
			return nil, nil, fmt.Errorf("%q cannot be the name of a release; write NAME or NAMESPACE/NAME", arg)
		case len(given) > 0 && !slices.Contains(given, release.Namespace):
			return nil, nil, fmt.Errorf("release %s is in namespace %s, but -n says %s; leave out one of them",
				arg, release.Namespace, strings.Join(given, ", "))
		}
	}

	namespaces = slices.Compact(slices.Sorted(slices.Values(namespaces)))
	if len(args) == 0 || namespaces[0] == "" {
		namespaces = given
	}
	names = slices.Clone(args)
	if len(namespaces) == 1 {
		for i, name := range names {
			names[i] = report.ParseRelease(name).Name
		}
	}
	return names, namespaces, nil
}
