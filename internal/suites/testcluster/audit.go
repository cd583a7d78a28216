package testcluster

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"testing"
)

// auditPolicy says what the API server logs. The admin's requests are left out. Those of five named users are logged as in
// a production cluster: at every stage, and for carol and dave with their bodies. Any other request is logged once, before
// it is served, so that the log is whole as soon as a client has its answer.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
rules:
- {level: None, userGroups: ["system:masters"]}
- {level: Metadata, users: [alice, bob, ops]}
- {level: Request, users: [carol, dave]}
- {level: Metadata, omitStages: [ResponseStarted, ResponseComplete, Panic]}
`

// AuditLog returns the path of the API server's audit log.
func (c *Cluster) AuditLog() string { return c.plane.auditLog() }

// Request is one request as the API server saw it. Verb is that of RBAC: get, list, watch, create and so on.
type Request struct {
	Verb string `json:"verb"`
	URI  string `json:"requestURI"`
}

// Requests returns from the audit log everything that one of the test's users has sent so far.
func (c *Cluster) Requests(t testing.TB, user string) []Request {
	t.Helper()
	log, err := os.ReadFile(c.AuditLog())
	must(t, err)

	var requests []Request
	for line := range bytes.Lines(log) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break // another user's request is being written
		}

		var event struct {
			Request
			User struct{ Groups []string }
		}
		must(t, json.Unmarshal(line, &event))
		if slices.Contains(event.User.Groups, c.groupOf(user)) {
			requests = append(requests, event.Request)
		}
	}
	return requests
}

// WantOnlyReads checks that a user has sent requests, and that each was a get or a list.
func (c *Cluster) WantOnlyReads(t testing.TB, user string) {
	t.Helper()
	requests := c.Requests(t, user)
	if len(requests) == 0 {
		t.Errorf("the audit log shows no request of %s", user)
	}

	for _, request := range requests {
		if request.Verb != "get" && request.Verb != "list" {
			t.Errorf("%s sent %+v", user, request)
		}
	}
}
