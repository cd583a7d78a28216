package mask

import (
	"encoding/base64"
	"regexp"
	"strings"
	"unicode/utf8"
)

// tokenShapes are the credentials that can be recognised under any name. Each begins a word, and takes the rest of it.
var tokenShapes = regexp.MustCompile(`^(?:` + strings.Join([]string{
	`gh[pousr]_\w{12}|github_pat_\w{12}|gl(?:pat|rt|dt|ptt|cbt)-[\w-]{12}`, // GitHub, GitLab
	`xox[abeoprs]-[\w-]{10}|xapp-\d-`,                                      // Slack
	`(?:AKIA|ASIA)[A-Z0-9]{12}`,                                            // AWS
	`AIza[\w-]{16}|ya29\.[\w-]{12}|GOCSPX-[\w-]{12}`,                       // Google
	`[sr]k_(?:live|test)_\w{10}|whsec_\w{10}|sk-[\w-]{16}`,                 // Stripe, and the APIs that followed it
	`SG\.[\w-]{12,}\.`,                                                     // SendGrid
	`hv[sbr]\.[\w-]{12}|\w{14}\.atlasv1\.`,                                 // Vault, Terraform
	`(?:npm|hf|dckr_pat|do[opr]_v1|glc|glsa|gsk|shp(?:at|ss|ca)|lin_api|sbp|sntrys|pscale_\w+?)_[\w-]{16}`,
	`(?:pypi|tskey|NRAK|PMAK|xkeysib|pul)-[\w-]{16}|dapi[0-9a-f]{24}|dp\.(?:pt|st)\.[\w.]{16}|AGE-SECRET-KEY-`,
	`eyJ[\w-]{8,}\.[\w-]{4,}\.`,                                   // a signed JSON web token
	`(?:bot)?\d{6,12}:(?:AA[\w-]{20})|bot\d{5,12}:\w`,             // Telegram
	`\$(?:[1567y]|2[abxy]?|apr1|argon2\w*|scrypt|pbkdf2[\w-]*)\$`, // crypt(3) and its kin
	`\{(?:S?SHA\d*|S?MD5|CRYPT|PBKDF2\w*|bcrypt)\}\S|SCRAM-SHA-\d+\$|pbkdf2_sha\d+\$|md5[0-9a-f]{32}\b`,
}, "|") + `)`)

const (
	// minTokenBytes is the length of the shortest token, and minEncodedBytes that of the shortest base64 that is decoded.
	minTokenBytes   = 12
	minEncodedBytes = 20
	// shapeBytes is enough of a word to tell its shape, but for the first two parts of a web token.
	shapeBytes = 4 << 10
)

// shapeSpans returns where a text holds a token, a hash of a password, or base64 of text with a credential in it.
func (m *Masker) shapeSpans(text string) (spans []span) {
	for start := 0; start < len(text); {
		end := start + runLength(text[start:], isTokenByte)
		if end-start >= minTokenBytes {
			if from, found := m.findShape(text[start:end]); found {
				spans = append(spans, span{start + from, end})
			}
		}
		start = end + 1
	}
	return spans
}

// findShape returns where in a run of characters a credential begins: at its start, or after a separator.
func (m *Masker) findShape(run string) (from int, found bool) {
	const maxStarts = 16
	for range maxStarts {
		rest := run[from:]
		if len(rest) < minTokenBytes {
			break
		}
		if tokenShapes.MatchString(rest[:min(len(rest), shapeBytes)]) || (from == 0 || run[from-1] != '/') && m.encodesSecret(rest) {
			return from, true
		}
		next := strings.IndexAny(rest, ":=/")
		if next < 0 {
			break
		}
		from += next + 1
	}
	return 0, false
}

// encodesSecret reports whether a text begins with base64 of a text that has something to hide.
func (m *Masker) encodesSecret(text string) bool {
	encoded := text[:runLength(text, isBase64Byte)]
	if len(encoded) < minEncodedBytes || m.depth >= maxDepth {
		return false
	}
	data, _ := base64.RawStdEncoding.DecodeString(encoded) // what came before a fault is enough
	return utf8.Valid(data) && m.nested(string(data)) != string(data)
}

func runLength(text string, belongs func(byte) bool) int {
	for i := range len(text) {
		if !belongs(text[i]) {
			return i
		}
	}
	return len(text)
}

func isBase64Byte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '+' || c == '/'
}

func isTokenByte(c byte) bool { return isBase64Byte(c) || strings.IndexByte("_-.:=${}", c) >= 0 }
