package mask

import (
	"cmp"
	"regexp"
	"strings"
)

// This file finds, within one line, a value that is assigned to the name of a credential, in any common syntax.

var (
	// nameAndSeparator captures a name, and what sets it apart from a value.
	// Examples: `a=`, `a: `, `a":`, `a => `, `<a>`, `--a `, `a(`, `a" {`, `a `.
	nameAndSeparator = regexp.MustCompile(
		`(<?-{0,2}[A-Za-z_][\w.-]*)((?:\\?["'])?\]?[ \t]*(?:=>|:=|[:=>,(])[ \t]*|" \{|[ \t]+)`)

	// unmistakableName matches a name that is a credential's even in mid-line, with only a space before its value.
	// Examples: `PASSWORD`, `requirepass`, `X-Api-Key`, `auth_token`.
	unmistakableName = regexp.MustCompile(
		`(?i)(?:passw(?:or)?d|passphrase|requirepass|masterauth|authorization|api[-_]?key|authtoken|bindpw|rootpw|\bpsk|` +
			`[-_](?:token|secret|key|pass|pwd?))$`)

	// nginxDirective matches the directives of nginx in which "pass" means to pass on.
	// Examples: `proxy_pass`, `fastcgi_pass_header`.
	nginxDirective = regexp.MustCompile(`^(?:proxy|fastcgi|uwsgi|scgi|grpc|memcached)_pass(?:_[a-z_]+)?$`)

	// privateKey matches the header of a private or a shared key.
	// Examples: `-----BEGIN RSA PRIVATE KEY-----`, `-----BEGIN OpenVPN Static key V1-----`.
	privateKey = regexp.MustCompile(`(?i)-----BEGIN [\w ]*(?:PRIVATE|STATIC|SECRET) KEY[\w ]*-----`)

	// blockOpener matches the rest of a line whose value begins only in the next: nothing, or an opening mark.
	// Examples: `|-`, `>`, `[`, `{`, `\`.
	blockOpener = regexp.MustCompile(`^(?:[|>][-+\d]*|[\[{\\])?\s*$`)

	// heredoc matches the start of a here-document, and captures the word that ends it. Examples: `<<EOF`, `<<-"END"`.
	heredoc = regexp.MustCompile(`^<<[-~]?\s*["']?(\w+)["']?\s*$`)

	// quotedText matches a whole quoted value, with the delimiter after it. Examples: `"a \" b",`, `'it''s')`.
	quotedText = regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')(?:$|[\s,;)\]}])`)
)

// assignment is a line, cut around a name that may have a value. The four texts add up to the line.
type assignment struct {
	before    string
	name      string
	separator string
	rest      string
	// startsLine says that the name is the first word of a line in a text of several lines, as in a configuration file.
	startsLine bool
}

// hideAssignments returns a line without its private key, and without the values that it assigns to the names of
// credentials. A quoted value ends at its quote, and any other at the end of the line. The block says how far the secret
// goes on in the next lines.
func (v *View) hideAssignments(line string, isMultiline bool) (string, block) {
	keyStart, open := findPrivateKey(line)
	indent := indentOf(line)
	valueEnd := len(strings.TrimRight(line, " ,;\r"))

	var out strings.Builder
	written := 0 // how much of the line out stands for
	for _, match := range nameAndSeparator.FindAllStringSubmatchIndex(line[:keyStart], -1) {
		nameStart := match[2]
		nameEnd := match[3]
		valueStart := match[1]
		if nameStart < written || isBoolean(line[min(valueStart, valueEnd):valueEnd]) {
			continue
		}

		a := assignment{
			before:     line[:nameStart],
			name:       line[nameStart:nameEnd],
			separator:  line[nameEnd:valueStart],
			rest:       line[valueStart:],
			startsLine: isMultiline && nameStart == indent,
		}
		if !a.hasValue() || !v.isSecretName(a.name) {
			continue
		}

		out.WriteString(line[written:valueStart])
		quoted := a.quotedValue()
		if quoted == "" {
			out.WriteString(a.hideRest(line, &open))
			return out.String(), open
		}
		quote := quoted[:1]
		out.WriteString(quote + redacted + quote)
		written = valueStart + len(quoted)
	}

	out.WriteString(line[written:max(written, keyStart)])
	if keyStart < len(line) {
		out.WriteString(redacted)
	}
	return out.String(), open
}

