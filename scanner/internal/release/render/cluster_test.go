package render

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"
)

const secretPath = "/api/v1/namespaces/shop/secrets/db"

// replies holds what a server of Kubernetes 1.31 with one Secret answers, by path.
var replies = map[string]string{
	"/version": `{"major": "1", "minor": "31", "gitVersion": "v1.31.2"}`,
	"/api":     `{"versions": ["v1"]}`,
	"/apis":    `{"groups": []}`,
	"/api/v1":  `{"groupVersion": "v1", "resources": [{"name": "secrets", "kind": "Secret", "namespaced": true}]}`,
	secretPath: `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "data": {"password": "Y2FuYXJ5"}}`,
}

// fakeCluster returns a cluster that gives the replies, and the count of the times that its Secret was read.
func fakeCluster(ctx context.Context, t *testing.T) (Cluster, *atomic.Int32) {
	var reads atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == secretPath {
			reads.Add(1)
		}
		if replies[r.URL.Path] == "" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, replies[r.URL.Path])
	}))
	t.Cleanup(server.Close)
	return NewCluster(ctx, &rest.Config{Host: server.URL}, slog.New(slog.DiscardHandler)), &reads
}

func TestALookUpIsSentOnceAndItsSecretReported(t *testing.T) {
	chart := printing(`list (lookup "v1" "Secret" "shop" "db").data.password (lookup "v1" "Secret" "shop" "absent")`)

	underBoth(t, func(t *testing.T, asHelm4 bool) {
		shared, reads := fakeCluster(t.Context(), t)
		var reported []byte
		cluster := shared.ForRelease(func(secret []byte) { reported = append(reported, secret...) })

		job := newJob(t, chart, nil, asHelm4)
		expectX(t, job, cluster, "[Y2FuYXJ5 map[]]")
		expectX(t, job, cluster, "[Y2FuYXJ5 map[]]")
		if reads.Load() != 1 || !strings.Contains(string(reported), "Y2FuYXJ5") {
			t.Errorf("%d reads, and reported: %s", reads.Load(), reported)
		}
	})
}

func TestALookUpEndsWithTheContext(t *testing.T) {
	underBoth(t, func(t *testing.T, asHelm4 bool) {
		ctx, cancel := context.WithCancel(t.Context())
		cluster, _ := fakeCluster(ctx, t)
		expectX(t, newJob(t, printing(".Capabilities.KubeVersion.Minor"), nil, asHelm4), cluster, "31")

		cancel()
		_, _, err := newJob(t, printing(`lookup "v1" "Secret" "shop" "db"`), nil, asHelm4).Run(cluster)
		expectError(t, err, context.Canceled.Error())
	})
}

func TestOnlyARealClusterIsHeldToAChartsKubeVersion(t *testing.T) {
	chart := printing(`lookup "v1" "Secret" "shop" "db"`)
	chart["Chart.yaml"] = chartFile("app", "kubeVersion: '>=1.32'")

	underBoth(t, func(t *testing.T, asHelm4 bool) {
		job := newJob(t, chart, nil, asHelm4)
		expectX(t, job, noCluster(t), "map[]")

		cluster, _ := fakeCluster(t.Context(), t)
		_, _, err := job.Run(cluster)
		expectError(t, err, "requires kubeVersion >=1.32, and the cluster runs v1.31.2")
	})
}
