package diff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// apply returns the lines that a diff makes of from. It fails the test if a hunk's line numbers or old lines are wrong.
func apply(t *testing.T, from []string, diff string) []string {
	t.Helper()
	var to []string
	next := 0 // the first line of from that is not used yet
	for line := range strings.Lines(diff) {
		kind := line[0]
		content := line[1 : len(line)-1]

		switch kind {
		case '@':
			fromStart, toStart := parseHeader(t, line)
			to = append(to, from[next:fromStart]...)
			next = fromStart
			if len(to) != toStart {
				t.Fatalf("the hunk %q begins after %d new lines", line, len(to))
			}
		case '+':
			to = append(to, content)
		default:
			if from[next] != content {
				t.Fatalf("line %d is %q, not %q", next+1, from[next], content)
			}
			next++
			if kind == ' ' {
				to = append(to, content)
			}
		}
	}
	return append(to, from[next:]...)
}

// parseHeader returns how many lines of each text come before a hunk.
func parseHeader(t *testing.T, header string) (fromStart, toStart int) {
	t.Helper()
	var fromLine, fromCount, toLine, toCount int
	if _, err := fmt.Sscanf(header, "@@ -%d,%d +%d,%d @@", &fromLine, &fromCount, &toLine, &toCount); err != nil {
		t.Fatal(err)
	}
	return fromLine - min(fromCount, 1), toLine - min(toCount, 1)
}

// plainSide returns a text of the lines, with nothing masked.
func plainSide(lines []string) TextSide {
	text := strings.Join(append(slices.Clip(lines), ""), "\n")
	return TextSide{text, text}
}

func TestADiffLeadsFromOneTextToTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		var from, to []string
		for range random.IntN(60) {
			line := fmt.Sprint(random.IntN(20))
			choice := random.IntN(12)
			if choice != 0 {
				from = append(from, line)
			}
			if choice != 1 {
				to = append(to, line)
			}
		}

		diff := Unified(plainSide(from), plainSide(to), random.IntN(4))
		if got := apply(t, from, diff); !slices.Equal(got, to) {
			t.Fatalf("%q with\n%s gives %q, not %q", from, diff, got, to)
		}
	}
}

func TestALostFinalLineBreakShows(t *testing.T) {
	got := Unified(TextSide{"a\nb\n", "a\nb\n"}, TextSide{"a\nb", "a\nb"}, 0)
	if want := "@@ -2,1 +2,1 @@\n-b\n+b\n\\ No newline at end of file\n"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestMaskedLinesAreComparedButNotShown(t *testing.T) {
	from := TextSide{Text: "a=1\nb=1\nc=1\n", Shown: "a=1\nb=*\nc=*\n"}
	to := TextSide{Text: "a=1\nb=2\nc=1\n", Shown: "a=*\nb=*\nc=1\n"}
	if got, want := Unified(from, to, 1), "@@ -1,3 +1,3 @@\n a=*\n-b=*\n+b=*\n c=*\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestChangedKeys(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"cache: {size: 1, ttl: 2}\n", "cache:\n  ttl: 2\n  size: 9\n", "[cache.size]"},
		{`{"id": 9007199254740992, "a.b": [1]}`, `{"id": 9007199254740993, "a.b": [1, 2, 3]}`, `[["a.b"][1] id]`},
		{"a: 1\n---\nb: 1\n", "a: 1\n---\nb: 2\n", "[[1].b]"},
		{"a: 1 # one\n", "a: 1 # uno\n", "[]"},
		{"plain words\nand more", "other words", "[]"},
		{"a: 1", "a: [", "[]"},
	} {
		if got := fmt.Sprint(ChangedKeys(c.from, c.to)); got != c.want {
			t.Errorf("%q against %q: got %s, want %s", c.from, c.to, got, c.want)
		}
	}
}

func FuzzAnyTwoTextsCompare(f *testing.F) {
	f.Add("a: 1\nb: [2]\n", "a: &x 2\nb: *x")
	f.Fuzz(func(t *testing.T, from, to string) {
		ChangedKeys(from, to)
		if diff := Unified(TextSide{from, from}, TextSide{to, to}, 1); (diff == "") != (from == to) {
			t.Errorf("%q against %q gives %q", from, to, diff)
		}
	})
}
