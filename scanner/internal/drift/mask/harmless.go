package mask

import (
	"regexp"
	"strings"

	"github.com/distribution/reference"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// This file decides which texts are shown whole, unless they hold a secret.

var (
	quantityFields = field.MustParse("**.{limits,requests,hard,capacity}.**")
	// quantity matches a number with a short unit. Examples: `500m`, `1.5Gi`.
	quantity = regexp.MustCompile(`^[\d.]{1,20}(?:[a-zA-Z]{0,2}|[eE]\d\d?)$`)

	// These are the keys that custom resources and charts give to images and names by convention. That is enough for the
	// default mode, but not for the strict one.
	imagesByConvention = field.MustParse("**.{image,*Image,imageName}")
	partsOfImages      = field.MustParse("**.{image,*Image}.{registry,repository,name,tag,digest,sha}", "**.{imageTag,imageDigest}")
	partOfImage        = regexp.MustCompile(`^[\w.@-]+(?:[:/][\w.@-]+)*$`)
	namesByConvention  = field.MustParse(
		"**.{*Ref,service,secret,configMap}.{name,namespace}", "**.*Refs[*].{name,namespace}",
		"**.{serviceName,volumeName,configMapName,*SecretName,serviceAccount,existingClaim,existing*Secret}")
)

// isHarmless reports whether the default mode shows a text whole. No user's rule has a say in that.
func (v *View) isHarmless(path field.Path, s *shape.Shape, text string) bool {
	switch {
	case len(path) == 0:
		return false
	case v.rules.IsHarmlessByBuiltin(v.object, path):
		return v.hasFormOfField(path, s, text)
	case imagesByConvention.Match(path):
		return isImage(text, false)
	default:
		return (partsOfImages.Match(path) && partOfImage.MatchString(text)) || (namesByConvention.Match(path) && isObjectName(text))
	}
}

// isShownByStrict reports whether strict mode shows a text. Unless the text is empty or a boolean, a rule must name its
// field as harmless.
func (v *View) isShownByStrict(path field.Path, s *shape.Shape, text string) bool {
	return text == "" || isBoolean(text) || (v.rules.IsHarmlessField(v.object, path) && v.hasFormOfField(path, s, text))
}

// hasFormOfField reports whether a text has the form that belongs in a harmless field. No server has checked that in a
// custom resource, or in a chart that is only rendered.
func (v *View) hasFormOfField(path field.Path, s *shape.Shape, text string) bool {
	key := path.Last().Key
	switch {
	case key == "name" && len(path) > 2 && path[len(path)-3].Key == "env":
		// A variable's name can be any text, and a slip of the hand puts the value there.
		return isOrdinary(text)
	case key == "image":
		return isImage(text, s.IsBuiltin())
	case quantityFields.Match(path):
		return quantity.MatchString(text)
	default:
		// Whom a binding names is the finding itself, and can be any text.
		return v.object.Resource.Group() == rbacv1.GroupName || isObjectName(text) || isOrdinary(text)
	}
}

// isImage reports whether a text names an image. Nearly any single word can, so that counts only where one must stand.
func isImage(text string, mustBeOne bool) bool {
	return reference.ReferenceRegexp.MatchString(text) && (mustBeOne || strings.ContainsAny(text, "/:"))
}
