package render

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"text/template/parse"

	"helm.sh/helm/v3/pkg/engine"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
)

// Helm 3's engine takes no further functions. So a template's calls of Helm 4's are rewritten: to an alias where Helm 3
// has the same function but for its errors, and otherwise to a Go function that the template gets from `lookup`, which
// is the one way to hand it a value wherever it stands.

// functionsAPI is the API version under which `lookup` finds those functions. No server can have it.
const functionsAPI = "driftscan functions"

var aliases = map[string]string{"mustToYaml": "toYaml", "mustToToml": "toToml"}

var mayCallHelm4 = regexp.MustCompile(`mustTo(Yaml|Toml|Duration)|duration[A-Z]`)

func replacement(function string) string {
	if durationFunctions[function] != nil {
		return fmt.Sprintf(`call (lookup %q "" "" "all").%s`, functionsAPI, function)
	}
	return aliases[function]
}

// withHelm4Functions returns a template in which those calls are rewritten. Its lines stay where they are.
func withHelm4Functions(source []byte) []byte {
	if !mayCallHelm4.Match(source) {
		return source
	}
	tree := parse.New("")
	tree.Mode = parse.SkipFuncCheck
	trees := map[string]*parse.Tree{}
	if _, err := tree.Parse(string(source), "", "", trees); err != nil {
		return source // the rendering reports it
	}

	var calls []*parse.IdentifierNode
	for _, each := range trees {
		calls = append(calls, identifiers(each.Root)...)
	}
	slices.SortFunc(calls, func(a, b *parse.IdentifierNode) int { return cmp.Compare(b.Pos, a.Pos) })
	for _, call := range calls {
		if text := replacement(call.Ident); text != "" {
			source = slices.Concat(source[:call.Pos], []byte(text), source[int(call.Pos)+len(call.Ident):])
		}
	}
	return source
}

// identifiers returns the names of the functions that some nodes call.
func identifiers[N parse.Node](nodes ...N) (found []*parse.IdentifierNode) {
	branch := func(b parse.BranchNode) []*parse.IdentifierNode {
		return slices.Concat(identifiers(b.Pipe), identifiers(b.List, b.ElseList))
	}
	for _, node := range nodes {
		switch typed := parse.Node(node).(type) {
		case *parse.IdentifierNode:
			found = append(found, typed)
		case *parse.ListNode:
			if typed != nil {
				found = append(found, identifiers(typed.Nodes...)...)
			}
		case *parse.PipeNode:
			if typed != nil {
				found = append(found, identifiers(typed.Cmds...)...)
			}
		case *parse.CommandNode:
			found = append(found, identifiers(typed.Args...)...)
		case *parse.ActionNode:
			found = append(found, identifiers(typed.Pipe)...)
		case *parse.TemplateNode:
			found = append(found, identifiers(typed.Pipe)...)
		case *parse.ChainNode:
			found = append(found, identifiers(typed.Node)...)
		case *parse.IfNode:
			found = append(found, branch(typed.BranchNode)...)
		case *parse.RangeNode:
			found = append(found, branch(typed.BranchNode)...)
		case *parse.WithNode:
			found = append(found, branch(typed.BranchNode)...)
		}
	}
	return found
}

var undefinedFunction = regexp.MustCompile(`function "(\w+)" not defined`)

// explainFunction adds to an error that a function which is not defined is Helm 4's.
func explainFunction(err error, asHelm4 bool) error {
	found := undefinedFunction.FindStringSubmatch(err.Error())
	switch {
	case found == nil || replacement(found[1]) == "":
		return err
	case asHelm4:
		return fmt.Errorf("%w; Helm 4 has it, but driftscan provides it only in a template, and not in a text given to tpl", err)
	default:
		return fmt.Errorf("%w; only Helm 4 has it, which a preview follows with --helm-version 4", err)
	}
}

// lookups answers the `lookup` of Helm's engine: with the functions, or from a cluster.
type lookups struct {
	// The engine calls only the methods below.
	dynamic.NamespaceableResourceInterface
	cluster                     Cluster
	apiVersion, kind, namespace string
}

// GetClientFor implements engine.ClientProvider. Each kind passes for namespaced, since the cluster's own look-up knows better.
func (l lookups) GetClientFor(apiVersion, kind string) (dynamic.NamespaceableResourceInterface, bool, error) {
	l.apiVersion = apiVersion
	l.kind = kind
	return l, true, nil
}

func (l lookups) Namespace(namespace string) dynamic.ResourceInterface {
	l.namespace = namespace
	return l
}

func (l lookups) Get(_ context.Context, name string, _ metav1.GetOptions, _ ...string) (*unstructured.Unstructured, error) {
	if l.apiVersion == functionsAPI {
		return &unstructured.Unstructured{Object: maps.Clone(durationFunctions)}, nil
	}
	found, err := l.find(name)
	return &unstructured.Unstructured{Object: found}, err
}

func (l lookups) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	found, err := l.find("")
	list := &unstructured.UnstructuredList{}
	list.SetUnstructuredContent(found)
	return list, err
}

func (l lookups) find(name string) (map[string]any, error) {
	if l.cluster.config == nil {
		return map[string]any{}, nil
	}
	return engine.NewLookupFunction(l.cluster.config)(l.apiVersion, l.kind, l.namespace, name)
}
