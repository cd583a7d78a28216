package plan

import (
	"slices"
	"testing"

	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

func TestEachOperationRunsItsOwnHooks(t *testing.T) {
	events := []string{
		"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-delete", "post-delete", "pre-rollback", "test",
	}
	deployed := &helmstore.Revision{}

	for _, c := range []struct {
		op   Operation
		want []string
	}{
		{Operation{}, []string{"pre-install", "post-install"}},
		{Operation{Current: deployed}, []string{"pre-upgrade", "post-upgrade"}},
		{Operation{Current: deployed, Uninstall: true}, []string{"pre-delete", "post-delete"}},
	} {
		got := slices.DeleteFunc(slices.Clone(events), func(event string) bool {
			return c.op.skipsHook(&plannedObject{hookEvents: []string{event}})
		})
		if !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAHookIsLeftOutAsATestOnlyIfItIsNothingElse(t *testing.T) {
	if filter := (Filter{}); !filter.excludesHook([]string{"test"}) || filter.excludesHook([]string{"test", "post-upgrade"}) {
		t.Error("want a test left out, and a test that also follows an upgrade kept")
	}
}
