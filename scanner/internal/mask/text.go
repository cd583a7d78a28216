package mask

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

const redacted = "<redacted>"

// maxDepth bounds how many texts within texts are looked into.
const maxDepth = 3

// Text hides the credentials inside a text, such as a script, a command line or a configuration file. The result has
// as many lines as the text, each in its place, so that a diff of the text can be shown in masked lines.
func (m *Masker) Text(text string) string {
	if !m.Mode.Hides() {
		return text
	}
	lines := strings.Split(text, "\n")
	m.hideByNames(lines)

	// What is known by its content is found in the text as it was, since a name's pattern can have cut it in two.
	copies := m.Copies.spans(text)
	if m.sparesPlainWords {
		copies = withoutPlainWords(text, copies)
	}
	hideSpans(lines, text, slices.Concat(copies, m.shapeSpans(text), commandSpans(text)))
	hideParts(lines, m.secretParts(text))
	return strings.Join(lines, "\n")
}

// SecretsIn returns the parts of a text that Text hides, such as the password in a URL.
func (m *Masker) SecretsIn(text string) (secrets []string) {
	lines := strings.Split(text, "\n")
	for i, masked := range strings.Split(m.Text(text), "\n") {
		if masked == lines[i] {
			continue
		}
		for _, s := range hiddenIn(lines[i], masked) {
			secrets = append(secrets, strings.Trim(lines[i][s.start:s.end], " \t\r\"';,"))
		}
	}
	return secrets
}

// nested masks a text that stands encoded inside another.
func (m *Masker) nested(text string) string {
	m.depth++
	defer func() { m.depth-- }()
	return m.Text(text)
}

// hideByNames hides, line by line, what follows the name of a credential, and the credentials in URLs and other idioms.
func (m *Masker) hideByNames(lines []string) {
	var open block
	afterSecretName := false
	for i, line := range lines {
		// In a template, or other text that does not parse, the lines alone must show a variable and its value.
		if found := valueLine.FindString(line); found != "" && afterSecretName && !isSwitch(strings.Trim(line[len(found):], "\"' \r")) {
			lines[i] = found + redacted
			open = block{indented: true, indent: indentOf(line)}
			afterSecretName = false
			continue
		}
		name := nameLine.FindStringSubmatch(line)
		afterSecretName = name != nil && m.isSecretName(name[1])
		if open.holds(line) {
			lines[i] = line[:indentOf(line)] + redacted
			continue
		}
		if strings.TrimSpace(line) != "" {
			lines[i], open = m.hideInLine(m.hideIdioms(line), len(lines) > 1)
		}
	}
}

// block is a secret that goes on beyond its line: up to a closing mark, or for as long as lines are indented further.
type block struct {
	closer   string
	indented bool
	indent   int
	// continued says that the last line ended in a backslash.
	continued bool
}

func (b *block) holds(line string) bool {
	switch {
	case strings.TrimSpace(line) == "":
		return false
	case b.continued:
		b.continued = isContinued(line)
		return true
	case b.closer != "":
		if strings.Contains(line, b.closer) {
			b.closer = ""
		}
		return true
	default:
		indent := indentOf(line)
		return b.indented && (indent > b.indent || (indent == b.indent && strings.HasPrefix(line[indent:], "- ")))
	}
}

