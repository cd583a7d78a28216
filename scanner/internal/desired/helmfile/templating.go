package helmfile

import (
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/yamltext"
)

// This file refuses what only helmfile can read. Braces alone do not show that: helmfile passes those in the values of a
// plain YAML file on to the chart, where they are common in alerts and under tpl.

const openTemplate = "{{"

var (
	// helmfileAction matches an action with a name that helmfile's templates have, and a chart's do not.
	// Examples: `{{ .Environment.Name }}`, `{{ requiredEnv "TAG" }}`.
	helmfileAction = regexp.MustCompile(`\{\{(?:[^{}]*[\s(|-])?` +
		`(?:\$?\.Environment\.|\$?\.StateValues\b|(?:requiredEnv|env|readFile|exec|fetchSecretValue) +["\\])`)
	commentLine = regexp.MustCompile(`(?m)^[ \t]*#.*$`)
	// builtMark matches the key that only the output of `helmfile build` has.
	builtMark = regexp.MustCompile(`(?m)^filepath: `)
)

// templateKeys are the keys of an entry that only helmfile can resolve, besides inherit.
var templateKeys = []string{"valuesTemplate", "setTemplate", "installedTemplate", "conditionTemplate"}

// needsHelmfileError is the error for a file that helmfile has to build first.
type needsHelmfileError struct{ error }

// needsHelmfile returns such an error. reason is worded to follow "since".
func needsHelmfile(file *File, reason string) error {
	command := "helmfile"
	if !file.isPipe && !file.isBuilt() {
		command += " -f " + display.ShellWord(file.Path)
	}
	return needsHelmfileError{fmt.Errorf("%s needs helmfile's templating, since %s; give the output of `%s build` to --desired -, "+
		"with -e or %s if you use an environment", file, reason, command, environmentVariable)}
}

// refuseTemplatedFile returns an error if a file is a template as a whole. In a .gotmpl file, and in one that is
// unreadable as it is, any action outside a comment shows that. In other files only one of helmfile's own does.
func refuseTemplatedFile(file *File, isUnreadable bool) error {
	if !strings.Contains(file.Content, openTemplate) || file.isBuilt() {
		return nil
	}
	content := commentLine.ReplaceAllString(file.Content, "")

	offset := -1
	if isUnreadable || strings.HasSuffix(file.Path, ".gotmpl") {
		offset = strings.Index(content, openTemplate)
	} else if match := helmfileAction.FindStringIndex(content); match != nil {
		offset = match[0]
	}
	if offset < 0 {
		return nil
	}

	line := 1 + strings.Count(content[:offset], "\n")
	return needsHelmfile(file, fmt.Sprintf("line %d holds a template", line))
}

// refuseTemplates returns an error if a document draws on other helmfiles, or has a template without quotes.
func (d *document) refuseTemplates(node *yaml.Node) error {
	switch {
	case !isEmpty(&d.Bases):
		return needsHelmfile(d.file, "it has bases")
	case !isEmpty(&d.Helmfiles):
		return needsHelmfile(d.file, "it has helmfiles")
	case !isEmpty(&d.DefaultInherit):
		return needsHelmfile(d.file, "it has defaultInherit")
	}

	if line := lineOfUnquotedTemplate(node); line > 0 {
		return needsHelmfile(d.file, fmt.Sprintf("line %d holds a template", line))
	}
	return nil
}

func isEmpty(node *yaml.Node) bool { return len(node.Content) == 0 && node.Value == "" }

// lineOfUnquotedTemplate returns the line of the first template without quotes, or 0. YAML reads {{ x }} as a map whose key
// is a map.
func lineOfUnquotedTemplate(node *yaml.Node) int {
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		if isKey && child.Kind == yaml.MappingNode {
			return child.Line
		}
		if line := lineOfUnquotedTemplate(child); line > 0 {
			return line
		}
	}
	return 0
}

// refuseTemplatedIdentity returns an error if only helmfile can tell which release an entry is for. It renders names and paths
// even in a plain YAML file; see ExecuteTemplateExpressions in
// https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/state/release.go
func (e *entry) refuseTemplatedIdentity(node *yaml.Node) error {
	d := e.document
	texts := []string{e.Name, e.Namespace, e.KubeContext, d.Namespace, d.KubeContext, d.HelmDefaults.KubeContext}
	return d.refuseTemplatedEntry(node, []string{"inherit"}, texts)
}

// refuseTemplatedDeploy returns an error if only helmfile can tell what an entry deploys.
func (e *entry) refuseTemplatedDeploy(node *yaml.Node) error {
	return e.document.refuseTemplatedEntry(node, templateKeys, append(e.document.pathsIn("", e.Values, e.Secrets), e.reference(), e.Version))
}

// refuseTemplatedEntry returns an error if an entry that a person wrote has one of some keys, or a template in one of some texts.
func (d *document) refuseTemplatedEntry(node *yaml.Node, keys, texts []string) error {
	if d.isBuilt() {
		return nil
	}
	for _, key := range keys {
		if place := yamltext.Find(node, field.Keys(key)); place.Depth == 1 {
			return needsHelmfile(d.file, fmt.Sprintf("line %d has %s", place.Head.Line, key))
		}
	}
	if strings.Contains(strings.Join(texts, " "), openTemplate) {
		return needsHelmfile(d.file, fmt.Sprintf("the release in line %d has a template in a name or a path", node.Line))
	}
	return nil
}
