package plan

import "slices"

// operation returns the word by which hooks name what Helm does.
func (p *Plan) operation() string {
	switch {
	case p.Out.Uninstall:
		return "delete"
	case p.Current == nil:
		return "install"
	default:
		return "upgrade"
	}
}

// runs reports whether this operation runs a hook with some events.
func (p *Plan) runs(events []string) bool {
	return slices.Contains(events, "pre-"+p.operation()) || slices.Contains(events, "post-"+p.operation())
}

// withoutIdleHooks leaves out the hooks that this operation does not run, but for the tests that are asked for. Helm
// neither runs nor deletes a hook that has left the chart, so that gets a warning in place of a diff.
func (p *Plan) withoutIdleHooks(items []*item) []*item {
	return slices.DeleteFunc(items, func(it *item) bool {
		if it.hook == nil || (p.Filter.IncludeTests && slices.Contains(it.hook, "test")) {
			return false
		}
		if it.next == nil && p.runs(it.hook) && !p.Out.Uninstall {
			p.warnAbout(it, "The hook %s leaves the chart. Helm will not run it, nor delete what it left.", it.resource)
		}
		return it.next == nil || !p.runs(it.hook)
	})
}
