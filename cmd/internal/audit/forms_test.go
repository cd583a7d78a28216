package audit_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/driftscan/driftscan/cmd/internal/audit"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
)

type object = map[string]any

func compact(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func indented(value any) string {
	encoded, _ := json.MarshalIndent(value, "", "    ")
	return string(encoded)
}

// Each of the following returns a request as a cloud records it.

func asIs(r request) any { return r.event() }

func asEKS(r request) any {
	return object{"logStreamName": "kube-apiserver-audit-0a1b", "timestamp": at(r.hour).UnixMilli(), "message": compact(r.event())}
}

func asAKS(r request) any {
	const id = "/SUBSCRIPTIONS/0/RESOURCEGROUPS/SHOP/PROVIDERS/MICROSOFT.CONTAINERSERVICE/MANAGEDCLUSTERS/PROD"
	return object{"category": "kube-audit-admin", "resourceId": id, "time": at(r.hour), "properties": object{"log": compact(r.event())}}
}

func asRow(cell func(any) any) func(request) any {
	return func(r request) any {
		e := r.event()
		row := object{"Stage": r.stage, "Verb": r.verb, "RequestUri": r.uri(), "UserAgent": r.userAgent, "RequestReceivedTime": at(r.hour)}
		for _, column := range []string{"User", "ImpersonatedUser", "ObjectRef", "ResponseStatus", "RequestObject"} {
			row[column] = cell(e[strings.ToLower(column[:1])+column[1:]])
		}
		return row
	}
}

func asGKE(r request) any { return inGKE("shop", "prod", r) }

func inGKE(project, cluster string, r request) object {
	path, _, _ := strings.Cut(r.uri(), "?")
	caller := object{"principalEmail": r.user}
	if r.impersonator != "" {
		caller = object{"principalEmail": r.impersonator, "authoritySelector": r.user}
	}
	payload := object{
		"serviceName": "k8s.io", "methodName": "io.k8s.apps.v1.deployments." + r.verb, "resourceName": strings.TrimPrefix(path, "/apis/"),
		"authenticationInfo": caller, "requestMetadata": object{"callerSuppliedUserAgent": r.userAgent}, "status": object{},
	}
	if r.code >= 400 {
		payload["status"] = object{"code": 7}
	}
	if r.body != "" {
		payload["request"] = json.RawMessage(r.body)
	}

	entry := object{
		"protoPayload": payload, "timestamp": at(r.hour),
		"resource": object{"labels": object{"project_id": project, "location": "europe-west1", "cluster_name": cluster}},
	}
	if strings.Contains(r.query, "dryRun") {
		entry["labels"] = object{"command.gke.io/dryRun": "All"}
	}
	return entry
}

// Each of the following lays records out in a file.

func joined(prefix string, encode func(any) string, suffix string) func([]any) string {
	return func(records []any) string {
		var log strings.Builder
		for _, record := range records {
			log.WriteString(prefix + encode(record) + suffix)
		}
		return log.String()
	}
}

func under(key string, encode func(any) string) func([]any) string {
	return func(records []any) string { return encode(object{key: records}) }
}

var lines = joined("", compact, "\n")

var forms = map[string]struct {
	record func(request) any
	layout func([]any) string
}{
	"plain":              {asIs, lines},
	"a time before each": {asIs, joined("2026-12-24T15:00:00.000Z ", compact, "\r\n")},
	"a pod before each":  {asIs, joined("[pod/kube-apiserver-0/audit] ", compact, "\n")},
	"indented":           {asIs, joined("", indented, "\n")},
	"an array":           {asIs, func(records []any) string { return compact(records) }},
	"strings":            {func(r request) any { return compact(r.event()) }, func(records []any) string { return indented(records) }},
	"a webhook":          {asIs, under("items", compact)},
	"a webhook, an item to a line": {asIs, func(records []any) string {
		return `{"items": [` + strings.TrimSuffix(joined("\n", compact, ",")(records), ",") + "\n]}"
	}},
	"EKS, filtered":       {asEKS, under("events", indented)},
	"EKS, a subscription": {asEKS, joined("", func(record any) string { return compact(object{"logEvents": []any{record}}) }, "")},
	"AKS, in storage":     {asAKS, lines},
	"AKS, an Event Hub":   {asAKS, under("records", compact)},
	"AKS, a table":        {asRow(func(cell any) any { return cell }), lines},
	"AKS, a query":        {asRow(func(cell any) any { return compact(cell) }), func(records []any) string { return indented(records) }},
	"GKE, the API":        {asGKE, under("entries", indented)},
	"GKE, a sink":         {asGKE, lines},
	"GKE, gcloud":         {asGKE, func(records []any) string { slices.Reverse(records); return indented(records) }},
}

func recorded(record func(request) any, requests ...request) (records []any) {
	for _, r := range requests {
		records = append(records, record(r))
	}
	return records
}

// read attributes a report from a log, and returns whom its finding names.
func read(t testing.TB, r *report.Report, log string) (string, audit.Coverage) {
	t.Helper()
	coverage, err := audit.Attribute(t.Context(), r, nil, rules.Builtin(), piped(strings.NewReader(log)))
	if err != nil {
		t.Fatal(err)
	}
	return named(r.Findings[0]), coverage
}

const setsImage = `{"spec": {"template": {"spec": {"containers": [{"name": "web", "image": "web:2"}]}}}}`

func TestEveryFormNamesTheSameUser(t *testing.T) {
	day := []request{
		look(0),
		edit("bob", 9).withCode(403),
		edit("bob", 10).withQuery("dryRun=All&fieldManager=kubectl-edit"),
		edit("bob", 11).withBody(`{"spec": {"paused": true}}`),
		edit("bob", 11).toSubresource("status"),
		send("operator", 11, "update").withUserAgent("operator/v1"),
		edit("alice", 15).withBody(setsImage).impersonatedBy("admin"),
	}
	for name, form := range forms {
		log := form.layout(recorded(form.record, day...))
		for how, saved := range map[string]string{"as it is": log, "gzipped": gzipped(t, log), "twice": log + log} {
			got, coverage := read(t, scanWith(editedImage()), saved)
			if got != "alice via admin" || coverage.Events%len(day) != 0 || coverage.Damaged != 0 {
				t.Errorf("%s, %s: got %s from %+v", name, how, got, coverage)
			}
		}
	}
}

// However a log is cut into reads, and wherever one of its lines is cut short, every other line is read.
func TestDamageCostsOnlyItsOwnLine(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"plain", "a time before each", "AKS, in storage", "GKE, a sink"} {
		form := forms[name]
		whole := form.layout(recorded(form.record, edit("alice", 15).withBody(setsImage)))
		for length := strings.Index(whole, "{") + 1; length < len(strings.TrimSpace(whole)); length++ {
			// A cut inside a word is like any other there.
			if !strings.ContainsAny(whole[length-1:length+1], `{}[]":,`) && random.IntN(20) > 0 {
				continue
			}
			var log io.Reader = strings.NewReader(whole + whole[:length] + "\n" + whole + whole)
			if random.IntN(30) == 0 {
				log = iotest.OneByteReader(log)
			}
			got, err := audit.Attribute(t.Context(), scanWith(editedImage()), nil, rules.Builtin(), piped(log))
			if err != nil || got.Events != 3 || got.Damaged != 1 {
				t.Fatalf("%s, cut after %s: got %+v, %v", name, whole[:length], got, err)
			}
		}
	}
}

