package mask

import "testing"

func TestCopiesOfKnownSecretsAreHidden(t *testing.T) {
	view := newView(knowing(
		"p@ss word", "admin", "abc", "true", "first long line\nsecond long line\n", "overlap-one", "one-overlap",
	)).In(OnlySecrets)

	for text, want := range map[string]string{
		"x=p@ss word;":       "x=<redacted>;",
		"?q=p%40ss+word":     "?q=<redacted>",
		"Basic cEBzcyB3b3Jk": "Basic <redacted>",
		"d033e22ae348aeb5660fc2140aec35850c4da997": "<redacted>",
		"admin, administrator":                     "<redacted>, administrator",
		"abc and 'abc' is true":                    "abc and <redacted> is true",
		"first long line\nsecond long line":        "<redacted>\n<redacted>",
		"a:\n  second long line\n":                 "a:\n  <redacted>\n",
		"overlap-one-overlap":                      "<redacted>",
	} {
		if got := view.Text(text); got != want {
			t.Errorf("%q became %q, not %q", text, got, want)
		}
	}
}
