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
	"helm.sh/helm/v3/pkg/engine"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/internal/version"
	"github.com/driftscan/driftscan/scanner/internal/parallel"
)

// Cluster is what templates can learn of a cluster: its capabilities, and the objects that they look up.
type Cluster struct {
	config       *rest.Config
	capabilities func() (*chartutil.Capabilities, error)
	onSecret     func(encoded []byte)
}

// NewCluster returns a cluster that is asked for its capabilities at most once. With a nil config, templates see what
// they do under `helm template`.
func NewCluster(ctx context.Context, config *rest.Config, log *slog.Logger) Cluster {
	if config == nil {
		return Cluster{capabilities: func() (*chartutil.Capabilities, error) { return chartutil.DefaultCapabilities, nil }}
	}

	config = rest.CopyConfig(config)
	config.UserAgent = "driftscan/" + version.String()
	config.WarningHandler = rest.NoWarnings{}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			// A template can look up an object by a name that it takes from a secret value, so the path stays out.
			log.Debug("request for rendering")
			// The SDK's lookup has no context of its own.
			return next.RoundTrip(request.WithContext(ctx))
		})
	})
	return Cluster{config: config, capabilities: sync.OnceValues(func() (*chartutil.Capabilities, error) { return capabilities(config) })}
}

var secretsPath = regexp.MustCompile(`/api/v1/(namespaces/[^/]+/)?secrets(/[^/]+)?$`)

// ForRelease returns the cluster for the renderings of one release, among which each look-up is sent once. onSecret is
// given the reply to each look-up of Secrets, and each Secret that goes to a post-renderer.
func (c Cluster) ForRelease(onSecret func(encoded []byte)) Cluster {
	c.onSecret = onSecret
	if c.config == nil {
		return c
	}

	var replies parallel.Memo[string, reply]
	c.config = rest.CopyConfig(c.config)
	c.config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			found, err := replies.Get(request.URL.String(), func() (reply, error) {
				fresh, err := send(next, request)
				if err == nil && secretsPath.MatchString(request.URL.Path) {
					onSecret(fresh.body)
				}
				return fresh, err
			})
			if err != nil {
				return nil, err
			}
			found.Body = io.NopCloser(bytes.NewReader(found.body))
			return &found.Response, nil
		})
	})
	return c
}

func (c Cluster) engine() engine.Engine {
	if c.config == nil {
		return engine.Engine{}
	}
	return engine.New(c.config)
}

// reply is a response that can be read again.
type reply struct {
	http.Response
	body []byte
}

func send(through http.RoundTripper, request *http.Request) (reply, error) {
	response, err := through.RoundTrip(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()

	body, err := io.ReadAll(response.Body)
	return reply{Response: *response, body: body}, err
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func capabilities(config *rest.Config) (*chartutil.Capabilities, error) {
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	server, err := client.ServerVersion()
	if err != nil {
		return nil, fmt.Errorf("could not read the server's version: %w", err)
	}

	apis, err := action.GetVersionSet(client)
	return &chartutil.Capabilities{
		KubeVersion: chartutil.KubeVersion{Version: server.GitVersion, Major: server.Major, Minor: server.Minor},
		APIVersions: apis,
		HelmVersion: chartutil.DefaultCapabilities.HelmVersion,
	}, err
}
