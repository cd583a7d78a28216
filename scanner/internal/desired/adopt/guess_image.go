package adopt

import (
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// image is an image reference, split into the parts that charts have keys for. name includes any registry.
type image struct{ name, tag, digest string }

// splitImage splits a reference as it is written. A parser of references would refuse one that is not valid,
// as a chart can render from an empty tag.
func splitImage(reference string) image {
	name, digest, _ := strings.Cut(reference, "@")

	// A colon before the last slash is that of a registry's port.
	colon := strings.LastIndex(name, ":")
	if colon > strings.LastIndex(name, "/") {
		return image{name: name[:colon], tag: name[colon+1:], digest: digest}
	}
	return image{name: name, digest: digest}
}

// guessImage guesses that an image's registry, repository, tag and digest have keys of their own.
func (g *guesser) guessImage(renderedReference, liveReference string) {
	rendered := splitImage(renderedReference)
	live := splitImage(liveReference)

	// The tag's key is sought by name, since it is often empty and the template falls back to the chart's appVersion. Some
	// templates put a "v" before it.
	if rendered.name == live.name && rendered.digest == live.digest {
		for _, name := range []string{"tag", "version"} {
			g.guessScalar(name, rendered.tag, live.tag, -sharedWordScore)
			g.guessScalar(name, strings.TrimPrefix(rendered.tag, "v"), strings.TrimPrefix(live.tag, "v"), -unlikelyPenalty)
		}
	}

	for _, k := range g.keys {
		if settings := imageSettings(k, rendered, live); len(settings) > 0 {
			score := sameNameScore + sameValueScore + g.target.relevance(k)
			g.guesses = append(g.guesses, guess{Settings: settings, score: score})
		}
	}
}

// imageSettings returns the settings that turn the rendered image into the live one. It returns none unless the key is a
// map that holds the rendered image's repository, nor if all parts are the same, as in "nginx" and "nginx:".
func imageSettings(k key, rendered, live image) []setting {
	parts, _ := k.value.(values.Table)
	repositoryKey := firstKey(parts, "repository", "repo", "name", "image")
	repository := field.Get[string](parts, repositoryKey)
	if repository == "" || !strings.HasSuffix(rendered.name, repository) {
		return nil
	}

	// Whatever the chart renders before the repository is taken to come from a key "registry", followed by a slash.
	registry := strings.TrimSuffix(rendered.name, repository)
	liveRegistry := ""
	liveRepository := live.name
	if host, rest, hasHost := strings.Cut(live.name, "/"); hasHost && registry != "" {
		liveRegistry = host + "/"
		liveRepository = rest
	}

	var settings []setting
	setIfChanged := func(name, from, to string) {
		if from != to {
			path := k.path.With(field.Step{Key: name})
			settings = append(settings, setting{Path: path, Value: strings.TrimSuffix(to, "/")})
		}
	}
	setIfChanged("registry", registry, liveRegistry)
	setIfChanged(repositoryKey, repository, liveRepository)
	setIfChanged(firstKey(parts, "tag", "version"), rendered.tag, live.tag)
	setIfChanged(firstKey(parts, "digest", "sha"), rendered.digest, live.digest)
	return settings
}

// firstKey returns the first of some names that a table has. If it has none, that is the first name of all.
func firstKey(table values.Table, names ...string) string {
	for _, name := range names {
		if _, ok := table[name]; ok {
			return name
		}
	}
	return names[0]
}
