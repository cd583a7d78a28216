package text_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
	"github.com/driftscan/driftscan/report/text"
)

func TestOneCauseIsOneError(t *testing.T) {
	r := scenario.Scan("prod")
	for i := range 600 {
		release := scenario.Release("prod", "shop", fmt.Sprint("app-", i))
		object := report.Resource{APIVersion: "v1", Kind: "Service", Namespace: "shop", Name: release.Name}
		r.Releases = append(r.Releases, release)
		r.Errors = append(r.Errors, report.Error{
			Code: report.CodeUnavailable, Cluster: "prod", Release: new(release.Ref()), Resource: &object,
			Message: object.String() + " was not checked: could not list services.",
		})
	}
	r.Errors[7].Message = "Service shop/app-7 was not checked: it has another cause."
	r.Settle()

	var out strings.Builder
	if err := text.Write(&out, r, text.Options{}); err != nil {
		t.Fatal(err)
	}

	for _, part := range []string{
		"599 objects of 599 releases could not be checked: could not list services.",
		"and 596 more",
		"another cause",
		"; 2 errors",
	} {
		if strings.Count(out.String(), part) != 1 {
			t.Errorf("%q is not once in:\n%.2000s", part, out.String())
		}
	}
}

func TestInfoIsFoldedIntoALineForEachAuthor(t *testing.T) {
	r := scenario.Scan("prod", "a", "b", "c", "d")
	for i := range 400 {
		f := scenario.Edit(r.Releases[i%4], report.Info, fmt.Sprint("metadata.labels.note", i))
		f.Cause = report.CauseController
		f.ChangedBy.Manager = fmt.Sprint("operator-", i%2)
		r.Findings = append(r.Findings, f)
	}
	r.Findings = append(r.Findings, scenario.Edit(r.Releases[0], report.Low, "metadata.labels.team"))
	r.Settle()

	for showInfo, want := range map[bool]map[string]int{
		false: {
			"Scanned 2026-": 1,
			"operator-0: 200 findings in shop/a, shop/c": 1,
			"operator-1":  1,
			"labels.note": 0,
			"labels.team": 1,
		},
		true: {"labels.note": 400, "200 findings": 0},
	} {
		var out strings.Builder
		if err := text.Write(&out, r, text.Options{ShowInfo: showInfo}); err != nil {
			t.Fatal(err)
		}

		for part, count := range want {
			if got := strings.Count(out.String(), part); got != count {
				t.Errorf("%q stands %d times, not %d, in:\n%.2000s", part, got, count, out.String())
			}
		}
	}
}
