package helmfile

import "go.yaml.in/yaml/v3"

// This file holds those keys of a helmfile that affect what is deployed. keys.go judges the others. helmfile's own types,
// such as ReleaseSpec, are in https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/state/state.go

// documentSpec is one document of a helmfile.
type documentSpec struct {
	settingsSpec `yaml:",inline"`
	Releases     []yaml.Node `yaml:"releases"`

	// Only `helmfile build` writes these.
	FilePath       string         `yaml:"filepath"`
	RenderedValues map[string]any `yaml:"renderedvalues"`

	// Only helmfile can resolve these.
	Bases          yaml.Node `yaml:"bases"`
	Helmfiles      yaml.Node `yaml:"helmfiles"`
	DefaultInherit yaml.Node `yaml:"defaultInherit"`

	Others otherKeys `yaml:",inline"`
}

// settingsSpec holds the keys that apply to all releases of a helmfile, whichever of its documents has them.
type settingsSpec struct {
	// These three override the releases' own.
	Namespace   string `yaml:"namespace"`
	KubeContext string `yaml:"kubeContext"`
	Chart       string `yaml:"chart"`

	HelmDefaults  defaultsSpec `yaml:"helmDefaults"`
	LockFilePath  string       `yaml:"lockFilePath"`
	DefaultValues []yaml.Node  `yaml:"values"`
	Environments  map[string]struct {
		KubeContext string      `yaml:"kubeContext"`
		Values      []yaml.Node `yaml:"values"`
		Secrets     []yaml.Node `yaml:"secrets"`
	} `yaml:"environments"`
	CommonLabels       map[string]string `yaml:"commonLabels"`
	Repositories       []repositorySpec  `yaml:"repositories"`
	MissingFileHandler string            `yaml:"missingFileHandler"`
}

// helmSpec holds the keys that helmDefaults and an entry both have.
type helmSpec struct {
	KubeContext  string `yaml:"kubeContext"`
	PostRenderer string `yaml:"postRenderer"`

	Devel                 *bool `yaml:"devel"`
	PlainHTTP             bool  `yaml:"plainHttp"`
	InsecureSkipTLSVerify bool  `yaml:"insecureSkipTLSVerify"`

	Force                *bool `yaml:"force"`
	ForceConflicts       *bool `yaml:"forceConflicts"`
	CreateNamespace      *bool `yaml:"createNamespace"`
	ReuseValues          *bool `yaml:"reuseValues"`
	TakeOwnership        bool  `yaml:"takeOwnership"`
	SkipSchemaValidation bool  `yaml:"skipSchemaValidation"`
}

// defaultsSpec is `helmDefaults`.
type defaultsSpec struct {
	helmSpec `yaml:",inline"`
	SkipCRDs bool     `yaml:"skipCRDs"`
	Args     []string `yaml:"args"`
	SyncArgs []string `yaml:"syncArgs"`

	Others otherKeys `yaml:",inline"`
}

// repositorySpec is an item of `repositories`.
type repositorySpec struct {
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

	Others otherKeys `yaml:",inline"`
}

// releaseSpec is an item of `releases`, which is also called an entry.
type releaseSpec struct {
	helmSpec `yaml:",inline"`

	Name      string            `yaml:"name"`
	Namespace string            `yaml:"namespace"`
	Labels    map[string]string `yaml:"labels"`
	Installed *bool             `yaml:"installed"`
	Condition string            `yaml:"condition"`

	Chart     string `yaml:"chart"`
	Directory string `yaml:"directory"`
	Version   string `yaml:"version"`

	Values             []yaml.Node `yaml:"values"`
	Secrets            []yaml.Node `yaml:"secrets"`
	Set                []setSpec   `yaml:"set"`
	SetString          []setSpec   `yaml:"setString"`
	Env                []setSpec   `yaml:"env"`
	ValuesPathPrefix   string      `yaml:"valuesPathPrefix"`
	MissingFileHandler string      `yaml:"missingFileHandler"`

	// With any of these, helmfile builds a chart of its own from the rendered one. See PrepareChartify in
	// https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/state/helmx.go
	Dependencies          []yaml.Node `yaml:"dependencies"`
	JSONPatches           []yaml.Node `yaml:"jsonPatches"`
	StrategicMergePatches []yaml.Node `yaml:"strategicMergePatches"`
	Transformers          []yaml.Node `yaml:"transformers"`
	ForceNamespace        string      `yaml:"forceNamespace"`

	Others otherKeys `yaml:",inline"`
}

// setSpec is an item of `set`, `setString` or `env`.
type setSpec struct {
	Name   string      `yaml:"name"`
	Value  string      `yaml:"value"`
	Values []yaml.Node `yaml:"values"`
	File   string      `yaml:"file"`

	Others otherKeys `yaml:",inline"`
}