func TestWhatABatchHoldsBesidesEvents(t *testing.T) {
	alice := edit("alice", 15)
	for name, c := range map[string]struct {
		log             string
		events, damaged int
	}{
		"nothing":              {`{"events": [], "searchedLogStreams": []}`, 0, 0},
		"an item of bad types": {compact(object{"items": []any{object{"stage": object{"a": 1}}, 7, alice.event()}}), 1, 2},
		"no end":               {strings.TrimSuffix(compact(object{"items": []any{alice.event()}}), "]}"), 1, 1},
		"EKS's other logs":     {compact(object{"events": []any{object{"logStreamName": "authenticator-1", "message": "a"}, asEKS(alice)}}), 1, 0},
		"AKS's other logs":     {lines([]any{object{"category": "guard", "properties": object{"log": "a"}}, asAKS(alice)}), 1, 0},
		"GKE's other logs":     {lines([]any{object{"protoPayload": object{"serviceName": "compute", "methodName": "a.patch"}}, asGKE(alice)}), 1, 0},
		"a body that looks like an event, in a line without its start": {`ody", "a": ` + aliceEdits + aliceEdits, 1, 1},
	} {
		if _, got := read(t, scanWith(editedImage()), c.log); got.Events != c.events || got.Damaged != c.damaged {
			t.Errorf("%s: got %+v, want %d events and %d damaged", name, got, c.events, c.damaged)
		}
	}
}