// isContinued reports whether a value goes on in the next line. After a space, it is only the command that does.
func isContinued(line string) bool {
	rest, found := strings.CutSuffix(strings.TrimSuffix(line, "\r"), `\`)
	return found && !strings.HasSuffix(rest, " ")
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

var (
	nameLine  = regexp.MustCompile(`^[\s-]*(?:name:\s*["']?|<(?:name|key)>)([\w.-]+)(?:["']|</\w+>)?\s*$`)
	valueLine = regexp.MustCompile(`^\s*(?:value:\s*|<(?:value|string)>)`)
	// unmistakable names a credential even in the middle of a line, with only a space before its value.
	unmistakable   = regexp.MustCompile(`(?i)(?:passw(?:or)?d|passphrase|requirepass|masterauth|authorization|api[-_]?key|bindpw|rootpw|[-_](?:token|secret|key|pass|pwd?))$`)
	nginxDirective = regexp.MustCompile(`^(?:proxy|fastcgi|uwsgi|scgi|grpc|memcached)_pass(?:_[a-z_]+)?$`)
	privateKey     = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----`)
	// assignment finds a name with what sets it apart from its value: `a=`, `a: `, `"a":`, `<a>`, `--a ` and `a `.
	assignment = regexp.MustCompile(`(<?-{0,2}[A-Za-z_][\w.-]*)((?:\\?["'])?\]?[ \t]*(?:=>|:=|[:=>,(])[ \t]*|[ \t]+)`)
	opensBlock = regexp.MustCompile(`^(?:[|>][-+\d]*|[\[{\\])?\s*$`)
	heredoc    = regexp.MustCompile(`^<<[-~]?\s*["']?(\w+)["']?\s*$`)
	quotedText = regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')(?:$|[\s,;)\]}])`)
)

func (m *Masker) hideInLine(line string, multiline bool) (string, block) {
	var out strings.Builder
	done := 0
	until := len(line)
	indent := indentOf(line)
	end := len(strings.TrimRight(line, " ,;\r"))
	var open block
	if found := privateKey.FindStringIndex(line); found != nil {
		until = found[0]
		if !strings.Contains(line[found[1]:], "-----END") {
			open.closer = "-----END"
		}
	}
	for _, found := range assignment.FindAllStringSubmatchIndex(line[:until], -1) {
		name, separator, rest := line[found[2]:found[3]], line[found[4]:found[5]], line[found[1]:]
		startsLine := multiline && found[0] == indent
		isSwitched := isSwitch(line[min(found[1], end):end])
		if found[0] < done || !assigns(line[:found[0]], name, separator, rest, startsLine) || !m.isSecretName(name) || isSwitched {
			continue
		}
		out.WriteString(line[done:found[1]])
		if quoted := strings.TrimRight(quotedText.FindString(rest), " \t\r,;)]}"); quoted != "" && !strings.HasPrefix(rest, `"""`) {
			out.WriteString(quoted[:1] + redacted + quoted[:1])
			done = found[1] + len(quoted)
			continue
		}
		open.indented = true
		open.indent = len(line) - len(strings.TrimLeft(line, " \t-"))
		if marker := heredoc.FindStringSubmatch(rest); marker != nil {
			open.closer = marker[1]
			return out.String() + rest, open
		}
		open.continued = isContinued(line)
		if opensBlock.MatchString(rest) {
			if name[0] == '<' {
				open.closer = "</"
			} else if strings.HasPrefix(rest, "[") {
				open.closer = "]"
			}
			return out.String() + rest, open
		}
		open.closer = cmp.Or(open.closer, unclosedQuote(rest))
		return out.String() + redacted, open
	}
	out.WriteString(line[done:max(done, until)])
	if until < len(line) {
		out.WriteString(redacted)
	}
	return out.String(), open
}

// assigns tells a name with its value from two words, or from an image and its tag.
func assigns(before, name, separator, rest string, startsLine bool) bool {
	switch mark := strings.TrimSpace(separator); {
	case mark == "" && nginxDirective.MatchString(name):
		return false
	case mark == "":
		return (name[0] == '-' && !strings.HasPrefix(rest, "-")) || startsLine || unmistakable.MatchString(name)
	case separator == ":":
		return startsLine || (unmistakable.MatchString(name) && !strings.HasSuffix(before, "/")) || rest == "" || strings.ContainsAny(rest[:1], "\"'\r")
	case strings.HasSuffix(mark, ","):
		// As in define('DB_PASSWORD', 'x'), ["--password", "x"] and Erlang's {default_pass, "x"}.
		isFirstArgument := strings.HasSuffix(strings.TrimRight(before, `"' `), "(")
		return (len(mark) > 1 && (name[0] == '-' || isFirstArgument)) || (mark == "," && strings.HasSuffix(before, "{"))
	case strings.HasSuffix(mark, "("):
		// As in setPassword("x"), but not in get_secret("name") or secret(path).
		return mark == "(" && rest != "" && strings.ContainsAny(rest[:1], `"'`) && !strings.HasPrefix(strings.ToLower(name[strings.LastIndex(name, ".")+1:]), "get")
	case mark == ">":
		return name[0] == '<'
	default:
		return true
	}
}

func unclosedQuote(value string) string {
	for _, quote := range []string{`"""`, `'''`, `"`, `'`} {
		if rest, opened := strings.CutPrefix(value, quote); opened {
			if strings.Contains(rest, quote) {
				return ""
			}
			return quote
		}
	}
	return ""
}
