// Package render does with Helm's SDK what `helm upgrade` does before it writes anything.
//
// [Load] or [Open] reads a chart, [ReadValues] the user's values, and [Prepare] enables the subcharts for them. [Job.Run]
// then renders the manifest against a [Cluster], and [Job.Trace] finds the line of a template behind each field.
//
// To learn what a change to the values or the chart does, a [Renderer] makes a [Rendering] with it and one without.
// [ChangesBetween] returns how they differ. It leaves out what the chart randomises or takes from the clock, which it knows
// only by two renderings of the same values that disagree.
//
// [Renderer.CompareStored] holds a rendering against the manifest that Helm stored. A [Sandbox] renders templates that cannot be trusted.
//
// The SDKs of Helm 3 and Helm 4 are both linked. The caller says which of them loads, prepares and renders a chart, and
// should say the same at each step. Helm 3's alone finds and downloads charts, and runs post-renderers.
//
// The package does not mask what it renders. The SDKs write their warnings, which can quote values, to the default loggers
// of log and log/slog.
package render

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/postrender"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// Job is one rendering of a chart.
type Job struct {
	// Chart must have been through Prepare.
	Chart *chart.Chart
	// Given holds the user's values.
	Given   values.Table
	Release chartutil.ReleaseOptions
	// Definitions are installed before the chart is rendered, and so add to the cluster's capabilities.
	Definitions []Definition

	// These are Helm's flags of the same names.
	SkipSchemaValidation bool
	PostRenderer         string
	PostRendererArgs     []string

	// Parser parses the manifest. Renderings that share one parse their common documents only once. It can be nil.
	Parser *object.ManifestParser
	// Helm4 makes the job render as Helm 4 does. It is nil for Helm 3.
	Helm4 *Helm4

	// These stand in for the cluster's capabilities, for some template functions, and for what `lookup` finds.
	pretended    *chartutil.Capabilities
	stubs        stubs
	findsNothing bool
	// hasCheapKeys is for a rendering that is only compared: see keys.go.
	hasCheapKeys bool
	// splits, unless it is nil, is shared by renderings whose documents may come in any order.
	splits *splits
}

// Remembering returns the job for many renderings that are only compared. They split and parse their common documents once, and
// do not sort them by kind.
func (j Job) Remembering() Job {
	j.Parser, j.splits = new(object.ManifestParser), new(splits)
	return j
}

// splits remembers the documents and hooks in each piece of a template's output, since few differ from one rendering to the next.
type splits = parallel.Memo[output, splitOutput]

type (
	output struct {
		document
		asHelm4 bool
	}
	splitOutput struct {
		documents []document
		hooks     []helmstore.Hook
	}
)

// split cuts the output of the templates into documents and hooks.
func (j Job) split(files map[string]string) (documents []document, hooks []helmstore.Hook, err error) {
	if j.splits == nil {
		return j.sdk().split(files)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for text := range piecesOf(files[name]) {
			own, err := j.splits.Get(output{document{name, text}, j.Helm4 != nil}, func() (own splitOutput, err error) {
				own.documents, own.hooks, err = j.sdk().split(map[string]string{name: text})
				return own, err
			})
			if err != nil {
				return nil, nil, err
			}
			documents, hooks = append(documents, own.documents...), append(hooks, own.hooks...)
		}
	}
	return documents, hooks, nil
}

// piecesOf cuts the output of a template before each line that is just ---, where every Helm cuts it too. Each piece is a copy, so
// that remembering one does not keep the whole.
func piecesOf(output string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for output != "" {
			end := len(output)
			if i := strings.Index(output, "\n---\n"); i >= 0 {
				end = i + 1
			}
			if !yield(strings.Clone(output[:end])) {
				return
			}
			output = output[end:]
		}
	}
}

// Helm4 is what a job needs to render as Helm 4 does.
type Helm4 struct {
	// Deployed is a manifest that Helm 4 stored, or "". It shows how the user's version of Helm 4 splits documents.
	Deployed string
	// Warn is told where the user's Helm 4 may give another result. It can be nil.
	Warn func(format string, args ...any)
}

func (j Job) sdk() sdk { return sdkOf(j.Helm4 != nil) }

// MatchesSchema reports whether the job's values are valid by the schemas of its chart and subcharts.
func (j Job) MatchesSchema() bool { return j.sdk().checkSchema(j) == nil }

