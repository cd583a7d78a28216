package diff

import (
	"testing"

	"github.com/driftscan/driftscan/rules"
)

// What each default computes is tested against the real server, in internal/suites/e2e.
func TestRulesAndCodeNameTheSameComputedDefaults(t *testing.T) {
	named := map[string]bool{}
	for _, rule := range rules.Builtin().All() {
		named[rule.Computed] = true
		if rule.Computed != "" && computed[rule.Computed] == nil {
			t.Errorf("rule %s names %q, which does not exist", rule.ID, rule.Computed)
		}
	}

	for name := range computed {
		if !named[name] {
			t.Errorf("no rule names %q", name)
		}
	}
}
