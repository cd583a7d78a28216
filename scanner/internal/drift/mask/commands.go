package mask

import (
	"regexp"
	"slices"
	"strings"
)

// This file splits a script into commands and words. programs.go knows which of the words are credentials.

var (
	// commandHint matches something in every text whose commands can hold a credential. Other texts are not split into
	// words. Examples: `mysql -p`, `rabbitmqctl add_user`, `echo x`.
	commandHint = regexp.MustCompile(`\s-|ctl |cli |vault |bao |mc |passwd|SecureString |echo |printf `)

	// shellWord matches a word with its quoted parts, or a character that ends a command. Examples: `--name="a b"`, `;`.
	shellWord = regexp.MustCompile(`(?:"[^"\n]*"|'[^'\n]*'|[^\s;|&])+|[;|&\n]`)

	// credentialReceiver matches a program or flag that reads a credential from its input, or a file that is named for one.
	// Examples: `chpasswd`, `--password-stdin`, `kinit`, `/run/db/token`.
	credentialReceiver = regexp.MustCompile(
		`(?i)passw(?:or)?d$|(?:password|passphrase|token)-(?:stdin|fd)$|^--with-token$|^kinit$|[/.](?:token|secret)$`)

	// joinContinuedLines turns each backslash and line break into as many spaces, so that all offsets stay.
	joinContinuedLines = strings.NewReplacer("\\\n", "  ", "\\\r\n", "   ")
)

// word is a word of a command without the quotes around it, and where it stands with them.
type word struct {
	text string
	span
}

// commandSpans returns where the commands in a text hold credentials. It reads continued lines as one.
func commandSpans(text string) []span {
	if !commandHint.MatchString(text) {
		return nil
	}
	// The added line break ends the last command.
	script := joinContinuedLines.Replace(text) + "\n"

	var spans []span
	var command []word
	var piped []word // the command before, if its output goes into this one
	for _, match := range shellWord.FindAllStringIndex(script, -1) {
		place := span{match[0], match[1]}
		raw := script[place.start:place.end]

		if strings.ContainsAny(raw[:1], ";|&\n") {
			spans = append(spans, credentialsOf(command)...)
			spans = append(spans, echoedCredentials(piped, command)...)
			piped = nil
			if raw == "|" {
				piped = command
			}
			command = nil
			continue
		}

		command = append(command, word{strings.Trim(raw, `"',[]`), place})

		// A quoted word can be a command of its own, as after sh -c.
		if inner, isQuoted := unquote(raw); isQuoted {
			for _, s := range commandSpans(inner) {
				spans = append(spans, s.shift(place.start+1))
			}
		}
	}
	return spans
}

// unquote returns what stands between the quotes, if a word is one quoted text that is not empty.
func unquote(raw string) (inner string, isQuoted bool) {
	quote := raw[:1]
	if len(raw) <= 2 || !strings.ContainsAny(quote, `"'`) || !strings.HasSuffix(raw, quote) {
		return "", false
	}
	inner = raw[1 : len(raw)-1]
	return inner, !strings.Contains(inner, quote)
}

// echoedCredentials returns what an echo or printf writes into something that takes a credential. That is a command, as
// in `echo x | chpasswd`, or a file, as in `echo x > /run/password`. piped is the command before a pipe, or nil.
func echoedCredentials(piped, command []word) []span {
	echo := piped
	receiver := command
	if piped == nil {
		redirect := slices.IndexFunc(command, func(w word) bool { return strings.HasPrefix(w.text, ">") })
		if redirect < 0 {
			return nil
		}
		echo = command[:redirect]
		receiver = command[redirect:]
	}

	isEcho := len(echo) > 1 && (echo[0].text == "echo" || echo[0].text == "printf")
	if !isEcho || !slices.ContainsFunc(receiver, func(w word) bool { return credentialReceiver.MatchString(w.text) }) {
		return nil
	}
	return []span{{echo[1].start, echo[len(echo)-1].end}}
}
