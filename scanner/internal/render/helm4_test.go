package render

import (
	"fmt"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart"
)

// These tests cover what Helm 4.3 added, going by its source. internal/suites/previewtest compares the rest with a real
// Helm 4.2.

// renderAsHelm4 returns the JSON of what one template renders, and the warnings.
func renderAsHelm4(t *testing.T, template, deployed string) (rendered string, warnings []string, err error) {
	t.Helper()
	c := &chart.Chart{
		Metadata:  &chart.Metadata{Name: "app"},
		Templates: []*chart.File{{Name: "templates/all.yaml", Data: []byte(template)}},
	}
	if err := AsHelm4(c); err != nil {
		t.Fatal(err)
	}

	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	job := Job{Chart: c, Given: map[string]any{"seconds": 90.0}, Helm4: &Helm4{Deployed: deployed, Warn: warn}}

	objects, _, err := job.Run(NewCluster(t.Context(), nil, nil))
	for _, o := range objects {
		rendered += string(o.JSON)
	}
	return rendered, warnings, err
}

// configMap is a ConfigMap up to the value of its one key.
const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  x: "

func TestDurationFunctions(t *testing.T) {
	for action, want := range map[string]string{
		`durationSeconds "1m30s"`:                         "90",
		`.Values.seconds | durationMinutes`:               "1.5",
		`durationMilliseconds " 2.5 "`:                    "2500",
		`durationDays (mustToDuration 43200)`:             "0.5",
		`durationWeeks "336h"`:                            "2",
		`durationRoundTo "95s" "1m"`:                      "2m0s",
		`"1m" | durationTruncateTo "95s"`:                 "1m0s",
		`durationTruncateTo "95s" "no unit"`:              "1m35s",
		`durationHours "soon"`:                            "0",
		`durationSeconds .Values.absent`:                  "0",
		`(mustToDuration "2h").Minutes`:                   "120",
		`print "durationSeconds" (durationNanoseconds 1)`: "durationSeconds1000000000",
	} {
		rendered, _, err := renderAsHelm4(t, configMap+`"{{ `+action+` }}"`, "")
		if err != nil || !strings.Contains(rendered, `"x":"`+want+`"`) {
			t.Errorf("%s: want %s, got %s, %v", action, want, rendered, err)
		}
	}
}

func TestARewrittenCallFailsInItsOwnLine(t *testing.T) {
	_, _, err := renderAsHelm4(t, "\n\n{{ mustToDuration 1e300 }}", "")
	if err == nil || !strings.Contains(err.Error(), "all.yaml:3") {
		t.Errorf("want an error on line 3, got %v", err)
	}
}

func TestTheEndOfADocumentInsideAFile(t *testing.T) {
	const source = "---\n# Source: app/templates/all.yaml\n"
	for name, c := range map[string]struct {
		deployed, want string
		warnings       int
	}{
		"stored by 4.2.0": {source + "a: b\n" + source + "a: b\n\n", `"x":"text\n"`, 0},
		"stored by 4.3":   {source + "a: b\n\n" + source + "a: b\n\n", `"x":"text  \n"`, 0},
		"not stored":      {"", `"x":"text  \n"`, 1},
	} {
		rendered, warnings, err := renderAsHelm4(t, configMap+"|\n    text  \n---\n"+configMap+"last\n", c.deployed)
		if err != nil || !strings.Contains(rendered, c.want) || len(warnings) != c.warnings {
			t.Errorf("%s: got %s, %q, %v", name, rendered, warnings, err)
		}
	}
}