// Run renders the chart, and returns the objects and hooks that Helm would store. It follows Helm's own renderResources,
// which is not exported: https://github.com/helm/helm/blob/v3.22.1/pkg/action/action.go
func (j Job) Run(cluster Cluster) ([]object.Encoded, []helmstore.Hook, error) {
	files, err := j.renderTemplates(cluster)
	if err != nil {
		return nil, nil, err
	}
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })

	documents, hooks, err := j.split(files)
	if err != nil {
		return nil, nil, err
	}
	if j.Helm4 != nil {
		j.warnOfHelm4Differences(len(hooks) > 0)
		j.Helm4.trimAsDeployed(files, documents, hooks)
	}

	text := &bytes.Buffer{}
	for _, document := range documents {
		fmt.Fprintf(text, "---\n# Source: %s\n%s\n", document.template, document.text)
	}

	if j.PostRenderer != "" {
		// The post-renderer can quote the Secrets in an error, or replace them, so the masker must know them first.
		for _, document := range documents {
			cluster.reportSecrets(document.text)
		}
		text, err = j.postRender(text)
		if err != nil {
			return nil, nil, fmt.Errorf("the post-renderer failed: %w", err)
		}
	}

	objects, err := cmp.Or(j.Parser, new(object.ManifestParser)).Parse(text.String())
	return objects, hooks, err
}

// warnOfHelm4Differences warns of what can make the job's result differ from that of the user's Helm 4.
func (j Job) warnOfHelm4Differences(hasHooks bool) {
	warn := j.Helm4.Warn
	if warn == nil {
		return
	}

	templates := Templates(j.Chart)
	for _, name := range slices.Sorted(maps.Keys(templates)) {
		if bytes.Contains(templates[name], []byte("Capabilities.HelmVersion")) {
			warn("%s reads Helm's version. The preview gives it %s, and your Helm 4 will give its own.", name, helm4Version.Version)
			break
		}
	}

	// Helm 4 parses and prints all documents, hooks included, before it post-renders them. See annotateAndMerge in
	// https://github.com/helm/helm/blob/v4.3.2/pkg/action/action.go
	if j.PostRenderer != "" {
		aboutHooks := ""
		if hasHooks {
			aboutHooks = ", and passes the hooks through it too"
		}
		warn("The post-renderer was run as Helm 3 runs it. Helm 4 takes a plugin, reformats what it is given%s.", aboutHooks)
	}
}

func (j Job) postRender(text *bytes.Buffer) (*bytes.Buffer, error) {
	program, err := postrender.NewExec(j.PostRenderer, j.PostRendererArgs...)
	if err != nil {
		return nil, err
	}
	return program.Run(text)
}

// renderTemplates returns the output of each template, by its name.
func (j Job) renderTemplates(cluster Cluster) (map[string]string, error) {
	capabilities, err := j.capabilities(cluster)
	if err != nil {
		return nil, err
	}

	// Without a cluster the version is only the SDK's default, so the chart is not held to it.
	wanted := j.Chart.Metadata.KubeVersion
	running := capabilities.KubeVersion.String()
	if wanted != "" && cluster.config != nil && j.pretended == nil && !chartutil.IsCompatibleRange(wanted, running) {
		return nil, fmt.Errorf("it requires kubeVersion %s, and the cluster runs %s", wanted, running)
	}

	config := cluster.config
	if j.findsNothing {
		config = nil
	}
	if j.hasCheapKeys {
		j.Chart = withCheapKeys(j.Chart)
	}
	return sdkOf(j.Helm4 != nil || j.stubs != stubs{}).render(j, capabilities, config)
}

// capabilities returns what the job's templates see as .Capabilities.
func (j Job) capabilities(cluster Cluster) (*chartutil.Capabilities, error) {
	if j.pretended != nil {
		return j.pretended, nil
	}
	shared, err := cluster.capabilities()
	if err != nil {
		return nil, err
	}

	own := shared.Copy()
	own.APIVersions = slices.Clip(own.APIVersions) // Copy shares this slice
	for _, definition := range j.Definitions {
		for _, kind := range definition.Kinds {
			version := kind.GroupVersion().String()
			own.APIVersions = append(own.APIVersions, version, version+"/"+kind.Kind)
		}
	}
	return own, nil
}