func TestAnEventThatIsCutShortStillCounts(t *testing.T) {
	cut := func(text, key string) string {
		start, _, _ := strings.Cut(text, `"`+key+`"`)
		return start
	}
	before := func(key string) string { return cut(aliceEdits, key) }
	long := before("requestReceivedTimestamp") + `"requestObject":{"data":{"a":"xxxx[Truncated...]`
	inEKS := func(hour int, message string) string {
		return compact(object{"timestamp": at(hour).Add(9 * time.Second).UnixMilli(), "message": message})
	}
	bob := logOf(t, edit("bob", 10))
	refused := compact(inGKE("shop", "prod", edit("alice", 15).withCode(403))["protoPayload"])
	refused = `{"timestamp": "2026-12-24T15:00:00Z", "protoPayload": ` + cut(refused, "status")

	for name, c := range map[string]struct{ log, want string }{
		"alone":                           {inEKS(15, long), "alice"},
		"in an export":                    {"2026-12-24T15:00:03.000Z " + long, "alice"},
		"beside a whole one":              {bob + inEKS(15, long), "one of [alice bob]"},
		"outside the window":              {bob + inEKS(17, long), "bob"},
		"without a time":                  {long, "one of [alice]"},
		"without its result":              {inEKS(15, before("objectRef")), "one of [alice]"},
		"GKE's, without its status":       {refused, "one of [alice]"},
		"even without a user":             {bob + inEKS(15, before("user")), "one of [bob]"},
		"to nothing, and it was the last": {bob + aliceEdits[:40], "one of [bob]"},
		"to nothing, and it was not":      {logOf(t, edit("bob", 15)) + aliceEdits[:40], "bob"},
		"after it was refused":            {bob + inEKS(15, strings.Replace(long, "200", "409", 1)), "bob"},
	} {
		if got, coverage := read(t, scanWith(editedImage()), logOf(t, look(0), look(23))+c.log); got != c.want || coverage.Damaged != 1 {
			t.Errorf("%s: got %s from %+v, want %s", name, got, coverage, c.want)
		}
	}
}

func TestEKSKnowsThePersonBehindASharedName(t *testing.T) {
	as := func(user, arn, session string) request {
		r := edit(user, 15)
		r.extra = map[string][]string{"arn": {arn}, "sessionName": {session}}
		return r
	}
	const role = "arn:aws:sts::1:assumed-role/admin/"
	play(t, editedImage(), []history{
		{"a role", []request{as("admin", role+"alice", "alice")}, role + "alice"},
		{"two people", []request{as("admin", role+"alice", "alice"), as("admin", role+"bob", "bob")}, "one of [" + role + "alice " + role + "bob]"},
		{"a user", []request{as("kubernetes-admin", "arn:aws:iam::1:user/alice", "")}, "arn:aws:iam::1:user/alice"},
		{"only a session", []request{as("admin", "", "alice")}, "admin/alice"},
		{"a name of her own", []request{as("admin:alice", role+"alice", "alice")}, "admin:alice"},
		{"a node", []request{as("system:node:a", role+"i-0", "i-0")}, "system:node:a"},
	})
}

