package render

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"text/template/parse"
)

// Helm 4 gives templates functions that Helm 3 lacks: https://github.com/helm/helm/blob/v4.3.2/pkg/engine/funcs.go
// Helm 3's engine has no way to add any: https://github.com/helm/helm/blob/v3.22.1/pkg/engine/engine.go
//
// So the calls are rewritten in the template's text. Where Helm 3 has a function that differs only in its errors, that one
// is called. For the others, the template gets a Go function from `lookup`, and runs it with `call`. `lookup` is the only
// way to hand a template a value in every scope; helm4_lookup.go answers it.

// functionsAPI is the API version under which `lookup` finds the functions. It has a space, so no server can serve it.
const functionsAPI = "driftscan functions"

// helm3Equivalents holds, for a function of Helm 4, the one of Helm 3 that differs only in swallowing errors.
var helm3Equivalents = map[string]string{"mustToYaml": "toYaml", "mustToToml": "toToml"}

// helm4FunctionHint matches every template that calls a function of Helm 4. Other templates are not parsed.
var helm4FunctionHint = regexp.MustCompile(`mustTo(Yaml|Toml|Duration)|duration[A-Z]`)

// replacementFor returns what to write in place of a function's name, or "" unless only Helm 4 has the function.
func replacementFor(function string) string {
	if durationFunctions[function] != nil {
		return fmt.Sprintf(`call (lookup %q "" "" "all").%s`, functionsAPI, function)
	}
	return helm3Equivalents[function]
}

// withHelm4Functions returns a template with its calls of Helm 4's functions rewritten. Its lines stay where they are.
func withHelm4Functions(source []byte) []byte {
	if !helm4FunctionHint.Match(source) {
		return source
	}

	parser := parse.New("")
	parser.Mode = parse.SkipFuncCheck
	trees := map[string]*parse.Tree{}
	if _, err := parser.Parse(string(source), "", "", trees); err != nil {
		return source // the rendering reports it
	}

	var calls []*parse.IdentifierNode
	for _, tree := range trees {
		calls = append(calls, callsIn(tree.Root)...)
	}

	// Replacing from the end keeps the positions of the earlier calls valid.
	slices.SortFunc(calls, func(a, b *parse.IdentifierNode) int { return cmp.Compare(b.Pos, a.Pos) })
	for _, call := range calls {
		if replacement := replacementFor(call.Ident); replacement != "" {
			end := int(call.Pos) + len(call.Ident)
			source = slices.Concat(source[:call.Pos], []byte(replacement), source[end:])
		}
	}
	return source
}

// callsIn returns the names of all functions that are called inside some nodes.
func callsIn[N parse.Node](nodes ...N) []*parse.IdentifierNode {
	var calls []*parse.IdentifierNode
	for _, node := range nodes {
		if branch := branchOf(node); branch != nil {
			calls = append(calls, callsIn(branch.Pipe)...)
			calls = append(calls, callsIn(branch.List, branch.ElseList)...)
			continue
		}

		switch typed := parse.Node(node).(type) {
		case *parse.IdentifierNode:
			calls = append(calls, typed)
		case *parse.ListNode:
			if typed != nil {
				calls = append(calls, callsIn(typed.Nodes...)...)
			}
		case *parse.PipeNode:
			if typed != nil {
				calls = append(calls, callsIn(typed.Cmds...)...)
			}
		case *parse.CommandNode:
			calls = append(calls, callsIn(typed.Args...)...)
		case *parse.ActionNode:
			calls = append(calls, callsIn(typed.Pipe)...)
		case *parse.TemplateNode:
			calls = append(calls, callsIn(typed.Pipe)...)
		case *parse.ChainNode:
			calls = append(calls, callsIn(typed.Node)...)
		}
	}
	return calls
}

// branchOf returns the condition and the bodies of an if, a range or a with, and nil for any other node.
func branchOf(node parse.Node) *parse.BranchNode {
	switch typed := node.(type) {
	case *parse.IfNode:
		return &typed.BranchNode
	case *parse.RangeNode:
		return &typed.BranchNode
	case *parse.WithNode:
		return &typed.BranchNode
	default:
		return nil
	}
}

var undefinedFunction = regexp.MustCompile(`function "(\w+)" not defined`)

// withHelm4FunctionHint adds the next step to an error about an undefined function, if that function is one of Helm 4's.
func withHelm4FunctionHint(err error, asHelm4 bool) error {
	match := undefinedFunction.FindStringSubmatch(err.Error())
	switch {
	case match == nil || replacementFor(match[1]) == "":
		return err
	case asHelm4:
		return fmt.Errorf(
			"%w; Helm 4 has it, but driftscan provides it only in a template, and not in a text given to tpl", err)
	default:
		return fmt.Errorf("%w; only Helm 4 has it, which a preview follows with --helm-version 4", err)
	}
}
