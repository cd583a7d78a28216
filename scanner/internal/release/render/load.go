package render

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/downloader"
	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"
	"k8s.io/client-go/transport"
)

// Source says where a chart is, as the argument and the flags of `helm upgrade` do.
type Source struct {
	// Reference is a folder, an archive, a URL, REPOSITORY/NAME or an oci:// address.
	Reference string
	// Version is a version or a range of versions. It defaults to the newest.
	Version string
	// Repository is the URL of a repository in which Reference is a chart's name, as with --repo.
	Repository string
	// Devel allows pre-release versions.
	Devel bool
	// Place says whether Reference is on disk. Without it, that is guessed as Helm does.
	Place Place

	// The rest say how to reach the repository or registry, as Helm's flags of the same names do.

	Username              string
	Password              string
	CAFile                string
	CertFile              string
	KeyFile               string
	InsecureSkipTLSVerify bool
	PlainHTTP             bool
	PassCredentials       bool
}

// Place is where a chart is known to be.
type Place int

const (
	// Remote is a repository, a registry or a URL. A folder of the same name does not count.
	Remote Place = iota + 1
	// Checkout is a folder or an archive whose deployer builds its dependencies first, as `helm dependency build` does.
	Checkout
)

// Load finds a chart with the user's own repositories and registry logins, and downloads it into Helm's cache if need be.
// It returns an error for a chart that Helm would not install: a library, or one that lacks a subchart.
func Load(s Source, asHelm4 bool) (*chart.Chart, error) {
	loaded, err := s.open(asHelm4)
	if err != nil {
		return nil, err
	}
	if loaded.Metadata.Type == "library" {
		return nil, errors.New("library charts are not installable")
	}
	return loaded, CheckDependencies(loaded)
}

// open locates the chart and reads it.
func (s Source) open(asHelm4 bool) (*chart.Chart, error) {
	if s.Place == Checkout {
		loaded, err := Open(s.Reference, asHelm4)
		if err != nil {
			return nil, err
		}
		download := func(dependency Source) (*chart.Chart, error) { return dependency.open(asHelm4) }
		return loaded, BuildDependencies(loaded, s.Reference, asHelm4, download)
	}

	// Only Helm 3 takes a folder before --repo: see LocateChart in https://github.com/helm/helm/blob/v3.22.1/pkg/action/install.go
	mayBeLocal := s.Place != Remote && (s.Repository == "" || !asHelm4)
	if _, err := os.Stat(s.Reference); err == nil && mayBeLocal {
		return Open(s.Reference, asHelm4)
	}
	archive, err := Download(s)
	if err != nil {
		return nil, err
	}
	return OpenArchive(archive, asHelm4)
}

// HasRepository reports whether `helm repo list` has a name.
func HasRepository(name string) bool {
	listed, err := repo.LoadFile(cli.New().RepositoryConfig)
	return err == nil && listed.Has(name)
}

// downloading allows one download at a time, since all go into the same folder of Helm's cache.
var downloading sync.Mutex

