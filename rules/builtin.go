package rules

import (
	"embed"
	"io/fs"
	"sync"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
)

//go:embed *.yaml
var builtinFiles embed.FS

// builtinRules returns the rules of the embedded files, in the order of the files' names. All sets share them.
var builtinRules = sync.OnceValue(func() []*policy.Rule {
	names, _ := fs.Glob(builtinFiles, "*.yaml") // the pattern is well-formed

	var all []*policy.Rule
	for _, name := range names {
		parsed, err := parseFile(builtinFiles.Open, name, fromBuiltin)
		if err != nil {
			panic(err) // every test that uses the rules finds this
		}
		all = append(all, parsed.rules...)
	}

	rewritten := report.RewrittenCheck()
	for _, rule := range all {
		if rule.ID == rewritten.ID {
			rule.Check = rewritten
		}
	}
	return all
})

// Builtin returns the built-in rules alone.
func Builtin() *Set {
	return policy.NewSet(builtinRules(), nil)
}
