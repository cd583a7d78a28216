package scanner

import "github.com/driftscan/driftscan/scanner/internal/drift/mask"

// MaskError returns an error's message as one line, without what may be a secret in it: a URL's credentials, quoted input, and
// any token that is not plainly ordinary. It is for an error on its way to more readers than a log has.
func MaskError(message string) string {
	return mask.Error(message)
}
