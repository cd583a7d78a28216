package audit_test

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/cmd/internal/audit"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
)

// at returns a time of the day on which the release was deployed at 08:00 and scanned at 20:00.
func at(hour int) time.Time {
	return time.Date(2026, 12, 24, hour, 0, 0, 0, time.UTC)
}

// request is a request to the API server. Its methods return a changed copy.
type request struct {
	user, impersonator string
	hour               int
	verb, query, body  string
	userAgent, stage   string
	code               int
	response           string
	// extra is what EKS knows of the user.
	extra  map[string][]string
	object objectRef
}

type objectRef struct {
	Resource    string `json:"resource"`
	Namespace   string `json:"namespace,omitempty"`
	Name        string `json:"name,omitempty"`
	APIGroup    string `json:"apiGroup,omitempty"`
	APIVersion  string `json:"apiVersion"`
	Subresource string `json:"subresource,omitempty"`
}

// web is the Deployment that most findings are about.
var web = objectRef{Resource: "deployments", Namespace: "shop", Name: "web", APIGroup: "apps", APIVersion: "v1"}

// send returns a successful request from kubectl to the Deployment web. It is logged without its body.
func send(user string, hour int, verb string) request {
	return request{
		user:      user,
		hour:      hour,
		verb:      verb,
		userAgent: "kubectl/v1.34.3 (linux/amd64) kubernetes/df11db1",
		stage:     "ResponseComplete",
		code:      200,
		object:    web,
	}
}

// edit returns the request that kubectl edit sends.
func edit(user string, hour int) request {
	return send(user, hour, "patch").withQuery("fieldManager=kubectl-edit")
}

func (r request) withQuery(query string) request {
	r.query = query
	return r
}

func (r request) withBody(body string) request {
	r.body = body
	return r
}

func (r request) withResponse(response string) request {
	r.response = response
	return r
}

func (r request) withCode(code int) request {
	r.code = code
	return r
}

func (r request) withUserAgent(userAgent string) request {
	r.userAgent = userAgent
	return r
}

func (r request) atStage(stage string) request {
	r.stage = stage
	return r
}

func (r request) impersonatedBy(user string) request {
	r.impersonator = user
	return r
}

func (r request) to(object objectRef) request {
	r.object = object
	return r
}

func (r request) toSubresource(name string) request {
	r.object.Subresource = name
	return r
}

// uri returns the path and the query of the request.
func (r request) uri() string {
	o := r.object
	uri := "/api/" + o.APIVersion
	if o.APIGroup != "" {
		uri = "/apis/" + o.APIGroup + "/" + o.APIVersion
	}
	if o.Namespace != "" && o.Resource != "namespaces" {
		uri += "/namespaces/" + o.Namespace
	}
	uri = strings.TrimRight(uri+"/"+o.Resource+"/"+o.Name+"/"+o.Subresource, "/")

	if r.query != "" {
		uri += "?" + r.query
	}
	return uri
}

// event returns the request as an audit.k8s.io/v1 Event.
func (r request) event() map[string]any {
	const microseconds = "2006-01-02T15:04:05.000000Z07:00"
	received := at(r.hour).Add(250 * time.Millisecond)
	userInfo := func(name string) map[string]any {
		return map[string]any{"username": name, "groups": []string{"system:authenticated"}, "extra": r.extra}
	}

	event := map[string]any{
		"kind":                     "Event",
		"apiVersion":               "audit.k8s.io/v1",
		"level":                    "Metadata",
		"auditID":                  "5d1c9f0e-7b52-4c0a-9a44-0f3e6c2b8d17",
		"stage":                    r.stage,
		"requestURI":               r.uri(),
		"verb":                     r.verb,
		"user":                     userInfo(r.user),
		"sourceIPs":                []string{"192.0.2.7"},
		"userAgent":                r.userAgent,
		"objectRef":                r.object,
		"responseStatus":           map[string]any{"metadata": struct{}{}, "code": r.code},
		"requestReceivedTimestamp": received.Format(microseconds),
		"stageTimestamp":           received.Add(4 * time.Millisecond).Format(microseconds),
	}
	if r.impersonator != "" {
		event["user"] = userInfo(r.impersonator)
		event["impersonatedUser"] = userInfo(r.user)
	}
	if r.body != "" {
		event["level"] = "Request"
		event["requestObject"] = json.RawMessage(r.body)
	}
	if r.response != "" {
		event["responseObject"] = json.RawMessage(r.response)
	}
	return event
}

