package scenario

import (
	"encoding/json"
	"slices"

	"github.com/driftscan/driftscan/report"
)

// checks describes every check that the scenarios' findings name.
func checks() []report.Check {
	var all []report.Check
	for id, title := range map[string]string{
		"field-changed":   "Field changed",
		"host-namespace":  "Host namespace shared",
		"secret-changed":  "Secret data changed",
		"object-missing":  "Object missing",
		"object-unlisted": "Object not in the manifest",
		"release-failed":  "Release failed",
	} {
		all = append(all, report.Check{
			ID:          id,
			Title:       title,
			Description: "The cluster differs from the release.",
			Help:        "Find out why.",
		})
	}
	return all
}

// coreObject returns an object of the core group in the namespace "shop".
func coreObject(kind, name string) *report.Resource {
	return &report.Resource{APIVersion: "v1", Kind: kind, Namespace: "shop", Name: name}
}

// addedHostNetwork returns a critical finding about a field that the release does not declare.
func addedHostNetwork(release report.Release) report.Finding {
	f := Edit(release, report.Critical, "spec.template.spec.hostNetwork")
	f.Check = "host-namespace"
	f.Type = report.TypeAdded
	f.Op = report.OpAdd
	f.Path = "/spec/template/spec/hostNetwork"
	f.Expected = nil
	f.Actual = json.RawMessage(`true`)
	return f
}

// removedLabel returns a finding about a removed field, whose author is not known.
func removedLabel(release report.Release) report.Finding {
	f := Edit(release, report.Info, "metadata.labels.team")
	f.Type = report.TypeRemoved
	f.Op = report.OpRemove
	f.Path = "/metadata/labels/team"
	f.Expected = json.RawMessage(`"shop"`)
	f.Actual = nil
	f.Cause = report.CauseUnknown
	f.ChangedBy = nil
	return f
}

// editedFile returns a finding about a long text, with truncated values and a diff.
func editedFile(release report.Release) report.Finding {
	f := Edit(release, report.Medium, `data["app.yaml"]`)
	f.Resource = coreObject("ConfigMap", "settings")
	f.Path = "/data/app.yaml"
	f.Message = "ConfigMap shop/settings differs."
	f.Expected = json.RawMessage(`"port: 80\nlog: info\nrest…"`)
	f.Actual = json.RawMessage(`"port: 80\nlog: debug\nrest…"`)
	f.Truncated = true
	f.Digest = "sha256:01"
	f.Diff = "@@ -1,2 +1,2 @@\n port: 80\n-log: info\n+log: debug\n"
	f.ChangedKeys = []string{"log"}
	return f
}

// editedSecret returns a finding whose values are masked.
func editedSecret(release report.Release) report.Finding {
	f := Edit(release, report.High, "data.password")
	f.Check = "secret-changed"
	f.Resource = coreObject("Secret", "login")
	f.Path = "/data/password"
	f.Message = "Secret shop/login differs."
	f.Expected = json.RawMessage(`"<redacted: 8 bytes>"`)
	f.Actual = json.RawMessage(`"<redacted: 12 bytes>"`)
	f.Redacted = true
	return f
}

