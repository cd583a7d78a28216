package helmfile

import "go.yaml.in/yaml/v3"

// This file holds the part of helmfile's form that bears on what is deployed. Any other key is helmfile's business.

// document is one document of a helmfile.
type document struct {
	settings `yaml:",inline"`
	Releases []yaml.Node `yaml:"releases"`

	// Only `helmfile build` writes these.
	FilePath       string         `yaml:"filepath"`
	RenderedValues map[string]any `yaml:"renderedvalues"`

	// Only helmfile can resolve these.
	Bases          yaml.Node `yaml:"bases"`
	Helmfiles      yaml.Node `yaml:"helmfiles"`
	DefaultInherit yaml.Node `yaml:"defaultInherit"`
}

// settings apply to all releases of a helmfile, whichever of its documents holds them.
type settings struct {
	// These two override the releases' own.
	Namespace   string `yaml:"namespace"`
	KubeContext string `yaml:"kubeContext"`

	HelmDefaults struct {
		KubeContext  string `yaml:"kubeContext"`
		PostRenderer string `yaml:"postRenderer"`
	} `yaml:"helmDefaults"`
	Environments map[string]struct {
		KubeContext string `yaml:"kubeContext"`
	} `yaml:"environments"`
	CommonLabels       map[string]string `yaml:"commonLabels"`
	Repositories       []repository      `yaml:"repositories"`
	MissingFileHandler string            `yaml:"missingFileHandler"`
}

type repository struct {
	Name            string `yaml:"name"`
	URL             string `yaml:"url"`
	OCI             bool   `yaml:"oci"`
	Username        string `yaml:"username"`
	Password        string `yaml:"password"`
	CAFile          string `yaml:"caFile"`
	CertFile        string `yaml:"certFile"`
	KeyFile         string `yaml:"keyFile"`
	PassCredentials bool   `yaml:"passCredentials"`
	SkipTLSVerify   bool   `yaml:"skipTLSVerify"`
	PlainHTTP       bool   `yaml:"plainHttp"`
}

// entry is one release.
type entry struct {
	Name        string            `yaml:"name"`
	Namespace   string            `yaml:"namespace"`
	KubeContext string            `yaml:"kubeContext"`
	Labels      map[string]string `yaml:"labels"`
	Installed   *bool             `yaml:"installed"`
	Condition   string            `yaml:"condition"`

	Chart     string `yaml:"chart"`
	Directory string `yaml:"directory"`
	Version   string `yaml:"version"`
	Devel     bool   `yaml:"devel"`
	PlainHTTP bool   `yaml:"plainHttp"`

	Values             []yaml.Node `yaml:"values"`
	Secrets            []yaml.Node `yaml:"secrets"`
	Set                []setting   `yaml:"set"`
	SetString          []setting   `yaml:"setString"`
	Env                []setting   `yaml:"env"`
	ValuesPathPrefix   string      `yaml:"valuesPathPrefix"`
	MissingFileHandler string      `yaml:"missingFileHandler"`

	PostRenderer string `yaml:"postRenderer"`
	// With any of these, helmfile builds a chart of its own from the rendered one.
	Dependencies          []yaml.Node `yaml:"dependencies"`
	JSONPatches           []yaml.Node `yaml:"jsonPatches"`
	StrategicMergePatches []yaml.Node `yaml:"strategicMergePatches"`
	Transformers          []yaml.Node `yaml:"transformers"`
	ForceNamespace        string      `yaml:"forceNamespace"`
}

// templateKeys are the keys of an entry that only helmfile can resolve.
var templateKeys = []string{"inherit", "valuesTemplate", "setTemplate", "installedTemplate", "conditionTemplate"}

// setting is an item of set, setString or env.
type setting struct {
	Name   string   `yaml:"name"`
	Value  string   `yaml:"value"`
	Values []string `yaml:"values"`
	File   string   `yaml:"file"`
}
