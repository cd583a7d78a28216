package compare

import (
	"regexp"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// This file holds the conditions on what an operator or its webhook fills into a custom resource.

var (
	// pods matches a pod or its containers inside a custom resource, even where they do not have Kubernetes' own type.
	pods = field.MustParse("**.{containers,initContainers,sidecars,podSpec,podTemplate}")
	// podParts also matches what a custom resource passes on to a pod, and how it selects pods.
	podParts = slices.Concat(pods, field.MustParse(
		"**.{volumes,volumeMounts,env,envFrom,envs,envVars,extraEnv*,extraVolume*,command,args}",
		"**.{selector,podSelector,namespaceSelector,workloadSelector}",
	))
)

// isCustomFieldOutside reports whether a change is to a field of a custom resource, with none of some parts in it or around it.
func (c *comparison) isCustomFieldOutside(change diff.Change, parts field.Patterns) bool {
	path := change.Path
	if c.shape.IsBuiltin() || c.shape.IsEmbeddedAt(path) {
		return false
	}

	// An item that was added to a declared list is no field: it changes that list.
	declaredParent, _ := path.Parent().Declared().Lookup(c.declared)
	if path.Last().IsItem && declaredParent != nil {
		return false
	}

	hasPart := parts.Cover(path)
	path.Walk(change.Value(), func(inner field.Path, _ any) {
		hasPart = hasPart || parts.Match(inner)
	})
	return !hasPart
}

// isByOperator reports whether more than a name shows that the object's own operator, or a webhook, made a change.
func (c *comparison) isByOperator(found attribution) bool {
	if found.cause == report.CauseAdmission {
		return len(found.admittedBy) > 0
	}
	if found.cause != report.CauseController {
		return false
	}

	// An operator may have had no reason yet to write this object's status, but have written that of another of its kinds.
	return slices.Contains(c.operatorsOf(c.managedFields(), c.live), found.manager()) ||
		slices.ContainsFunc(c.declaration.Siblings, func(sibling declared.Object) bool {
			isOtherKind := sibling.Kind.Group == c.declaration.Kind.Group && sibling.Kind.Kind != c.declaration.Kind.Kind
			return isOtherKind && slices.Contains(c.operatorsOfSibling(sibling), found.manager())
		})
}

// operatorsOfSibling is operatorsOf for another object of the release, which it reads once.
func (c *comparison) operatorsOfSibling(sibling declared.Object) []string {
	resource := sibling.Resource(true)
	operators, _ := c.operators.Get(resource.Key(), func() ([]string, error) {
		if c.lookups.Content == nil {
			return nil, nil
		}
		live := c.lookups.Content(resource)
		entries, err := object.ParseManagedFields(live.ManagedFields) // unreadable ones show no operator
		return c.operatorsOf(entries, live.Fields), err
	})
	return operators
}

// operatorsOf returns the controllers that keep an object's status, or one of its finalizers.
func (c *comparison) operatorsOf(entries object.ManagedFields, fields map[string]any) (managers []string) {
	for _, path := range []field.Path{field.Keys("status"), field.Keys("metadata", "finalizers")} {
		keepers, _ := entries.Of(path, fields)
		for _, e := range keepers {
			if c.isController(e) {
				managers = append(managers, e.Manager)
			}
		}
	}
	return managers
}

// isEmptyStructOfOperator reports whether a change adds nothing but empty maps to a custom resource that a webhook or a
// controller saves, whose Go type then writes such maps.
func (c *comparison) isEmptyStructOfOperator(change diff.Change) bool {
	_, isMap := change.Actual.(map[string]any)
	if change.Type != report.TypeAdded || !isMap || !containsOnly(change.Actual, nil) || !c.isCustomFieldOutside(change, podParts) {
		return false
	}
	if change.Path.Last().IsItem || !c.isEmptyMapBlank(change.Path) {
		return false
	}

	mutators, _ := c.mutators()
	return len(mutators) > 0 || c.mayHaveMadeRoundTrip(change.Path)
}

// grantingKind matches the names of most kinds whose objects grant access, or let traffic in.
var grantingKind = regexp.MustCompile(`(?:Binding|Role|Grant|Token|Policy|Route|Ingress|Gateway|VirtualService|Proxy)$`)

// mayGrant reports whether an object is of such a kind. A Service exposes pods, and a Secret can be a token.
func mayGrant(resource report.Resource) bool {
	return grantingKind.MatchString(resource.Kind) || (resource.Group() == "" && (resource.Kind == "Service" || resource.Kind == "Secret"))
}

// isOwnedThrough reports whether the live object has an owner reference, which the given manager wrote.
func (c *comparison) isOwnedThrough(manager string) bool {
	writers := c.ownersOf(field.Keys("metadata", "ownerReferences"))
	return slices.ContainsFunc(writers, func(e *object.FieldsEntry) bool { return e.Manager == manager })
}
