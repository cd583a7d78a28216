package result

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
)

// This file has the wording that text and Markdown share. Nothing here is escaped.

// notPredicted keeps a preview without a refusal from being read as a promise.
const notPredicted = "Not predicted: admission, quotas, the deployer's permissions, what hooks do, and the server's rarer refusals."

// limits returns notPredicted and a line break, or nothing if Helm would deploy none of the previews.
func limits(previews ...*Preview) string {
	if slices.ContainsFunc(previews, func(v *Preview) bool { return !v.LeftAlone && !v.IsRefused() }) {
		return notPredicted + "\n"
	}
	return ""
}

var controllerNames = map[report.Deployer]string{report.Flux: "Flux", report.ArgoCD: "Argo CD"}

// caution returns what must be read before the preview of a controller's release, and otherwise "".
func (v *Preview) caution() string {
	if !v.HasController() {
		return ""
	}
	return fmt.Sprintf("%[1]s deploys this release: change it in git, and not with Helm. "+
		"This previews Helm run by hand, and not what %[1]s will do.", controllerNames[v.Deployer])
}

// ifSynced says what harm it would do to deploy the releases that `helmfile apply` skips, or returns "". Nothing tells whether that
// is how they are deployed. Terraform's plan does tell.
func ifSynced(previews ...*Preview) string {
	skipped := slices.DeleteFunc(slices.Clone(previews), func(v *Preview) bool { return !v.LeftAlone || v.Deployer == report.Terraform })
	switch {
	case slices.ContainsFunc(skipped, func(v *Preview) bool { return len(v.Refusals) > 0 }):
		return "`helm upgrade` or `helmfile sync` would fail"
	case slices.ContainsFunc(skipped, (*Preview).overwritesIfDeployed):
		return "`helm upgrade` or `helmfile sync` would overwrite drift"
	default:
		return ""
	}
}

// unlessEmpty returns a text between two others, or "" if it is empty.
func unlessEmpty(before, text, after string) string {
	if text == "" {
		return ""
	}
	return before + text + after
}

// title says what Helm would do to which release.
func (v *Preview) title() string {
	switch {
	case v.LeftAlone:
		return fmt.Sprintf("Release %s is left alone", v.Release)
	case v.Uninstall:
		return fmt.Sprintf("Uninstall of release %s: %s", v.Release, v.To)
	case v.From == nil:
		return fmt.Sprintf("Install of release %s: %s, applied %s", v.Release, v.To, v.Apply)
	case v.Force:
		return fmt.Sprintf("Upgrade of release %s: %s -> %s, replacing each object", v.Release, v.From, v.To)
	default:
		return fmt.Sprintf("Upgrade of release %s: %s -> %s, applied %s", v.Release, v.From, v.To, v.Apply)
	}
}

// heading returns the heading over something that takes a deploy, which for a release that is left alone must be forced.
func (v *Preview) heading(text string) string {
	if v.LeftAlone {
		return text + ", if a deploy is forced"
	}
	return text
}

// deployedObjects returns the objects that change, which for a release that is left alone are none.
func (v *Preview) deployedObjects() []Object {
	if v.LeftAlone {
		return nil
	}
	return v.Objects
}

// notable returns the previews about which there is anything to say.
func (all *Previews) notable() []*Preview {
	return slices.DeleteFunc(slices.Clone(all.Releases), func(v *Preview) bool {
		return !v.Changed && !v.HasController() && len(v.Values)+len(v.Drift)+len(v.Refusals)+len(v.Warnings)+len(v.Errors) == 0
	})
}

// driftNotKept returns the drift that the upgrade would overwrite, or fail on.
func (v *Preview) driftNotKept() []Drift {
	return slices.DeleteFunc(slices.Clone(v.Drift), func(d Drift) bool { return d.Fate == Kept })
}

// lines returns a text for each item.
func lines[T any](items []T, text func(T) string) []string {
	var texts []string
	for _, item := range items {
		texts = append(texts, text(item))
	}
	return texts
}

func (v *Preview) refusalMessages() []string {
	return lines(v.Refusals, func(refusal Refusal) string { return refusal.Message })
}

func (v *Preview) errorMessages() []string {
	return lines(v.Errors, func(e report.Error) string { return e.Message })
}

func (all *Previews) failureMessages() []string {
	return lines(all.Failures, func(failure Failure) string {
		return fmt.Sprintf("Release %s: %s.", failure.Release, strings.TrimSuffix(failure.Message, "."))
	})
}

// place returns a change's field, and the keys that differ inside it if its value is itself YAML or JSON.
func (c Change) place() string {
	if len(c.ChangedKeys) == 0 {
		return c.Field
	}
	return c.Field + " (at " + strings.Join(c.ChangedKeys, ", ") + ")"
}

// describe names an object, and says what would happen to it.
func (o Object) describe() string {
	name := o.Resource.String()
	if o.Hook != nil {
		name += " (" + strings.Join(o.Hook, ", ") + " hook)"
	}

	text := name + " is " + string(o.Action)
	switch o.Action {
	case LeftBehind:
		return name + " is left behind, under helm.sh/resource-policy: keep"
	case Adopted:
		return name + " exists already, and is compared with the live object"
	case Renamed:
		text += " from " + o.RenamedFrom.String() + ", which Helm deletes"
	case Added, Changed, Removed:
	}
	if o.Random {
		text += ", as by every upgrade"
	}
	return text
}

func (f Fate) words() string {
	if f == Conflict {
		return "in conflict"
	}
	return string(f)
}

// column returns the words, padded to the length of the longest.
func (f Fate) column() string {
	return fmt.Sprintf("%-*s", len(Overwritten), f.words())
}

// subject names what has drifted: an object, or the release itself.
func (d Drift) subject() string {
	if d.Resource == nil {
		return "Helm's record"
	}
	return d.Resource.String()
}

// describe says what has drifted and who changed it, and whether a rule or the new chart accepts it.
func (d Drift) describe() string {
	text := d.difference()
	if d.Revision > 0 {
		text += fmt.Sprint(", in revision ", d.Revision)
	}
	if d.ChangedBy != nil {
		text += " (" + cmp.Or(d.ChangedBy.User, d.ChangedBy.Manager) + ")"
	}
	if d.Resource == nil && d.Source != nil {
		text += "; to keep it, edit " + d.Source.String()
	}
	if d.IgnoredBy != nil {
		text += "; scans ignore this, under the rule " + d.IgnoredBy.Rule
	}
	if d.Declared {
		text += "; the new chart agrees"
	}
	return text
}

func (d Drift) difference() string {
	switch {
	case d.Type == report.TypeMissing:
		return "the object is missing"
	case d.Type == report.TypeUnlisted:
		return "the object is marked as the release's, but is not in its manifest"
	case d.Field == "" || d.Diff == "" && d.Expected == nil && d.Actual == nil:
		return strings.TrimSuffix(d.Message, ".")
	case d.Type == report.TypeAdded, d.Diff == "" && d.Expected == nil:
		return fmt.Sprintf("%s was added: %s", d.Field, d.Actual)
	case d.Type == report.TypeRemoved, d.Diff == "" && d.Actual == nil:
		return fmt.Sprintf("%s was removed: %s", d.Field, d.Expected)
	case d.Diff != "":
		return d.Field + " was edited"
	default:
		return fmt.Sprintf("%s was changed: %s -> %s", d.Field, d.Expected, d.Actual)
	}
}
