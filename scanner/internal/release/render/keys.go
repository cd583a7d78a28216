package render

import (
	"bytes"
	"maps"
	"slices"
	"text/template/parse"

	"github.com/aymanbagabas/go-udiff"
	"helm.sh/helm/v3/pkg/chart"
)

// Finding the primes of one RSA key takes longer than rendering most charts. A rendering that is only compared needs a key to be
// valid and new each time, which one on an elliptic curve is too. Helm 3's engine takes no functions of ours, so the calls are
// changed in the templates' text, to other functions of Helm's.

const cheapKey = `"ecdsa"`

// certificateFunctions each generate an RSA key, and have a twin that ends in WithKey and takes a key as its last argument.
var certificateFunctions = []string{"genCA", "genSelfSignedCert", "genSignedCert"}

const keyFunction = "genPrivateKey"

// mayGenerateKeys reports whether a template names a function that generates a key.
func mayGenerateKeys(file *chart.File) bool {
	isNamed := func(function string) bool { return bytes.Contains(file.Data, []byte(function)) }
	return isNamed(keyFunction) || slices.ContainsFunc(certificateFunctions, isNamed)
}

// withCheapKeys returns a copy of a chart whose templates generate ECDSA keys in place of RSA ones. Each line keeps its number.
func withCheapKeys(c *chart.Chart) *chart.Chart {
	return withTemplates(c, func(_ string, file *chart.File) []byte {
		if !mayGenerateKeys(file) {
			return file.Data
		}
		tree, trees := parse.New(file.Name), map[string]*parse.Tree{}
		tree.Mode = parse.SkipFuncCheck
		if _, err := tree.Parse(string(file.Data), "", "", trees); err != nil {
			return file.Data // the rendering reports it
		}

		var edits []udiff.Edit
		for tree := range maps.Values(trees) {
			walkPipelines(tree.Root, func(first *parse.CommandNode) { edits = append(edits, cheapKeyEdits(first)...) })
		}
		edited, _ := udiff.ApplyBytes(file.Data, edits) // each is to a word of its own
		return edited
	})
}

// cheapKeyEdits returns the edits to the first command of a pipeline.
func cheapKeyEdits(command *parse.CommandNode) []udiff.Edit {
	replace := func(node parse.Node, with string) []udiff.Edit {
		start := int(node.Position())
		return []udiff.Edit{{Start: start, End: start + len(node.String()), New: with}}
	}
	switch function, isCall := command.Args[0].(*parse.IdentifierNode); {
	case !isCall:
	case slices.Contains(certificateFunctions, function.Ident):
		return replace(function, keyFunction+" "+cheapKey+" | "+function.Ident+"WithKey")
	case function.Ident == keyFunction && len(command.Args) == 2 && command.Args[1].String() == `"rsa"`:
		return replace(command.Args[1], cheapKey)
	}
	return nil
}

// walkPipelines visits the first command of each pipeline under a node.
func walkPipelines(node parse.Node, visit func(first *parse.CommandNode)) {
	var children []parse.Node
	switch node := node.(type) {
	case *parse.ListNode:
		if node != nil {
			children = node.Nodes
		}
	case *parse.PipeNode:
		if node != nil {
			visit(node.Cmds[0])
			for _, command := range node.Cmds {
				children = append(children, command.Args...)
			}
		}
	case *parse.ActionNode:
		children = []parse.Node{node.Pipe}
	case *parse.TemplateNode:
		children = []parse.Node{node.Pipe}
	case *parse.ChainNode:
		children = []parse.Node{node.Node}
	default:
		if branch := branchOf(node); branch != nil {
			children = []parse.Node{branch.Pipe, branch.List, branch.ElseList}
		}
	}
	for _, child := range children {
		walkPipelines(child, visit)
	}
}
