package plan

import (
	"slices"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// describeAdoption returns whether Helm may take over an existing object, and the commands that would let it. It records
// a refusal if Helm may not. The ownership markers are checked as in checkOwnership:
// https://github.com/helm/helm/blob/v3.22.1/pkg/action/validate.go#L94
func (d describer) describeAdoption(o *plannedObject) *result.Adoption {
	live, _ := object.Decode(o.live) // the simulator has decoded it
	adoption := &result.Adoption{Commands: []string{}}

	if live.Labels()[object.ManagedByLabel] != "Helm" {
		adoption.Commands = append(adoption.Commands, d.kubectl("label", o, object.ManagedByLabel+"=Helm"))
	}

	wanted := d.op.Owner()
	owner := live.Owner()
	if owner != wanted {
		name := object.ReleaseNameAnnotation + "=" + wanted.Name
		namespace := object.ReleaseNamespaceAnnotation + "=" + wanted.TargetNamespace
		adoption.Commands = append(adoption.Commands, d.kubectl("annotate", o, name, namespace))
		if owner.Name != "" && owner.TargetNamespace != "" {
			adoption.Owner = new(owner.Likely())
		}
	}

	isMarked := len(adoption.Commands) == 0
	adoption.Taken = !isMarked && d.op.TakeOwnership
	adoption.Allowed = isMarked || adoption.Taken
	if !adoption.Allowed {
		d.refuseOwnership(o)
	}
	if d.out.Preview.HasController() {
		adoption.Commands = []string{}
	}
	return adoption
}

// refuseOwnership refuses an object that lacks the release's markers, and says how to let Helm take it. An install with
// --take-ownership also merges custom resources three ways, so that flag is not advised where it would overwrite what
// this preview calls kept.
func (d describer) refuseOwnership(o *plannedObject) {
	flagWouldOverwrite := d.op.IsInstall() && slices.ContainsFunc(d.objects, func(other *plannedObject) bool {
		return other.isAdopted() && keepsOtherValues(d.op, other)
	})

	advice := "Set its markers, or give --take-ownership to Helm and to the preview."
	if flagWouldOverwrite && !d.out.Preview.HasController() {
		advice = "Set its markers."
		d.out.WarnOnce("An install with --take-ownership would overwrite what is kept here in custom resources. " +
			"Preview with that flag to see what.")
	}
	d.out.refuse(o, result.ReasonOwnership, "%s exists and is not marked as this release's.%s", o.resource, d.out.Advise(advice))
}

// keepsOtherValues reports whether an adopted object contradicts the chart, and Helm takes it without writing to it.
// Fields that the object has beyond the chart do not count.
func keepsOtherValues(op Operation, o *plannedObject) bool {
	contradictsChart := slices.ContainsFunc(o.findings, func(finding report.Finding) bool {
		return finding.Type != report.TypeAdded
	})
	return contradictsChart && op.patchesTwoWays(o)
}

// kubectl returns the command that sets some labels or annotations, each given as key=value, on an object.
func (d describer) kubectl(verb string, o *plannedObject, markers ...string) string {
	command := []string{"kubectl"}
	if d.op.KubeContext != "" {
		command = append(command, "--context", d.op.KubeContext)
	}
	if o.resource.Namespace != "" {
		command = append(command, "-n", o.resource.Namespace)
	}
	command = append(command, verb)

	arguments := append([]string{o.ref.Resource.String(), o.resource.Name}, markers...)
	return display.ShellCommand(command, arguments, "--overwrite")
}