// Download returns the archive of a chart that is not on disk.
func Download(s Source) ([]byte, error) {
	downloading.Lock()
	defer downloading.Unlock()

	settings := cli.New()
	client, err := s.registryClient(settings)
	if err != nil {
		return nil, err
	}
	if plugin, found := providerUnknownToSDK(s.Reference, settings); found {
		return s.fetchWithPlugin(plugin)
	}

	var path string
	if _, missing := os.Stat(strings.TrimSpace(s.Reference)); missing == nil {
		path, err = s.downloadPastFolder(client, settings)
	} else {
		path, err = s.pathOptions(client).LocateChart(s.Reference, settings)
	}
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// downloadPastFolder downloads a chart whose reference is also a path, which LocateChart would return in its place.
func (s Source) downloadPastFolder(client *registry.Client, settings *cli.EnvSettings) (path string, err error) {
	options := s.pathOptions(client)
	if s.Repository == "" {
		fetcher := downloader.ChartDownloader{
			Out:              io.Discard,
			Getters:          getter.All(settings),
			RepositoryConfig: settings.RepositoryConfig,
			RepositoryCache:  settings.RepositoryCache,
			RegistryClient:   client,
			Options: []getter.Option{
				getter.WithTLSClientConfig(s.CertFile, s.KeyFile, s.CAFile),
				getter.WithInsecureSkipVerifyTLS(s.InsecureSkipTLSVerify),
				getter.WithPlainHTTP(s.PlainHTTP),
			},
		}
		path, _, err = fetcher.DownloadTo(s.Reference, options.Version, settings.RepositoryCache)
		return path, err
	}

	address, err := repo.FindChartInAuthAndTLSAndPassRepoURL(s.Repository, s.Username, s.Password, s.Reference, options.Version,
		s.CertFile, s.KeyFile, s.CAFile, s.InsecureSkipTLSVerify, s.PassCredentials, getter.All(settings))
	if err != nil {
		return "", err
	}
	options.RepoURL = ""
	if !s.PassCredentials && !isSameServer(s.Repository, address) {
		options.Username, options.Password = "", ""
	}
	return options.LocateChart(address, settings)
}

func isSameServer(a, b string) bool {
	first, errA := url.Parse(a)
	second, errB := url.Parse(b)
	return errA == nil && errB == nil && first.Scheme == second.Scheme && first.Host == second.Host
}

// pathOptions returns the source in the SDK's form.
func (s Source) pathOptions(client *registry.Client) *action.ChartPathOptions {
	// The options' registry client is not exported, and only an action sets it. This action is never run:
	// https://github.com/helm/helm/blob/v3.22.1/pkg/action/install.go
	options := action.NewInstall(&action.Configuration{RegistryClient: client}).ChartPathOptions

	options.Version = s.Version
	if s.Devel {
		options.Version = cmp.Or(s.Version, ">0.0.0-0")
	}
	options.RepoURL = s.Repository
	options.Username = s.Username
	options.Password = s.Password
	options.PassCredentialsAll = s.PassCredentials
	options.CaFile = s.CAFile
	options.CertFile = s.CertFile
	options.KeyFile = s.KeyFile
	options.InsecureSkipTLSverify = s.InsecureSkipTLSVerify
	options.PlainHTTP = s.PlainHTTP
	return &options
}

// registryClient returns a client for OCI registries that has the user's logins, and prints nothing.
func (s Source) registryClient(settings *cli.EnvSettings) (*registry.Client, error) {
	tlsConfig, err := transport.TLSConfigFor(&transport.Config{TLS: transport.TLSConfig{
		CAFile:   s.CAFile,
		CertFile: s.CertFile,
		KeyFile:  s.KeyFile,
		Insecure: s.InsecureSkipTLSVerify,
	}})
	if err != nil {
		return nil, err
	}

	options := []registry.ClientOption{
		registry.ClientOptEnableCache(true),
		registry.ClientOptWriter(io.Discard),
		registry.ClientOptCredentialsFile(settings.RegistryConfig),
		s.registryLogin(),
	}
	switch {
	case tlsConfig != nil:
		httpClient := &http.Client{Transport: &http.Transport{TLSClientConfig: tlsConfig, Proxy: http.ProxyFromEnvironment}}
		options = append(options, registry.ClientOptHTTPClient(httpClient))
	case s.PlainHTTP:
		options = append(options, registry.ClientOptPlainHTTP())
	}
	return registry.NewClient(options...)
}

// registryLogin returns the option that gives the source's login to the registry in its reference, and to no other unless
// PassCredentials says so.
func (s Source) registryLogin() registry.ClientOption {
	if s.PassCredentials {
		return registry.ClientOptBasicAuthAllHosts(s.Username, s.Password)
	}
	host, _ := registry.GetRegistryHost(s.Reference) // any other kind of reference does not use the client
	return registry.ClientOptBasicAuthForHost(host, s.Username, s.Password)
}
