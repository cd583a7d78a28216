package render

import (
	"errors"
	"regexp"
)

// quotedInput matches the places where the errors of Helm's parsers quote their input. Most end in it, as
// `invalid map key: INPUT` does. The last alternative is for `key "INPUT" has no value`.
var quotedInput = regexp.MustCompile(`(?s)` +
	`(invalid map key: |unknown anchor |cannot decode !!\w+ |unsupported map key of type|` +
	`document separator: ).*` +
	`|(key )(?:map )?".*"( has no value.*)`)

// withoutQuotedInput returns a parser's error without the input that it quotes. What did not parse cannot be told from a
// secret.
func withoutQuotedInput(err error) error {
	return errors.New(quotedInput.ReplaceAllString(err.Error(), "${1}${2}<redacted>${3}"))
}
