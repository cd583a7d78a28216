package policy

import (
	"slices"
	"strings"

	"github.com/distribution/reference"
)

// isMirrored reports whether the live image is the declared one, with the same tag or digest, under one of the mirrors.
// Mirrors differ in whether they keep the old registry's name, and Docker Hub's library/, in the path.
func isMirrored(declared, live any, mirrors Globs) bool {
	declaredImage, _ := declared.(string)
	liveImage, _ := live.(string)
	named, err := reference.ParseNormalizedNamed(declaredImage)
	if err != nil {
		return false
	}

	var spellings []string
	for _, image := range []reference.Named{named, reference.TagNameOnly(named)} {
		withoutRegistry := strings.TrimPrefix(image.String(), reference.Domain(image)+"/")
		spellings = append(spellings, image.String(), withoutRegistry, reference.FamiliarString(image))
	}
	return slices.ContainsFunc(append(spellings, declaredImage), func(spelling string) bool {
		mirror, isUnder := strings.CutSuffix(liveImage, "/"+spelling)
		return isUnder && mirrors.match(mirror)
	})
}
