package policy_test

import "testing"

func TestIsSecretName(t *testing.T) {
	set := load(t, `
secrets:
- {key: ['*_code', 'corp.example/*'], except: country_code}
- {key: motto, kind: ConfigMap}`)

	for name, want := range map[string]bool{
		"dbPassword":           true,
		"DB-PASSWORD":          true,
		"SIGNING_KEY2":         true,
		"example.com/token":    true,
		"secrets.example/tier": false,
		"secretName":           false,
		"replicas":             false,

		"doorCode":          true,
		"countryCode":       false,
		"corp.example/Note": true,
		"motto":             false,
	} {
		if got := set.IsSecretName(deployment(), name); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestASecretFieldIncludesWhatIsInsideAndAHarmlessOneDoesNot(t *testing.T) {
	set := load(t, "{secrets: {field: spec.a}, harmless: {field: spec.a}}")

	for path, want := range map[string]struct{ secret, harmless bool }{
		"spec":     {false, false},
		"spec.a":   {true, true},
		"spec.a.b": {true, false},
	} {
		if got := set.IsSecretField(deployment(), pathOf(path)); got != want.secret {
			t.Errorf("%s is secret: got %v", path, got)
		}
		if got := set.IsHarmlessField(deployment(), pathOf(path)); got != want.harmless {
			t.Errorf("%s is harmless: got %v", path, got)
		}
	}
}
