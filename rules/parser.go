package rules

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// parser reads the YAML nodes of one rule file. It works on nodes, and does not decode into structs, so that it can give
// the line of every mistake. Its methods return no errors: they record a mistake with fail and go on, so that one run
// shows them all.
//
// This file has the methods that know YAML, and nothing of rules.
type parser struct {
	// name is the file's name.
	name    string
	builtin bool

	result   ruleFile
	mistakes []error
}

// valueReader reads the value of one key, and stores it.
type valueReader func(*yaml.Node)

// keyReaders holds the keys that a mapping may have, each with the reader of its value.
type keyReaders map[string]valueReader

// origin returns where a node stands, as FILE:LINE.
func (p *parser) origin(n *yaml.Node) string {
	return fmt.Sprintf("%s:%d", p.name, n.Line)
}

// fail records a mistake at a node.
func (p *parser) fail(n *yaml.Node, format string, args ...any) {
	p.mistakes = append(p.mistakes, fmt.Errorf("%s: %s", p.origin(n), fmt.Sprintf(format, args...)))
}

// mapping passes each value of a mapping to the reader of its key, and refuses any other key. It reports whether
// neither it nor a reader found a mistake.
func (p *parser) mapping(n *yaml.Node, keys keyReaders) bool {
	before := len(p.mistakes)
	for _, pair := range p.pairs(n) {
		key := pair.key.Value
		if read, isKnown := keys[key]; isKnown {
			read(pair.value)
		} else {
			p.fail(pair.key, "unknown key %q; %s", key, hint(key, slices.Sorted(maps.Keys(keys))))
		}
	}
	return len(p.mistakes) == before
}

// pair is one key of a mapping, with its value.
type pair struct{ key, value *yaml.Node }

// pairs returns the keys and values of a mapping, and refuses a key that is given twice. What it merges in with `<<`
// comes last, and only under the keys that it does not have yet.
func (p *parser) pairs(n *yaml.Node) []pair {
	n = followAlias(n)
	if n.Kind != yaml.MappingNode {
		p.fail(n, "expected keys with values here")
		return nil
	}

	var all, merged []pair
	lineOf := map[string]int{}
	for nodes := range slices.Chunk(n.Content, 2) {
		key := nodes[0]
		value := nodes[1]
		switch {
		case key.Tag == "!!merge":
			for _, source := range items(value) {
				merged = append(merged, p.pairs(source)...)
			}
		case lineOf[key.Value] > 0:
			p.fail(key, "%q is given twice; the first is on line %d", key.Value, lineOf[key.Value])
		default:
			lineOf[key.Value] = key.Line
			all = append(all, pair{key: key, value: followAlias(value)})
		}
	}

	for _, m := range merged {
		if lineOf[m.key.Value] == 0 {
			lineOf[m.key.Value] = m.key.Line
			all = append(all, m)
		}
	}
	return all
}

// followAlias returns the node that an alias refers to, and any other node as it is.
func followAlias(n *yaml.Node) *yaml.Node {
	if n.Alias != nil {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool {
	return n.Tag == "!!null"
}

// items returns the items of a list. A single value counts as a list of one, and null as an empty list.
func items(n *yaml.Node) []*yaml.Node {
	n = followAlias(n)
	switch {
	case isNull(n):
		return nil
	case n.Kind == yaml.SequenceNode:
		return n.Content
	default:
		return []*yaml.Node{n}
	}
}

// text returns a scalar as it was written, without the white space around it.
func (p *parser) text(n *yaml.Node) string {
	n = followAlias(n)
	if n.Kind != yaml.ScalarNode || isNull(n) {
		p.fail(n, "expected one value here")
	}
	return strings.TrimSpace(n.Value)
}

// textInto returns a reader that stores one scalar in target.
func (p *parser) textInto(target *string) valueReader {
	return func(n *yaml.Node) { *target = p.text(n) }
}

// boolInto returns a reader that stores true or false in target.
func (p *parser) boolInto(target *bool) valueReader {
	return func(n *yaml.Node) {
		if err := n.Decode(target); err != nil {
			p.fail(n, "expected true or false here")
		}
	}
}

// listInto returns a reader that converts one scalar, or each of a list, and appends it to target. It refuses an empty
// list, which would silently match everything.
func listInto[S ~[]T, T any](p *parser, target *S, convert func(string) (T, error)) valueReader {
	return func(n *yaml.Node) {
		list := items(n)
		if len(list) == 0 {
			p.fail(n, "give at least one value here, or remove the key")
		}

		for _, item := range list {
			before := len(p.mistakes)
			text := p.text(item)
			isScalar := len(p.mistakes) == before

			// An item that is no scalar has been reported already.
			value, err := convert(text)
			if err != nil && isScalar {
				p.fail(item, "%v", err)
			}
			*target = append(*target, value)
		}
	}
}

// jsonValue returns any value but null, in the Go types that objects are decoded to, so that the two can be compared.
func (p *parser) jsonValue(n *yaml.Node) any {
	// An object holds a date as text. The YAML library would make a time of it, which prints differently.
	if n.Tag == "!!timestamp" {
		return n.Value
	}

	value, err := decodeThroughJSON(n)
	if err != nil || value == nil {
		p.fail(n, "expected a value that an object's field can hold")
	}
	return value
}

func decodeThroughJSON(n *yaml.Node) (any, error) {
	var fromYAML any
	if err := n.Decode(&fromYAML); err != nil {
		return nil, err
	}
	data, err := json.Marshal(fromYAML)
	if err != nil {
		return nil, err
	}

	var value any
	err = kjson.Unmarshal(data, &value)
	return value, err
}
