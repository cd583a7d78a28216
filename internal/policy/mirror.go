package policy

import (
	"slices"
	"strings"

	"github.com/distribution/reference"
)

// isMirrored reports whether the live image is the declared one, with the same tag or digest, under one of the mirrors.
func isMirrored(declared, live any, mirrors Globs) bool {
	declaredImage, _ := declared.(string)
	liveImage, _ := live.(string)

	return slices.ContainsFunc(imageForms(declaredImage), func(form string) bool {
		mirror, endsInForm := strings.CutSuffix(liveImage, "/"+form)
		return endsInForm && mirrors.match(mirror)
	})
}

// imageForms returns the ways in which an image can be written after a mirror's name, or nil if it is malformed. Mirrors
// differ in whether they keep the old registry and Docker Hub's library/. So nginx gives docker.io/library/nginx,
// library/nginx and nginx, each with and without :latest.
func imageForms(image string) []string {
	named, err := reference.ParseNormalizedNamed(image)
	if err != nil {
		return nil
	}

	forms := []string{image}
	for _, full := range []reference.Named{named, reference.TagNameOnly(named)} {
		withoutRegistry := strings.TrimPrefix(full.String(), reference.Domain(full)+"/")
		forms = append(forms, full.String(), withoutRegistry, reference.FamiliarString(full))
	}
	return forms
}
