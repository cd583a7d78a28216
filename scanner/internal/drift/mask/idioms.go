package mask

import (
	"regexp"
	"strings"
)

// idiom is a way to write a credential that no name gives away.
type idiom struct {
	// hint is a text that every matching line holds, once the line is in lower case. Other lines skip the pattern.
	hint string
	// pattern captures what stands before the credential in its first group, and what follows in its second, if any.
	pattern *regexp.Regexp
}

// urlIdioms are the credentials in URLs and other addresses. In the examples, SECRET is what gets hidden.
var urlIdioms = []idiom{
	// A password: `https://user:SECRET@host`. The user may hold an @, and the password a slash. But digits and then a slash
	// are a port, as in http://host:8080/users/a@b.
	{"@", regexp.MustCompile(`(://[^\s/:]*:)(?:\d*[^\s\d/]\S*|\d+)(@)`)},
	// In these schemes, a password may begin with digits and a slash too: `amqp://user:1234/SECRET@host`.
	{"@", regexp.MustCompile(`(\b(?:amqps?|rediss?|postgres(?:ql)?|mysql|mongodb(?:\+srv)?|smtps?)://[^\s/:]*:)\S+(@)`)},
	// A long token in place of the user: `https://SECRETSECRETSECRETSECRET@host`.
	{"@", regexp.MustCompile(`(://)[^\s/:@]{20,}(@)`)},
	// NATS reads any user without a password as a token: `nats://SECRET@host`.
	{"nats://", regexp.MustCompile(`(nats://)[^\s/:@]+(@)`)},
	// The address of Go's MySQL driver, whose protocol is optional: `user:SECRET@tcp(host:3306)/db`.
	{"@", regexp.MustCompile(`(\b[\w.-]+:)\S+(@(?:tcp|unix)?\()`)},
	// The address of Oracle's JDBC driver: `jdbc:oracle:thin:user/SECRET@host`.
	{"jdbc:oracle", regexp.MustCompile(`(jdbc:oracle:\w+:[^\s/]+/)\S+(@)`)},
	// Oracle's address without the driver: `user/SECRET@//host:1521/service`.
	{"@//", regexp.MustCompile(`(\b\w+/)[^\s/]+(@//)`)},
	// A signed URL: `https://host/blob?sv=1&sig=SECRET`.
	{"sig", regexp.MustCompile(`(?i)([?&](?:sig|signature|x-amz-signature)=)[^\s&"']+`)},
	// A long key in a query: `https://host/api?key=SECRETSECRET`.
	{"=", regexp.MustCompile(`([?&](?:key|code)=)[^\s&"']{12,}`)},
	// The path of a chat's webhook: `https://hooks.slack.com/SECRET`.
	{"hook", regexp.MustCompile(`(hooks\.slack\.com/|discord(?:app)?\.com/api/webhooks/|webhook\.office\.com/)[^\s"']+`)},
}

// otherIdioms are the credentials in headers, statements and well-known files.
var otherIdioms = []idiom{
	// A line of PostgreSQL's password file: `host:5432:db:user:SECRET`.
	{":", regexp.MustCompile(`^(\s*[\w.*-]+:(?:\d{4,5}|\*):[\w*-]+:[\w.*@-]+:)\S+`)},
	// The content of a new Secret: `kubectl create secret generic db --from-literal=a=SECRET`.
	{"--from-literal", regexp.MustCompile(`(secret\b.*?--from-literal[ =]["']?[^\s=]+=).*`)},
	// A password in SQL: `CREATE USER app IDENTIFIED BY 'SECRET'`.
	{"identified", regexp.MustCompile(`(?i)(identified\s+(?:with\s+\S+\s+)?by\s+)(?:'[^']*'|\S+)`)},
	// A row with a password in SQL: `INSERT INTO users (name, password) VALUES SECRET`.
	{"insert ", regexp.MustCompile(`(?i)(insert\s+into\s[^(]*\([^)]*passw[^)]*\)\s*values\s*)\S.*`)},
	// A user of Redis: `user app on >SECRET ~*`.
	{" >", regexp.MustCompile(`(?i)(\b(?:set)?user\s+\S+\s+(?:on|off)\s[^>]*>)\S+`)},
	// HTTP's bearer token: `Bearer SECRET`.
	{"bearer ", regexp.MustCompile(`(\bBearer )[\w.~+/=-]+`)},
	// HAProxy's login: `stats auth user:SECRET`.
	{"auth ", regexp.MustCompile(`(\bauth\s+[^\s:]+:)[^\s/]\S*`)},
}

// pairPatterns match a name and its value within one line, in a text that does not parse. The first group is all that
// stands before the value, and the other groups together are the name.
var pairPatterns = []*regexp.Regexp{
	// XML: `<add key="a" value="b"/>`, `<name>a</name><value>b</value>`.
	regexp.MustCompile(
		`(?i)((?:\b(?:name|key)=["']([^"']+)["'][^<>]*?\bvalue=["'])|<(?:name|key)>([^<]+)</\w+>\s*<\w+>)(?:[^"<]+)`),
	// YAML or JSON: `{name: a, value: b}`, `{"name": "a", "value": "b"}`.
	regexp.MustCompile(`(\bname["']?: *["']?([\w.-]+)["']?, *["']?value["']?: *)(?:"[^"]*"|'[^']*'|[^,}]+)`),
}

// hideIdioms returns one line without the credentials of any idiom, or of any pair whose name is that of a credential.
func (v *View) hideIdioms(line string) string {
	line = applyIdioms(otherIdioms, hideURLCredentials(line))
	if !strings.Contains(line, "value") {
		return line
	}

	for _, pattern := range pairPatterns {
		line = pattern.ReplaceAllStringFunc(line, func(pair string) string {
			groups := pattern.FindStringSubmatch(pair)
			beforeValue := groups[1]
			name := strings.Join(groups[2:], "")
			value := pair[len(beforeValue):]

			if v.isSecretName(name) && !strings.Contains(value, redacted) {
				return beforeValue + redacted
			}
			return pair
		})
	}
	return line
}

// hideURLCredentials hides the credentials in each URL of one line.
func hideURLCredentials(line string) string { return applyIdioms(urlIdioms, line) }

func applyIdioms(idioms []idiom, line string) string {
	lower := strings.ToLower(line)
	for _, idiom := range idioms {
		if strings.Contains(lower, idiom.hint) {
			line = idiom.pattern.ReplaceAllString(line, "${1}"+redacted+"${2}")
		}
	}
	return line
}
