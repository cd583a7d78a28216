package audit

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// event holds the fields of an audit.k8s.io/v1 Event that tell who wrote what. Decoding into Kubernetes' own type would
// also copy the groups, addresses and annotations of every read, which is most of a log.
// https://github.com/kubernetes/apiserver/blob/v0.37.1/pkg/apis/audit/v1/types.go
type event struct {
	Stage string `json:"stage"`
	Verb  string `json:"verb"`
	// RequestURI is empty in GKE's log.
	RequestURI       string    `json:"requestURI"`
	UserAgent        string    `json:"userAgent"`
	User             userInfo  `json:"user"`
	ImpersonatedUser userInfo  `json:"impersonatedUser"`
	ObjectRef        objectRef `json:"objectRef"`
	ResponseStatus   struct {
		Code int `json:"code"`
	} `json:"responseStatus"`
	// RequestObject is logged from the level Request on, and ResponseObject at RequestResponse.
	RequestObject  jsontext.Value `json:"requestObject"`
	ResponseObject jsontext.Value `json:"responseObject"`
	ReceivedAt     time.Time      `json:"requestReceivedTimestamp"`

	// cluster is zero unless a cloud has said whose event this is.
	cluster cluster
	// slack is how far ReceivedAt can be off.
	slack time.Duration
	// isCut says that the event's end is missing, and isDoubtful that its result or its time can be too.
	isCut, isDoubtful bool
	isMarkedDryRun    bool
}

type objectRef struct {
	APIGroup    string `json:"apiGroup"`
	Resource    string `json:"resource"`
	Subresource string `json:"subresource"`
	Namespace   string `json:"namespace"`
	Name        string `json:"name"`
}

// parseResourcePath reads GROUP/VERSION/namespaces/NAMESPACE/RESOURCE/NAME/SUBRESOURCE, of which the namespace and the end
// can be left out. The core group is called core.
func parseResourcePath(path string) (ref objectRef) {
	var parts [7]string
	copy(parts[:], strings.SplitN(path, "/", len(parts)+1))
	if parts[0] != "core" {
		ref.APIGroup = parts[0]
	}

	rest := parts[2:]
	if rest[0] == "namespaces" && !slices.Contains([]string{"", "status", "finalize"}, rest[2]) {
		ref.Namespace, rest = rest[1], rest[2:]
	}
	ref.Resource, ref.Name, ref.Subresource = rest[0], rest[1], rest[2]
	return ref
}

// cutSlack is how long after a request a cloud can have taken its event down.
const cutSlack = time.Minute

// salvage completes an event that is cut short. Who wrote what comes before the bodies, and only the time after them. loggedAt
// is when the event was taken down, and can be zero.
func (e *event) salvage(loggedAt time.Time) {
	if e.ReceivedAt.IsZero() {
		e.ReceivedAt, e.slack = loggedAt, cutSlack
	}
	// GKE's entries have no URI, and no order of fields: one that is cut can have lost its failure or its cluster.
	e.isCut, e.isDoubtful = true, e.ResponseStatus.Code == 0 || e.ReceivedAt.IsZero() || e.RequestURI == ""
	e.ResponseStatus.Code = cmp.Or(e.ResponseStatus.Code, 200)

	if path, _, _ := strings.Cut(e.RequestURI, "?"); e.ObjectRef.Name == "" && path != "" {
		e.ObjectRef = parseResourcePath(strings.NewReplacer("/apis/", "", "/api/", "core/").Replace(path))
	}
}

const stageComplete = "ResponseComplete"

// The verbs that write.
const (
	verbCreate           = "create"
	verbUpdate           = "update"
	verbPatch            = "patch"
	verbDelete           = "delete"
	verbDeleteCollection = "deletecollection"
)

var writingVerbs = []string{verbCreate, verbUpdate, verbPatch, verbDelete, verbDeleteCollection}

// isWrite reports whether the event is a write that succeeded, to an object itself or to its scale. It may be a dry run.
func (e *event) isWrite() bool {
	hasSucceeded := e.Stage == stageComplete && e.ResponseStatus.Code/100 == 2
	return hasSucceeded && slices.Contains(writingVerbs, e.Verb) && (e.ObjectRef.Subresource == "" || e.isScale())
}

