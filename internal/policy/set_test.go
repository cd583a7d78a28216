package policy_test

import "testing"

func TestFieldManagers(t *testing.T) {
	set := load(t, "{appliers: our-deployer, tools: 'ops-cli*'}")

	for manager, want := range map[string]struct{ applier, tool bool }{
		"helm":                    {applier: true},
		"our-deployer":            {applier: true},
		"kubectl-edit":            {tool: true},
		"ops-cli-v2":              {tool: true},
		"kube-controller-manager": {},
	} {
		if set.IsApplier(manager) != want.applier || set.IsTool(manager) != want.tool {
			t.Errorf("%s: want %+v", manager, want)
		}
	}
}
