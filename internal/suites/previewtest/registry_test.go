package previewtest

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strconv"
	"strings"
)

// serveRegistry serves one chart by the OCI distribution protocol, to user:pass, and returns its address.
func serveRegistry(s sandbox, archive, version string) string {
	chart, err := os.ReadFile(archive)
	must(s, err)
	content := map[string]string{"list": `{"name": "charts/app", "tags": ["` + version + `"]}`}
	digest := func(blob string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(blob))) }
	describe := func(mediaType, blob string) string {
		content[digest(blob)] = blob
		return fmt.Sprintf(`{"mediaType": "application/vnd.cncf.helm.%s", "digest": %q, "size": %d}`, mediaType, digest(blob),
			len(blob))
	}

	manifest := fmt.Sprintf(`{"schemaVersion": 2, "config": %s, "layers": [%s]}`,
		describe("config.v1+json", `{"apiVersion": "v2", "name": "app", "version": "`+version+`"}`),
		describe("chart.content.v1.tar+gzip", string(chart)))
	content[version] = manifest
	content[digest(manifest)] = manifest

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, known := content[path.Base(r.URL.Path)]
		user, password, _ := r.BasicAuth()
		switch {
		case user != "user" || password != "pass":
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		case !known:
			http.NotFound(w, r)
		default:
			if body == manifest {
				w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
			}
			w.Header().Set("Docker-Content-Digest", digest(body))
			w.Header().Set("Content-Length", strconv.Itoa(len(body)))
			fmt.Fprint(w, body)
		}
	}))
	s.Cleanup(server.Close)
	return strings.TrimPrefix(server.URL, "http://")
}