func TestGKELogsNoFieldManager(t *testing.T) {
	script := func(user string, hour int) request { return send(user, hour, "patch").withUserAgent("python/3") }
	for name, c := range map[string]struct {
		log  []request
		want string
	}{
		"any kubectl can be it":     {[]request{edit("bob", 10).withQuery("fieldManager=kubectl-label"), edit("alice", 15)}, "one of [alice bob]"},
		"another program cannot":    {[]request{script("bob", 10), edit("alice", 15)}, "alice"},
		"unless it set the value":   {[]request{script("alice", 10).withBody(setsImage), edit("bob", 15)}, "alice"},
		"or only it wrote just now": {[]request{script("alice", 15)}, "one of [alice]"},
		"a JSON Patch has no body":  {[]request{edit("alice", 15).withBody(`{"@type": "k8s.io/Patch"}`)}, "alice"},
	} {
		if got, _ := read(t, scanWith(editedImage()), lines(recorded(asGKE, append(c.log, look(0))...))); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOnlyTheScannedClustersEventsCount(t *testing.T) {
	day := func(project, cluster, user string) []any {
		return []any{inGKE(project, cluster, edit(user, 15)), inGKE(project, cluster, look(0))}
	}
	prod, test, namesake := day("shop", "prod", "alice"), day("shop", "test", "bob"), day("bank", "prod", "dave")
	const context = "gke_shop_europe-west1_prod"

	for name, c := range map[string]struct {
		name, context string
		log           []any
		want          string
	}{
		"by its name":             {"prod", "", slices.Concat(test, prod), "alice"},
		"by its context":          {"cluster-1", context, slices.Concat(test, namesake, prod), "alice"},
		"the only one":            {"cluster-1", "", prod, "alice"},
		"nothing tells":           {"cluster-1", "", slices.Concat(test, prod), "nobody"},
		"two of that name":        {"prod", "", slices.Concat(namesake, prod), "nobody"},
		"only another":            {"cluster-1", context, test, "nobody"},
		"another covers for none": {"prod", "", slices.Concat(test, prod[:1]), "one of [alice]"},
	} {
		for range 2 {
			r := scanWith(editedImage())
			r.Clusters[0].Name, r.Clusters[0].Context = c.name, c.context
			if got, coverage := read(t, r, lines(c.log)); got != c.want || (got == "nobody") != (len(coverage.Clusters) > 0) {
				t.Errorf("%s: got %s from %+v, want %s", name, got, coverage, c.want)
			}
			slices.Reverse(c.log)
		}
	}
}

// endless repeats a text.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(into []byte) (int, error) {
	n := copy(into, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

// onRead calls a function, and has nothing to read.
type onRead func()

func (f onRead) Read([]byte) (int, error) {
	f()
	return 0, io.EOF
}

func TestABatchOnOneLineIsNotHeld(t *testing.T) {
	item := compact(edit("alice", 15).withBody(`{"a": "`+strings.Repeat("x", 50_000)+`"}`).event()) + ","
	var before, atEnd runtime.MemStats
	measure := func(stats *runtime.MemStats) onRead {
		return func() { runtime.GC(); runtime.ReadMemStats(stats) }
	}
	log := io.MultiReader(measure(&before), strings.NewReader(`{"items": [`), io.LimitReader(&endless{text: item}, int64(400*len(item))),
		measure(&atEnd), strings.NewReader(aliceEdits+"]}"))

	got, err := audit.Attribute(t.Context(), scanWith(editedImage()), nil, rules.Builtin(), piped(log))
	if held := int64(atEnd.HeapAlloc) - int64(before.HeapAlloc); err != nil || got.Events != 401 || held > 4<<20 {
		t.Errorf("got %+v, %v, with %d bytes held of 20 MB", got, err, held)
	}
}

func FuzzLog(f *testing.F) {
	for _, form := range forms {
		f.Add(form.layout(recorded(form.record, edit("alice", 15).withBody(setsImage))))
	}
	f.Fuzz(func(t *testing.T, log string) {
		_, _ = audit.Attribute(t.Context(), scanWith(editedImage()), nil, rules.Builtin(), piped(strings.NewReader(log)))
	})
}

// BenchmarkAttribute reads a log of which a tenth is writes, with their bodies, to an object with 40 findings.
func BenchmarkAttribute(b *testing.B) {
	var requests []request
	for i := range 2000 {
		requests = append(requests, look(10))
		if i%10 == 0 {
			requests[i] = edit(fmt.Sprint("user-", i%7), 10).withBody(setsImage)
		}
	}

	for _, name := range []string{"plain", "EKS, filtered", "AKS, in storage", "GKE, gcloud"} {
		log := forms[name].layout(recorded(forms[name].record, requests...))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(log)))
			b.ReportAllocs()
			for b.Loop() {
				r := scanWith(editedImage())
				r.Findings = slices.Repeat(r.Findings, 40)
				read(b, r, log)
			}
		})
	}
}
