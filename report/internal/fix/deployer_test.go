package fix

import (
	"cmp"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
)

func TestAdviceFitsTheDeployer(t *testing.T) {
	ref := report.ReleaseRef{Namespace: "shop", Name: "web"}
	object := &report.Resource{APIVersion: "example.test/v1", Kind: "Cache", Namespace: "shop", Name: "web"}
	about := func(kind report.Type, field string) report.Finding {
		return report.Finding{Cluster: "c", Release: ref, Severity: report.High, Type: kind, Resource: object, Field: field}
	}
	edited, added, missing := about(report.TypeChanged, "spec.size"), about(report.TypeAdded, "spec.debug"), about(report.TypeMissing, "")
	ignored := about(report.TypeChanged, "spec.replicas")
	ignored.ID, ignored.IgnoredBy = "1", &report.Waiver{Rule: "ignoreDifferences"}
	scripted, committed := added, edited
	scripted.ExpectedUnknown, scripted.Cause, committed.AlreadyLive = true, report.CauseController, true
	desired := ignored
	desired.Resource = &report.Resource{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: "web"}
	desired.IgnoredBy = &report.Waiver{Rule: report.RuleDesiredState}

	for name, c := range map[string]struct {
		deployer   report.Deployer
		controller report.Controller
		finding    report.Finding
		ignored    []report.Finding
		method     report.SyncMethod
		isInList   bool
		want, not  string
	}{
		"Flux":                 {deployer: report.Flux, finding: missing, want: "forceAt=$now"},
		"Flux corrects":        {deployer: report.Flux, controller: report.Controller{OnDrift: report.Corrects}, finding: missing, want: "requestedAt", not: "forceAt"},
		"Flux warns":           {deployer: report.Flux, controller: report.Controller{OnDrift: report.Warns}, finding: missing, want: "does nothing", not: "annotate"},
		"Flux is suspended":    {deployer: report.Flux, controller: report.Controller{Suspended: true}, finding: missing, want: "resuming", not: "annotate"},
		"a deleted object":     {deployer: report.ArgoCD, finding: missing, want: "argocd app sync tools/web --resource example.test:Cache:shop/web", not: "helm"},
		"an overwritten field": {deployer: report.ArgoCD, finding: edited, want: "argocd app sync", not: "helm"},
		"an addition":          {deployer: report.ArgoCD, finding: added, want: "keep what was added", not: "argocd app sync"},
		"a program's write":    {deployer: report.ArgoCD, finding: scripted, want: "restores what was overwritten", not: "argocd app sync"},
		"an edit that git has": {deployer: report.ArgoCD, finding: committed, want: "no need to sync it. argocd app sync", not: "patch"},
		"Replace":              {deployer: report.ArgoCD, method: report.Replace, finding: added, want: "drops what was added"},
		"Force":                {deployer: report.ArgoCD, method: report.Recreate, finding: edited, want: "deletes it", not: "keeps"},
		"an atomic list":       {deployer: report.ArgoCD, isInList: true, finding: added, want: "argocd app sync", not: "keep what was added"},
		"git is ahead":         {deployer: report.ArgoCD, controller: report.Controller{Ahead: true}, finding: edited, want: "a deleted object"},
		"a saved hub":          {deployer: report.ArgoCD, controller: report.Controller{Hub: "hub.yaml", HubSaved: true}, finding: edited, want: "Log in", not: "hub.yaml"},
		"self-heal":            {deployer: report.ArgoCD, controller: report.Controller{OnDrift: report.Corrects}, finding: edited, want: "self-heal"},
		"RespectIgnoreDifferences": {
			deployer: report.ArgoCD, controller: report.Controller{KeepsIgnored: true}, finding: edited, ignored: []report.Finding{ignored}, want: "argocd app sync",
		},
		"a desired edit":   {deployer: report.Flux, finding: missing, ignored: []report.Finding{desired}, want: "forceAt"},
		"an ignored field": {deployer: report.ArgoCD, finding: edited, ignored: []report.Finding{ignored}, want: "reset spec.replicas", not: "argocd app sync"},
	} {
		kind := map[report.Deployer]string{report.Flux: "HelmRelease", report.ArgoCD: "Application"}[c.deployer]
		c.controller.Resource = report.Resource{APIVersion: "example.test/v1", Kind: kind, Namespace: "tools", Name: "web"}
		r := &report.Report{
			Clusters: []report.Cluster{{Name: "c", ServerVersion: "v1.34.0"}},
			Releases: []report.Release{{Cluster: "c", Namespace: "shop", Name: "web", Status: "deployed", Deployer: c.deployer, Controller: &c.controller}},
			Findings: []report.Finding{c.finding},
			Ignored:  c.ignored,
		}
		r.Releases[0].Coverage = &report.Coverage{Objects: []report.SyncedObject{{Resource: *object, Method: c.method}}}
		r.Patches = []report.Patch{{Cluster: "c", Release: ref, Resource: *object, InDeclaredList: c.isInList}}
		r.Rules.Accepted = []string{ignored.ID}

		advice := NewAdvisor(r).For(&r.Findings[0])
		all := advice.Sentences() + " " + advice.Command
		if advice.Rollback != nil {
			all += " " + advice.Rollback.Sentences() + " " + advice.Rollback.Command
		}
		if !strings.Contains(all, c.want) || (c.not != "" && strings.Contains(all, c.not)) || strings.Contains(all, "rollback") {
			t.Errorf("%s: got %s", name, all)
		}
	}
}

func TestAdviceOnAReleaseOfFlux(t *testing.T) {
	controller := &report.Controller{Resource: report.Resource{Kind: "HelmRelease", Namespace: "shop", Name: "web"}}
	for want, f := range map[string]report.Finding{
		"No difference was found":                          {Field: report.FieldRevision, Controller: controller},
		"upgrade the release now, which undoes the change": {Field: "values.replicas", Controller: controller},
		"has Flux try again now":                           {Controller: controller},
		"Set the key in the HelmRelease":                   {Field: "values.tag", Reused: true, Controller: controller},
		"would undo a deploy with Helm":                    {Field: "values.replicas"},
	} {
		f.Cluster, f.Release, f.Severity, f.Type = "c", report.ReleaseRef{Namespace: "shop", Name: "web"}, report.Low, report.TypeRelease
		r := &report.Report{
			Clusters: []report.Cluster{{Name: "c"}},
			Releases: []report.Release{{Cluster: "c", Namespace: "shop", Name: "web", Deployer: report.Flux, Controller: controller}},
			Findings: []report.Finding{f},
		}
		if got := NewAdvisor(r).For(&r.Findings[0]).Sentences(); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", f.Field, got)
		}
	}
}

func TestAdviceUnderTerraform(t *testing.T) {
	ref := report.ReleaseRef{Namespace: "shop", Name: "web"}
	about := func(field string, moved report.Side) report.Finding {
		return report.Finding{Cluster: "c", Release: ref, Severity: report.High, Type: report.TypeRelease, Field: field, Moved: moved}
	}
	hotfix, accepted := about("values.debug", report.SideRelease), about("values.replicas", report.SideRelease)
	accepted.ID, accepted.IgnoredBy = "1", &report.Waiver{Rule: "ours"}

	for name, c := range map[string]struct {
		finding        report.Finding
		ignored        []report.Finding
		revision       int
		want, rollback string
	}{
		"a template":         {finding: about(`chart.files["templates/a.yaml"]`, report.SideDesired), want: "raise the chart's version"},
		"a hotfix":           {finding: hotfix, revision: 3, want: "roll back to revision 3", rollback: "then helm rollback web 3 -n shop"},
		"a pruned revision":  {finding: hotfix, want: "have Terraform upgrade"},
		"one that must stay": {finding: hotfix, revision: 3, ignored: []report.Finding{accepted}, want: "have Terraform upgrade"},
	} {
		r := &report.Report{Findings: []report.Finding{c.finding}, Ignored: c.ignored, Releases: []report.Release{{
			Cluster: "c", Namespace: "shop", Name: "web", Status: "deployed", Revision: 5, ComparedRevision: 5,
			Deployer: report.Terraform, DeployerRevision: c.revision,
		}}}
		r.Rules.Accepted = []string{accepted.ID}
		advice := NewAdvisor(r).For(&r.Findings[0])
		rollback := cmp.Or(advice.Rollback, &Advice{}).Command
		if !strings.Contains(advice.Text, c.want) || !strings.Contains(rollback, c.rollback) || (rollback == "") != (c.rollback == "") {
			t.Errorf("%s: got %q and the rollback %q", name, advice.Text, rollback)
		}
	}
}

func TestAdviceSaysWhatFluxHasYetToDo(t *testing.T) {
	ref := report.ReleaseRef{Namespace: "shop", Name: "web"}
	object := &report.Resource{APIVersion: "v1", Kind: "Service", Namespace: "shop", Name: "web"}
	findings := []report.Finding{
		{Type: report.TypeMissing, Severity: report.High, Resource: object},
		{Type: report.TypeRelease, Severity: report.Info, Field: "values.replicas", Moved: report.SideDesired},
		{Type: report.TypeRelease, Severity: report.Medium, Field: `spec.valuesFrom.ConfigMap.sizes["values.yaml"]`},
		{Type: report.TypeRelease, Severity: report.Medium},
	}
	for isStalled, want := range map[bool][]string{
		false: {"also deploys what waits: values.replicas", "unless it comes from the edit", "describe configmap.v1. sizes", "at its next interval"},
		true:  {"restores nothing", "Flux has given up", "undo it in ConfigMap shop/sizes", "Flux has given up"},
	} {
		controller := &report.Controller{Resource: report.Resource{Kind: "HelmRelease", Namespace: "shop", Name: "web"}, OnDrift: report.Corrects, Stalled: isStalled}
		for i := range findings {
			findings[i].Cluster, findings[i].Release, findings[i].Controller = "c", ref, controller
		}
		advisor := NewAdvisor(&report.Report{
			Clusters: []report.Cluster{{Name: "c", ServerVersion: "v1.34.0"}},
			Releases: []report.Release{{Cluster: "c", Namespace: "shop", Name: "web", Deployer: report.Flux, Controller: controller}},
			Findings: findings,
		})
		for i := range findings {
			if advice := advisor.For(&findings[i]); !strings.Contains(advice.Sentences()+advice.Command, want[i]) {
				t.Errorf("want %q, got %s %s", want[i], advice.Sentences(), advice.Command)
			}
		}
	}
}
