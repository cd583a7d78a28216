package object

import (
	"bytes"
	"regexp"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/yamltext"
)

// Limits, far above real charts. An API server takes no request above 3 MiB. Values are bounded as well as bytes,
// because the YAML library spends about a kilobyte on each.
const (
	MaxManifestBytes  = 32 << 20
	MaxObjects        = 20_000
	MaxValues         = 2_000_000
	MaxDocumentBytes  = 4 << 20
	MaxDocumentValues = 600_000
)

// budget is what the documents of a manifest have used so far.
type budget struct{ objects, values int }

// addValues charges the values of one document, and returns an error if they are too many. It comes before the parsing,
// which is what takes the memory.
func (b *budget) addValues(values int) error {
	if values > MaxDocumentValues {
		return OverLimit("holds more than %d values", MaxDocumentValues)
	}
	b.values += values
	return b.check()
}

// addObjects charges the objects that a document turned out to hold, and the values that its aliases added.
func (b *budget) addObjects(document []byte, found []Encoded) error {
	b.objects += max(1, len(found))

	// Escaping for JSON makes a text at most six times as long. What is beyond that came from aliases.
	growth := -6 * len(document)
	for _, o := range found {
		growth += len(o.JSON)
	}
	b.values += max(0, growth/2)
	return b.check()
}

func (b *budget) check() error {
	if b.objects > MaxObjects || b.values > MaxValues {
		return OverLimit("brings it to more than %d objects or %d values", MaxObjects, MaxValues)
	}
	return nil
}

// countValues counts, without parsing, the marks that can begin an entry of a map or list. It errs upwards, since it
// also counts them inside texts.
func countValues(document []byte) int {
	count := 0
	sawFlowStyle := false
	for i, c := range document {
		switch c {
		case '[', '{':
			sawFlowStyle = true
			count++
		case ',':
			if sawFlowStyle {
				count++
			}
		case '-', ':', '?':
			if i+1 == len(document) || document[i+1] <= ' ' || document[i+1] >= 0x80 {
				count++
			}
		}
	}
	return count
}

var anchor = regexp.MustCompile(`(?:^|[\s\[{,:])&[\w-]`)

// MayHaveAnchor reports whether YAML may define an anchor. It does not parse, and so can take mere text for one.
func MayHaveAnchor(document []byte) bool {
	return bytes.IndexByte(document, '&') >= 0 && anchor.Match(document)
}

// refuseOversize returns an error if a document, or what its aliases expand to, is larger than maxBytes.
func refuseOversize(document []byte, maxBytes int) error {
	if len(document) > maxBytes {
		return OverLimit("is larger than %d MiB", maxBytes>>20)
	}
	// The second parse is worth its time only where there can be an alias.
	if bytes.IndexByte(document, '*') < 0 || !MayHaveAnchor(document) {
		return nil
	}

	var tree yaml.Node
	if err := yaml.Unmarshal(document, &tree); err != nil {
		return syntaxError(err)
	}
	if yamltext.ExpandsPast(&tree, maxBytes) {
		return OverLimit("has aliases that expand to more than %d MiB", maxBytes>>20)
	}
	return nil
}
