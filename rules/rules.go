package rules

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/driftscan/driftscan/internal/policy"
)

// Set is the rules in force for a scan. It is safe for concurrent use. These of its methods are for other programs:
//
//	List() []Entry                            describes the rules: the user's, and then the built-in ones
//	Warnings() []string                       has a line for each rule that has expired, or is an unedited draft
//	IgnoreStale(r *report.Report, list bool)  applies the ignore rules to the findings that a baseline has added to r;
//	                                          with list, those that match move to r.Ignored and are not only counted
type Set = policy.Set

// Entry describes one rule, as `driftscan rules list -o json` does: by its Section, ID, Origin, Summary and more.
type Entry = policy.Entry

// Load returns the rules in the given files together with the built-in ones. An error names the file, line and cause of
// each mistake. Rules that have expired are left out, with a warning.
func Load(paths ...string) (*Set, error) {
	open := func(path string) (fs.File, error) { return os.Open(path) }

	var user ruleFile
	var mistakes []error
	for _, path := range paths {
		parsed, err := parseFile(open, path, fromUser)
		mistakes = append(mistakes, err)
		user.rules = append(user.rules, parsed.rules...)
		user.disabled = append(user.disabled, parsed.disabled...)
	}
	if err := errors.Join(mistakes...); err != nil {
		return nil, err
	}

	return combine(user, time.Now())
}

// Parse is like [Load], for the content of one rule file. name stands for the file in errors, and in the ids of rules
// that have none of their own.
func Parse(name string, content []byte) (*Set, error) {
	user, err := parseStream(name, bytes.NewReader(content), fromUser)
	if err != nil {
		return nil, err
	}
	return combine(user, time.Now())
}
