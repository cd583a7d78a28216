package render

import (
	"fmt"
	"io"
	"regexp"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/releaseutil"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// helm3SDK loads and renders with Helm 3's code.
type helm3SDK struct{}

func (helm3SDK) open(path string) (*chart.Chart, error) { return loader.Load(path) }

func (helm3SDK) openArchive(archive io.Reader) (*chart.Chart, error) {
	return loader.LoadArchive(archive)
}

func (helm3SDK) parseValues(content []byte) (values.Table, error) {
	var firstDocument values.Table
	err := yaml.Unmarshal(content, &firstDocument)
	return firstDocument, err
}

func (helm3SDK) prepare(c *chart.Chart, given values.Table) (*chart.Chart, error) {
	prepared := clone(c)
	return prepared, chartutil.ProcessDependenciesWithMerge(prepared, given)
}

func (helm3SDK) checkSchema(j Job) error {
	_, err := chartutil.ToRenderValues(j.Chart, j.Given, j.Release, nil)
	return err
}

func (helm3SDK) render(j Job, capabilities *chartutil.Capabilities, config *rest.Config) (map[string]string, error) {
	top, err := chartutil.ToRenderValuesWithSchemaValidation(j.Chart, j.Given, j.Release, capabilities, j.SkipSchemaValidation)
	if err != nil {
		return nil, err
	}

	var templates engine.Engine
	if config != nil {
		templates = engine.New(config)
	}
	files, err := templates.Render(j.Chart, top)
	if err != nil {
		return nil, withHelm4Hint(err)
	}
	return files, nil
}

var undefinedFunction = regexp.MustCompile(`function "(\w+)" not defined`)

// withHelm4Hint adds the next step to an error about an undefined function, if Helm 4 has that function.
func withHelm4Hint(err error) error {
	if match := undefinedFunction.FindStringSubmatch(err.Error()); match != nil && helm4Defines(match[1]) {
		return fmt.Errorf("%w; only Helm 4 has it, which a preview follows with --helm-version 4", err)
	}
	return err
}

func (helm3SDK) split(files map[string]string) (documents []document, hooks []helmstore.Hook, err error) {
	sortedHooks, manifests, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	for _, m := range manifests {
		documents = append(documents, document{template: m.Name, text: m.Content})
	}
	for _, hook := range sortedHooks {
		hooks = append(hooks, storedHook(hook.Path, hook.Manifest, hook.Events))
	}
	return documents, hooks, err
}
