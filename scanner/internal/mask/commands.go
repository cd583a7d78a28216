package mask

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// program says where some programs take a credential under no name that gives it away.
type program struct {
	names *regexp.Regexp
	// after is a word that must come first, such as a subcommand.
	after string
	// flags take the credential as their value. Otherwise it is the operand at this position, counting from 1, with
	// those after it.
	flags   []string
	operand int
}

func programs(names string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + names + `)$`) }

//nolint:misspell // Mosquitto is a program
var knownPrograms = []program{
	{names: programs(`(?:redis|valkey|keydb)-(?:cli|benchmark)`), flags: []string{"-a"}},
	{names: programs(`sshpass|mysql\w*|mariadb[\w-]*|mongo\w*|cqlsh|7za?`), flags: []string{"-p"}},
	{names: programs(`sqlcmd|bcp|mosquitto_\w+|zip|unzip|ipmitool`), flags: []string{"-P"}},
	{names: programs(`ldap\w+`), flags: []string{"-w"}},
	{names: programs(`openssl`), flags: []string{"-k", "-K", "-passin", "-passout"}},
	{names: programs(`slappasswd`), flags: []string{"-s"}},
	{names: programs(`influx`), flags: []string{"-t"}},
	{names: programs(`.*`), after: "login", flags: []string{"-p"}},
	{names: programs(`rabbitmqctl`), after: "add_user", operand: 2},
	{names: programs(`rabbitmqctl`), after: "change_password", operand: 2},
	{names: programs(`vault|bao`), after: "login", operand: 1},
	{names: programs(`vault|bao`), after: "unseal", operand: 1},
	{names: programs(`mc|mcli`), after: "set", operand: 4},
	{names: programs(`mc|mcli`), after: "add", operand: 3},
	{names: programs(`htpasswd|mosquitto_passwd`), operand: 2},
}

var (
	// shellWord finds a word with its quoted parts, or what ends a command.
	shellWord = regexp.MustCompile(`(?:"[^"\n]*"|'[^'\n]*'|[^\s;|&])+|[;|&\n]`)
	userFlags = []string{"-u", "-U", "--user", "--username", "--proxy-user", "--creds", "--src-creds", "--dest-creds"}
	isNumber  = regexp.MustCompile(`^[\d:.]+$`).MatchString
	// mayHoldCommand spares most texts the splitting into words.
	mayHoldCommand = regexp.MustCompile(`\s-|ctl |vault |bao |mc |mcli |passwd|echo |printf `).MatchString
)

// word is a word of a command line, and where it stands.
type word struct {
	text string
	span
}

// commandSpans returns where the commands in a text hold credentials. It reads continued lines as one.
func commandSpans(text string) (spans []span) {
	if !mayHoldCommand(text) {
		return nil
	}
	joined := strings.NewReplacer("\\\n", "  ", "\\\r\n", "   ").Replace(text)

	var words, piped []word
	for _, at := range shellWord.FindAllStringIndex(joined+"\n", -1) {
		if at[1] > len(joined) || strings.ContainsAny(joined[at[0]:at[0]+1], ";|&\n") {
			spans = append(spans, credentialsOf(words)...)
			spans = append(spans, echoedCredentials(piped, words)...)
			piped = nil
			if at[1] <= len(joined) && joined[at[0]] == '|' {
				piped = words
			}
			words = nil
			continue
		}
		found := joined[at[0]:at[1]]
		words = append(words, word{strings.Trim(found, `"',[]`), span{at[0], at[1]}})

		// A quoted word can be a command of its own, as after sh -c.
		if len(found) > 2 && found[0] == found[len(found)-1] && strings.ContainsAny(found[:1], `"'`) && !strings.Contains(found[1:len(found)-1], found[:1]) {
			for _, inner := range commandSpans(found[1 : len(found)-1]) {
				spans = append(spans, span{at[0] + 1 + inner.start, at[0] + 1 + inner.end})
			}
		}
	}
	return spans
}

// takesCredential matches a program or flag that reads a credential from its input, or a file that is named for one.
var takesCredential = regexp.MustCompile(`(?i)passw(?:or)?d$|(?:password|passphrase|token)-(?:stdin|fd)$|^--with-token$|^kinit$|[/.](?:token|secret)$`)

