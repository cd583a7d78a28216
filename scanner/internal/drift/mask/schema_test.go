package mask

import (
	"reflect"
	"testing"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
)

func TestASchemaShowsAllButACredentialsDefault(t *testing.T) {
	definition := func(fallback string) map[string]any {
		password := map[string]any{"type": "string", "default": fallback}
		return map[string]any{"spec": map[string]any{"properties": map[string]any{"password": password}}}
	}
	view := newMasker().Object(&policy.Object{Resource: report.Resource{Kind: "CustomResourceDefinition"}}, nil, nil)
	if got, _ := view.Value(nil, nil, definition("canary")); !reflect.DeepEqual(got, definition("<redacted: 6 bytes>")) {
		t.Errorf("got %v", got)
	}
}
