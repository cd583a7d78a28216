package field

import (
	"reflect"
	"slices"
	"testing"
	"unicode/utf8"
)

// port has every kind of step: plain keys, items with one and two keys, a repeated item, and a key that needs quotes.
var port = Path{
	{Key: "spec"},
	{Key: "containers"},
	{IsItem: true, Index: 1, Selector: []Term{{"name", "web"}}},
	{Key: "ports"},
	{IsItem: true, Index: 2, Selector: []Term{{"port", "53"}, {"protocol", "UDP"}}, Repeat: 1},
	{Key: "a.b/c~"},
}

func TestStringUsesKeysAndPointerUsesIndexes(t *testing.T) {
	if got := port.String(); got != `spec.containers[name=web].ports[port=53,protocol=UDP,#2]["a.b/c~"]` {
		t.Error(got)
	}
	if got := port.Pointer(); got != "/spec/containers/1/ports/2/a.b~1c~0" {
		t.Error(got)
	}
}

func TestAPrintedPathCanBeReadAgain(t *testing.T) {
	if got := Reread(port.String(), port.Pointer()); !reflect.DeepEqual(got, port) {
		t.Errorf("got %#v", got)
	}
}

func TestAPrintedPathTellsWhatLiesInsideIt(t *testing.T) {
	for _, c := range []struct {
		outer, inner string
		want         bool
	}{
		{"values", `values["a.b"].c`, true},
		{"spec.rules[2]", "spec.rules[2].verbs", true},
		{"env[name=A]", "env[name=A].value", true},
		{"not a path", "not a path", true},
		{"spec.rule", "spec.rules", false},
		{"spec.rules[2]", "spec.rules[0].verbs", false},
		{"env[name=A]", "env[name=A,#2].value", false},
		{"env[0]", "env[name=A].value", false},
		{"not a path", "not another", false},
	} {
		if got := Parse(c.outer).Contains(Parse(c.inner)); got != c.want {
			t.Errorf("%s in %s: got %t", c.inner, c.outer, got)
		}
	}
}

