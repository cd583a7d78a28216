package audit

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// event holds the fields of an audit.k8s.io/v1 Event that tell who wrote what. Decoding into Kubernetes' own type would
// also copy each response, and the groups, addresses and annotations of every read, which is most of a log.
// https://github.com/kubernetes/apiserver/blob/v0.37.1/pkg/apis/audit/v1/types.go
type event struct {
	Stage            string   `json:"stage"`
	Verb             string   `json:"verb"`
	RequestURI       string   `json:"requestURI"`
	UserAgent        string   `json:"userAgent"`
	User             userInfo `json:"user"`
	ImpersonatedUser userInfo `json:"impersonatedUser"`
	ObjectRef        struct {
		APIGroup    string `json:"apiGroup"`
		Resource    string `json:"resource"`
		Subresource string `json:"subresource"`
		Namespace   string `json:"namespace"`
		Name        string `json:"name"`
	} `json:"objectRef"`
	ResponseStatus struct {
		Code int `json:"code"`
	} `json:"responseStatus"`
	// RequestObject is the request's body. It is logged from the level Request on.
	RequestObject jsontext.Value `json:"requestObject"`
	ReceivedAt    time.Time      `json:"requestReceivedTimestamp"`
}

type userInfo struct {
	Username string `json:"username"`
}

// The verbs that write.
const (
	verbCreate           = "create"
	verbUpdate           = "update"
	verbPatch            = "patch"
	verbDelete           = "delete"
	verbDeleteCollection = "deletecollection"
)

var writingVerbs = []string{verbCreate, verbUpdate, verbPatch, verbDelete, verbDeleteCollection}

// isWrite reports whether the event is a write that took effect, to an object itself or to its scale.
func (e *event) isWrite() bool {
	hasSucceeded := e.Stage == "ResponseComplete" && e.ResponseStatus.Code/100 == 2
	if !hasSucceeded || !slices.Contains(writingVerbs, e.Verb) {
		return false
	}
	return (e.ObjectRef.Subresource == "" || e.isScale()) && !e.isDryRun()
}

// isDryRun reports whether the request was a dry run.
//
// For a deletion, kubectl says so in the body and not in the query. The level Metadata logs no body, so there a dry-run
// deletion looks like a real one.
// https://github.com/kubernetes/cli-runtime/blob/v0.37.1/pkg/resource/helper.go#L189-L204
func (e *event) isDryRun() bool {
	if e.query().Has("dryRun") {
		return true
	}
	return e.isDeletion() && strings.Contains(string(e.RequestObject), `"dryRun"`)
}

func (e *event) isDeletion() bool {
	return e.Verb == verbDelete || e.Verb == verbDeleteCollection
}

func (e *event) isScale() bool {
	return e.ObjectRef.Subresource == "scale"
}

func (e *event) query() url.Values {
	_, query, _ := strings.Cut(e.RequestURI, "?")
	values, _ := url.ParseQuery(query) // the server accepted this query
	return values
}

// manager returns the field manager of a write. If the request names none, the server takes the user agent up to its
// first slash.
// https://github.com/kubernetes/apiserver/blob/v0.37.1/pkg/endpoints/handlers/create.go#L259-L270
func (e *event) manager() string {
	program, _, _ := strings.Cut(e.UserAgent, "/")
	return cmp.Or(e.query().Get("fieldManager"), program)
}

// actor is who sent a request. If one user impersonated another, user is the impersonated one.
type actor struct {
	user, impersonator string
}

func (e *event) actor() actor {
	if e.ImpersonatedUser.Username != "" {
		return actor{user: e.ImpersonatedUser.Username, impersonator: e.User.Username}
	}
	return actor{user: e.User.Username}
}
