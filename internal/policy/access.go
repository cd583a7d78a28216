package policy

import "slices"

// Access is a class of requests that a role may allow. An empty Group or Resources stands for any.
type Access struct {
	// The core Group is called core.
	Verbs, Group, Resources Globs
	// Except holds resources that do not count.
	Except Globs
	// ExceptNames holds the names of objects that do not count.
	ExceptNames Globs
}

// IsAllowedBy reports whether a rule of a role, given by its four lists, allows some request of the class.
func (a Access) IsAllowedBy(verbs, apiGroups, resources, names []string) bool {
	if len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !a.ExceptNames.match(name) }) {
		return false
	}

	isVerb := func(verb string) bool { return verb == "*" || a.Verbs.match(verb) }
	isGroup := func(group string) bool {
		return group == "*" || a.Group.allow(group) || (group == "" && a.Group.match("core"))
	}
	isResource := func(resource string) bool {
		return resource == "*" || (a.Resources.allow(resource) && !a.Except.match(resource))
	}
	return slices.ContainsFunc(verbs, isVerb) && slices.ContainsFunc(apiGroups, isGroup) && slices.ContainsFunc(resources, isResource)
}
