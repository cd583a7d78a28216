package compare

import (
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
)

// maxQuotedBytes bounds the value of one test.
const maxQuotedBytes = 1024

// versionFields matches the metadata that identifies an object and its version. It is never secret.
var versionFields = field.MustParse("metadata.{uid,generation,resourceVersion}")

// guard adds the tests that make the patch fail if a changed field is no longer as it was scanned.
//
// It tests values where it can, since such a patch outlives a night of status updates. Otherwise it tests the object's
// generation, and as a last resort its resourceVersion, which every write changes.
func (b *builder) guard(change diff.Change) {
	if b.guardByValue(change) {
		return
	}

	// An edit to metadata does not raise the generation, and not every kind has one.
	if change.Path[0].Key != "metadata" && b.addTest(field.Keys("metadata", "generation")) {
		return
	}
	b.addTest(field.Keys("metadata", "resourceVersion"))
}

// guardByValue tests the value that is to be overwritten, and each item on the way to it. It reports whether it could.
func (b *builder) guardByValue(change diff.Change) bool {
	// RFC 6902 has no test for absence.
	if change.Type == report.TypeRemoved || !b.addTest(change.Path) {
		return false
	}

	for depth, step := range change.Path.Parent() {
		if step.IsItem && !b.addItemTest(change.Path[:depth+1]) {
			return false
		}
	}
	return true
}

// addItemTest tests that the same item still stands at an index: by its keys, or as a whole if they do not identify it.
// It reports whether it could.
func (b *builder) addItemTest(path field.Path) bool {
	item := path.Last()
	if len(item.Selector) == 0 || item.Repeat > 0 {
		return b.addTest(path)
	}

	for _, term := range item.Selector {
		key := field.Keys(strings.Split(term.Key, ".")...)
		if !b.addTest(slices.Concat(path, key)) {
			return false
		}
	}
	return true
}

// addTest tests the live value at a path, once. It reports whether it could: the value must exist, be short, and be no
// secret.
func (b *builder) addTest(path field.Path) bool {
	pointer := path.Pointer()
	if isTested, wasTried := b.tested[pointer]; wasTried {
		return isTested
	}

	value, _ := path.Lookup(b.live)
	fits := value != nil && len(encode(value)) <= maxQuotedBytes
	canTest := fits && (versionFields.Match(path) || b.mayQuote(path, value))

	b.tested[pointer] = canTest
	if canTest {
		b.add(report.OpTest, path, value)
	}
	return canTest
}
