package helmfile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// `helmfile build` can hold secrets in the clear: those that a template fetches, those of an environment, and with
// --embed-values every `ref+` of a values file. Such a secret looks like any value. So where a helmfile has a way to resolve
// one, a value of its output is shown only if it stands in one of the helmfile's files.

var (
	// fetchesSecret matches a call that fetches a secret, or that runs a template which may be in no file that is known.
	fetchesSecret = regexp.MustCompile(`\b(?:fetchSecretValue|expandSecretRefs)\b|(?:\{\{-?|[(|=])\s*(?:include|template|tpl)\b`)
	// keyOfReference captures the key in a line such as `colour: ref+vault://x`.
	keyOfReference = regexp.MustCompile(`([\w.-]+)["']?: *["']?[^\s,:]*ref\+[\w-]+://`)
)

// clearText is what the files of a helmfile say openly.
type clearText struct {
	// text holds the files without their references.
	text string
	// referenceKeys holds the keys that are given a reference.
	referenceKeys map[string]bool
}

// clearTextOf returns what a built document's files say openly, or nil if helmfile has resolved no secret for it.
func (r *reader) clearTextOf(d *document) *clearText {
	if known, isKnown := r.state.clearTexts[d]; isKnown || !r.isFirst {
		return known
	}

	isEmbedded, hasSecrets := d.mayBeEmbedded(), false
	for _, each := range d.siblings {
		for _, name := range r.environmentsOf(d) {
			hasSecrets = hasSecrets || len(each.Environments[name].Secrets) > 0
		}
	}
	evaluated := r.builtFrom(d, anyEnvironment)
	for _, file := range evaluated {
		// A values file can take a reference from the environment's values, or be downloaded.
		hasSecrets = hasSecrets || fetchesSecret.MatchString(file.Content) ||
			isEmbedded && (valsReference.MatchString(file.Content) || remoteValues.MatchString(file.Content))
	}

	var open *clearText
	if hasSecrets || evaluated == nil {
		open = &clearText{referenceKeys: map[string]bool{}}
		var text strings.Builder
		for _, s := range r.sourcesAbove(d, anyEnvironment) {
			text.WriteString(wholeReference.ReplaceAllString(s.Content, "") + "\n")
			for _, match := range keyOfReference.FindAllStringSubmatch(s.Content, -1) {
				open.referenceKeys[match[1]] = true
			}
		}
		open.text = text.String()
	}
	r.state.clearTexts[d] = open
	return open
}

// mayBeEmbedded reports whether a built document can come from --embed-values, which leaves no path of a values file.
func (d *document) mayBeEmbedded() bool {
	return !slices.ContainsFunc(d.siblings, func(each *document) bool { return len(each.listedFiles()) > 0 })
}

// remoteValues matches a values file that helmfile downloads.
var remoteValues = regexp.MustCompile(`(?:://|::)\S+\.(?:ya?ml|json|gotmpl)\b`)

// secretsIn returns a value with nil in place of all that cannot be a resolved secret. key is the one that it stands under.
func (c *clearText) secretsIn(key string, value any) any {
	switch value := value.(type) {
	case values.Table:
		kept := values.Table{}
		for key, inner := range value {
			if secrets := c.secretsIn(key, inner); secrets != nil {
				kept[key] = secrets
			}
		}
		if len(kept) > 0 {
			return kept
		}
	case []any:
		kept := make([]any, len(value))
		for i, item := range value {
			kept[i] = c.secretsIn(key, item)
			// The deployed item is found by its name.
			if fields, isTable := kept[i].(values.Table); isTable {
				fields["name"] = field.Get[values.Table](item)["name"]
			}
		}
		if slices.ContainsFunc(kept, func(item any) bool { return item != nil }) {
			return kept
		}
	case string:
		if value != "" && !valsReference.MatchString(value) && (c.referenceKeys[key] || !c.has(value)) {
			return value
		}
	case float64, int64:
		// Only a template makes a number of a secret. Without the files, every count of replicas would be hidden.
		if c.text != "" && !c.has(string(object.JSON(value))) {
			return value
		}
	}
	return nil
}

// has reports whether each line of a text stands in the files, and not just as a part of a word.
func (c *clearText) has(text string) bool {
	for line := range strings.Lines(text) {
		if !desired.HasWhole(c.text, strings.TrimSpace(line)) {
			return false
		}
	}
	return true
}

// hideResolved marks the values of an entry that helmfile may have resolved from a secret.
func (r *reader) hideResolved(release *Release, d *document) {
	open := r.clearTextOf(d)
	for i := range release.layers {
		if layer := &release.layers[i]; open != nil && layer.IsGenerated {
			layer.resolved, _ = open.secretsIn("", layer.Table).(values.Table)
		}
	}
}
