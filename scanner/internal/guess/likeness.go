package guess

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
)

// The scores only order the guesses. A wrong order costs renderings, and never gives a wrong answer.
const (
	sameName    = 8
	relatedName = 6
	sharedWord  = 2
	sameValue   = 8
	// mentioned is for a key that the object's template spells out, and halved for one of which it has the last name.
	mentioned = 6
	unlikely  = 6
	// otherChart is taken off for a key of a subchart that does not render the object.
	otherChart = 20
)

var word = regexp.MustCompile(`[A-Z]+[a-z0-9]*|[a-z0-9]+`)

// synonyms maps the words that charts use to those of Kubernetes.
var synonyms = map[string]string{
	"argument": "arg", "flag": "arg", "environment": "env", "variable": "env", "sidecar": "container", "sts": "statefulset", "svc": "service",
	"configuration": "config", "conf": "config", "sa": "account", "pdb": "disruption", "hpa": "autoscaler", "autoscaling": "autoscaler",
	"repo": "repository", "persistence": "persistent", "rbac": "role",
}

// fillers say nothing of what a key is for.
var fillers = []string{"extra", "additional", "count", "var", "enabled", "enable", "create", "spec", "metadata", "yaml", "template"}

// words splits a name such as podAnnotations or LOG_LEVEL, and gives each word in the singular.
func words(name string) (found []string) {
	for _, w := range word.FindAllString(name, -1) {
		w = strings.ToLower(w)
		if len(w) > 3 && !strings.HasSuffix(w, "ss") {
			w = strings.TrimSuffix(w, "s")
		}
		if synonym := synonyms[w]; synonym != "" {
			w = synonym
		}
		if !slices.Contains(fillers, w) && !slices.Contains(found, w) {
			found = append(found, w)
		}
	}
	return found
}

// likeness rates the words of two names.
func likeness(a, b []string) int {
	shared := 0
	for _, w := range a {
		if slices.Contains(b, w) {
			shared++
		}
	}

	switch {
	case shared == 0:
		return 0
	case shared == len(a) && shared == len(b):
		return sameName
	case shared == len(a) || shared == len(b):
		return relatedName
	default:
		return sharedWord
	}
}

// place is what is known of where a field stands.
type place struct {
	// words are those of the object's kind, name and template, and of the way to the field.
	words    []string
	template []byte
	// root is where the values of the template's chart stand.
	root      field.Path
	subcharts []field.Path
}

func (c *Chart) placeOf(object Object, at field.Path) place {
	resource := object.Resource
	_, inChart, _ := strings.Cut(resource.Template, "templates/")
	names := []string{
		resource.Kind, strings.ToLower(resource.Kind), resource.Name, strings.TrimSuffix(inChart, path.Ext(inChart)),
		field.Get[string](object.Fields, "metadata", "labels", "app.kubernetes.io/component"),
	}
	for _, step := range at {
		names = append(names, step.Key, itemName(step))
		if step.Key == "template" {
			names = append(names, "pod")
		}
	}
	return place{words: words(strings.Join(names, " ")), template: c.templates[resource.Template], root: valuesRoot(resource.Template), subcharts: c.subcharts}
}

// shared counts how many of some words the place has.
func (p place) shared(words []string) (count int) {
	for _, w := range words {
		if slices.Contains(p.words, w) {
			count++
		}
	}
	return count
}

// nearness rates how likely a key is to bear on the place, whatever its value.
func (p place) nearness(k key) (score int) {
	isForeign := func(subchart field.Path) bool { return subchart.Holds(k.path) && !subchart.Holds(p.root) }
	own := k.path
	switch {
	case slices.ContainsFunc(p.subcharts, isForeign):
		return -otherChart
	case p.root.Holds(k.path) && len(k.path) > len(p.root):
		own = k.path[len(p.root):]
	case k.path[0].Key != "global":
		return -otherChart
	}

	var names []string
	for _, step := range own {
		if !step.IsItem {
			names = append(names, step.Key)
		}
	}
	all := words(strings.Join(names, " "))
	score = 3*p.shared(all) - 2*len(all)

	switch {
	case bytes.Contains(p.template, []byte(".Values."+strings.Join(names, "."))):
		score += mentioned
	case bytes.Contains(p.template, []byte("."+names[len(names)-1])):
		score += mentioned / 2
	}
	return score
}
