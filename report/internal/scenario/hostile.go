package scenario

import (
	"encoding/json"

	"github.com/driftscan/driftscan/report"
)

// Attack is text that means something to a browser, a terminal, a shell, Markdown, SARIF or Prometheus.
const Attack = "-</script><img src=x onerror=\"window.hit=1\"><!-- ` ``` | **b** [l](x) {0} @user #1 '$(echo hit)' \\ " +
	"\n# h\r\n\x1b[31m\x1b]0;t\a\u009b\x7f\u202e\u2028\xff`"

// Hostile returns a report with the given text wherever a cluster, a kubeconfig or a rule file can put some.
func Hostile(text string) *report.Report {
	r := Scan(text)
	r.Tool.Version = text
	r.Clusters[0].Context = text
	r.Clusters[0].Scope = report.Scope{
		Namespaces: []string{text}, Selector: text, Notes: []report.Note{{Topic: report.TopicSchemas, Message: text}},
	}

	release := Release(text, text, text)
	release.Labels = &report.Labels{text: text}
	r.Releases = []report.Release{release}
	r.Events = []report.Event{{Type: report.Upgraded, Cluster: text, Release: release.Ref(), Revision: 4}}
	r.Checks = checks()
	r.Rules.Unused = []string{text}

	value, _ := json.Marshal(text) // a string always encodes
	f := Edit(release, report.High, text)
	f.Resource = &report.Resource{APIVersion: "v1", Kind: text, Namespace: text, Name: text, Template: text}
	f.Message = text
	f.Path = "/" + text
	f.Expected = value
	f.Actual = value
	f.ChangedBy.Manager = text

	diff := f
	diff.Field = text + "2"
	diff.Diff = "@@ -1 +1 @@\n-" + text + "\n+```\n"
	diff.ChangedKeys = []string{text}

	missing := f
	missing.Type = report.TypeMissing
	missing.Field = ""
	missing.Expected = nil
	missing.Actual = nil
	missing.Resource = &report.Resource{APIVersion: "v1", Kind: "Service", Name: ".."}

	ignored := f
	ignored.Field = text + "3"
	ignored.IgnoredBy = &report.Waiver{Rule: text, Reason: text}

	r.Findings = []report.Finding{f, diff, missing}
	r.Ignored = []report.Finding{ignored}
	r.Resolved = []report.Finding{f}

	ended := f
	ended.FirstSeen = Night.AddDate(0, 0, -2)
	ended.ResolvedAt = Night
	ended.Resolution = report.ResolvedByRestore
	ended.ChangedBy = &report.Author{User: text, Impersonator: text}
	r.History = []report.Finding{ended}

	patch := revert(f)
	patch.Unrestored = []report.Unrestored{{Field: diff.Field, Obstacle: report.ObstacleImmutable, Reason: text}}
	r.Patches = []report.Patch{patch}

	open := report.Error{Code: report.CodeForbidden, Message: text, Cluster: text, Release: &f.Release, Resource: f.Resource}
	acknowledged := open
	acknowledged.Message = text + "2"
	acknowledged.Acknowledged = ignored.IgnoredBy
	r.Errors = []report.Error{open, acknowledged}
	return settled(r)
}
