package adopt

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

const (
	topTemplate      = "app/templates/web.yaml"
	subchartTemplate = "app/charts/db/templates/web.yaml"
)

// drift is an edit to a Deployment called web, in a chart that has the subchart db.
type drift struct {
	// values are the chart's, and rendered and live the fields of the object, all in YAML.
	values, rendered, live string
	// template is the text of the object's template, which is the subchart's if inSubchart is set.
	template   string
	inSubchart bool
}

// guesses returns the guesses for the drift, each in the form "path=JSON path=JSON".
func (d drift) guesses(t *testing.T) []string {
	t.Helper()
	drifted := renderedObject{
		Resource: report.Resource{Kind: "Deployment", Name: "web", Template: topTemplate},
		Fields:   parse(t, d.rendered),
	}
	if d.inSubchart {
		drifted.Resource.Template = subchartTemplate
	}
	templates := map[string][]byte{topTemplate: nil, subchartTemplate: nil}
	templates[drifted.Resource.Template] = []byte(d.template)
	changes := diff.Differ{}.Compare(parse(t, d.rendered), parse(t, d.live))

	var described []string
	for _, guess := range newKeyIndex(parse(t, d.values), templates).Guesses(drifted, changes) {
		var settings []string
		for _, setting := range guess.Settings {
			settings = append(settings, fmt.Sprintf("%s=%s", setting.Path, object.JSON(setting.Value)))
		}
		described = append(described, strings.Join(settings, " "))
	}
	return described
}

func parse(t *testing.T, text string) values.Table {
	t.Helper()
	var table values.Table
	if err := yaml.Unmarshal([]byte(text), &table); err != nil {
		t.Fatalf("bad YAML %q: %v", text, err)
	}
	return values.Plain(table)
}

func TestTheFirstGuess(t *testing.T) {
	tests := []struct {
		name  string
		drift drift
		want  string
	}{
		{
			"a key with a similar name",
			drift{values: "{minReady: 1, replicaCount: 1}", rendered: "replicas: 1", live: "replicas: 3"},
			"replicaCount=3",
		},
		{
			"the key of the object's own section",
			drift{values: "{api: {replicas: 1}, web: {replicas: 1}}", rendered: "replicas: 1", live: "replicas: 3"},
			"web.replicas=3",
		},
		{
			"the top chart's key for its own object",
			drift{values: "{db: {replicas: 1}, replicas: 1}", rendered: "replicas: 1", live: "replicas: 3"},
			"replicas=3",
		},
		{
			"the subchart's key for its object",
			drift{values: "{db: {replicas: 1}, replicas: 1}", rendered: "replicas: 1", live: "replicas: 3", inSubchart: true},
			"db.replicas=3",
		},
		{
			"a global and not its copy",
			drift{values: "{global: {dns: a}, db: {global: {dns: a}}}", rendered: "dns: a", live: "dns: b", inSubchart: true},
			`global.dns="b"`,
		},
		{
			"a key that only the template mentions",
			drift{values: "{}", template: "{{ .Values.priorityClassName }}", rendered: "{}", live: "priorityClassName: high"},
			`priorityClassName="high"`,
		},
		{
			"a variable by its name",
			drift{
				values:   "{logLevel: '', mode: ''}",
				rendered: "env: [{name: LOG_LEVEL, value: info}]",
				live:     "env: [{name: LOG_LEVEL, value: debug}]",
			},
			`logLevel="debug"`,
		},
		{
			"a part of a string",
			drift{values: "host: one.example", rendered: "url: http://one.example/a", live: "url: http://two.example/a"},
			`host="two.example"`,
		},
		{
			"an image's tag that is empty",
			drift{values: "image: {repository: nginx, tag: ''}", rendered: "image: nginx:2.19", live: "image: nginx:2.20"},
			`image.tag="2.20"`,
		},
		{
			"all parts of an image",
			drift{
				values:   "image: {registry: one.example, repository: shop/web, tag: a}",
				rendered: "image: one.example/shop/web:a",
				live:     "image: two.example:5000/web:b",
			},
			`image.registry="two.example:5000" image.repository="web" image.tag="b"`,
		},
		{
			"a flag by its name",
			drift{values: "{maxConnections: 0}", rendered: "args: [serve]", live: "args: [serve, --max-connections=5]"},
			"maxConnections=5",
		},
		{
			"a list without the template's own items",
			drift{values: "extraArgs: [-a]", rendered: "args: [serve, -a]", live: "args: [serve, -a, -b]"},
			`extraArgs=["-a","-b"]`,
		},
		{
			"a map that is copied",
			drift{values: "nodeSelector: {a: b}", rendered: "nodeSelector: {a: b}", live: "nodeSelector: {a: b, c: d}"},
			`nodeSelector={"a":"b","c":"d"}`,
		},
		{
			"a map that is given as text",
			drift{values: `nodeSelector: "a: b"`, rendered: "nodeSelector: {a: b}", live: "nodeSelector: {a: b, c: d}"},
			`nodeSelector="a: b\nc: d\n"`,
		},
		{
			"variables that are given as a map",
			drift{
				values:   "env: {A: one}",
				rendered: "env: [{name: A, value: one}]",
				live:     "env: [{name: A, value: one}, {name: B, value: two}]",
			},
			`env={"A":"one","B":"two"}`,
		},
		{
			"a key of an embedded document",
			drift{values: "config: {a: 1}", rendered: `file: '{"a": 1}'`, live: `file: '{"a": 1, "b": true}'`},
			`config={"a":1,"b":true}`,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got := test.drift.guesses(t)
			if len(got) == 0 || got[0] != test.want {
				t.Errorf("got %q, want %s first", got, test.want)
			}
			if distinct := slices.Compact(slices.Sorted(slices.Values(got))); len(distinct) != len(got) {
				t.Errorf("a guess is repeated in %q", got)
			}
		})
	}
}

