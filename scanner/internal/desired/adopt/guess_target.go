package adopt

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
)

// target describes the surroundings of the field that guesses are made for. They tell apart keys of the same name, such
// as web.replicas and worker.replicas.
type target struct {
	// words are those of the object's kind, name, component and template file, and of the path to the field.
	words []string
	// template is the text of the template that renders the object.
	template []byte
	// root is the path of the values that the template sees, and subcharts that of each subchart's.
	root      field.Path
	subcharts []field.Path
}

// newTarget returns the target for the field of an object at a path.
func (c *keyIndex) newTarget(object renderedObject, at field.Path) target {
	resource := object.Resource
	_, templateFile, _ := strings.Cut(resource.Template, "templates/")

	names := []string{
		// Charts write a kind as several words (statefulSet) or as one (statefulset).
		resource.Kind,
		strings.ToLower(resource.Kind),
		resource.Name,
		strings.TrimSuffix(templateFile, path.Ext(templateFile)),
		field.Get[string](object.Fields, "metadata", "labels", "app.kubernetes.io/component"),
	}
	for _, step := range at {
		names = append(names, step.Key, itemName(step))
		// The keys for a workload's pod template are called podAnnotations, podLabels and so on.
		if step.Key == "template" {
			names = append(names, "pod")
		}
	}

	return target{
		words:     splitWords(strings.Join(names, " ")),
		template:  c.templates[resource.Template],
		root:      valuesRoot(resource.Template),
		subcharts: c.subcharts,
	}
}

// relevance rates how likely a key is to affect the target, whatever its value. It can be negative.
func (t target) relevance(k key) int {
	seenAs, isVisible := t.pathInTemplate(k.path)
	if !isVisible {
		return -otherChartPenalty
	}

	var names []string
	for _, step := range seenAs {
		if !step.IsItem {
			names = append(names, step.Key)
		}
	}

	// A word of the key's path counts for it if the target has that word too, and twice as much against it if not.
	words := splitWords(strings.Join(names, " "))
	shared := countShared(words, t.words)
	score := shared - 2*(len(words)-shared)

	switch {
	case bytes.Contains(t.template, []byte(".Values."+strings.Join(names, "."))):
		score += mentionedScore
	case bytes.Contains(t.template, []byte("."+names[len(names)-1])):
		score += mentionedScore / 2
	}
	return score
}

// pathInTemplate returns the path under .Values at which the target's template sees a key. isVisible is false for a key of
// another chart: a template is taken to use only the values of its own chart, and the global ones.
func (t target) pathInTemplate(keyPath field.Path) (seenAs field.Path, isVisible bool) {
	isInOtherSubchart := slices.ContainsFunc(t.subcharts, func(subchart field.Path) bool {
		return subchart.Contains(keyPath) && !subchart.Contains(t.root)
	})

	switch {
	case isInOtherSubchart:
		return nil, false
	case t.root.Contains(keyPath) && len(keyPath) > len(t.root):
		return keyPath[len(t.root):], true
	default:
		return keyPath, keyPath[0].Key == "global"
	}
}
