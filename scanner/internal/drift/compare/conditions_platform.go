package compare

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
)

// This file holds the conditions on what a platform or a deployer writes because the release asks for it.

var annotationField = field.MustParse("metadata.annotations.*")

// isRecordedNote reports whether a change is to an annotation that the release's record has, with the live value.
func (c *comparison) isRecordedNote(change diff.Change) bool {
	note, isRecorded := c.release.Notes[change.Path.Last().Key]
	return isRecorded && annotationField.Match(change.Path) && change.Actual == note
}

var containerImage = field.MustParse("**.{containers,initContainers}[*].image")

// isTriggered reports whether a path leads to the image of a container that the manifest hands to one of OpenShift's image
// triggers. A DeploymentConfig has those in its spec, and any other workload in an annotation: see
// https://docs.okd.io/4.19/openshift_images/triggering-updates-on-imagestream-changes.html.
func (c *comparison) isTriggered(path field.Path) bool {
	if !containerImage.Match(path) {
		return false
	}
	container := path.Parent().Declared()
	declaredContainer, _ := container.Lookup(c.declared)
	name := field.Get[string](declaredContainer, "name")

	for _, trigger := range field.Get[[]any](c.declared, "spec", "triggers") {
		if slices.Contains(field.Get[[]any](trigger, "imageChangeParams", "containerNames"), any(name)) {
			return true
		}
	}

	var triggers []imageTrigger
	annotation := field.Get[string](c.object.Annotations, "image.openshift.io/triggers")
	_ = json.Unmarshal([]byte(annotation), &triggers) // OpenShift acts on no other form either

	list := container.Parent().Last().Key
	byName := fmt.Sprintf(`.%s[?(@.name==%q)].image`, list, name)
	byIndex := fmt.Sprintf(".%s[%d].image", list, container.Last().Index)
	return slices.ContainsFunc(triggers, func(t imageTrigger) bool {
		return t.Paused != true && t.Paused != "true" && (strings.HasSuffix(t.FieldPath, byName) || strings.HasSuffix(t.FieldPath, byIndex))
	})
}

// imageTrigger is an item of the annotation with triggers. OpenShift's manual writes Paused both as a boolean and as text.
type imageTrigger struct {
	FieldPath string `json:"fieldPath"`
	Paused    any    `json:"paused"`
}
