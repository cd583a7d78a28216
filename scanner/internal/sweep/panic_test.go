package sweep

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// panickingSource panics at the first list of autoscalers, which the comparison of one of the demo's objects asks for.
type panickingSource struct {
	source.Source
	hasPanicked *atomic.Bool
}

func (s panickingSource) List(ctx context.Context, resource source.Resource, query source.Query, page func([][]byte)) error {
	if resource.Kind == source.Autoscalers.Kind && query.Selector == "" && !s.hasPanicked.Swap(true) {
		panic("canary")
	}
	return s.Source.List(ctx, resource, query, page)
}

func TestAPanicInOneComparisonCostsOnlyThatRelease(t *testing.T) {
	files, err := source.OpenSaved(t.Context(), "../../../testdata/demo")
	if err != nil {
		t.Fatal(err)
	}
	scan := func(from source.Source) *report.Report {
		config := newConfig(from)
		config.Frozen = true
		return run(t, config)
	}

	whole := scan(files)
	broken := scan(panickingSource{files, new(atomic.Bool)})
	if len(broken.Errors) != 1 || broken.Errors[0].Code != report.CodeInternal || broken.Complete {
		t.Fatalf("got the errors %+v", broken.Errors)
	}

	message := broken.Errors[0].Message
	if strings.Contains(message, "canary") || !strings.Contains(message, "panickingSource.List") {
		t.Errorf("the message should name the place and not the value: %s", message)
	}
	if whole.Summary.BySeverity != broken.Summary.BySeverity || whole.Summary.Findings == 0 {
		t.Errorf("the other releases have %+v, not %+v", broken.Summary, whole.Summary)
	}
}
