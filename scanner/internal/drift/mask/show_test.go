package mask

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

func viewOf(kind string) *View {
	masker := New(rules.Builtin(), Hide, policy.Object{})
	return masker.Object(&policy.Object{Resource: report.Resource{APIVersion: "v1", Kind: kind}},
		shape.Of(schema.GroupVersionKind{Version: "v1", Kind: kind}), nil)
}

// changedFile presents the change of data.file in a ConfigMap or Secret.
func changedFile(kind, from, to string) Shown {
	holding := func(text string) map[string]any { return map[string]any{"data": map[string]any{"file": text}} }
	change := diff.Change{Type: report.TypeChanged, Path: field.Keys("data", "file"), Expected: from, Actual: to}
	return ShowChange(change, holding(from), holding(to), viewOf(kind), 0)
}

func TestAShortValueIsShownAsItIs(t *testing.T) {
	v := changedFile("ConfigMap", "<a>", "b")
	if string(v.Expected) != `"<a>"` || string(v.Actual) != `"b"` {
		t.Errorf("got %s and %s", v.Expected, v.Actual)
	}
	if v.Diff != "" || v.Redacted || v.Truncated {
		t.Errorf("got %+v", v)
	}
}

func TestATextOfSeveralLinesGetsADiffAndItsChangedKeys(t *testing.T) {
	v := changedFile("ConfigMap", "a: 1\nb: 2\n", "a: 1\nb: 3\n")
	if !strings.HasSuffix(v.Diff, "@@\n-b: 2\n+b: 3\n") || fmt.Sprint(v.ChangedKeys) != "[b]" {
		t.Errorf("got the diff %q and the keys %q", v.Diff, v.ChangedKeys)
	}
}

func TestASecretGetsNeitherDiffNorKeys(t *testing.T) {
	v := changedFile("Secret", "a: 1\nb: old\n", "a: 1\nb: new\n")
	if !v.Redacted || v.Diff != "" || v.ChangedKeys != nil {
		t.Errorf("got %+v", v)
	}
	if strings.Contains(string(v.Expected), "old") || strings.Contains(string(v.Actual), "new") {
		t.Errorf("got %s and %s", v.Expected, v.Actual)
	}
}

func TestALongValueIsCutAroundItsDifference(t *testing.T) {
	long := strings.Repeat("x ", 5000)
	v := changedFile("ConfigMap", long+"old "+long, long+"new "+long)
	if !v.Truncated || len(v.Actual) > 2*maxValueBytes || !strings.Contains(string(v.Actual), "x new x") {
		t.Errorf("got %s, truncated %t", v.Actual, v.Truncated)
	}

	if other := changedFile("ConfigMap", long+"old "+long, long+"new "+long+"more"); other.Digest == v.Digest {
		t.Error("a change past the cut leaves the digest as it is")
	}
}

func TestThePointerOfARemovalLeadsIntoTheDeclaredObject(t *testing.T) {
	path := field.Path{{Key: "routes"}, {IsItem: true, Index: 2, DeclaredIndex: 1}, {Key: "port"}}
	for changeType, want := range map[report.Type]string{
		report.TypeChanged: "routes[2].port /routes/2/port",
		report.TypeRemoved: "routes[2].port /routes/1/port",
	} {
		printed, pointer, _ := ShowPlace(diff.Change{Type: changeType, Path: path}, nil, nil, viewOf("Other"))
		if got := printed + " " + pointer; got != want {
			t.Errorf("%s: got %q, want %q", changeType, got, want)
		}
	}
}
