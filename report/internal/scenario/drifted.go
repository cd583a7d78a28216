package scenario

import (
	"encoding/json"
	"slices"

	"github.com/driftscan/driftscan/report"
)

func checks() []report.Check {
	var all []report.Check
	for id, title := range map[string]string{
		"field-changed": "Field changed", "host-namespace": "Host namespace shared", "secret-changed": "Secret data changed",
		"object-missing": "Object missing", "object-unlisted": "Object not in the manifest", "release-failed": "Release failed",
	} {
		all = append(all, report.Check{ID: id, Title: title, Description: "The cluster differs from the release.", Help: "Find out why."})
	}
	return all
}

// Drifted has a finding of every type, and every way to show a value.
func Drifted() *report.Report {
	r := Scan("prod", "app", "db", "quiet")
	r.Clusters[0].Context = "prod-admin"
	r.Releases = append(r.Releases, Release("prod", "tools", "ci"))
	r.Releases[1].Status, r.Releases[1].Revision, r.Releases[1].Storage = "failed", 5, report.StorageConfigMap
	app, db, ci := r.Releases[0], r.Releases[1], r.Releases[3]
	core := func(kind, name string) *report.Resource {
		return &report.Resource{APIVersion: "v1", Kind: kind, Namespace: "shop", Name: name}
	}

	replicas := Edit(app, report.Medium, "spec.replicas")

	host := Edit(ci, report.Critical, "spec.template.spec.hostNetwork")
	host.Check, host.Type, host.Op, host.Path = "host-namespace", report.TypeAdded, report.OpAdd, "/spec/template/spec/hostNetwork"
	host.Expected, host.Actual = nil, json.RawMessage(`true`)
	hostPatch := revert(host)
	hostPatch.Patch[1].Op = report.OpRemove

	label := Edit(app, report.Info, "metadata.labels.team")
	label.Type, label.Op, label.Path = report.TypeRemoved, report.OpRemove, "/metadata/labels/team"
	label.Expected, label.Actual, label.Cause, label.ChangedBy = json.RawMessage(`"shop"`), nil, report.CauseUnknown, nil

	config := Edit(app, report.Medium, `data["app.yaml"]`)
	config.Resource, config.Path, config.Message = core("ConfigMap", "settings"), "/data/app.yaml", "ConfigMap shop/settings differs."
	config.Expected, config.Actual = json.RawMessage(`"port: 80\nlog: info\nrest…"`), json.RawMessage(`"port: 80\nlog: debug\nrest…"`)
	config.Truncated, config.Digest = true, "sha256:01"
	config.Diff, config.ChangedKeys = "@@ -1,2 +1,2 @@\n port: 80\n-log: info\n+log: debug\n", []string{"log"}

	secret := Edit(app, report.High, "data.password")
	secret.Check, secret.Resource, secret.Path, secret.Message = "secret-changed", core("Secret", "login"), "/data/password", "Secret shop/login differs."
	secret.Expected, secret.Actual, secret.Redacted = json.RawMessage(`"<redacted: 8 bytes>"`), json.RawMessage(`"<redacted: 12 bytes>"`), true

	r.Findings = []report.Finding{
		replicas, host, label, config, secret,
		{
			Check: "object-missing", Severity: report.High, Type: report.TypeMissing, Cluster: "prod", Release: app.Ref(),
			Resource: core("Service", "web"), Message: "Service shop/web is gone.",
		},
		{
			Check: "object-unlisted", Severity: report.Medium, Type: report.TypeUnlisted, Cluster: "prod",
			Release: report.ReleaseRef{Namespace: "shop", Name: "lost"}, Resource: core("ConfigMap", "old"), Message: "ConfigMap shop/old has no release.",
		},
		{Check: "release-failed", Severity: report.Medium, Type: report.TypeRelease, Cluster: "prod", Release: db.Ref(), Message: "Revision 5 failed."},
	}
	r.Patches = []report.Patch{revert(replicas), hostPatch, {
		Cluster: "prod", Release: app.Ref(), Resource: *secret.Resource,
		Unrestored: []report.Unrestored{{Field: secret.Field, Obstacle: report.ObstacleMasked, Reason: "the declared value is masked"}},
	}}
	r.Checks = checks()
	return settled(r)
}

// Nightly is Drifted with all that a baseline and a user's rules add.
func Nightly() *report.Report {
	r, baseline := Drifted(), Drifted()
	baseline.StartedAt = Night.AddDate(0, 0, -3)
	baseline.Findings = slices.DeleteFunc(baseline.Findings, func(f report.Finding) bool { return f.Severity == report.Critical })
	for i, f := range baseline.Findings {
		if f.Field == "spec.replicas" {
			baseline.Findings[i].Actual = json.RawMessage(`3`)
		}
	}
	app, db := r.Releases[0], r.Releases[1]
	baseline.Findings = append(baseline.Findings, Edit(app, report.Low, "spec.paused"), Edit(db, report.Low, "spec.minReadySeconds"))

	// db was upgraded meanwhile, and another release is gone with its drift.
	retired := Release("prod", "bank", "legacy")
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
	ignored.IgnoredBy = &report.Waiver{Rule: "rules.yaml:2", Reason: "trimmed by the platform team"}
	r.Ignored, r.Summary.Ignored = []report.Finding{ignored}, 1
	r.Rules.Accepted, r.Rules.Unused = []string{ignored.ID}, []string{"rules.yaml:6"}
	r.Clusters[0].Scope.Notes = []report.Note{{Topic: report.TopicUnlisted, Kinds: []string{"Job"}, Message: "Jobs were not searched for unlisted objects."}}
	r.Errors = []report.Error{{
		Code: report.CodeTimeout, Cluster: "prod", Release: new(db.Ref()), Resource: ignored.Resource, Message: "Listing Deployments timed out.",
	}}
	r.ApplyBaseline(baseline)
	return r
}
