package preview_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/scanner/internal/fixture"
	"github.com/driftscan/driftscan/scanner/preview"
)

// TestASecretIsHiddenWhereverItIsKnownFrom puts a Secret's value into a ConfigMap. The value is an ordinary word, so only
// that Secret can give it away.
func TestASecretIsHiddenWhereverItIsKnownFrom(t *testing.T) {
	const value = "thunderstorm"
	login := secret("data: {password: " + base64.StdEncoding.EncodeToString([]byte(value)) + "}")
	other := secret("data: {password: b3RoZXI=}")
	copied := settings("weather: " + value)

	for name, c := range map[string]struct {
		history
		isShown bool
	}{
		"no Secret has it": {history{chart: documents{copied, other}}, true},
		"the new chart":    {history{chart: documents{copied, login}}, false},
		"the release":      {history{deployed: documents{login}, deleted: documents{login}, chart: documents{copied}}, false},
		"the live Secret":  {history{edited: documents{login}, chart: documents{copied, other}}, false},
		"a hook that is not shown": {
			history{chart: documents{copied, with(login, runOn("pre-install"))}, options: preview.Options{NoHooks: true}}, false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			output := string(fixture.Encode(t, c.preview(t)))
			if !strings.Contains(output, "weather") || strings.Contains(output, value) != c.isShown {
				t.Errorf("want the key, and its value shown: %t; got %s", c.isShown, output)
			}
		})
	}
}
