package render

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/postrender"
	"helm.sh/helm/v3/pkg/releaseutil"
	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/manifest"
)

// Job is one rendering. Chart has had its dependencies processed.
type Job struct {
	Chart   *chart.Chart
	Given   map[string]any
	Release chartutil.ReleaseOptions
	// Definitions are installed before the chart is rendered, and so add to the cluster's capabilities.
	Definitions          []Definition
	SkipSchemaValidation bool
	PostRenderer         string
	PostRendererArgs     []string
	// OnSecret is given the server's reply to each lookup of a Secret, or of a list of them, and each Secret that goes to the
	// post-renderer.
	OnSecret func(encoded []byte)
	// Log is told of each request.
	Log *slog.Logger
}

// Run returns the objects and hooks that Helm would store.
func (j Job) Run(ctx context.Context, config *rest.Config) ([]manifest.Object, []helmstore.Hook, error) {
	files, err := j.files(forSDK(ctx, config, j.OnSecret, j.Log))
	if err != nil {
		return nil, nil, err
	}
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	found, documents, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return nil, nil, withoutQuotations(err)
	}
	var hooks []helmstore.Hook
	for _, h := range found {
		hook := helmstore.Hook{Path: h.Path, Manifest: h.Manifest}
		for _, event := range h.Events {
			hook.Events = append(hook.Events, event.String())
		}
		hooks = append(hooks, hook)
	}
	text := &bytes.Buffer{}
	for _, document := range documents {
		fmt.Fprintf(text, "---\n# Source: %s\n%s\n", document.Name, document.Content)
		if j.PostRenderer != "" {
			j.noteSecrets(document.Content)
		}
	}
	if j.PostRenderer != "" {
		program, err := postrender.NewExec(j.PostRenderer, j.PostRendererArgs...)
		if err == nil {
			text, err = program.Run(text)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("the post-renderer failed: %w", err)
		}
	}
	objects, err := manifest.Parse(text.String())
	return objects, hooks, err
}

// noteSecrets passes on the Secrets that a post-renderer is given, since it can quote or replace them.
func (j Job) noteSecrets(document string) {
	objects, _ := manifest.Parse(document) // only what the post-renderer returns has to parse
	for _, o := range objects {
		if o.Kind.Group == "" && o.Kind.Kind == "Secret" {
			j.OnSecret(o.JSON)
		}
	}
}

func (j Job) files(config *rest.Config) (map[string]string, error) {
	cluster, err := capabilities(config)
	if err != nil {
		return nil, err
	}
	for _, definition := range j.Definitions {
		for _, kind := range definition.Kinds {
			cluster.APIVersions = append(cluster.APIVersions, kind.GroupVersion().String(), kind.GroupVersion().String()+"/"+kind.Kind)
		}
	}
	if wanted := j.Chart.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, cluster.KubeVersion.String()) {
		return nil, fmt.Errorf("it requires kubeVersion %s, and the cluster runs %s", wanted, cluster.KubeVersion.String())
	}
	top, err := chartutil.ToRenderValuesWithSchemaValidation(j.Chart, j.Given, j.Release, cluster, j.SkipSchemaValidation)
	if err != nil {
		return nil, err
	}
	return engine.New(config).Render(j.Chart, top)
}
