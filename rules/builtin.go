package rules

import (
	"embed"
	"io/fs"
	"sync"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/internal/rewritten"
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

	for _, rule := range all {
		if rule.ID == rewritten.ID {
			rule.Check.Title = rewritten.Title
			rule.Check.Description = rewritten.Description
			rule.Check.Help = rewritten.Help
		}
	}
	return all
})

// Builtin returns the built-in rules alone.
func Builtin() *Set {
	return (*Set)(policy.NewSet(builtinRules(), nil))
}
