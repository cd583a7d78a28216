package render

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Only returns a renderer that leaves out the templates which have no say in the output of one, and so takes a small part of the
// time. prepared is the chart after [Renderer.Prepare].
//
// It goes by the templates' text, which cannot show all that they do. So its renderings can rule values out, and never prove them.
func (r *Renderer) Only(prepared *chart.Chart, template string) *Renderer {
	narrowed := r.WithChart(r.Chart)
	narrowed.blanked = unrelatedTo(template, Templates(prepared))
	return narrowed
}

var (
	// definition captures the name of a named template.
	definition = regexp.MustCompile(`\{\{-?\s*(?:define|block)\s+["` + "`" + `]([^"` + "`" + `]+)`)
	// mutation matches a call that changes a map in place, and captures the start of that argument.
	mutation = regexp.MustCompile(`(?:\{\{-?|[(|=])\s*(?:set|unset|(?:mustM|m)erge(?:Overwrite)?)\s+\(?\s*(?:(?:index|get|default)\s+)?([\w$.]*)`)
)

// unrelatedTo returns the names of the templates that cannot affect one. Those that can are the ones that define a named template,
// that it may include by their path, or that may change the values, which all templates share.
func unrelatedTo(template string, all map[string][]byte) sets.Set[string] {
	isRun := func(name string) bool { return !strings.HasPrefix(path.Base(name), "_") }
	named := map[string][]byte{}
	var helpers []byte
	for name, text := range all {
		starts := findAll(definition, text, "define", "block")
		for i, at := range starts {
			end := len(text)
			if i+1 < len(starts) {
				end = starts[i+1][0]
			}
			defined := string(text[at[2]:at[3]])
			named[defined] = append(named[defined], text[at[0]:end]...)
		}
		if len(starts) > 0 || !isRun(name) {
			helpers = append(helpers, text...)
		}
	}
	mutators := mutatorsAmong(named)

	unrelated := sets.New[string]()
	for name, text := range all {
		mayMutate := mutates(text, func(argument string) bool { return argument != "dict" && argument != "deepCopy" })
		defines := findAll(definition, text, "define", "block") != nil
		if isRun(name) && name != template && !defines && !mayMutate && !includesAny(text, mutators) {
			unrelated.Insert(name)
		}
	}
	for texts := [][]byte{helpers, all[template]}; len(texts) > 0; texts = texts[1:] {
		for name := range unrelated {
			if bytes.Contains(texts[0], []byte(path.Base(name))) {
				unrelated.Delete(name)
				texts = append(texts, all[name])
			}
		}
	}
	return unrelated
}

// mutatorsAmong returns the names of the named templates that change what they are given, or that include one which does. A
// variable of theirs is taken to hold a map of their own.
func mutatorsAmong(named map[string][]byte) sets.Set[string] {
	mutators := sets.New[string]()
	for name, text := range named {
		if mutates(text, func(argument string) bool { return argument == "$" || strings.Contains(argument, ".") }) {
			mutators.Insert(name)
		}
	}
	for count := 0; count < len(mutators); {
		count = len(mutators)
		for name, text := range named {
			if includesAny(text, mutators) {
				mutators.Insert(name)
			}
		}
	}
	return mutators
}

// mutates reports whether a text changes a map that may be shared, as its argument tells.
func mutates(text []byte, isShared func(argument string) bool) bool {
	return slices.ContainsFunc(findAll(mutation, text, "set ", "erge"), func(at []int) bool { return isShared(string(text[at[2]:at[3]])) })
}

func includesAny(text []byte, names sets.Set[string]) bool {
	for name := range names {
		if bytes.Contains(text, []byte(`"`+name+`"`)) {
			return true
		}
	}
	return false
}

// findAll returns the offsets of a pattern's matches and groups. Each match holds one of some words, which are far quicker to find.
func findAll(pattern *regexp.Regexp, text []byte, words ...string) [][]int {
	if !slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) }) {
		return nil
	}
	return pattern.FindAllSubmatchIndex(text, -1)
}
