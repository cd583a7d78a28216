package display_test

import (
	"testing"

	"github.com/driftscan/driftscan/internal/display"
)

// The tests of report/internal/fix also paste such words into a real shell.
func TestQuote(t *testing.T) {
	for word, want := range map[string]string{
		"me@host:shop/web-1.x": "me@host:shop/web-1.x",
		"":                     "''",
		"a b":                  "'a b'",
		"$(id)*":               "'$(id)*'",
		"A=b":                  "'A=b'",
		"it's":                 `'it'\''s'`,
		"a\n":                  `$'a\012'`,
		"\x1b'1":               `$'\033\0471'`,
		"\u202e":               `$'\342\200\256'`,
		"\xff":                 `$'\377'`,
	} {
		if got := display.ShellWord(word); got != want {
			t.Errorf("%q: got %s, want %s", word, got, want)
		}
	}
}

func TestNoOperandIsTakenForAFlag(t *testing.T) {
	for operand, want := range map[string]string{
		"web":   "kubectl delete pod web -n 'my shop'",
		"--all": "kubectl delete -n 'my shop' -- pod --all",
	} {
		if got := display.ShellCommand([]string{"kubectl", "delete"}, []string{"pod", operand}, "-n", "my shop"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
