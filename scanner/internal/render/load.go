// Package render does with Helm's SDK what `helm upgrade` does before it writes anything, and finds the line of a template
// behind a field. The SDK writes its warnings, which can quote values, to the standard logger.
package render

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/registry"
	"k8s.io/client-go/transport"
)

// Source has the fields of preview.Chart.
type Source struct {
	Reference, Version, Repository   string
	Devel                            bool
	Username, Password               string
	CAFile, CertFile, KeyFile        string
	InsecureSkipTLSVerify, PlainHTTP bool
	PassCredentials                  bool
}

// Load finds a chart with the user's own repositories and registry logins, and downloads it into Helm's cache if need be.
func Load(s Source) (*chart.Chart, error) {
	settings := cli.New()
	client, err := s.registryClient(settings)
	if err != nil {
		return nil, err
	}
	// Only an action can hand a registry client to ChartPathOptions. It is never run.
	o := action.NewInstall(&action.Configuration{RegistryClient: client}).ChartPathOptions
	o.Version, o.RepoURL, o.Username, o.Password, o.PassCredentialsAll = s.Version, s.Repository, s.Username, s.Password, s.PassCredentials
	o.CaFile, o.CertFile, o.KeyFile, o.InsecureSkipTLSverify, o.PlainHTTP = s.CAFile, s.CertFile, s.KeyFile, s.InsecureSkipTLSVerify, s.PlainHTTP
	if s.Devel {
		o.Version = cmp.Or(o.Version, ">0.0.0-0")
	}
	loaded, err := s.fromPlugin(settings)
	if loaded == nil && err == nil {
		var path string
		if path, err = o.LocateChart(s.Reference, settings); err == nil {
			loaded, err = Open(path)
		}
	}
	if err != nil {
		return nil, err
	}
	if kind := loaded.Metadata.Type; kind == "library" {
		return nil, fmt.Errorf("%s charts are not installable", kind)
	}
	return loaded, CheckDependencies(loaded)
}

// fromPlugin returns the chart at a URL for which only Helm 4 finds a getter, or nil for any other reference.
func (s Source) fromPlugin(settings *cli.EnvSettings) (*chart.Chart, error) {
	scheme, _, isURL := strings.Cut(s.Reference, "://")
	provides := func(p getter.Provider) bool { return p.Provides(scheme) }
	plugins := pluginGetters(settings)
	if !isURL || slices.ContainsFunc(getter.All(settings), provides) || !slices.ContainsFunc(plugins, provides) {
		return nil, nil
	}

	plugin, err := plugins.ByScheme(scheme)
	if err != nil {
		return nil, err
	}
	archive, err := plugin.Get(s.Reference, getter.WithTLSClientConfig(s.CertFile, s.KeyFile, s.CAFile),
		getter.WithBasicAuth(s.Username, s.Password), getter.WithPassCredentialsAll(s.PassCredentials))
	if err != nil {
		return nil, err
	}
	loaded, err := loader.LoadArchive(archive)
	if err != nil {
		return nil, withoutQuotations(err)
	}
	return loaded, nil
}

func (s Source) registryClient(settings *cli.EnvSettings) (*registry.Client, error) {
	options := []registry.ClientOption{
		registry.ClientOptEnableCache(true), registry.ClientOptWriter(io.Discard),
		registry.ClientOptCredentialsFile(settings.RegistryConfig), registry.ClientOptBasicAuth(s.Username, s.Password),
	}
	tls, err := transport.TLSConfigFor(&transport.Config{TLS: transport.TLSConfig{
		CAFile: s.CAFile, CertFile: s.CertFile, KeyFile: s.KeyFile, Insecure: s.InsecureSkipTLSVerify,
	}})
	switch {
	case err != nil:
		return nil, err
	case tls != nil:
		options = append(options, registry.ClientOptHTTPClient(&http.Client{Transport: &http.Transport{TLSClientConfig: tls, Proxy: http.ProxyFromEnvironment}}))
	case s.PlainHTTP:
		options = append(options, registry.ClientOptPlainHTTP())
	}
	return registry.NewClient(options...)
}
