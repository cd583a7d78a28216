package previewtest

import (
	"encoding/base64"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/driftscan/driftscan/cmd/internal/testcluster"
)

func testValues(s site) {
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
		s.same("against git", changes(found.Values), "changed replicas 5 2", "removed debug.level 3")
	}
	for _, c := range []struct{ args, want []string }{
		{[]string{"-f", s.file(git), "--set", "replicas=5,debug.level=3"}, nil},
		{[]string{"--revision", "1", "-f", s.file(git)}, nil},
		{[]string{"--revision", "1"}, []string{"changed replicas 2 5", "added debug.level 3"}},
		{[]string{"--revision", "2", "--revision", "1", "--all"}, []string{"changed replicas 5 2", "removed debug.level 3", `changed tag "two" "one"`}},
		{[]string{"--revision", "1", "-f", s.file(git + "tag: one"), "--all"}, nil},
	} {
		found, _ := s.values(c.args...)
		s.same(fmt.Sprint(c.args), changes(found.Values), c.want...)
	}
	for _, edit := range [][3]string{
		{"step 500;", "step five;", "+echo step five;"},
		{"option500: 500", "option500: 7", "config (at option500)"},
		{"host500, port: 80", "host500, port: 81", "hosts[name=host500].port: 80 -> 81"},
	} {
		found, text := s.values("--revision", "1", "-f", s.file(strings.Replace(git, edit[0], edit[1], 1)))
		if s.holds(text, edit[2]); len(found.Values) != 1 || len(text)+len(found.Values[0].Before) > 600 {
			s.Errorf("not one short entry:\n%s", text)
		}
	}

	cmd := testcluster.Driftscan(s, s.cluster.Reader, "values", "web", "-n", s.namespace, "-f", "-")
	cmd.Stdin = strings.NewReader(git)
	s.holds(testcluster.Run(s, cmd).Stdout, "~ replicas: 5 -> 2")
	s.fails(s.run("values", "--revision", "9"), "no revision 9", "from 1 to 2")
	s.fails(s.run("values"), "give -f, --set or --revision")
	s.fails(s.run("values", "-f", s.file("a: [")), "failed to parse")
	s.fails(s.run("values", "--revision", "1", "-n", "default"), "has no release")
}

const leakyChart = `---
apiVersion: v1
kind: Secret
metadata: {name: db, annotations: {note: {{ .Values.password }}-note}}
data: {main: {{ .Values.password | b64enc }}, steady: {{ "canary-steady" | b64enc }}}
stringData: {file: "line\nuser={{ .Values.innocent }}\n"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: copies}
data:
  plain: {{ .Values.password }}
  encoded: {{ .Values.password | b64enc }}
  looked-up: {{ (lookup "v1" "Secret" .Release.Namespace "outside").data.x | b64dec }}
  script: |
    echo visible
    run -x {{ .Values.password }}
    {{- .Values.script | nindent 4 }}
---
apiVersion: v1
kind: Secret
metadata: {name: hook, annotations: {helm.sh/hook: pre-upgrade}}
stringData: {x: {{ .Values.forHook }}}
`

func testSecrets(s site) {
	s.shell("k create secret generic outside --from-literal x=canary-outside")
	chart := s.chart(leakyChart, "values.yaml", "token: {a: b}")
	set := func(n string) []string {
		return []string{"--set", strings.ReplaceAll("password=canary-pw-N,innocent=canary-user-N,forHook=canary-hook-N,token=canary-N,script=export API_KEY=canary-key-N", "-N", "-"+n)}
	}
	noCanary := func(found any, text string) {
		s.Helper()
		s.lacks(text+fmt.Sprintf("%s", found), "canary", base64.StdEncoding.EncodeToString([]byte("canary")))
	}
	found, text := s.preview(append(set("1"), chart)...)
	noCanary(found, text)
	s.upgrade(append(set("1"), chart)...)
	s.shell(`k patch configmap copies -p '{"data": {"plain": "edited"}}'; k patch secret db -p '{"stringData": {"hand": "canary-hand"}}'`)

	found, text = s.preview(append(set("2"), chart)...)
	noCanary(found, text)
	s.same("objects", actions(found), "changed Secret/db", "changed ConfigMap/copies", "changed Secret/hook")
	s.holds(text, `~ password: "<redacted: 11 bytes>" -> "<redacted: 11 bytes>"`, "~ innocent: ", "-  main: <redacted: 11 bytes>", "+  main: <redacted: 11 bytes>",
		"   steady: <redacted: 13 bytes>", "echo visible", "+    run -x <redacted>", "+    export API_KEY=<redacted>", "data.plain was changed", "data.hand was added")
	values, text := s.values(set("2")...)
	if noCanary(values, text); len(values.Values) != 5 {
		s.Errorf("a masked change is still one:\n%s", text)
	}

	noCanary(s.values("--set-json", `extraObjects=[{"kind": "Secret", "data": {"x": "Y2FuYXJ5LWV4dHJh"}}]`))

	_, text = s.preview(append(set("2"), chart, "--show-secrets")...)
	s.holds(text, "+  main: "+base64.StdEncoding.EncodeToString([]byte("canary-pw-2")), `"canary-pw-1" -> "canary-pw-2"`)
	_, text = s.preview(append(set("2"), chart, "--show-secrets-decoded")...)
	s.holds(text, "+  main: canary-pw-2", "+    user=canary-user-2")
}

// testHiddenRoutes sends secrets by ways that do not show in the manifest's Secrets or under a credential's name.
func testHiddenRoutes(s site) {
	chart := s.chart(`---
apiVersion: v1
kind: Secret
metadata: {name: db}
stringData: {x: {{ .Values.innocent }}}
---
apiVersion: v1
kind: List
metadata: {annotations: {helm.sh/hook: pre-install}}
items: [{apiVersion: v1, kind: Secret, metadata: {name: listed}, data: {x: {{ .Values.forHook | b64enc }}}}]
`, "values.yaml", "innocent: changeme\nforHook: canary-hook",
		"charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 1.0.0", "charts/sub/values.yaml", "password: canary-default",
		"charts/sub/templates/all.yaml", configMap("sub", "x: {{ .Values.password }}"))
	found, text := s.preview(chart)
	s.same("objects", actions(found), "added Secret/db", "added Secret/listed", "added ConfigMap/sub")
	s.lacks(text, "canary", base64.StdEncoding.EncodeToString([]byte("canary")))
	s.fails(s.run("preview", chart, "--set", "innocent=canary-new", "--post-renderer", s.file("#!/bin/sh\ncat >&2; exit 1")), "kind: Secret")

	s.upgrade(chart)
	values, _ := s.values("--set", "innocent=canary-new,other=shown")
	s.same("values", changes(values.Values), `added innocent "<redacted: 10 bytes>"`, `added other "shown"`)
}