// Drifted returns a report with a finding of every type, and every way to show a value.
func Drifted() *report.Report {
	r := Scan("prod", "app", "db", "quiet")
	r.Clusters[0].Context = "prod-admin"
	r.Releases = append(r.Releases, Release("prod", "tools", "ci"))
	r.Releases[1].Status = "failed"
	r.Releases[1].Revision = 5
	r.Releases[1].Storage = report.StorageConfigMap
	app := r.Releases[0]
	db := r.Releases[1]
	ci := r.Releases[3]

	replicas := Edit(app, report.Medium, "spec.replicas")
	host := addedHostNetwork(ci)
	secret := editedSecret(app)
	r.Findings = []report.Finding{
		replicas, host, removedLabel(app), editedFile(app), secret,
		{
			Check:    "object-missing",
			Severity: report.High,
			Type:     report.TypeMissing,
			Cluster:  "prod",
			Release:  app.Ref(),
			Resource: coreObject("Service", "web"),
			Message:  "Service shop/web is gone.",
		},
		{
			Check:    "object-unlisted",
			Severity: report.Medium,
			Type:     report.TypeUnlisted,
			Cluster:  "prod",
			Release:  report.ReleaseRef{Namespace: "shop", Name: "lost"},
			Resource: coreObject("ConfigMap", "old"),
			Message:  "ConfigMap shop/old has no release.",
		},
		{
			Check:    "release-failed",
			Severity: report.Medium,
			Type:     report.TypeRelease,
			Cluster:  "prod",
			Release:  db.Ref(),
			Message:  "Revision 5 failed.",
		},
	}

	hostPatch := revert(host)
	hostPatch.Patch[1].Op = report.OpRemove
	r.Patches = []report.Patch{revert(replicas), hostPatch, {
		Cluster: "prod", Release: app.Ref(), Resource: *secret.Resource,
		Unrestored: []report.Unrestored{{
			Field:    secret.Field,
			Obstacle: report.ObstacleMasked,
			Reason:   "the declared value is masked",
		}},
	}}
	r.Checks = checks()
	return settled(r)
}

// Nightly returns Drifted with all that a baseline and a user's rules add.
func Nightly() *report.Report {
	r := Drifted()
	baseline := Drifted()
	baseline.StartedAt = Night.AddDate(0, 0, -3)
	baseline.Findings = slices.DeleteFunc(baseline.Findings, func(f report.Finding) bool {
		return f.Severity == report.Critical
	})

	for i, f := range baseline.Findings {
		if f.Field == "spec.replicas" {
			baseline.Findings[i].Actual = json.RawMessage(`3`)
		}
	}

	app := r.Releases[0]
	db := r.Releases[1]
	baseline.Findings = append(baseline.Findings,
		Edit(app, report.Low, "spec.paused"),
		Edit(db, report.Low, "spec.minReadySeconds"))

	// db was upgraded meanwhile, and another release is gone with its drift.
	retired := Release("prod", "bank", "legacy")
	upgrade := report.Deploy{Type: report.Upgraded, Revision: db.ComparedRevision, Time: db.DeployedAt}
	r.Releases[1].Record = &report.Record{ManifestDigest: "00", Deploys: []report.Deploy{upgrade}}
	baseline.Releases[1].ComparedRevision = 3
	baseline.Releases = append(baseline.Releases, retired)
	baseline.Findings = append(baseline.Findings, Edit(retired, report.High, "spec.replicas"))

	longAgo := Edit(app, report.Medium, "spec.progressDeadlineSeconds")
	longAgo.FirstSeen = Night.AddDate(0, 0, -40)
	longAgo.ResolvedAt = Night.AddDate(0, 0, -20)
	longAgo.Resolution = report.ResolvedByDeploy
	baseline.History = []report.Finding{longAgo}
	baseline.HistorySince = Night.AddDate(0, 0, -60)

	ignored := Edit(app, report.Low, "spec.revisionHistoryLimit")
	// An addition, which no rollback undoes. Otherwise the release would be offered none.
	ignored.Type, ignored.Op, ignored.Expected = report.TypeAdded, report.OpAdd, nil
	ignored.ID = ignored.Identity()
	ignored.IgnoredBy = &report.Waiver{Rule: "rules.yaml:2", Reason: "trimmed by the platform team"}
	r.Ignored = []report.Finding{ignored}
	r.Summary.Ignored = 1
	r.Rules.Accepted = []string{ignored.ID}
	r.Rules.Unused = []string{"rules.yaml:6"}

	r.Clusters[0].Scope.Notes = []report.Note{{
		Topic:   report.TopicUnlisted,
		Kinds:   []string{"Job"},
		Message: "Jobs were not searched for unlisted objects.",
	}}
	r.Errors = []report.Error{{
		Code:     report.CodeTimeout,
		Cluster:  "prod",
		Release:  new(db.Ref()),
		Resource: ignored.Resource,
		Message:  "Listing Deployments timed out.",
	}}

	r.ApplyBaseline(baseline)
	return r
}
