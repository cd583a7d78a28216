package helmfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/shell"
	"github.com/driftscan/driftscan/scanner/internal/yamltext"
)

// This file tells what only helmfile can read. Braces alone do not show that: helmfile passes those in the values of
// a plain YAML file on to the chart, where they are common in alerts and under tpl.

const openTemplate = "{{"

var (
	// helmfileExpression finds an action with a name that helmfile's templates have, and a chart's do not.
	helmfileExpression = regexp.MustCompile(`\{\{(?:[^{}]*[\s(|-])?(?:\$?\.Environment\.|\$?\.StateValues\b|(?:requiredEnv|env|readFile|exec|fetchSecretValue) +["\\])`)
	commentLine        = regexp.MustCompile(`(?m)^[ \t]*#.*$`)
	builtMark          = regexp.MustCompile(`(?m)^filepath: `)
)

// needsHelmfile returns the error for a file that helmfile has to resolve first.
func needsHelmfile(file *File, why string) error {
	build := "helmfile"
	if file.Path != "-" && !builtMark.MatchString(file.Content) {
		build += " -f " + shell.Quote(file.Path)
	}
	return fmt.Errorf("%s needs helmfile's templating, since %s; give the output of `%s build --embed-values` to --desired -, "+
		"with -e if you use an environment", file, why, build)
}

// refuseTemplatedFile returns an error if a file is a template as a whole. One that cannot be read as it is may be.
func refuseTemplatedFile(file *File, isUnreadable bool) error {
	if !strings.Contains(file.Content, openTemplate) || builtMark.MatchString(file.Content) {
		return nil
	}
	content := commentLine.ReplaceAllString(file.Content, "")
	at := strings.Index(content, openTemplate)
	if !isUnreadable && !strings.HasSuffix(file.Path, ".gotmpl") {
		at = append(helmfileExpression.FindStringIndex(content), -1)[0]
	}
	if at < 0 {
		return nil
	}
	return needsHelmfile(file, fmt.Sprintf("line %d holds a template", 1+strings.Count(content[:at], "\n")))
}

// refuseTemplates returns an error if a document draws on other helmfiles, or has a template where YAML reads a map.
func (p *part) refuseTemplates(node *yaml.Node) error {
	for i, value := range []yaml.Node{p.Bases, p.Helmfiles, p.DefaultInherit} {
		if len(value.Content) > 0 || value.Value != "" {
			return needsHelmfile(p.file, "it has "+[]string{"bases", "helmfiles", "defaultInherit"}[i])
		}
	}
	if line := lineOfBareTemplate(node); line > 0 {
		return needsHelmfile(p.file, fmt.Sprintf("line %d holds a template", line))
	}
	return nil
}

// lineOfBareTemplate returns the line of a template without quotes, which parses as a map whose key is a map, or 0.
func lineOfBareTemplate(node *yaml.Node) int {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.MappingNode {
			return child.Line
		}
		if line := lineOfBareTemplate(child); line > 0 {
			return line
		}
	}
	return 0
}

// refuseTemplatedEntry returns an error if helmfile would complete or render an entry before it deploys it.
func (p *part) refuseTemplatedEntry(node *yaml.Node, e *entry) error {
	if p.isBuilt() {
		return nil
	}
	for _, key := range templateKeys {
		if place := yamltext.Find(node, field.Keys(key)); place.Depth == 1 {
			return needsHelmfile(p.file, fmt.Sprintf("line %d has %s", place.Head.Line, key))
		}
	}

	rendered := []string{e.Name, e.Namespace, e.KubeContext, e.Chart, e.Version, p.Namespace, p.KubeContext, p.HelmDefaults.KubeContext}
	for _, item := range slices.Concat(e.Values, e.Secrets) {
		rendered = append(rendered, yamltext.Resolve(&item).Value)
	}
	if strings.Contains(strings.Join(rendered, " "), openTemplate) {
		return needsHelmfile(p.file, fmt.Sprintf("the release in line %d has a template in a name or a path", node.Line))
	}
	return nil
}
