package scanner

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

// distantLink hands requests to a server after a delay, and compresses the replies if asked to. It uses no socket, since the clock of
// synctest stands still while a goroutine waits for one.
type distantLink struct {
	server *fixture.Server
	delay  func() time.Duration
}

func (l distantLink) RoundTrip(r *http.Request) (*http.Response, error) {
	time.Sleep(l.delay())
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

// scanOver scans on a fake clock, and returns the report without its times and how long the scan took.
func scanOver(t *testing.T, config rest.Config, options Options) (r *report.Report, took time.Duration) {
	t.Helper()
	config.Host = "http://cluster.test"
	options.Clusters = []Cluster{{Name: "c", Config: func() (*rest.Config, error) { return &config, nil }}}
	synctest.Test(t, func(t *testing.T) {
		started := time.Now()
		var err error
		if r, err = Scan(t.Context(), options); err != nil {
			t.Fatal(err)
		}
		took = time.Since(started)
	})
	r.DurationSeconds, r.Clusters[0].ScannedAt = 0, time.Time{}
	return r, took
}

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
		plain, _ := scanOver(t, rest.Config{Transport: distantLink{server, func() time.Duration { return 0 }}, DisableCompression: true}, serial)

		// The replies come in an order that the seed picks.
		delays := make(chan time.Duration, 2000)
		for range cap(delays) {
			delays <- time.Duration(random.Int64N(int64(time.Second)))
		}
		distant, _ := scanOver(t, rest.Config{Transport: distantLink{server, func() time.Duration { return <-delays }}}, scope)

		var want, got bytes.Buffer
		if err := errors.Join(plain.WriteJSON(&want), distant.WriteJSON(&got)); err != nil || !plain.Complete || want.String() != got.String() {
			t.Errorf("seed %d: %v\ngot  %s\nwant %s", seed, err, &got, &want)
		}
		findings += len(plain.Findings)
	}
	if findings < 30 {
		t.Errorf("the clusters had only %d findings", findings)
	}
}

func TestADistantServerCostsFewRoundTrips(t *testing.T) {
	const roundTrip = time.Second
	server, namespaces := randomCluster(t, rand.New(rand.NewPCG(1, 0)), 20)
	link := distantLink{server, func() time.Duration { return roundTrip }}

	for name, c := range map[string]struct {
		namespaces []string
		most       int
	}{
		"all": {nil, 8}, "one namespace": {namespaces[:1], 8}, "20 namespaces": {namespaces, 16},
	} {
		_, took := scanOver(t, rest.Config{Transport: link}, Options{Namespaces: c.namespaces})
		if got := int(took / roundTrip); got > c.most {
			t.Errorf("%s: %d round trips, one after another; want at most %d", name, got, c.most)
		}
	}
}
