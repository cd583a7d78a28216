package mask

import (
	"regexp"
	"strings"
)

// announced matches a credential whose first characters say that it is one, and captures it.
//
// A service's token is random, and so hidden in any free text without this. The few prefixes here also reach a harmless
// field, and the short parts of a hash.
var announced = regexp.MustCompile(`(?:^|[^\w.-])((?:` + strings.Join([]string{
	`(?:gh[pousr]|github_pat|[sr]k_(?:live|test))_\w{10}`,         // GitHub and Stripe: `ghp_xxxxxxxxxx`
	`(?:glpat-|xox[abeoprs]-|hv[sbr]\.)[\w-]{10}`,                 // GitLab, Slack and Vault: `glpat-xxxxxxxxxx`
	`A[KS]IA[A-Z0-9]{12}`,                                         // AWS: `AKIAXXXXXXXXXXXX`
	`eyJ[\w-]{8,}\.[\w-]{4,}\.`,                                   // a signed JSON web token: `eyJxxxxxxxx.xxxx.x`
	`bot\d{5,12}:\w`,                                              // Telegram, in a URL: `bot123456:xxxx`
	`\$(?:[1567y]|2[abxy]?|apr1|argon2\w*|scrypt|pbkdf2[\w-]*)\$`, // crypt(3) and its kin: `$2y$10$xxxxx`
	`\{(?:S?SHA\d*|S?MD5|CRYPT|PBKDF2\w*|bcrypt)\}\S`,             // LDAP and Spring: `{SSHA}xxxxxx`
	`(?:SCRAM-SHA-|pbkdf2_sha)\d+\$`,                              // PostgreSQL and Django: `SCRAM-SHA-256$4096:x`
}, "|") + `)[\w+/.:=${}-]*)`)

// minAnnouncedBytes is the length of the shortest such credential.
const minAnnouncedBytes = 12

// announcedSpans returns where a text holds a service's token or a hash of a password.
func announcedSpans(text string) (spans []span) {
	if len(text) < minAnnouncedBytes {
		return nil
	}
	for _, match := range announced.FindAllStringSubmatchIndex(text, -1) {
		if match[3]-match[2] >= minAnnouncedBytes {
			spans = append(spans, span{match[2], match[3]})
		}
	}
	return spans
}
