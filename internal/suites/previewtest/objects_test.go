package previewtest

import (
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

const plainPod = `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {a: b}}
  template:
    metadata: {labels: {a: b}}
    spec:
      containers:
      - {name: web, image: "web:1", resources: {limits: {cpu: 1000m, memory: 1Gi}}, env: [{name: A, value: a}, {name: B, value: b}]}
`

const respelledPod = `---
# A comment.
kind: Deployment
apiVersion: apps/v1
spec:
  template:
    spec:
      nodeSelector: {}
      tolerations: []
      affinity:
      containers:
      - {resources: {requests: {}, limits: {memory: 1073741824, cpu: 1}}, image: "web:1", name: web, env: [{name: B, value: b}, {name: A, value: a}]}
    metadata: {labels: {a: b}, annotations: {}}
  selector: {matchLabels: {a: b}}
metadata: {name: web, namespace: {{ .Release.Namespace }}}
`

// testObjects checks that a respelled manifest is no change, and how real changes are listed.
func testObjects(s sandbox) {
	rest := configMap("gone", "a: b") + annotated("kept", "helm.sh/resource-policy: keep", "") + configMap("kept-by-hand", "")
	s.upgrade(s.chart(plainPod + rest))
	s.shell("k annotate configmap kept-by-hand helm.sh/resource-policy=keep")
	if found, text := s.preview(s.chart(respelledPod + rest)); found.Changed {
		s.Errorf("noise:\n%s", text)
	}

	chart := s.chart(strings.Replace(respelledPod, "web:1", "web:2", 1) + configMap("new", `text: "\e[31mred"`))
	found, text := s.preview(chart, "--context", "1")
	expect.SameItems(s, "objects", actions(found),
		"changed Deployment/web", "added ConfigMap/new", "removed ConfigMap/gone", "left-behind ConfigMap/kept",
		"left-behind ConfigMap/kept-by-hand")
	deployment := found.Objects[1]
	expect.SameItems(s, "fields", changes(deployment.Fields),
		`changed spec.template.spec.containers[name=web].image "web:1" "web:2"`)
	expect.SameItems(s, "diff", []string{deployment.Diff},
		"@@ -20,3 +20,3 @@\n           value: a\n-        image: web:1\n+        image: web:2\n         name: web\n")
	expect.Lacks(s, text, "\x1b")
	if ran := s.run("preview", chart); ran.Code != 0 {
		s.Errorf("without --detailed-exitcode: %v", ran)
	}

	s.upgrade(chart)
	expect.SameItems(s, "left", strings.Fields(s.shell("k get configmaps -o name")), "configmap/kept", "configmap/kept-by-hand",
		"configmap/new")
}

// testSuppression tries the flags that leave changes out.
func testSuppression(s sandbox) {
	chart := s.chart(configMap("{{ .Values.name }}", `a: "1", b: "2", c: "3", d: "4"`)+
		configMap("text", `script: {{ .Values.script | quote }}, stamp: {{ .Values.stamp | quote }}`)+
		annotated("hook", "helm.sh/hook: pre-upgrade", "x: {{ .Values.hook | quote }}")+
		annotated("probe", "helm.sh/hook: test", "x: {{ randAlpha 9 }}"),
		"values.yaml", "name: first\nscript: \"a\\nb\\n\"\nstamp: one\nhook: one")
	s.upgrade(chart)
	crlf := "--set-json=script=\"a\\r\\nb\\r\\n\""
	for _, c := range []struct{ args, want []string }{
		{nil, nil},
		{[]string{"--include-tests"}, []string{"changed ConfigMap/probe"}},
		{[]string{"--set=hook=two"}, []string{"changed ConfigMap/hook"}},
		{[]string{"--set=hook=two", "--no-hooks"}, nil},
		{[]string{"--set=stamp=two,name=second", "--suppress=ConfigMap"}, nil},
		{[]string{"--set=stamp=two", "--suppress=Secret"}, []string{"changed ConfigMap/text"}},
		{[]string{"--set=stamp=two", `--suppress-output-line-regex=^\s+stamp:`}, nil},
		{[]string{crlf}, []string{"changed ConfigMap/text"}},
		{[]string{crlf, "--strip-trailing-cr"}, nil},
		{[]string{"--set=name=second", "--find-renames=0.5"}, []string{"renamed ConfigMap/second"}},
		{[]string{"--set=name=second", "--find-renames=0.1"}, []string{"added ConfigMap/second", "removed ConfigMap/first"}},
	} {
		found, _ := s.preview(append(c.args, chart)...)
		expect.SameItems(s, strings.Join(c.args, " "), actions(found), c.want...)
		if found.Changed != (c.want != nil) {
			s.Errorf("%v: changed is %v", c.args, found.Changed)
		}
	}

	found, _ := s.preview(chart, "--set=stamp=two,script=other", "--suppress-output-line-regex=stamp")
	expect.SameItems(s, "fields", changes(found.Objects[0].Fields), `changed data.script "a\nb\n" "other"`)
	expect.Lacks(s, found.Objects[0].Diff, "stamp")
}

// testErrors checks that each bad input gives one line that names the cause and shows no secret.
func testErrors(s sandbox) {
	good := s.chart(configMap("a", ""))
	for cause, args := range map[string][]string{
		"objects.yaml:1:3): password: must be set": {
			s.chart(`{{ required "password: must be set" .Values.password }}`),
		},
		"too weak: <redacted>": {
			s.chart(`{{ fail (print "too weak: " .Values.password) }}`), "--set", "password=canary",
		},
		`function "nope" not defined`:                       {s.chart(`{{ nope }}`)},
		"YAML parse error on app/templates/objects.":        {s.chart("a: b: c")},
		"file: error converting YAML to JSON: yaml: line 2": {good, "-f", s.file("a: 1\nb: c: d")},
		"objects.yaml: error converting YAML": {
			s.chart("a: {{ .Values.password }}"), "--set", "password=*canary",
		},
		"unknown anchor":                          {good, "-f", s.file("password: *canary")},
		"invalid map key":                         {good, "-f", s.file("password: {{ canary }}")},
		"--set-json data: it is neither key=json": {good, "--set-json", "password=canary"},
		"has no value":                            {good, "--set", "password=a,canary"},
		"no such file":                            {good, "-f", "absent.yaml"},
		`path "./absent" not found`:               {"./absent"},
		"does not match pattern": {
			s.chart("", "values.schema.json", `{"properties": {"token": {"pattern": "^x"}}}`), "--set", "token=canary",
		},
		"requires kubeVersion <1.0.0": {
			s.chart("", "Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0, kubeVersion: <1.0.0}"),
		},
		"helm dependency build": {
			s.chart("", "Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: sub}]}"),
		},
		"the post-renderer failed":     {good, "--post-renderer", "false"},
		"--suppress-output-line-regex": {good, "--suppress-output-line-regex", "("},
		"text or json":                 {good, "-o", "sarif"},
	} {
		s.wantFailure(s.run("preview", args...), cause)
	}

	s.wantFailure(testcluster.Run(s, testcluster.Driftscan(s, "", "preview", "web", good)), "found no kubeconfig")
}

// testRights previews as a user who may read the namespace's Secrets and ConfigMaps, and no ServiceAccount.
func testRights(s sandbox) {
	s.upgrade(s.chart(configMap("a", "x: one")))
	user := s.cluster.User(s, "tenant", testcluster.Grant{Namespace: s.namespace, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{""}, Resources: []string{"secrets", "configmaps"}, Verbs: []string{"get", "list"}},
	}})
	run := func(namespace, template string) testcluster.Result {
		return testcluster.Run(s, testcluster.Driftscan(s, user, "preview", "web", s.chart(template), "-n", namespace))
	}
	if ran := run(s.namespace, configMap("a", "x: two")); ran.Code != 0 {
		s.Errorf("%v\n%s", ran, ran.Stdout)
	}

	ran := run(s.namespace, configMap("a", "x: two")+account)
	expect.Contains(s, ran.Stdout, "+  x: two", "grant get on serviceaccounts", "The preview is incomplete.")
	if ran.Code != 3 {
		s.Error(ran)
	}

	s.wantFailure(run("default", account), "grant list on secrets")
}
