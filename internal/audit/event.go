package audit

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// event is as much of an audit.k8s.io/v1 Event as it takes to say who wrote what.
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
	verbCreate    = "create"
	verbUpdate    = "update"
	verbPatch     = "patch"
	verbDelete    = "delete"
	verbDeleteAll = "deletecollection"
)

// isWrite reports whether the event is that of a write which took effect.
func (e *event) isWrite() bool {
	hasSucceeded := e.Stage == "ResponseComplete" && e.ResponseStatus.Code/100 == 2
	isOfObject := e.ObjectRef.Subresource == "" || e.ObjectRef.Subresource == "scale"
	isWriting := slices.Contains([]string{verbCreate, verbUpdate, verbPatch, verbDelete, verbDeleteAll}, e.Verb)
	return hasSucceeded && isOfObject && isWriting && !e.isDryRun()
}

// isDryRun looks in the query, and for a deletion in the body too, which is where kubectl says it. At the level Metadata
// such a deletion passes for a real one.
func (e *event) isDryRun() bool {
	return e.query().Has("dryRun") || (e.isDeletion() && strings.Contains(string(e.RequestObject), `"dryRun"`))
}

func (e *event) isDeletion() bool { return e.Verb == verbDelete || e.Verb == verbDeleteAll }

func (e *event) query() url.Values {
	_, query, _ := strings.Cut(e.RequestURI, "?")
	values, _ := url.ParseQuery(query) // the server has taken it
	return values
}

// manager returns the field manager of a write. Without a name of its own, the server takes the user agent's first word.
func (e *event) manager() string {
	program, _, _ := strings.Cut(e.UserAgent, "/")
	return cmp.Or(e.query().Get("fieldManager"), program)
}

// actor is who sent a request.
type actor struct{ user, impersonator string }

func (e *event) actor() actor {
	if e.ImpersonatedUser.Username != "" {
		return actor{user: e.ImpersonatedUser.Username, impersonator: e.User.Username}
	}
	return actor{user: e.User.Username}
}