func TestAPointersNumbersAreItems(t *testing.T) {
	want := Path{{Key: "a/b"}, {Key: "2", IsItem: true}, {Key: "c"}, {Key: "-", IsItem: true}}
	if got := ParsePointer("/a~1b/2/c/-"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
}

// Stored checksums hash this text.
func TestAPlaceHasNoPositions(t *testing.T) {
	if got := Parse(`rules[2].env[name=A,#2]["[3]"]`).Place(); got != `rules].env[name=A]["[3]"]` {
		t.Error(got)
	}
}

func TestOnlyWhatIsUnknownOfAKeyBecomesAWildcard(t *testing.T) {
	if got := Parse(`env[name="?*"]["*.?-??"]`).PatternText("?"); got != `env[name="?\*"]["\*.*-*"]` {
		t.Error(got)
	}
}

func TestPatterns(t *testing.T) {
	const (
		no      = "does not match"
		around  = "covers"
		exactly = "matches exactly"
	)
	for source, want := range map[string]string{
		port.String():                  exactly,
		port.Pointer():                 exactly,
		`**["a.b/*"]`:                  exactly,
		"/spec/**/2/a.*":               exactly,
		"spec.*.*.*.*.*":               exactly,
		"spec.**":                      exactly,
		".spec.containers":             around,
		"**.ports[port=53]":            around,
		"**.{ports,env}[*]":            around,
		"spec.containers[1]":           around,
		"spec.cont*[name=w*]":          around,
		"**.ports[port=53,#1]":         no,
		"spec.containers[name=db]":     no,
		"spec.containers[0]":           no,
		"spec.container":               no,
		"containers":                   no,
		"spec[*]":                      no,
		port.String() + ".deeper":      no,
		"**.ports[port=53,protocol=T]": no,
	} {
		patterns := MustParse(source)
		got := no
		if patterns.Match(port) {
			got = exactly
		} else if patterns.Cover(port) {
			got = around
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestAnExtendedPatternIsThatOfTheJoinedText(t *testing.T) {
	for _, c := range []struct{ parent, relative, joined string }{
		{"spec", "containers[*].ports[*].*", "spec.containers[*].ports[*].*"},
		{"**.ports[port=53]", `["a.b/c~"]`, `**.ports[port=53].["a.b/c~"]`},
		{"/spec/containers", "1/ports/2/a.*", "/spec/containers/1/ports/2/a.*"},
	} {
		extended, err := MustParse(c.parent)[0].Extend(c.relative)
		if err != nil || extended.String() != c.joined || !(Patterns{extended}).Match(port) {
			t.Errorf("%s with %s: got %s, %v", c.parent, c.relative, extended, err)
		}
	}

	_, got := MustParse("spec")[0].Extend(".replicas")
	_, want := ParsePattern("spec..replicas")
	if got == nil || got.Error() != want.Error() {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestContains(t *testing.T) {
	item := func(step Step) Path {
		step.IsItem = true
		return Keys("spec", "containers").With(step)
	}
	web := []Term{{"name", "web"}}

	for name, c := range map[string]struct {
		outer Path
		want  bool
	}{
		"itself":                         {port, true},
		"the whole object":               {nil, true},
		"a parent":                       {Keys("spec"), true},
		"another field":                  {Keys("status"), false},
		"a child":                        {port.With(Step{Key: "deeper"}), false},
		"the same keys at another index": {item(Step{Selector: web, DeclaredIndex: 7}), true},
		"a repeat of the same keys":      {item(Step{Selector: web, Repeat: 1}), false},
		"other keys":                     {item(Step{Selector: []Term{{"name", "db"}}}), false},
		"no keys, the same index":        {item(Step{}), true},
		"no keys, another index":         {item(Step{DeclaredIndex: 7}), false},
	} {
		if got := c.outer.Contains(port); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestLookupFindsWhatWalkVisits(t *testing.T) {
	object := map[string]any{"b": []any{"x", nil}, "a": map[string]any{"": true}}

	var visited []string
	Path{}.Walk(object, func(path Path, value any) {
		visited = append(visited, path.Pointer())
		if got, found := path.Lookup(object); !found || !reflect.DeepEqual(got, value) {
			t.Errorf("%s: got %v, want %v", path, got, value)
		}
	})
	if !slices.Equal(visited, []string{"/a", "/a/", "/b", "/b/0", "/b/1"}) {
		t.Errorf("visited %q", visited)
	}

	for _, absent := range []Path{Keys("c"), Keys("b", "0"), Keys("a").With(Item(0, nil)), Keys("b").With(Item(2, nil))} {
		if got, found := absent.Lookup(object); found {
			t.Errorf("%s: found %v", absent, got)
		}
	}
}

func TestBadPatternsAreRefused(t *testing.T) {
	for _, source := range []string{
		"", "spec..replicas", "spec.", "ports[", "ports[]", "ports[web]", `a["b]`, "a b", "/", "/a//b", "a.{b",
	} {
		if _, err := ParsePattern(source); err == nil {
			t.Errorf("%q was accepted", source)
		}
	}
}

func TestAListSplitsOnlyOutsideBrackets(t *testing.T) {
	got := SplitList("spec.replicas, ports[port=1,protocol=TCP]\ndata[\"a, b\"],spec.{a,b}")
	want := []string{"spec.replicas", "ports[port=1,protocol=TCP]", `data["a, b"]`, "spec.{a,b}"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzWhatIsPrintedMatchesItself(f *testing.F) {
	f.Add("a.b", `odd"],name`)
	f.Fuzz(func(t *testing.T, key, name string) {
		_, _ = ParsePattern(key) // must not panic

		path := Path{{Key: key}, {IsItem: true, Selector: []Term{{"name", name}}}, {Key: name}}
		if read := Parse(path.String()); !read.Contains(path) || read.String() != path.String() {
			t.Errorf("%s is read as %#v", path, read)
		}

		pattern, err := ParsePattern(path.String())
		if !utf8.ValidString(key) || !utf8.ValidString(name) {
			return
		}
		if err != nil || !(Patterns{pattern}).Match(path) {
			t.Errorf("%s does not match itself: %v", path, err)
		}
	})
}
