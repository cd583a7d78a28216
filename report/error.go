package report

// Error describes something that should have been checked and was not. It is a part of a report, and not a Go error.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// Cluster is empty only for CodeShardMissing, or for CodeNoRelease in a report without a cluster.
	Cluster  string      `json:"cluster"`
	Release  *ReleaseRef `json:"release,omitempty"`
	Resource *Resource   `json:"resource,omitempty"`
	// Topic is TopicUnlisted if the search for unlisted objects failed: in Namespace, or in all if that is empty. It is
	// TopicAuthors if the audit log was not read to its end, and TopicDesired if only the comparison with the desired state
	// falls short.
	Topic     Topic  `json:"topic,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	// Acknowledged is set when a rule accepts the error, which then leaves the report complete.
	Acknowledged *Waiver `json:"acknowledged,omitempty"`
}

// Code is the stable word for a kind of error.
type Code string

// The codes of errors. schemas/report.schema.json explains each.
const (
	CodeUnreachable     Code = "unreachable"
	CodeUnauthorized    Code = "unauthorized"
	CodeForbidden       Code = "forbidden"
	CodeUnavailable     Code = "unavailable"
	CodeTimeout         Code = "timeout"
	CodeInterrupted     Code = "interrupted"
	CodeDamagedRecord   Code = "damaged-record"
	CodeNotChecked      Code = "not-checked"
	CodeVersionGone     Code = "api-version-gone"
	CodeReleaseChanging Code = "release-changing"
	CodeShardMissing    Code = "shard-missing"
	CodeNoRelease       Code = "no-release"
	CodeInternal        Code = "internal"
)

// Codes lists every code.
func Codes() []Code {
	return []Code{
		CodeUnreachable, CodeUnauthorized, CodeForbidden, CodeUnavailable, CodeTimeout, CodeInterrupted,
		CodeDamagedRecord, CodeNotChecked, CodeVersionGone, CodeReleaseChanging, CodeShardMissing, CodeNoRelease,
		CodeInternal,
	}
}
