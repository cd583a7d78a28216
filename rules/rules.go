package rules

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/driftscan/driftscan/internal/policy"
)

// Set is the rules in force for a scan. It is safe for concurrent use.
type Set policy.Set

// asPolicy returns the same set with the methods that apply rules, which are no part of the public API.
func (s *Set) asPolicy() *policy.Set {
	return (*policy.Set)(s)
}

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

// Warnings returns a line for each rule that has expired, or that still has the reason that [Suggest] gave it.
func (s *Set) Warnings() []string {
	return s.asPolicy().Warnings()
}

// Digest returns a hash of what the rules say, as sha256:HEX. It does not depend on the files and lines at which they
// stand, or on how the YAML is laid out.
func (s *Set) Digest() string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(s.asPolicy().All()) // values were checked to be JSON when they were read
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}