// findPrivateKey returns where a private key begins in a line, or else the line's length. The block takes the key's
// further lines.
func findPrivateKey(line string) (start int, open block) {
	const footer = "-----END"

	header := privateKey.FindStringIndex(line)
	switch {
	case header == nil:
		return len(line), block{}
	case strings.Contains(line[header[1]:], footer):
		return header[0], block{}
	default:
		return header[0], block{closer: footer}
	}
}

// hasValue reports whether what follows the name is its value. It might instead be the next word of a sentence, or the
// tag of an image.
func (a assignment) hasValue() bool {
	mark := strings.TrimSpace(a.separator)
	switch {
	case mark == "":
		return a.hasValueAfterSpace()
	case a.separator == ":":
		return a.hasValueAfterColon()
	case strings.HasSuffix(mark, ","):
		return a.hasValueAfterComma(mark)
	case strings.HasSuffix(mark, "("):
		return mark == "(" && a.isSetterCall()
	case mark == ">":
		return a.isXMLElement()
	default:
		return true
	}
}

// hasValueAfterSpace accepts `--password x` and `requirepass x`.
func (a assignment) hasValueAfterSpace() bool {
	if nginxDirective.MatchString(a.name) {
		return false
	}
	if a.isFlag() && !strings.HasPrefix(a.rest, "-") {
		return true
	}
	return a.startsLine || unmistakableName.MatchString(a.name)
}

// hasValueAfterColon accepts `db.password:x` and `secret:"x"`, but not the image `example/external-secrets:v1`.
func (a assignment) hasValueAfterColon() bool {
	if a.startsLine || a.rest == "" || strings.ContainsAny(a.rest[:1], "\"'\r") {
		return true
	}
	return unmistakableName.MatchString(a.name) && !strings.HasSuffix(a.before, "/")
}

// hasValueAfterComma accepts `["--password", "x"]`, `define('DB_PASSWORD', 'x')` and Erlang's `{default_pass, "x"}`. mark
// is the comma, with any quote or bracket that closes the name.
func (a assignment) hasValueAfterComma(mark string) bool {
	if mark == "," {
		return strings.HasSuffix(a.before, "{")
	}
	isFirstArgument := strings.HasSuffix(strings.TrimRight(a.before, `"' `), "(")
	return a.isFlag() || isFirstArgument
}

// isSetterCall accepts `source.setPassword("x")`, but not `get_secret("name")` or `secret(path)`.
func (a assignment) isSetterCall() bool {
	if a.rest == "" || !strings.ContainsAny(a.rest[:1], `"'`) {
		return false
	}
	method := a.name[strings.LastIndex(a.name, ".")+1:]
	return !strings.HasPrefix(strings.ToLower(method), "get")
}

func (a assignment) isFlag() bool { return a.name[0] == '-' }

func (a assignment) isXMLElement() bool { return a.name[0] == '<' }

// quotedValue returns the value with its quotes, or "" unless it is quoted and ends within the line. The first of several
// arguments is not the whole value: in `db.auth("app", "x")` it is only the user.
func (a assignment) quotedValue() string {
	if strings.HasPrefix(a.rest, `"""`) {
		return ""
	}

	quoted := strings.TrimRight(quotedText.FindString(a.rest), " \t\r,;)]}")
	isCall := strings.HasPrefix(a.separator, "(")
	if isCall && strings.HasPrefix(a.rest[len(quoted):], ",") {
		return ""
	}
	return quoted
}

// hideRest returns what to show in place of the rest of the line, and sets open to take the value's further lines. A rest
// that only announces a value, as `|` and `<<EOF` do, is shown.
func (a assignment) hideRest(line string, open *block) string {
	open.isIndented = true
	open.indent = len(line) - len(strings.TrimLeft(line, " \t-"))

	if marker := heredoc.FindStringSubmatch(a.rest); marker != nil {
		open.closer = marker[1]
		return a.rest
	}

	open.isContinued = continuesValue(line)
	if !blockOpener.MatchString(a.rest) {
		open.closer = cmp.Or(open.closer, unclosedQuote(a.rest))
		return redacted
	}

	switch {
	case a.isXMLElement():
		open.closer = "</"
	case strings.HasPrefix(a.rest, "["):
		open.closer = "]"
	}
	return a.rest
}

// unclosedQuote returns the quote that a value begins with and does not close, or "".
func unclosedQuote(value string) string {
	for _, quote := range []string{`"""`, `'''`, `"`, `'`} {
		rest, isOpened := strings.CutPrefix(value, quote)
		if !isOpened {
			continue
		}
		if strings.Contains(rest, quote) {
			return ""
		}
		return quote
	}
	return ""
}
