package secrets

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/mask"
)

// Copies returns a finder of all that [Collector.Secrets] returns now.
func (c *Collector) Copies() *mask.Copies { return mask.NewCopies(c.Secrets()) }

// Secrets returns every secret that was added, and the credentials inside them. It leaves out one that is also the name of
// an object or of a Secret's key, or whole words of such a name. Reports show those names anyway, and a masked key such as
// auth.existingSecretKey holds one.
func (c *Collector) Secrets() []string {
	added := slices.Concat(c.fromValues, c.fromSecrets)

	var inside []string
	for _, secret := range added {
		inside = append(inside, c.credentialsIn(secret)...)
	}

	names := newNameIndex(c.names.String())
	return slices.DeleteFunc(append(added, inside...), names.contains)
}

// GoesIntoSecret reports whether a value, or any line of a text inside it, stands in a Secret and in no other object.
func (c *Collector) GoesIntoSecret(value any) bool {
	const minBytes = 4 // a shorter line is found inside some Secret by chance

	public := c.publicText()
	found := false
	field.Path{}.Walk([]any{value}, func(_ field.Path, leaf any) {
		if found {
			return
		}
		for line := range strings.Lines(leafText(leaf)) {
			line = strings.TrimSpace(line)
			if len(line) >= minBytes && c.isInSecret(line) && !strings.Contains(public, line) {
				found = true
				return
			}
		}
	})
	return found
}

// isInSecret reports whether a line is part of a Secret's content, or is the base64 of a whole value of one.
func (c *Collector) isInSecret(line string) bool {
	decoded, _ := base64.StdEncoding.DecodeString(line) // most lines are no base64
	return slices.ContainsFunc(c.fromSecrets, func(content string) bool {
		return strings.Contains(content, line) || (content != "" && content == string(decoded))
	})
}

// publicText returns the texts in all added objects that are no Secrets. It decodes each object once.
func (c *Collector) publicText() string {
	for _, o := range c.undecoded {
		decoded, _ := o.Decode() // an object that cannot be read shows nothing
		field.Path{}.Walk(decoded.Fields, func(_ field.Path, value any) {
			fmt.Fprintln(&c.public, leafText(value))
		})
	}
	c.undecoded = nil
	return c.public.String()
}
