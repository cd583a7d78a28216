package previewtest

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// testValues runs `driftscan values` against files, flags and other revisions.
func testValues(s sandbox) {
	var long strings.Builder
	long.WriteString("script: |\n")
	for i := range 1000 {
		fmt.Fprintf(&long, "  echo step %d;\n", i)
	}

	long.WriteString("config: |\n")
	for i := range 1000 {
		fmt.Fprintf(&long, "  option%d: %d\n", i, i)
	}

	long.WriteString("hosts:\n")
	for i := range 1000 {
		fmt.Fprintf(&long, "- {name: host%d, port: 80}\n", i)
	}

	git := long.String() + "replicas: 2\ncity: Zürich\nunset: null\n"
	s.upgrade(s.chart("", "values.yaml", "replicas: 1\ntag: one"), "-f", s.file(git))
	s.upgrade(s.chart("", "values.yaml", "replicas: 1\ntag: two"), "-f", s.file(git), "--set", "replicas=5,debug.level=3")

	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(git)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}

	for _, saved := range []string{git, "\ufeff" + strings.ReplaceAll(git, "\n", "\r\n"), string(wide)} {
		found, _ := s.values("-f", s.file(saved))
		expect.SameItems(s, "against git", changes(found.Values), "changed replicas 5 2", "removed debug.level 3")
	}

	for _, c := range []struct{ args, want []string }{
		{[]string{"-f", s.file(git), "--set", "replicas=5,debug.level=3"}, nil},
		{[]string{"--revision", "1", "-f", s.file(git)}, nil},
		{[]string{"--revision", "1"}, []string{"changed replicas 2 5", "added debug.level 3"}},
		{
			[]string{"--revision", "2", "--revision", "1", "--all"},
			[]string{"changed replicas 5 2", "removed debug.level 3", `changed tag "two" "one"`},
		},
		{[]string{"--revision", "1", "-f", s.file(git + "tag: one"), "--all"}, nil},
	} {
		found, _ := s.values(c.args...)
		expect.SameItems(s, fmt.Sprint(c.args), changes(found.Values), c.want...)
	}

	for _, edit := range [][3]string{
		{"step 500;", "step five;", "+echo step five;"},
		{"option500: 500", "option500: 7", "config (at option500)"},
		{"host500, port: 80", "host500, port: 81", "hosts[name=host500].port: 80 -> 81"},
	} {
		found, text := s.values("--revision", "1", "-f", s.file(strings.Replace(git, edit[0], edit[1], 1)))
		expect.Contains(s, text, edit[2])
		if len(found.Values) != 1 || len(text)+len(found.Values[0].Before) > 600 {
			s.Errorf("not one short entry:\n%s", text)
		}
	}

	cmd := testcluster.Driftscan(s, s.cluster.Reader, "values", "web", "-n", s.namespace, "-f", "-")
	cmd.Stdin = strings.NewReader(git)
	expect.Contains(s, testcluster.Run(s, cmd).Stdout, "~ replicas: 5 -> 2")
	s.wantFailure(s.run("values", "--revision", "9"), "no revision 9", "from 1 to 2")
	s.wantFailure(s.run("values"), "give -f, --set or --revision")
	s.wantFailure(s.run("values", "-f", s.file("a: [")), "failed to parse")
	s.wantFailure(s.run("values", "--revision", "1", "-n", "default"), "has no release")
}
