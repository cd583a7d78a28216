package previewtest

import (
	"strings"

	"github.com/driftscan/driftscan/internal/suites/expect"
)

// testRequests counts a preview's requests in the log of --verbose, which has all but those of the rendering.
func testRequests(s sandbox) {
	const secret = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {password: made-up-canary}\n"
	s.upgrade(s.chart(configMap("stays", "key: old") + secret))
	s.shell(`k patch configmap/stays -p '{"data": {"key": "edited"}}'`)

	ran := s.run("preview", s.chart(configMap("stays", "key: new")+secret), "--verbose")
	expect.Contains(s, ran.Stdout, "edited")
	expect.Lacks(s, ran.Stderr, "made-up-canary", "edited")
	for request, want := range map[string]int{
		"/configmaps?labelSelector=app.kubernetes.io": 1,
		"/secrets?labelSelector=app.kubernetes.io":    1,
		"sh.helm.release.v1.web.v1":                   1,
		"/configmaps/stays":                           0,
	} {
		if got := strings.Count(ran.Stderr, request); got != want {
			s.Errorf("%d requests hold %s, want %d:\n%s", got, request, want, ran.Stderr)
		}
	}
}