// logOf returns the audit log of some requests.
func logOf(t *testing.T, requests ...request) string {
	t.Helper()
	var log strings.Builder
	for _, r := range requests {
		if err := json.NewEncoder(&log).Encode(r.event()); err != nil {
			t.Fatal(err)
		}
	}
	return log.String()
}

// editedImage returns a finding about an image. Its field manager, kubectl-edit, last wrote to the object at 15:00.
func editedImage() report.Finding {
	return report.Finding{
		Type:      report.TypeChanged,
		Resource:  &report.Resource{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: "web"},
		Field:     "spec.template.spec.containers[name=web].image",
		Path:      "/spec/template/spec/containers/0/image",
		Expected:  json.RawMessage(`"web:1"`),
		Actual:    json.RawMessage(`"web:2"`),
		Cause:     report.CauseManual,
		ChangedBy: &report.Author{Manager: "kubectl-edit", Time: at(15)},
	}
}

// scanWith returns the report of a scan at 20:00 that has one finding in the release shop/app. Its object
// was created at 04:00.
func scanWith(f report.Finding) *report.Report {
	release := report.Release{
		Cluster:          "prod",
		Namespace:        "shop",
		Name:             "app",
		Revision:         4,
		ComparedRevision: 4,
		Storage:          report.StorageSecret,
		DeployedAt:       at(8),
	}
	f.Window.NotBefore = at(4)
	f.Severity = report.High
	f.Cluster = release.Cluster
	f.Release = release.Ref()
	f.ID = f.Identity()

	return &report.Report{
		StartedAt: at(20),
		Clusters:  []report.Cluster{{Name: "prod", ScannedAt: at(20), ServerClock: true}},
		Releases:  []report.Release{release},
		Findings:  []report.Finding{f},
	}
}

// look returns a request that only shows that the log was being written at some hour.
func look(hour int) request { return send("carol", hour, "get") }

// attribute gives Attribute a log of the whole day with some requests, and returns the report's first finding.
func attribute(t *testing.T, r, baseline *report.Report, requests ...request) report.Finding {
	t.Helper()
	return attributeFromPart(t, r, baseline, append([]request{look(0), look(23)}, requests...)...)
}

// attributeFromPart is attribute for a log that holds nothing but the requests.
func attributeFromPart(t *testing.T, r, baseline *report.Report, requests ...request) report.Finding {
	t.Helper()
	coverage, err := audit.Attribute(t.Context(), r, baseline, rules.Builtin(), piped(strings.NewReader(logOf(t, requests...))))
	if err != nil || coverage.Events != len(requests) {
		t.Fatalf("read %+v of %d events: %v", coverage, len(requests), err)
	}
	return r.Findings[0]
}

// named says whom a finding names: "alice", "alice via admin", "one of [alice bob]" or "nobody".
func named(f report.Finding) string {
	var parts []string
	if f.ChangedBy != nil && f.ChangedBy.User != "" {
		parts = append(parts, f.ChangedBy.User)
	}
	if f.ChangedBy != nil && f.ChangedBy.Impersonator != "" {
		parts = append(parts, "via "+f.ChangedBy.Impersonator)
	}
	if len(f.Candidates) > 0 {
		parts = append(parts, fmt.Sprint("one of ", f.Candidates))
	}

	if len(parts) == 0 {
		return "nobody"
	}
	return strings.Join(parts, " ")
}

func piped(log io.Reader) audit.Logs { return audit.Logs{Paths: []string{"-"}, Stdin: log} }