func TestLaterGuesses(t *testing.T) {
	tests := []struct {
		name  string
		drift drift
		want  string
	}{
		{
			"a large number as a string",
			drift{values: "maxBytes: 1", rendered: "maxBytes: 1", live: "maxBytes: 2000000"},
			`maxBytes="2000000"`,
		},
		{
			"a boolean that switches a field off",
			drift{values: "probe: {enabled: true}", rendered: "livenessProbe: {port: 80}", live: "{}"},
			"probe.enabled=false",
		},
	}
	for _, test := range tests {
		if got := test.drift.guesses(t); !slices.Contains(got, test.want) {
			t.Errorf("%s: got %q, want %s among them", test.name, got, test.want)
		}
	}
}

func TestAnUnrelatedKeyIsNotGuessed(t *testing.T) {
	unrelated := drift{values: "{color: blue, debug: true}", rendered: "replicas: 1", live: "replicas: 3"}
	if got := unrelated.guesses(t); len(got) > 0 {
		t.Errorf("got %q", got)
	}
}

// The reference "nginx:" is what `kubectl set image web=nginx:$TAG` leaves if TAG is empty.
func TestAnImageWithTheSamePartsGivesNoEmptyGuess(t *testing.T) {
	emptyTag := drift{values: "image: {repository: nginx}", rendered: "image: nginx", live: "image: 'nginx:'"}
	if got := emptyTag.guesses(t); slices.Contains(got, "") {
		t.Errorf("a guess has no settings: %q", got)
	}
}

func TestSplitWords(t *testing.T) {
	for name, want := range map[string]string{
		"podAnnotations":   "pod annotation",
		"LOG_LEVEL":        "log level",
		"extraEnvVars":     "env",
		"ingressClass":     "ingress class",
		"dns":              "dns",
		"svc.service-port": "service port",
	} {
		if got := strings.Join(splitWords(name), " "); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestAValueTakesTheOldTypeIfThatLosesNothing(t *testing.T) {
	tests := []struct{ old, value, want any }{
		{old: int64(1), value: "3", want: int64(3)},
		{old: 1.5, value: "2.20", want: "2.20"},
		{old: false, value: "true", want: true},
		{old: false, value: "yes", want: "yes"},
		{old: "1", value: int64(3), want: "3"},
		{old: "", value: int64(3), want: int64(3)},
	}
	for _, test := range tests {
		if got := withTypeOf(test.old, test.value); got != test.want {
			t.Errorf("%#v in place of %#v: got %#v, want %#v", test.value, test.old, got, test.want)
		}
	}
}