// echoedCredentials returns what an echo writes into a command that takes a credential, or into a file for one.
func echoedCredentials(piped, words []word) []span {
	echo := piped
	receiver := words
	if at := slices.IndexFunc(words, func(w word) bool { return strings.HasPrefix(w.text, ">") }); piped == nil && at >= 0 {
		echo = words[:at]
		receiver = words[at:]
	}

	isEcho := len(echo) > 1 && (echo[0].text == "echo" || echo[0].text == "printf")
	if !isEcho || !slices.ContainsFunc(receiver, func(w word) bool { return takesCredential.MatchString(w.text) }) {
		return nil
	}
	return []span{{echo[1].start, echo[len(echo)-1].end}}
}

// credentialsOf returns the credentials among the words of one command.
func credentialsOf(words []word) (spans []span) {
	// Whatever the program, a user can come with its password after a colon, or with one under -p.
	hasUser := false
	for _, user := range valuesOf(words, userFlags) {
		hasUser = true
		name, password, _ := strings.Cut(user.text, ":")
		if password != "" && !isNumber(user.text) && !strings.HasPrefix(password, "//") {
			spans = append(spans, span{user.start + len(name) + 1, user.end})
		}
	}
	if hasUser {
		for _, value := range valuesOf(words, []string{"-p"}) {
			if !isNumber(value.text) && !strings.HasPrefix(value.text, "/") {
				spans = append(spans, value.span)
			}
		}
	}

	for _, p := range knownPrograms {
		spans = append(spans, p.credentialsOf(words)...)
	}
	return spans
}

func (p program) credentialsOf(words []word) (spans []span) {
	// The program can follow sudo, exec or a variable.
	start := slices.IndexFunc(words, func(w word) bool { return len(w.text) < 100 && p.names.MatchString(path.Base(w.text)) })
	if start >= 0 && p.after != "" {
		words = words[start+1:]
		start = slices.IndexFunc(words, func(w word) bool { return w.text == p.after })
	}
	if start < 0 {
		return nil
	}
	words = words[start+1:]

	for _, value := range valuesOf(words, p.flags) {
		spans = append(spans, value.span)
	}
	operands := slices.DeleteFunc(slices.Clone(words), func(w word) bool { return strings.HasPrefix(w.text, "-") })
	if p.operand > 0 && p.operand <= len(operands) {
		spans = append(spans, span{operands[p.operand-1].start, operands[len(operands)-1].end})
	}
	return spans
}

// valuesOf returns the values of some flags: after an equals sign, in the next word, or joined to a one-letter flag.
func valuesOf(words []word, flags []string) (values []word) {
	for i, w := range words {
		for _, flag := range flags {
			rest, isFlag := strings.CutPrefix(w.text, flag)
			switch {
			case !isFlag:
			case rest == "" && i+1 < len(words) && !strings.HasPrefix(words[i+1].text, "-"):
				values = append(values, words[i+1])
			case strings.HasPrefix(rest, "="):
				values = append(values, word{rest[1:], span{w.start + len(flag) + 1, w.end}})
			case rest != "" && len(flag) == 2:
				values = append(values, word{rest, span{w.start + len(flag), w.end}})
			}
		}
	}
	return values
}

// hideInArguments returns a list of words with the credentials hidden that show when it is read as one command. lead
// holds the words that come before it. It returns nil for a list that is not all text.
func hideInArguments(lead, items []any) []string {
	var line strings.Builder
	var places []span
	for _, item := range slices.Concat(lead, items) {
		text, isText := item.(string)
		if !isText {
			return nil
		}
		// Each item is one word, whatever it holds. A script inside it is masked as any text is.
		places = append(places, span{line.Len(), line.Len() + len(text)})
		line.WriteString(text + " ")
	}

	words := make([]word, len(places))
	for i, place := range places {
		words[i] = word{line.String()[place.start:place.end], place}
	}
	spans := credentialsOf(words)
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })

	// reach is the farthest end of the spans that began before the word.
	shown := make([]string, len(words))
	reach := 0
	for i, w := range words {
		var own []span
		if reach > w.start {
			own = append(own, span{0, reach - w.start})
		}
		for ; len(spans) > 0 && spans[0].start <= w.end; spans = spans[1:] {
			own = append(own, span{spans[0].start - w.start, spans[0].end - w.start})
			reach = max(reach, spans[0].end)
		}
		shown[i] = cover(w.text, own)
	}
	return shown[len(lead):]
}
