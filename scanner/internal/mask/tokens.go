package mask

import (
	"encoding/base64"
	"regexp"
	"strings"
	"unicode/utf8"
)

// tokenPrefixes matches the start of a credential that can be recognised under any name. A match must begin a word, and
// the rest of that word is hidden with it. Beside each pattern is an example.
var tokenPrefixes = regexp.MustCompile(`^(?:` + strings.Join([]string{
	`gh[pousr]_\w{12}`,                  // GitHub: `ghp_xxxxxxxxxxxx`
	`github_pat_\w{12}`,                 // GitHub: `github_pat_xxxxxxxxxxxx`
	`gl(?:pat|rt|dt|ptt|cbt)-[\w-]{12}`, // GitLab: `glpat-xxxxxxxxxxxx`
	`xox[abeoprs]-[\w-]{10}`,            // Slack: `xoxb-xxxxxxxxxx`
	`xapp-\d-`,                          // Slack: `xapp-1-xxxxx`
	`(?:AKIA|ASIA)[A-Z0-9]{12}`,         // AWS: `AKIAXXXXXXXXXXXX`
	`AIza[\w-]{16}`,                     // Google: `AIzaxxxxxxxxxxxxxxxx`
	`ya29\.[\w-]{12}`,                   // Google: `ya29.xxxxxxxxxxxx`
	`GOCSPX-[\w-]{12}`,                  // Google: `GOCSPX-xxxxxxxxxxxx`
	`[sr]k_(?:live|test)_\w{10}`,        // Stripe: `rk_test_xxxxxxxxxx`
	`whsec_\w{10}`,                      // Stripe: `whsec_xxxxxxxxxx`
	`sk-[\w-]{16}`,                      // the APIs that followed Stripe: `sk-xxxxxxxxxxxxxxxx`
	`SG\.[\w-]{12,}\.`,                  // SendGrid: `SG.xxxxxxxxxxxx.x`
	`hv[sbr]\.[\w-]{12}`,                // Vault: `hvs.xxxxxxxxxxxx`
	`\w{14}\.atlasv1\.`,                 // Terraform: `xxxxxxxxxxxxxx.atlasv1.x`

	// Services whose prefix ends in an underscore: `npm_xxxxxxxxxxxxxxxx`, `dckr_pat_xxxxxxxxxxxxxxxx`
	`(?:npm|hf|dckr_pat|do[opr]_v1|glc|glsa|gsk|shp(?:at|ss|ca)|lin_api|sbp|sntrys|pscale_\w+?)_[\w-]{16}`,
	// Services whose prefix ends in a dash: `tskey-xxxxxxxxxxxxxxxx`
	`(?:pypi|tskey|NRAK|PMAK|xkeysib|pul)-[\w-]{16}`,

	`dapi[0-9a-f]{24}`,                 // Databricks: `dapi000000000000000000000000`
	`dp\.(?:pt|st)\.[\w.]{16}`,         // Doppler: `dp.st.xxxxxxxxxxxxxxxx`
	`AGE-SECRET-KEY-`,                  // age: `AGE-SECRET-KEY-1XXXX`
	`eyJ[\w-]{8,}\.[\w-]{4,}\.`,        // a signed JSON web token: `eyJxxxxxxxx.xxxx.x`
	`(?:bot)?\d{6,12}:(?:AA[\w-]{20})`, // Telegram: `123456:AAxxxxxxxxxxxxxxxxxxxx`
	`bot\d{5,12}:\w`,                   // Telegram, in a URL: `bot123456:xxxx`

	// Hashes of passwords.
	`\$(?:[1567y]|2[abxy]?|apr1|argon2\w*|scrypt|pbkdf2[\w-]*)\$`, // crypt(3) and its kin: `$2y$10$xxxxx`
	`\{(?:S?SHA\d*|S?MD5|CRYPT|PBKDF2\w*|bcrypt)\}\S`,             // LDAP and Spring: `{SSHA}xxxxxx`
	`SCRAM-SHA-\d+\$`,   // PostgreSQL: `SCRAM-SHA-256$4096:x`
	`pbkdf2_sha\d+\$`,   // Django: `pbkdf2_sha256$1000$x`
	`md5[0-9a-f]{32}\b`, // PostgreSQL: `md500000000000000000000000000000000`
}, "|") + `)`)

const (
	// minTokenBytes is the length of the shortest token.
	minTokenBytes = 12
	// minEncodedBytes is the length of the shortest base64 that is decoded and looked into.
	minEncodedBytes = 20
	// maxMatchedBytes is how much of a word tokenPrefixes is given. Only a web token needs much: its first two parts.
	maxMatchedBytes = 4 << 10
)

// tokenSpans returns where a text holds a token, a hash of a password, or base64 of text with a credential in it.
func (m *Masker) tokenSpans(text string) []span {
	var spans []span
	for start := 0; start < len(text); {
		end := start + runLength(text[start:], isTokenByte)
		if offset, found := m.findToken(text[start:end]); found {
			spans = append(spans, span{start + offset, end})
		}
		start = end + 1
	}
	return spans
}

// findToken returns where a credential begins in a run of token bytes: at its start, or after a colon, an equals sign or
// a slash.
func (m *Masker) findToken(run string) (offset int, found bool) {
	const maxStarts = 16
	for range maxStarts {
		rest := run[offset:]
		if len(rest) < minTokenBytes {
			break
		}
		if tokenPrefixes.MatchString(rest[:min(len(rest), maxMatchedBytes)]) {
			return offset, true
		}

		// A slash is a character of base64, so what stands around one was decoded together at an earlier start.
		followsSlash := offset > 0 && run[offset-1] == '/'
		if !followsSlash && m.encodesSecret(rest) {
			return offset, true
		}

		next := strings.IndexAny(rest, ":=/")
		if next < 0 {
			break
		}
		offset += next + 1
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
	return utf8.Valid(data) && m.nestedText(string(data)) != string(data)
}

// runLength counts the bytes at the start of a text that belong to a class.
func runLength(text string, belongs func(byte) bool) int {
	for i := range len(text) {
		if !belongs(text[i]) {
			return i
		}
	}
	return len(text)
}

func isBase64Byte(c byte) bool {
	switch {
	case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9':
		return true
	default:
		return c == '+' || c == '/'
	}
}

func isTokenByte(c byte) bool { return isBase64Byte(c) || strings.IndexByte("_-.:=${}", c) >= 0 }
