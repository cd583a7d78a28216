package render

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"regexp"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/internal/version"
)

// reader carries the SDK's requests. It binds them to a context, which `lookup` lacks, and passes on the Secrets that a
// chart looks up.
type reader struct {
	ctx      context.Context
	next     http.RoundTripper
	onSecret func(reply []byte)
	log      *slog.Logger
}

func forSDK(ctx context.Context, config *rest.Config, onSecret func([]byte), log *slog.Logger) *rest.Config {
	config = rest.CopyConfig(config)
	config.UserAgent, config.WarningHandler = "driftscan/"+version.String(), rest.NoWarnings{}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return reader{ctx, next, onSecret, log} })
	return config
}

var secretsPath = regexp.MustCompile(`/api/v1/(namespaces/[^/]+/)?secrets(/[^/]+)?$`)

func (r reader) RoundTrip(request *http.Request) (*http.Response, error) {
	// A template can look up an object by a name that it takes from a secret value, so the path stays out.
	r.log.Debug("request for rendering")
	response, err := r.next.RoundTrip(request.WithContext(r.ctx))
	if err != nil || !secretsPath.MatchString(request.URL.Path) {
		return response, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	r.onSecret(reply)
	response.Body = io.NopCloser(bytes.NewReader(reply))
	return response, nil
}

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
		APIVersions: apis, HelmVersion: chartutil.DefaultCapabilities.HelmVersion,
	}, err
}
