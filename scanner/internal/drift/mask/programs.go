package mask

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// program says where a program takes a credential under no name that gives it away.
type program struct {
	// names matches the program's file name.
	names *regexp.Regexp
	// subcommand is a word that must come before the credential. It can be empty.
	subcommand string
	// flags take the credential as their value.
	flags []string
	// operand is the position of the credential among the words that are no flags, counting from 1, or else 0. The
	// operands after it are hidden too.
	operand int
}

// named returns a pattern that matches a whole name.
func named(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) }

// knownPrograms has an example above each entry, in which SECRET is what gets hidden.
//
//nolint:misspell // Mosquitto is a program
var knownPrograms = []program{
	// `redis-cli -a SECRET`
	{names: named(`(?:redis|valkey|keydb)-(?:cli|benchmark)`), flags: []string{"-a"}},
	// `redis-cli AUTH SECRET`
	{names: named(`(?:redis|valkey|keydb)-cli`), subcommand: "auth", operand: 1},
	// `mysqldump -pSECRET`
	{names: named(`sshpass|mysql\w*|mariadb[\w-]*|mongo\w*|cqlsh|7za?|useradd|usermod`), flags: []string{"-p"}},
	// `mosquitto_pub -P SECRET`
	{names: named(`sqlcmd|bcp|mosquitto_\w+|zip|unzip|ipmitool`), flags: []string{"-P"}},
	// `ldapsearch -w SECRET`
	{names: named(`ldap\w+`), flags: []string{"-w"}},
	// `openssl enc -k SECRET`
	{names: named(`openssl`), flags: []string{"-k", "-K", "-passin", "-passout"}},
	// `slappasswd -s SECRET`
	{names: named(`slappasswd`), flags: []string{"-s"}},
	// `snmpwalk -c SECRET`
	{names: named(`snmp(?:bulk)?(?:get|walk|set|trap)`), flags: []string{"-c", "-A", "-X"}},
	// `curl -b SECRET`
	{names: named(`curl`), flags: []string{"-b"}},
	// `ConvertTo-SecureString SECRET`
	{names: named(`ConvertTo-SecureString`), operand: 1},
	// `influx query -t SECRET`
	{names: named(`influx`), flags: []string{"-t"}},
	// `podman login -p SECRET`
	{names: named(`.*`), subcommand: "login", flags: []string{"-p"}},
	// `rabbitmqctl add_user app SECRET`
	{names: named(`rabbitmqctl`), subcommand: "add_user", operand: 2},
	// `rabbitmqctl change_password app SECRET`
	{names: named(`rabbitmqctl`), subcommand: "change_password", operand: 2},
	// `vault login SECRET`
	{names: named(`vault|bao`), subcommand: "login", operand: 1},
	// `vault operator unseal SECRET`
	{names: named(`vault|bao`), subcommand: "unseal", operand: 1},
	// `mc alias set store https://host user SECRET`
	{names: named(`mc|mcli`), subcommand: "set", operand: 4},
	// `mc admin user add store user SECRET`
	{names: named(`mc|mcli`), subcommand: "add", operand: 3},
	// `htpasswd -nb user SECRET`
	{names: named(`htpasswd|mosquitto_passwd`), operand: 2},
}

var (
	// userFlags name a user, in any program.
	userFlags = []string{"-u", "-U", "--user", "--username", "--proxy-user", "--creds", "--src-creds", "--dest-creds"}
	// userBeforePassword matches a user with the mark before its password. Examples: `app:`, `:`, `SHOP/app%`.
	userBeforePassword = regexp.MustCompile(`^(?:[\w.@/\\-]+%|[^:]*:)`)
	// numeric matches ids, ports and addresses. Examples: `1000:1000`, `8080`, `127.0.0.1:80`.
	numeric = regexp.MustCompile(`^[\d:.]+$`)
)

// credentialsOf returns where the words of one command hold credentials.
func credentialsOf(command []word) []span {
	spans := userPasswords(command)
	for _, p := range knownPrograms {
		spans = append(spans, p.credentialsOf(command)...)
	}
	return spans
}

// userPasswords returns the passwords that come with a user, in any program: `-u user:SECRET`, Samba's
// `-U user%SECRET`, and `-u user -p SECRET`.
func userPasswords(command []word) []span {
	users := flagValues(command, userFlags)
	if len(users) == 0 {
		return nil
	}

	var spans []span
	for _, user := range users {
		nameAndMark := userBeforePassword.FindString(user.text)
		password := user.text[len(nameAndMark):]
		hasPassword := nameAndMark != "" && password != ""
		isURL := strings.HasPrefix(password, "//")
		isDateFormat := strings.HasPrefix(user.text, "+%") // as in date -u +%H:%M
		if hasPassword && !isURL && !isDateFormat && !numeric.MatchString(user.text) {
			spans = append(spans, span{user.start + len(nameAndMark), user.end})
		}
	}

	for _, value := range flagValues(command, []string{"-p"}) {
		isPortOrPath := numeric.MatchString(value.text) || strings.HasPrefix(value.text, "/")
		if !isPortOrPath {
			spans = append(spans, value.span)
		}
	}
	return spans
}

// credentialsOf returns where a command holds the program's credentials. It returns none for another program's command.
func (p program) credentialsOf(command []word) []span {
	arguments := p.argumentsIn(command)

	var spans []span
	for _, value := range flagValues(arguments, p.flags) {
		spans = append(spans, value.span)
	}

	operands := slices.DeleteFunc(slices.Clone(arguments), word.isFlag)
	if p.operand > 0 && p.operand <= len(operands) {
		spans = append(spans, span{operands[p.operand-1].start, operands[len(operands)-1].end})
	}
	return spans
}

// argumentsIn returns the words of a command that follow the program and its subcommand, or nil if it lacks either. The
// program need not be the first word: it can follow sudo, exec or a variable.
func (p program) argumentsIn(command []word) []word {
	const maxPathBytes = 100

	rest := wordsAfter(command, func(w word) bool {
		return len(w.text) < maxPathBytes && p.names.MatchString(path.Base(w.text))
	})
	if p.subcommand == "" {
		return rest
	}
	return wordsAfter(rest, func(w word) bool { return strings.EqualFold(w.text, p.subcommand) })
}

// wordsAfter returns the words after the first that matches, or nil if none does.
func wordsAfter(words []word, matches func(word) bool) []word {
	i := slices.IndexFunc(words, matches)
	if i < 0 {
		return nil
	}
	return words[i+1:]
}

func (w word) isFlag() bool { return strings.HasPrefix(w.text, "-") }

// flagValues returns the values that a command gives to any of the flags: as `-p x`, as `-p=x`, or, for a flag of one
// letter, as `-px`.
func flagValues(words []word, flags []string) []word {
	var values []word
	for i, w := range words {
		for _, flag := range flags {
			rest, hasFlag := strings.CutPrefix(w.text, flag)
			if !hasFlag {
				continue
			}

			restStart := w.start + len(flag)
			switch {
			case rest == "" && i+1 < len(words) && !words[i+1].isFlag():
				values = append(values, words[i+1])
			case strings.HasPrefix(rest, "="):
				values = append(values, word{rest[1:], span{restStart + 1, w.end}})
			case rest != "" && len(flag) == len("-p"):
				values = append(values, word{rest, span{restStart, w.end}})
			}
		}
	}
	return values
}
