package audit

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// This file has a decoder for each form in which an event is handed over. docs/reference/history.md lists the forms.

// document has the fields of every form, since only those that it turns out to have tell which it is in.
type document struct {
	event
	eksRecord
	aksRecord
	aksRow
	gkeEntry

	// A batch is a webhook's EventList, what `aws logs` prints, the payload of a CloudWatch subscription or of an Event Hub, or a
	// page of Cloud Logging's API.
	Items     batch `json:"items"`
	Events    batch `json:"events"`
	LogEvents batch `json:"logEvents"`
	Records   batch `json:"records"`
	Entries   batch `json:"entries"`

	// Timestamp is when EKS or GKE took the event down.
	Timestamp moment `json:"timestamp"`
}

// verdict says what a document holds.
type verdict int

const (
	unreadable verdict = iota
	anEvent
	// somethingElse is a batch, or an entry of another log that a cloud keeps in the same place.
	somethingElse
)

// unwrap brings the document's event into d.event. Of one that is unreadable, it brings what it can.
func (d *document) unwrap() verdict {
	switch {
	case d.Stage != "":
		return anEvent
	case d.Message != nil:
		return d.unwrapEKS()
	case d.Category != "" || d.Properties.Log != nil || d.Log != nil:
		return d.unwrapAKS()
	case d.StageColumn != "":
		return d.unwrapAKSRow()
	case d.Payload.MethodName != "" || d.LogName != "":
		return d.unwrapGKE()
	case d.Items.isRead || d.Events.isRead || d.LogEvents.isRead || d.Records.isRead || d.Entries.isRead:
		return somethingElse
	default:
		return unreadable
	}
}

// unwrapText decodes an event that came as a string.
func (d *document) unwrapText(text nested) verdict {
	if json.Unmarshal(text, &d.event, lenient) != nil || d.Stage == "" {
		return unreadable
	}
	return anEvent
}

// eksRecord is a log event of CloudWatch.
type eksRecord struct {
	Message nested `json:"message"`
	Stream  string `json:"logStreamName"`
	// LogGroup and LogStream come before the events of a subscription.
	LogGroup  string `json:"logGroup"`
	LogStream string `json:"logStream"`
}

func (d *document) unwrapEKS() verdict {
	if name, isEKS := strings.CutPrefix(d.LogGroup, "/aws/eks/"); isEKS {
		d.cluster = cluster{name: strings.TrimSuffix(name, "/cluster")}
	}
	found := d.unwrapText(d.Message)
	stream := cmp.Or(d.Stream, d.LogStream)
	isOfOtherLog := (stream != "" && !strings.Contains(stream, "audit")) || bytes.HasPrefix(d.Message, []byte("CWL CONTROL MESSAGE"))
	if found == unreadable && d.Stage == "" && isOfOtherLog {
		return somethingElse
	}
	return found
}

// aksRecord is a resource log of Azure Monitor, or its row in the table AzureDiagnostics.
type aksRecord struct {
	Category   string `json:"category,case:ignore"`
	ResourceID string `json:"resourceId,case:ignore"` // also _ResourceId
	Time       moment `json:"time"`
	Properties struct {
		Log nested `json:"log"`
	} `json:"properties"`
	Log nested `json:"log_s"`
}

func (d *document) unwrapAKS() verdict {
	if d.Category != "" && !strings.HasPrefix(d.Category, "kube-audit") {
		return somethingElse
	}
	d.cluster, d.Timestamp = aksCluster(d.ResourceID), d.Time
	return d.unwrapText(append(d.Properties.Log, d.Log...))
}

// aksCluster returns the cluster of a resource id, which is in upper case in some forms and in lower case in others.
func aksCluster(id string) cluster {
	group, name, _ := strings.Cut(strings.ToLower(id), "/providers/microsoft.containerservice/managedclusters/")
	if name == "" {
		return cluster{}
	}
	return cluster{project: group, name: name}
}

// aksRow is a row of the table AKSAudit or AKSAuditAdmin. A query prints the columns that hold JSON as strings.
// https://learn.microsoft.com/en-us/azure/azure-monitor/reference/tables/aksauditadmin
type aksRow struct {
	StageColumn        string `json:"Stage"`
	VerbColumn         string `json:"Verb"`
	URIColumn          string `json:"RequestUri"`
	URIAsInEvent       string `json:"RequestURI"`
	UserAgentColumn    string `json:"UserAgent"`
	UserColumn         nested `json:"User"`
	ImpersonatedColumn nested `json:"ImpersonatedUser"`
	ObjectColumn       nested `json:"ObjectRef"`
	StatusColumn       nested `json:"ResponseStatus"`
	RequestColumn      nested `json:"RequestObject"`
	ResponseColumn     nested `json:"ResponseObject"`
	ReceivedColumn     moment `json:"RequestReceivedTime"`
	ReceivedAsInEvent  moment `json:"RequestReceivedTimestamp"`
	GeneratedColumn    moment `json:"TimeGenerated"`
}

