package render

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"sync"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/internal/version"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// Cluster is what templates can learn of a cluster: its capabilities, and the objects that they look up.
type Cluster struct {
	// config is nil if there is no cluster.
	config       *rest.Config
	capabilities func() (*chartutil.Capabilities, error)
	// discovered holds the resources of each API, which `lookup` asks for before every object.
	discovered *parallel.Memo[string, cachedResponse]
	// onSecret is set by ForRelease.
	onSecret func(encoded []byte)
}

// NewCluster returns a cluster that is asked for its capabilities at most once, and only when a chart is rendered. With a
// nil config, templates see what they do under `helm template`.
func NewCluster(ctx context.Context, config *rest.Config, log *slog.Logger) Cluster {
	if config == nil {
		return Cluster{capabilities: func() (*chartutil.Capabilities, error) { return chartutil.DefaultCapabilities, nil }}
	}

	config = rest.CopyConfig(config)
	config.UserAgent = "driftscan/" + version.String()
	config.WarningHandler = rest.NoWarnings{}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripFunc(func(request *http.Request) (*http.Response, error) {
			// The path is not logged, since a template can look up an object by a name that it takes from a secret value.
			log.Debug("request for rendering")

			// The SDK's `lookup` uses context.Background, and so could not be cancelled:
			// https://github.com/helm/helm/blob/v3.22.1/pkg/engine/lookup_func.go
			return next.RoundTrip(request.WithContext(ctx))
		})
	})

	return Cluster{
		config:       config,
		discovered:   new(parallel.Memo[string, cachedResponse]),
		capabilities: sync.OnceValues(func() (*chartutil.Capabilities, error) { return fetchCapabilities(config) }),
	}
}

// Prefetch asks for the capabilities, so that the first rendering need not wait for them. That rendering reports any failure.
func (c Cluster) Prefetch() { _, _ = c.capabilities() }

// fetchCapabilities asks the server for its version and its APIs.
func fetchCapabilities(config *rest.Config) (*chartutil.Capabilities, error) {
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	askVersion := sync.OnceValues(client.ServerVersion)
	go askVersion() //nolint:errcheck // the call below gives the result
	apis, apisErr := action.GetVersionSet(client)
	server, err := askVersion()
	if err != nil {
		return nil, fmt.Errorf("could not read the server's version: %w", err)
	}
	if apisErr != nil {
		return nil, apisErr
	}

	return &chartutil.Capabilities{
		KubeVersion: chartutil.KubeVersion{Version: server.GitVersion, Major: server.Major, Minor: server.Minor},
		APIVersions: apis,
		HelmVersion: chartutil.DefaultCapabilities.HelmVersion,
	}, nil
}

// secretsPath matches the path of a Secret or of a list of Secrets, such as /api/v1/namespaces/shop/secrets/db.
var secretsPath = regexp.MustCompile(`/api/v1/(namespaces/[^/]+/)?secrets(/[^/]+)?$`)

// discoveryPath matches the path of an API's list of resources, such as /api/v1 or /apis/apps/v1.
var discoveryPath = regexp.MustCompile(`/(?:api/v1|apis/[^/]+/v\d\w*)$`)

// ForRelease returns the cluster for the renderings of one release. They share a cache, so each look-up is sent once.
//
// onSecret is given the JSON of each Secret, or list of Secrets, that a template looks up or that goes to a post-renderer,
// so that the caller can mask its content.
func (c Cluster) ForRelease(onSecret func(encoded []byte)) Cluster {
	c.onSecret = onSecret
	if c.config == nil {
		return c
	}

	var own parallel.Memo[string, cachedResponse]
	c.config = rest.CopyConfig(c.config)
	c.config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripFunc(func(request *http.Request) (*http.Response, error) {
			cache := &own
			if discoveryPath.MatchString(request.URL.Path) && !secretsPath.MatchString(request.URL.Path) {
				cache = c.discovered
			}
			cached, err := cache.Get(request.URL.String(), func() (cachedResponse, error) {
				fresh, err := send(next, request)
				if err == nil && secretsPath.MatchString(request.URL.Path) {
					onSecret(fresh.body)
				}
				return fresh, err
			})
			if err != nil {
				return nil, err
			}
			return cached.open(), nil
		})
	})
	return c
}

// reportSecrets calls onSecret for each Secret in a rendered document.
func (c Cluster) reportSecrets(document string) {
	objects, _ := object.ParseManifest(document) // only what the post-renderer returns has to parse
	for _, o := range objects {
		if o.Kind.Group == "" && o.Kind.Kind == "Secret" {
			c.onSecret(o.JSON)
		}
	}
}

// cachedResponse is a response whose body can be read any number of times.
type cachedResponse struct {
	response http.Response
	body     []byte
}

// send sends a request, and reads the whole response.
func send(through http.RoundTripper, request *http.Request) (cachedResponse, error) {
	response, err := through.RoundTrip(request)
	if err != nil {
		return cachedResponse{}, err
	}
	defer response.Body.Close()

	body, err := io.ReadAll(response.Body)
	return cachedResponse{response: *response, body: body}, err
}

// open returns a copy of the response with a body that has not been read.
func (c cachedResponse) open() *http.Response {
	response := c.response
	response.Body = io.NopCloser(bytes.NewReader(c.body))
	return &response
}

// roundTripFunc makes a function an http.RoundTripper.
type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }
