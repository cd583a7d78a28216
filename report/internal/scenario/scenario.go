// Package scenario holds the reports that the tests run through every format.
//
// Each function returns a new report, which a test may change. No scan made these reports, so their parts need not agree
// as those of a real one do.
package scenario

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/driftscan/driftscan/report"
)

// Night is when every scenario's scan began.
var Night = time.Date(2026, 12, 25, 2, 0, 0, 0, time.UTC)

// All returns each scenario by name.
func All() map[string]*report.Report {
	return map[string]*report.Report{
		"clean":        Clean(),
		"drifted":      Drifted(),
		"nightly":      Nightly(),
		"incomplete":   Incomplete(),
		"acknowledged": Acknowledged(),
		"fleet":        Fleet(),
		"empty-shard":  EmptyShard(),
		"hostile":      Hostile(Attack),
	}
}

// Scan returns a complete report of one cluster, with the given releases of the namespace "shop" and no finding.
func Scan(cluster string, releases ...string) *report.Report {
	r := &report.Report{
		Tool:            report.Tool{Name: "driftscan", Version: "1.2.3"},
		StartedAt:       Night,
		DurationSeconds: 1.5,
		Rules:           report.Rules{Digest: "sha256:00"},
		Clusters: []report.Cluster{{
			Name:          cluster,
			ServerVersion: "v1.34.3",
			ScannedAt:     Night,
			Scope:         report.Scope{Storage: []report.Storage{report.StorageSecret}},
		}},
	}

	for _, name := range releases {
		r.Releases = append(r.Releases, Release(cluster, "shop", name))
	}
	return settled(r)
}

// Release returns a deployed release.
func Release(cluster, namespace, name string) report.Release {
	return report.Release{
		Cluster:          cluster,
		Namespace:        namespace,
		Name:             name,
		TargetNamespace:  namespace,
		Revision:         4,
		ComparedRevision: 4,
		Status:           "deployed",
		Storage:          report.StorageSecret,
		DeployedAt:       Night.AddDate(0, -1, 0),
		Chart:            name,
		ChartVersion:     "1.0.0",
		Resources:        6,
	}
}

// Edit returns a finding about one field of a release's Deployment "web".
func Edit(release report.Release, severity report.Severity, field string) report.Finding {
	f := report.Finding{
		Check:    "field-changed",
		Severity: severity,
		Type:     report.TypeChanged,
		Op:       report.OpReplace,
		Cluster:  release.Cluster,
		Release:  release.Ref(),
		Field:    field,
		Path:     "/spec/replicas",
		Resource: &report.Resource{
			APIVersion: "apps/v1",
			Kind:       "Deployment",
			Namespace:  release.Namespace,
			Name:       "web",
			Template:   "app/templates/deployment.yaml",
		},
		Expected:  json.RawMessage(`2`),
		Actual:    json.RawMessage(`5`),
		Cause:     report.CauseManual,
		ChangedBy: &report.Author{Manager: "kubectl-edit", Time: Night.Add(-8 * time.Hour)},
	}

	f.Message = fmt.Sprintf("%s differs from release %s.", f.Resource, release.Name)
	f.ID = f.Identity()
	return f
}

// Clean returns a scan with nothing to report.
func Clean() *report.Report { return Scan("prod", "app", "db") }

// Incomplete returns a scan that found no drift, but could not look everywhere.
func Incomplete() *report.Report {
	r := Clean()
	r.Errors = []report.Error{{
		Code:     report.CodeForbidden,
		Message:  "Listing Ingresses is forbidden. Grant get and list on them.",
		Cluster:  "prod",
		Release:  new(r.Releases[0].Ref()),
		Resource: &report.Resource{APIVersion: "networking.k8s.io/v1", Kind: "Ingress", Namespace: "shop", Name: "web"},
	}}
	return settled(r)
}

// Acknowledged returns Incomplete with a rule that accepts the error.
func Acknowledged() *report.Report {
	r := Incomplete()
	r.Errors[0].Acknowledged = &report.Waiver{Rule: "rules.yaml:9", Reason: "the role is under review", Expires: "2027-01-31"}
	return settled(r)
}

// EmptyShard returns the share of a fleet that got no cluster.
func EmptyShard() *report.Report {
	r := Scan("")
	r.Clusters = nil
	r.Shards = []report.Shard{{Index: 2, Count: 3}}
	return settled(r)
}

// Fleet returns a report with one cluster in two scopes, one that could not be read, one known only from the baseline,
// and a lost shard.
func Fleet() *report.Report {
	r := Scan("eu", "app")
	r.Clusters[0].Scope.Namespaces = []string{"shop"}
	r.Clusters = append(r.Clusters,
		report.Cluster{Name: "eu", ScannedAt: Night.Add(-time.Hour), Scope: report.Scope{ExcludeNamespaces: []string{"shop"}}},
		report.Cluster{Name: "us", ScannedAt: Night, Aborted: true})

	r.Releases = append(r.Releases, Release("eu", "bank", "ledger"))
	r.Findings = []report.Finding{
		Edit(r.Releases[0], report.Medium, "spec.replicas"),
		Edit(r.Releases[1], report.High, "spec.replicas"),
	}

	r.Checks = checks()
	r.Shards = []report.Shard{{Index: 0, Count: 2}}
	r.Errors = []report.Error{
		{Code: report.CodeUnreachable, Cluster: "us", Message: "The server does not answer."},
		{Code: report.CodeShardMissing, Message: "The report of shard 1/2 is missing."},
	}

	baseline := Scan("asia", "app")
	baseline.Findings = []report.Finding{Edit(baseline.Releases[0], report.Low, "spec.paused")}
	r.ApplyBaseline(baseline)
	return r
}

// Large returns a report of n findings with patches, ten to a release. One in a hundred is critical, the very last among them.
func Large(n int) *report.Report {
	r := Scan("prod")
	r.Checks = checks()
	for i := range n {
		if i%10 == 0 {
			r.Releases = append(r.Releases, Release("prod", fmt.Sprintf("team-%03d", i/100), fmt.Sprintf("app-%04d", i/10)))
		}

		severity := report.Severities()[1+i%4]
		if (n-1-i)%100 == 0 {
			severity = report.Critical
		}

		f := Edit(r.Releases[i/10], severity, fmt.Sprintf("spec.template.spec.containers[name=web].env[name=V%05d].value", i))
		r.Findings = append(r.Findings, f)
		if i%10 == 0 {
			r.Patches = append(r.Patches, revert(f))
		}
	}
	return settled(r)
}

// revert returns the patch that puts a finding's declared value back.
func revert(f report.Finding) report.Patch {
	return report.Patch{Cluster: f.Cluster, Release: f.Release, Resource: *f.Resource, Patch: []report.Operation{
		{Op: report.OpTest, Path: f.Path, Value: f.Actual}, {Op: report.OpReplace, Path: f.Path, Value: f.Expected},
	}}
}

// settled gives each finding its id, and settles the report.
func settled(r *report.Report) *report.Report {
	for _, findings := range [][]report.Finding{r.Findings, r.Ignored} {
		for i := range findings {
			findings[i].ID = findings[i].Identity()
		}
	}
	r.Settle()
	return r
}
