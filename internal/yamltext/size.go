package yamltext

import "go.yaml.in/yaml/v3"

// This file estimates how large a document becomes once its aliases are expanded, without expanding them. The YAML library
// limits how many nodes aliases may produce, but not how many bytes, so a few aliases of one long text pass it. See
// allowedAliasRatio in https://github.com/yaml/go-yaml/blob/v3.0.5/decode.go.

// ExpandsPast reports whether the document, with its aliases expanded, holds more than limit bytes. Each node counts as
// its text and one byte more. A document in which a node contains an alias of itself exceeds any limit.
func ExpandsPast(document *yaml.Node, limit int) bool {
	c := counter{tooLarge: limit + 1, anchored: map[*yaml.Node]int{}}
	return c.size(document) > limit
}

type counter struct {
	// tooLarge is where counting stops, so that nested aliases cannot overflow the sum.
	tooLarge int
	// anchored holds the size of each node with an anchor that has been counted to its end.
	anchored map[*yaml.Node]int
}

func (c counter) size(n *yaml.Node) int {
	if n.Alias != nil {
		if size, isCounted := c.anchored[n.Alias]; isCounted {
			return size
		}
		return c.tooLarge // the alias lies inside the node that it refers to
	}

	total := 1 + len(n.Value)
	for _, child := range n.Content {
		total = min(total+c.size(child), c.tooLarge)
	}

	if n.Anchor != "" {
		c.anchored[n] = total
	}
	return total
}