func (d *document) unwrapAKSRow() verdict {
	d.cluster, d.Timestamp = aksCluster(d.ResourceID), d.GeneratedColumn
	d.Stage, d.Verb, d.RequestURI, d.UserAgent = d.StageColumn, d.VerbColumn, cmp.Or(d.URIColumn, d.URIAsInEvent), d.UserAgentColumn
	d.RequestObject, d.ResponseObject = jsontext.Value(d.RequestColumn), jsontext.Value(d.ResponseColumn)
	d.ReceivedAt = time.Time(cmp.Or(d.ReceivedColumn, d.ReceivedAsInEvent))

	// A column without a value can be empty, or a word such as None.
	decode := func(column nested, into any) bool {
		return !bytes.HasPrefix(column, []byte("{")) || json.Unmarshal(column, into, lenient) == nil
	}
	if decode(d.UserColumn, &d.User) && decode(d.ImpersonatedColumn, &d.ImpersonatedUser) && decode(d.ObjectColumn, &d.ObjectRef) &&
		decode(d.StatusColumn, &d.ResponseStatus) && !d.ReceivedAt.IsZero() {
		return anEvent
	}
	return unreadable
}

// gkeEntry is an entry of Cloud Logging.
type gkeEntry struct {
	LogName string `json:"logName"`
	Payload struct {
		ServiceName  string `json:"serviceName"`
		MethodName   string `json:"methodName"`
		ResourceName string `json:"resourceName"`
		Caller       struct {
			Email        string `json:"principalEmail"`
			Subject      string `json:"principalSubject"`
			Impersonated string `json:"authoritySelector"`
		} `json:"authenticationInfo"`
		Metadata struct {
			UserAgent string `json:"callerSuppliedUserAgent"`
		} `json:"requestMetadata"`
		Status struct {
			Code int `json:"code"`
		} `json:"status"`
		Request  jsontext.Value `json:"request"`
		Response jsontext.Value `json:"response"`
	} `json:"protoPayload"`
	Resource struct {
		Labels struct {
			Project  string `json:"project_id"`
			Location string `json:"location"`
			Name     string `json:"cluster_name"`
		} `json:"labels"`
	} `json:"resource"`
	Labels struct {
		DryRun nested `json:"command.gke.io/dryRun"`
	} `json:"labels"`
}

// gkeLag is how long a write can take. An entry is dated when it is made, and not when its request came.
const gkeLag = 2 * time.Second

func (d *document) unwrapGKE() verdict {
	p, of := &d.Payload, d.Resource.Labels
	if p.MethodName == "" || cmp.Or(p.ServiceName, "k8s.io") != "k8s.io" {
		return somethingElse
	}

	d.cluster = cluster{project: of.Project, location: of.Location, name: of.Name}
	d.Stage, d.Verb = stageComplete, p.MethodName[strings.LastIndexByte(p.MethodName, '.')+1:]
	d.ObjectRef = parseResourcePath(p.ResourceName)
	d.User.Username, d.ImpersonatedUser.Username = cmp.Or(p.Caller.Email, p.Caller.Subject), p.Caller.Impersonated
	d.UserAgent, d.RequestObject, d.ResponseObject = p.Metadata.UserAgent, p.Request, p.Response
	d.ReceivedAt, d.slack = time.Time(d.Timestamp), gkeLag
	d.isMarkedDryRun = d.Labels.DryRun != nil

	// The code is gRPC's.
	d.ResponseStatus.Code = 200
	if p.Status.Code != 0 {
		d.ResponseStatus.Code = 400
	}
	if d.ReceivedAt.IsZero() {
		return unreadable
	}
	return anEvent
}

// nested is JSON that is given either as it is, or as a string.
type nested []byte

func (n *nested) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' {
		*n, _ = jsontext.AppendUnquote(make([]byte, 0, len(raw)), raw) // invalid UTF-8 is replaced
	} else {
		*n = bytes.Clone(raw)
	}
	return nil
}

// moment is a time in RFC 3339, or in milliseconds since 1970. It is zero if it is neither.
type moment time.Time

func (m *moment) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' {
		_ = (*time.Time)(m).UnmarshalJSON(raw)
	} else if milliseconds, err := strconv.ParseInt(string(raw), 10, 64); err == nil {
		*m = moment(time.UnixMilli(milliseconds).UTC())
	}
	return nil
}
