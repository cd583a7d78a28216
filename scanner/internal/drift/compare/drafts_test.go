package compare

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

// drafted returns a release under the rules that are drafted from a result, as a saved report holds it.
func drafted(t *testing.T, from *Comparer, result Result) *Comparer {
	t.Helper()
	var saved strings.Builder
	found := &report.Report{Releases: []report.Release{from.release.Entry}, Findings: result.Findings, Checks: result.Checks}
	found.Tool.Name = "driftscan"
	found.Settle()
	if err := found.WriteJSON(&saved); err != nil || len(result.Findings) == 0 {
		t.Fatalf("%d findings, %v", len(result.Findings), err)
	}

	read, err := report.Read(strings.NewReader(saved.String()))
	if err != nil {
		t.Fatal(err)
	}
	draft, err := rules.Suggest(read)
	if err != nil {
		t.Fatal(err)
	}
	if strings.ContainsRune(string(draft), '\u202e') || strings.Contains(string(draft), "##[") {
		t.Errorf("the draft is not escaped:\n%s", draft)
	}

	r := newRelease(t, string(draft))
	r.subject = from.subject
	return r
}

func TestADraftHidesItsEditAndNotTheNext(t *testing.T) {
	add := func(path, value string) string { return fmt.Sprintf("{op: add, path: '%s', value: %s},", path, value) }
	long := strings.Repeat("x", 5000)

	// Each case has the edit that a rule is drafted for, and a later one that the rule must not hide.
	for name, edits := range map[string][2]string{
		"a map that gains a key": {
			add("POD/securityContext", "{fsGroup: 1}"),
			add("POD/securityContext", "{fsGroup: 1, runAsUser: 0}"),
		},
		"a medium number": {add("/spec/replicas", "7"), add("/spec/replicas", "0")},
		"two values swapped": {
			add("/spec/replicas", "7") + add("/spec/minReadySeconds", "9"),
			add("/spec/replicas", "9") + add("/spec/minReadySeconds", "7"),
		},
		"a star in a key": {
			add("/metadata/labels", `{"*.example.test": x}`),
			add("/metadata/labels", `{"admin.example.test": x}`),
		},
		"a star in an item's key": {add("POD/tolerations", `[{key: "*.test"}]`), add("POD/tolerations", `[{key: a.test}]`)},
		"a star in a value":       {add("POD/nodeName", `"a*"`), add("POD/nodeName", "ab")},
		"what a terminal acts on": {add("POD/nodeName", `"a\u202e ##[b]"`), add("POD/nodeName", "ab")},
		"several lines":           {add("POD/nodeName", `"a\nb<"`), add("POD/nodeName", `"a\nc<"`)},
		"a change past the cut":   {add("POD/nodeName", long+"a"), add("POD/nodeName", long+"b")},
		"beside a masked value": {
			add("POD/initContainers", "[{name: i, image: a, env: [{name: PASSWORD, value: hunter2}]}]"),
			add("POD/initContainers", "[{name: i, image: b, env: [{name: PASSWORD, value: hunter2}]}]"),
		},
	} {
		first := newRelease(t, "")
		r := drafted(t, first, first.afterEdit(t, "["+edits[0]+"]"))
		if left := r.afterEdit(t, "["+edits[0]+"]").Findings; len(left) > 0 {
			t.Errorf("%s: the draft leaves %s", name, left[0].Field)
		}
		if len(r.afterEdit(t, "["+edits[1]+"]").Findings) == 0 {
			t.Errorf("%s: the draft hides the next edit", name)
		}

		r.subject.Cluster = "another"
		if len(r.afterEdit(t, "["+edits[0]+"]").Findings) == 0 {
			t.Errorf("%s: the draft holds in another cluster", name)
		}
	}
}

func TestADraftAcceptsOneFailedRevision(t *testing.T) {
	first := newRelease(t, "")
	first.subject.Revision, first.release.Entry.Revision = 4, 4
	r := drafted(t, first, first.Unsettled(""))
	wantFindings(t, r.Unsettled("").Findings)

	r.subject.Revision = 5
	wantFindings(t, r.Unsettled("").Findings, "release  medium")
}

func TestAMirrorRuleAcceptsOnlyTheDeclaredImage(t *testing.T) {
	const pod = "{apiVersion: v1, kind: PodTemplate, metadata: {name: p}, " +
		"template: {spec: {containers: [{name: c, image: %q}]}}}"
	r := newRelease(t, "ignore: {mirror: [mirror.test, 'cache.test/*/'], reason: rewritten}")
	for images, isAccepted := range map[[2]string]bool{
		{"images.test/web:1", "mirror.test/web:1"}:                true,
		{"images.test/web:1", "mirror.test/images.test/web:1"}:    true,
		{"nginx:1", "mirror.test/library/nginx:1"}:                true,
		{"nginx", "cache.test/hub/docker.io/library/nginx"}:       true,
		{"nginx", "mirror.test/nginx:latest"}:                     true,
		{"images.test/web:1", "mirror.test/web:2"}:                false,
		{"images.test/web:1", "mirror.test/miner:1"}:              false,
		{"images.test/web:1", "mirror.test/someone/web:1"}:        false,
		{"images.test/web:1", "mirror.test.elsewhere.test/web:1"}: false,
		{"mirror.test/team/web:1", "mirror.test/web:1"}:           false,
	} {
		live := installed(t, fixture.JSON(t, fmt.Sprintf(pod, images[1])))
		found := r.run(t, fixture.JSON(t, fmt.Sprintf(pod, images[0])), live).Findings
		if (len(found) == 0) != isAccepted {
			t.Errorf("%s for %s: %d findings", images[1], images[0], len(found))
		}
	}
}

func TestAUsersExcuseHasTheLimitsOfTheBuiltinOnes(t *testing.T) {
	const edit = `[{op: add, path: /spec/paused, value: true},
		{op: add, path: POD/hostPID, value: true},
		{op: add, path: POD/hostUsers, value: true}]`
	for rule, want := range map[string][]string{
		"kind: Deployment": {"added spec.paused info", "added POD.hostUsers high", "added POD.hostPID critical"},
		"check: '*'":       {"added spec.paused info", "added POD.hostUsers info", "added POD.hostPID critical"},
	} {
		result := newRelease(t, "excuse: {id: ours, reason: meant, "+rule+"}").afterEdit(t, edit)
		wantFindings(t, result.Findings, want...)
		for _, f := range result.Findings {
			if (f.Severity == report.Info) != (f.ExcusedBy != nil && f.ExcusedBy.Rule == "ours") {
				t.Errorf("%s is excused by %+v", f.Field, f.ExcusedBy)
			}
		}
	}
}
