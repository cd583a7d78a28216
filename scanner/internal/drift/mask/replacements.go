package mask

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// replacements returns the texts that one version of an object has where a declared one holds a known secret. Such a text is
// the secret's successor, or a near miss of it.
func (v *View) replacements(known *knowledge, s *shape.Shape, declared, other map[string]any) (found []any) {
	field.Path{}.Walk(declared, func(path field.Path, value any) {
		before := leafText(value)
		if before == "" {
			return
		}
		inItsPlace, _ := values.LookUpByName(path, other)
		after := leafText(inItsPlace)
		if after == "" || after == before || v.isHarmless(path, s.At(path), before) {
			return
		}
		if siblings, _ := path.Parent().Lookup(declared); slices.Contains(field.Get[[]any](siblings), any(after)) {
			return // the items of a list have only moved
		}
		for _, secret := range known.spans(before) {
			found = append(found, replacementsOf(secret, before, after)...)
		}
	})
	return found
}

// replacementsOf returns what stands for a secret in the new lines of a text. It goes by what is beside the secret on its line.
func replacementsOf(secret span, before, after string) (found []any) {
	const leadBytes = 8
	lead := before[max(strings.LastIndexByte(before[:secret.start], '\n')+1, secret.start-leadBytes):secret.start]
	tail, _, _ := strings.Cut(before[secret.end:], "\n")
	text := before[secret.start:secret.end]
	if strings.Contains(after+"\n", lead+text+(tail + "\n")[:1]) {
		return nil // something else has changed
	}

	old := sets.New(strings.Split(before, "\n")...)
	for line := range strings.SplitSeq(after, "\n") {
		_, rest, hasLead := strings.Cut(line, lead)
		rest, hasTail := strings.CutSuffix(rest, tail)
		// A plain word stands in many a text by chance.
		if hasLead && (hasTail || !isPlainWord(text)) && !old.Has(line) {
			found = append(found, rest)
		}
	}
	return found
}
