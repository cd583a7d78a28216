package helmstore

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// Hook is an object that Helm creates around an operation, outside the manifest.
type Hook struct {
	Kind           string   `json:"kind"`
	Name           string   `json:"name"`
	Path           string   `json:"path"`
	Manifest       string   `json:"manifest"`
	Events         []string `json:"events"`
	DeletePolicies []string `json:"delete_policies"`
	LastRun        struct {
		StartedAt string `json:"started_at"`
		Phase     string `json:"phase"`
	} `json:"last_run"`
}

// RanAt returns when the hook's last run began, or the zero time if the revision knows of none.
func (h Hook) RanAt() time.Time {
	at, _ := time.Parse(time.RFC3339, h.LastRun.StartedAt) // Helm 3 writes no time as ""
	return at
}

// HasSucceeded reports whether the hook's last run succeeded.
func (h Hook) HasSucceeded() bool { return h.LastRun.Phase == "Succeeded" }

// IsMeantToStay reports whether an installed release is expected to have the hook's object once the hook has run.
// Jobs and Pods are cleaned up, tests are run at will, and a policy can have Helm delete the object. Without a policy it
// stays until the next run: see execHook in https://github.com/helm/helm/blob/v3.22.1/pkg/action/hooks.go.
func (h Hook) IsMeantToStay() bool {
	isOnDeploy := func(event string) bool {
		_, operation, _ := strings.Cut(event, "-")
		return event != "crd-install" && slices.Contains([]string{"install", "upgrade", "rollback"}, operation)
	}
	isCleanedUp := runs(h.Kind) || slices.Contains(h.DeletePolicies, "hook-succeeded")
	return !isCleanedUp && slices.ContainsFunc(h.Events, isOnDeploy)
}

// RunsOnlyOnInstall reports whether no upgrade, rollback or test runs the hook.
func (h Hook) RunsOnlyOnInstall() bool {
	return !slices.ContainsFunc(h.Events, func(event string) bool {
		return !strings.HasSuffix(event, "-install") && !strings.HasSuffix(event, "-delete")
	})
}

// RunsOnInstall reports whether an install runs the hook.
func (h Hook) RunsOnInstall() bool {
	return slices.Contains(h.Events, "pre-install") || slices.Contains(h.Events, "post-install")
}

// Ran reports whether a hook's last run was a part of this revision's operation, or came after it.
func (r *Revision) Ran(hook Hook) bool {
	began, err := time.Parse(time.RFC3339, r.Info.LastDeployed)
	return err == nil && !hook.RanAt().Before(began)
}

// MatchingHook returns the revision's hook for the same object as the given one. Of several, it is the one that ran last.
func (r *Revision) MatchingHook(hook Hook) (like Hook, found bool) {
	for _, other := range r.Hooks {
		isSame := other.Kind == hook.Kind && other.Name == hook.Name && r.namespaceOf(other) == r.namespaceOf(hook)
		if isSame && (!found || other.RanAt().After(like.RanAt())) {
			like = other
			found = true
		}
	}
	return like, found
}

// namespaceOf returns where a hook's object goes, if its kind has namespaces.
func (r *Revision) namespaceOf(h Hook) string {
	objects, _ := object.ParseManifest(h.Manifest) // a hook that is no object is reported where it is read
	if len(objects) == 0 {
		return ""
	}
	return cmp.Or(objects[0].Namespace, r.TargetNamespace())
}

var (
	// hookMarks holds the base64 of a part of "helm.sh/hook", for each of the three offsets at which that can stand in a file.
	hookMarks = [][]byte{[]byte("aGVsbS5zaC9o"), []byte("ZWxtLnNoL2hv"), []byte("bG0uc2gvaG9v")}
	// asksForHistory matches what a template uses to tell an install from an upgrade.
	asksForHistory = regexp.MustCompile(`\.Release\.(?:IsInstall|IsUpgrade|Revision)\b|\blookup\s+["$.(]`)
	kindOfDocument = regexp.MustCompile(`(?m)^kind:\s*"?(\w+)`)
	deletesItself  = regexp.MustCompile(`hook-delete-policy.*hook-succeeded`)
)

// hasPassingHook is File.HasPassingHook for a template's data as the record has it. It decodes only one that mentions a hook.
func hasPassingHook(encoded []byte) bool {
	var text []byte
	mentionsHook := slices.ContainsFunc(hookMarks, func(mark []byte) bool { return bytes.Contains(encoded, mark) })
	if !mentionsHook || json.Unmarshal(encoded, &text) != nil || !asksForHistory.Match(text) {
		return false
	}
	staying := slices.DeleteFunc(kindOfDocument.FindAllSubmatch(text, -1), func(match [][]byte) bool { return runs(string(match[1])) })
	return len(staying) > 0 && (len(staying) > 1 || !deletesItself.Match(text))
}

// runs reports whether a kind's objects end, and are then cleaned up.
func runs(kind string) bool { return kind == "Job" || kind == "Pod" }
