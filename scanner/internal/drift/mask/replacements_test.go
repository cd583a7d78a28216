package mask

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
)

func TestWhatReplacesAKnownSecretIsHidden(t *testing.T) {
	for _, c := range []struct{ declared, live, want string }{
		{"a: purple elephant", "a: orange tiger", "map[a:<redacted>]"},
		{"a: purple elephant", "a: purple elephant song", "map[a:<redacted>]"},
		{"a: 'say purple elephant; wait'", "a: 'say orange tiger; wait'", "map[a:say <redacted>; wait]"},
		{"a: 'say purple elephant; wait'", "a: 'say purple elephant; stop'", "map[a:say <redacted>; stop]"},
		{`a: "size = 1\nmotto = purple elephant\n"`, `a: "size = 2\nmotto = orange tiger\n"`, "map[a:size = 2 motto = <redacted>]"},
		{"env: [{name: A, value: purple elephant}]", "env: [{name: B, value: plain}, {name: A, value: orange tiger}]",
			"map[env:[map[name:B value:plain] map[name:A value:<redacted>]]]"},
		{"a: [first, purple elephant]", "a: [added, first, purple elephant]", "map[a:[added first <redacted>]]"},
		{"a: postgres is ready", "a: nothing works", "map[a:nothing works]"},
		{"image: 'postgres:15'", "image: 'other/miner:15'", "map[image:other/miner:15]"},
		{"a: green giraffe", "a: orange tiger", "map[a:orange tiger]"},
	} {
		masker := newMasker()
		masker.Learn(func(known *Known) { known.AddSecretValues([]any{"purple elephant", "postgres"}) })
		live := parseValues(t, c.live)
		view := masker.Object(&policy.Object{Resource: report.Resource{Kind: "Cache"}}, nil, live, parseValues(t, c.declared))

		shown, _ := view.Value(live, nil, live)
		if got := strings.NewReplacer("\n]", "]", "\n", " ").Replace(fmt.Sprint(shown)); got != c.want {
			t.Errorf("%s, then %s: got %s, want %s", c.declared, c.live, got, c.want)
		}
	}
}
