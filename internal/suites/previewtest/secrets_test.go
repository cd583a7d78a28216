package previewtest

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/internal/suites/expect"
)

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

// testSecrets checks that no secret is shown, wherever the chart copies it, unless a flag asks for that.
func testSecrets(s sandbox) {
	s.shell("k create secret generic outside --from-literal x=canary-outside")
	chart := s.chart(leakyChart, "values.yaml", "token: {a: b}")
	set := func(n string) []string {
		return []string{"--set",
			strings.ReplaceAll("password=canary-pw-N,innocent=canary-user-N,forHook=canary-hook-N,token=canary-N,script=export API_KEY=canary-key-N", "-N", "-"+n)}
	}

	noCanary := func(found any, text string) {
		s.Helper()
		expect.Lacks(s, text+fmt.Sprintf("%s", found), "canary", base64.StdEncoding.EncodeToString([]byte("canary")))
	}

	found, text := s.preview(append(set("1"), chart)...)
	noCanary(found, text)
	s.upgrade(append(set("1"), chart)...)
	s.shell(`k patch configmap copies -p '{"data": {"plain": "edited"}}'; k patch secret db -p '{"stringData": {"hand": "canary-hand"}}'`)

	found, text = s.preview(append(set("2"), chart)...)
	noCanary(found, text)
	expect.SameItems(s, "objects", actions(found), "changed Secret/db", "changed ConfigMap/copies", "changed Secret/hook")
	expect.Contains(s, text, `~ password: "<redacted: 11 bytes>" -> "<redacted: 11 bytes>"`, "~ innocent: ",
		"-  main: <redacted: 11 bytes>", "+  main: <redacted: 11 bytes>",
		"   steady: <redacted: 13 bytes>", "echo visible", "+    run -x <redacted>", "+    export API_KEY=<redacted>",
		"data.plain was changed", "data.hand was added")
	values, text := s.values(set("2")...)
	noCanary(values, text)
	if len(values.Values) != 5 {
		s.Errorf("a masked change is still one:\n%s", text)
	}

	noCanary(s.values("--set-json", `extraObjects=[{"kind": "Secret", "data": {"x": "Y2FuYXJ5LWV4dHJh"}}]`))

	_, text = s.preview(append(set("2"), chart, "--show-secrets")...)
	expect.Contains(s, text, "+  main: "+base64.StdEncoding.EncodeToString([]byte("canary-pw-2")),
		`"canary-pw-1" -> "canary-pw-2"`)
	_, text = s.preview(append(set("2"), chart, "--show-secrets-decoded")...)
	expect.Contains(s, text, "+  main: canary-pw-2", "+    user=canary-user-2")
}

// testIndirectSecrets checks the masking of secrets that are in no Secret of the manifest, and under no credential's name.
func testIndirectSecrets(s sandbox) {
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
		"charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 1.0.0", "charts/sub/values.yaml",
		"password: canary-default",
		"charts/sub/templates/all.yaml", configMap("sub", "x: {{ .Values.password }}"))
	found, text := s.preview(chart)
	expect.SameItems(s, "objects", actions(found), "added Secret/db", "added Secret/listed", "added ConfigMap/sub")
	expect.Lacks(s, text, "canary", base64.StdEncoding.EncodeToString([]byte("canary")))
	s.wantFailure(s.run("preview", chart, "--set", "innocent=canary-new", "--post-renderer",
		s.file("#!/bin/sh\ncat >&2; exit 1")), "kind: Secret")

	s.upgrade(chart)
	values, _ := s.values("--set", "innocent=canary-new,other=shown")
	expect.SameItems(s, "values", changes(values.Values), `added innocent "<redacted: 10 bytes>"`, `added other "shown"`)
}
