package scanner

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

// distantLink hands each request to a server once wait has returned, and compresses the reply if asked to.
type distantLink struct {
	server *fixture.Server
	wait   func(*http.Request)
}

func (l distantLink) RoundTrip(r *http.Request) (*http.Response, error) {
	l.wait(r)
	recorder := httptest.NewRecorder()
	l.server.ServeHTTP(recorder, r)
	response := recorder.Result()
	if r.Header.Get("Accept-Encoding") == "gzip" {
		var packed bytes.Buffer
		packer, _ := gzip.NewWriterLevel(&packed, gzip.HuffmanOnly) // the level is valid, and a buffer takes every write
		_, _ = packer.Write(recorder.Body.Bytes())
		_ = packer.Close()
		response.Body = io.NopCloser(&packed)
		response.Header.Set("Content-Encoding", "gzip")
	}
	return response, nil
}

// scanOver returns the JSON of a scan, without its times, and the number of its findings.
func scanOver(t *testing.T, config rest.Config, options Options) (encoded string, findings int) {
	t.Helper()
	config.Host = "http://cluster.test"
	options.Clusters = []Cluster{{Name: "c", Config: func() (*rest.Config, error) { return &config, nil }}}
	r, err := Scan(t.Context(), options)
	if err != nil || !r.Complete {
		t.Fatalf("%v: %+v", err, r)
	}

	var out strings.Builder
	if err := r.WriteJSON(&out); err != nil {
		t.Fatal(err)
	}
	return times.ReplaceAllString(out.String(), ""), len(r.Findings)
}

var times = regexp.MustCompile(`"(startedAt|scannedAt|firstSeen|durationSeconds)": .*`)

// randomCluster returns a server with a release in each of some namespaces, and the namespaces. The releases have drifted in every way
// that a scan reads by another path.
func randomCluster(t *testing.T, random *rand.Rand, size int) (*fixture.Server, []string) {
	const (
		config  = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {key: %s}}"
		secret  = "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {key: %s}}"
		account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: %s}}"
		thing   = "{apiVersion: example.test/v1, kind: Thing, metadata: {name: t}}"
		binding = `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b-%[1]s},
			roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: a, namespace: %[1]s}]}`
	)
	server := fixture.NewServer(t)
	var namespaces []string
	for i := range size {
		namespace := fmt.Sprint("n", i)
		namespaces = append(namespaces, namespace)
		objects := []string{fmt.Sprintf(config, "c", "one"), fmt.Sprintf(secret, "YQ=="), fmt.Sprintf(account, "a"), thing}
		server.Install(t, fixture.Record{Namespace: namespace, Objects: objects})

		switch random.IntN(6) {
		case 0:
			// Only the live Secret shows that the ConfigMap's new value is a secret.
			server.Put(fixture.Live(t, namespace, fmt.Sprintf(secret, "Y29ycmVjdGhvcnNlYmF0dGVyeQ==")))
			server.Put(fixture.Live(t, namespace, fmt.Sprintf(config, "c", "correcthorsebattery")))
		case 1:
			server.Delete(fixture.Live(t, namespace, objects[random.IntN(len(objects))]))
		case 2:
			server.Put(fixture.Live(t, namespace, fmt.Sprintf(account, "unlisted")), fixture.Live(t, namespace, fmt.Sprintf(config, "unlisted", "one")))
		case 3:
			attached := fixture.Live(t, namespaces[random.IntN(len(namespaces))], fmt.Sprintf(binding, namespace))
			attached.SetAnnotations(nil)
			server.Put(attached)
		}
	}
	return server, namespaces
}

func TestADistantServerGivesTheReportOfOnePlainRequestAfterAnother(t *testing.T) {
	findings := 0
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		server, namespaces := randomCluster(t, random, 2+random.IntN(12))
		scope := Options{}
		if seed%3 > 0 {
			scope.Namespaces = namespaces[random.IntN(len(namespaces)):]
		}

		serial := scope
		serial.Concurrency = 1
		want, count := scanOver(t, rest.Config{Transport: distantLink{server, func(*http.Request) {}}, DisableCompression: true}, serial)
		findings += count

		// The seed picks the order in which the replies come.
		shuffle := func(r *http.Request) {
			time.Sleep(time.Duration(crc32.ChecksumIEEE(fmt.Append(nil, seed, r.URL))%10) * time.Millisecond)
		}
		if got, _ := scanOver(t, rest.Config{Transport: distantLink{server, shuffle}}, scope); got != want {
			t.Errorf("seed %d:\ngot  %s\nwant %s", seed, got, want)
		}
	}
	if findings < 30 {
		t.Errorf("the clusters had only %d findings", findings)
	}
}

func TestRequestsToADistantServerDoNotWaitForEachOther(t *testing.T) {
	server, namespaces := randomCluster(t, rand.New(rand.NewPCG(1, 0)), 20)
	for name, c := range map[string]struct {
		namespaces []string
		// The requests that match urls are held until together of them are open.
		urls     string
		together int32
	}{
		"the records of each namespace": {namespaces, `sh\.helm\.release`, 20},
		"what is read first":            {nil, `kube-system|/applications|/helmreleases|/configmaps\?.*owner`, 4},
		"the objects and the search":    {nil, `/secrets\?.*managed-by|/things|/cronjobs|/clusterroles`, 5},
	} {
		t.Run(name, func(t *testing.T) {
			urls, full := regexp.MustCompile(c.urls), make(chan struct{})
			giveUp, cancel := context.WithTimeout(t.Context(), 30*time.Second)
			defer cancel()

			var open atomic.Int32
			hold := func(r *http.Request) {
				if !urls.MatchString(r.URL.String()) {
					return
				}
				if open.Add(1) == c.together {
					close(full)
				}
				select {
				case <-full:
				case <-giveUp.Done():
				}
			}
			scanOver(t, rest.Config{Transport: distantLink{server, hold}}, Options{Namespaces: c.namespaces})
			if giveUp.Err() != nil || open.Load() < c.together {
				t.Errorf("%d requests were never open at once", c.together)
			}
		})
	}
}
