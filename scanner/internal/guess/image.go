package guess

import (
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// image is a reference in the parts that charts have keys for. It is split as it is written: a parser of references would
// fill in a registry.
type image struct{ name, tag, digest string }

func splitImage(reference string) (i image) {
	i.name, i.digest, _ = strings.Cut(reference, "@")
	if colon := strings.LastIndex(i.name, ":"); colon > strings.LastIndex(i.name, "/") {
		i.tag = i.name[colon+1:]
		i.name = i.name[:colon]
	}
	return i
}

// image guesses at the keys of an image's parts. A tag is often empty in the values, and then the chart's appVersion.
func (g *guesser) image(before, after string) {
	old := splitImage(before)
	now := splitImage(after)
	if old.name == now.name && old.digest == now.digest {
		for _, name := range []string{"tag", "version"} {
			g.scalar(name, old.tag, now.tag, -sharedWord)
			g.scalar(name, strings.TrimPrefix(old.tag, "v"), strings.TrimPrefix(now.tag, "v"), -unlikely)
		}
	}

	for _, k := range g.keys {
		parts, _ := k.value.(values.Table)
		repository := firstKey(parts, "repository", "repo", "name", "image")
		own := field.Get[string](parts, repository)
		if own == "" || !strings.HasSuffix(old.name, own) {
			continue
		}

		guess := Guess{score: sameName + sameValue + g.place.nearness(k)}
		set := func(name, from, to string) {
			if from != to {
				guess.Settings = append(guess.Settings, Setting{Path: k.path.With(field.Step{Key: name}), Value: to})
			}
		}
		registry := strings.TrimSuffix(old.name, own)
		host, rest, hasHost := strings.Cut(now.name, "/")
		if registry != "" && hasHost {
			set("registry", registry, host+"/")
			set(repository, own, rest)
		} else {
			set("registry", registry, "")
			set(repository, own, now.name)
		}
		set(firstKey(parts, "tag", "version"), old.tag, now.tag)
		set(firstKey(parts, "digest", "sha"), old.digest, now.digest)

		for i, s := range guess.Settings {
			guess.Settings[i].Value = strings.TrimSuffix(textOf(s.Value), "/")
		}
		g.found = append(g.found, guess)
	}
}

// firstKey returns the first of some names that a table has, or else the very first.
func firstKey(table values.Table, names ...string) string {
	return names[max(0, slices.IndexFunc(names, func(name string) bool {
		_, has := table[name]
		return has
	}))]
}
