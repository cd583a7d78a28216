package mask

import (
	"regexp"
	"strings"
)

// idiom is a way to write a credential that no name gives away. The pattern's first group stands before the
// credential and its second, if any, after it.
type idiom struct {
	// sign is in every line that matches, once that is in lower case. It spares most lines the pattern.
	sign    string
	pattern *regexp.Regexp
}

var urlIdioms = []idiom{
	// A user may hold an @, and a password a slash. On the web, digits and then a slash are a port.
	{"@", regexp.MustCompile(`(://[^\s/:]*:)(?:\d*[^\s\d/]\S*|\d+)(@)`)},
	{"@", regexp.MustCompile(`(\b(?:amqps?|rediss?|postgres(?:ql)?|mysql|mongodb(?:\+srv)?|smtps?)://[^\s/:]*:)\S+(@)`)},
	{"@", regexp.MustCompile(`(://)[^\s/:@]{20,}(@)`)},
	{"@", regexp.MustCompile(`(\b[\w.-]+:)\S+(@(?:tcp|unix)\()`)},
	{"jdbc:oracle", regexp.MustCompile(`(jdbc:oracle:\w+:[^\s/]+/)\S+(@)`)},
	{"sig", regexp.MustCompile(`(?i)([?&](?:sig|signature|x-amz-signature)=)[^\s&"']+`)},
	{"key=", regexp.MustCompile(`([?&](?:key|code)=)[^\s&"']{12,}`)},
	{"hook", regexp.MustCompile(`(hooks\.slack\.com/|discord(?:app)?\.com/api/webhooks/|webhook\.office\.com/)[^\s"']+`)},
}

var otherIdioms = []idiom{
	// A line of PostgreSQL's password file.
	{":", regexp.MustCompile(`^(\s*[\w.*-]+:(?:\d{4,5}|\*):[\w*-]+:[\w.*@-]+:)\S+`)},
	{"--from-literal", regexp.MustCompile(`(secret\b.*?--from-literal[ =]["']?[^\s=]+=).*`)},
	{"basic ", regexp.MustCompile(`(\bBasic )[A-Za-z0-9+/]{12,}=*(\W|$)`)},
	{"identified", regexp.MustCompile(`(?i)(identified\s+(?:with\s+\S+\s+)?by\s+)(?:'[^']*'|\S+)`)},
	{"bearer ", regexp.MustCompile(`(\bBearer )[\w.~+/=-]+`)},
	{"auth ", regexp.MustCompile(`(\bauth\s+[^\s:]+:)[^\s/]\S*`)},
}

func hide(idioms []idiom, line string) string {
	lower := strings.ToLower(line)
	for _, i := range idioms {
		if strings.Contains(lower, i.sign) {
			line = i.pattern.ReplaceAllString(line, "${1}"+redacted+"${2}")
		}
	}
	return line
}

// URLPasswords hides the credentials in each URL of one line.
func URLPasswords(line string) string { return hide(urlIdioms, line) }

var urlQuery = regexp.MustCompile(`(\b[a-z][a-z0-9+.-]*://[^\s?#"]*)[?#][^\s"]*[^\s":,]`)

// Error returns the message of an error without the password or the query of any URL. A query can be a credential
// under any name, and is no help in finding a cause.
func Error(message string) string { return URLPasswords(urlQuery.ReplaceAllString(message, "$1")) }

// namedInXML finds <add key="a" value="b"/> and <name>a</name><value>b</value>.
var namedInXML = regexp.MustCompile(`(?i)((?:\b(?:name|key)=["']([^"']+)["'][^<>]*?\bvalue=["'])|<(?:name|key)>([^<]+)</\w+>\s*<\w+>)(?:[^"<]+)`)

// namedInFlow finds {name: a, value: b} in a text that does not parse, such as a template.
var namedInFlow = regexp.MustCompile(`(\bname["']?: *["']?([\w.-]+)["']?, *["']?value["']?: *)(?:"[^"]*"|'[^']*'|[^,}]+)`)

func (m *Masker) hideIdioms(line string) string {
	line = hide(otherIdioms, URLPasswords(line))
	if !strings.Contains(line, "value") {
		return line
	}
	for _, named := range []*regexp.Regexp{namedInXML, namedInFlow} {
		line = named.ReplaceAllStringFunc(line, func(found string) string {
			parts := named.FindStringSubmatch(found)
			if m.isSecretName(strings.Join(parts[2:], "")) && !strings.Contains(found[len(parts[1]):], redacted) {
				return parts[1] + redacted
			}
			return found
		})
	}
	return line
}