func (e *event) isDeletion() bool {
	return e.Verb == verbDelete || e.Verb == verbDeleteCollection
}

func (e *event) isScale() bool {
	return e.ObjectRef.Subresource == "scale"
}

type userInfo struct {
	Username string `json:"username"`
	// Extra is what EKS adds for a user of IAM.
	Extra struct {
		ARN         []string `json:"arn"`
		SessionName []string `json:"sessionName"`
	} `json:"extra"`
}

// name returns the user's name. On EKS many people can share one, and then it returns the one that IAM has for the person.
func (u userInfo) name() string {
	arn, session := cmp.Or(u.Extra.ARN...), cmp.Or(u.Extra.SessionName...)
	person := cmp.Or(session, arn[strings.LastIndexByte(arn, '/')+1:])
	own := u.Username[strings.LastIndexAny(u.Username, ":/")+1:]
	if person == "" || person == own || !isPerson(u.Username) {
		return u.Username
	}
	if strings.HasSuffix(arn, person) {
		return arn
	}
	return cmp.Or(arn, u.Username) + "/" + session
}

// actor is who sent a request. If one user impersonated another, user is the impersonated one.
type actor struct {
	user, impersonator string
}

// write is an event that may concern a finding, with what follows from it worked out once for all findings.
type write struct {
	*event
	actor actor
	query url.Values
	// manager is the field manager. If the request names none, the server takes the user agent up to its first slash.
	// https://github.com/kubernetes/apiserver/blob/v0.37.1/pkg/endpoints/handlers/create.go#L259-L270
	manager string

	// These are caches. Read them through body and response.
	cachedBody     *body
	cachedResponse *response
}

func newWrite(e *event) *write {
	w := &write{event: e, actor: actor{user: e.User.name()}}
	if e.ImpersonatedUser.Username != "" {
		w.actor = actor{user: e.ImpersonatedUser.name(), impersonator: w.actor.user}
	}

	_, query, _ := strings.Cut(e.RequestURI, "?")
	w.query, _ = url.ParseQuery(query) // the server accepted this query
	program, _, _ := strings.Cut(e.UserAgent, "/")
	w.manager = cmp.Or(w.query.Get("fieldManager"), program)
	return w
}

// isDryRun reports whether the request was a dry run.
//
// For a deletion, kubectl says so in the body and not in the query. The level Metadata logs no body, so there a dry-run
// deletion looks like a real one.
// https://github.com/kubernetes/cli-runtime/blob/v0.37.1/pkg/resource/helper.go#L189-L204
func (w *write) isDryRun() bool {
	return w.isMarkedDryRun || w.query.Has("dryRun") || (w.isDeletion() && strings.Contains(string(w.RequestObject), `"dryRun"`))
}

// isNamed reports whether the event tells its object's name. A creation from a generateName has that only in its response.
func (w *write) isNamed() bool {
	return w.ObjectRef.Name != "" || w.response().Metadata.Name != ""
}

// mayBeBy reports whether the write is known to have come through a field manager or, in a log that has no queries, whether its
// program uses that one.
func (w *write) mayBeBy(manager string) bool {
	if w.RequestURI != "" {
		return w.manager == manager
	}
	program := strings.TrimSuffix(strings.ToLower(w.manager), ".exe")
	if program == "oc" || strings.HasPrefix(program, "kubectl") {
		return manager == w.manager || strings.HasPrefix(manager, "kubectl")
	}
	return strings.EqualFold(manager, w.manager) || strings.HasPrefix(manager, program+"-")
}

// response holds what a write's response says of the objects that it reached. It is zero if that was not logged.
type response struct {
	Kind     string `json:"kind"`
	Metadata struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Items []response `json:"items"`
}

func (w *write) response() *response {
	if w.cachedResponse == nil {
		w.cachedResponse = &response{}
		if json.Unmarshal(w.ResponseObject, w.cachedResponse, lenient) != nil {
			*w.cachedResponse = response{}
		}
	}
	return w.cachedResponse
}
