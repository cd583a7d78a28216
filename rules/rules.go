// Package rules reads driftscan's rule language: what to ignore, what is a default, how to name and rank a finding,
// and what is secret. The built-in rules are the YAML files beside this one. docs/rules.md describes the language.
package rules

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
)

// Set is the rules in force for a scan. It is safe for concurrent use.
type Set policy.Set

//go:embed *.yaml
var builtinFiles embed.FS

var builtinRules = sync.OnceValue(func() []*policy.Rule {
	names, _ := fs.Glob(builtinFiles, "*.yaml") // the pattern is well-formed
	var all []*policy.Rule
	for _, name := range names {
		parsed, err := parseFile(builtinFiles.Open, name, true)
		if err != nil {
			panic(err) // every test that uses the rules finds this
		}
		all = append(all, parsed.rules...)
	}
	return all
})

// Builtin returns the built-in rules alone.
func Builtin() *Set { return (*Set)(policy.NewSet(builtinRules(), nil)) }

// Load returns the built-in rules together with those in the given files. An error names the file, line and cause of
// each mistake. Rules that have expired are left out, with a warning.
func Load(paths ...string) (*Set, error) {
	var user file
	var mistakes []error
	for _, path := range paths {
		parsed, err := parseFile(func(name string) (fs.File, error) { return os.Open(name) }, path, false)
		mistakes = append(mistakes, err)
		user.rules = append(user.rules, parsed.rules...)
		user.disabled = append(user.disabled, parsed.disabled...)
	}
	if err := errors.Join(mistakes...); err != nil {
		return nil, err
	}
	return combine(user, time.Now())
}

// Parse is Load for the content of one rule file. Errors, and rules without an id, go by the given name.
func Parse(name string, content []byte) (*Set, error) {
	user, err := parseStream(name, bytes.NewReader(content), false)
	if err != nil {
		return nil, err
	}
	return combine(user, time.Now())
}

// Warnings returns a line for each rule that has expired, or that is still an unedited draft.
func (s *Set) Warnings() []string { return (*policy.Set)(s).Warnings() }

// Digest identifies the rules by what they say, not by how or where it was written.
func (s *Set) Digest() string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode((*policy.Set)(s).All()) // values were checked to be JSON when they were read
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// Entry describes one rule.
type Entry struct {
	// Section is the top-level key that the rule stands under.
	Section string `json:"section"`
	// ID is the rule's own, or else its Origin.
	ID string `json:"id"`
	// Origin is FILE:LINE.
	Origin  string `json:"origin"`
	Builtin bool   `json:"builtin"`
	// Summary is the rule's reason, or a check's title.
	Summary string `json:"summary"`
	Expires string `json:"expires,omitempty"`
	// Severity is set for checks and severity rules, and the other two for checks.
	Severity    report.Severity `json:"severity,omitempty"`
	Description string          `json:"description,omitempty"`
	Help        string          `json:"help,omitempty"`
}

// List describes the rules in force: the user's, then the built-in ones.
func (s *Set) List() []Entry {
	var entries []Entry
	for _, r := range append(slices.Clip((*policy.Set)(s).All()), policy.LastResort()) {
		entries = append(entries, Entry{
			Section: string(r.Section), ID: r.ID, Origin: r.Origin, Builtin: r.Builtin, Summary: r.Reason + r.Check.Title,
			Expires: r.Expires, Severity: r.Severity, Description: r.Check.Description, Help: r.Check.Help,
		})
	}
	// A default with several values is a rule for each.
	return slices.Compact(entries)
}
