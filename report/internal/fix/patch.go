package fix

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/driftscan/driftscan/internal/shell"
	"github.com/driftscan/driftscan/report"
)

// maxInlinePatch is the length past which a patch buries the findings around it.
const maxInlinePatch = 700

// advisePatch advises `kubectl patch`. It puts a short patch into the command, and has jq pick a long one from the report.
func advisePatch(kubeContext string, patch report.Patch, serverSide bool) Advice {
	advice := Advice{Unrestored: patch.Unrestored}
	if len(patch.Patch) == 0 {
		return advice
	}

	caveat := ""
	if causesConflict(patch, serverSide) {
		caveat = " (an upgrade that changes them will then need --force-conflicts)"
	}

	advice.PipedText = "Restore the manifest's values from the report, saved as drift.json" + caveat + "."
	advice.Piped = "jq " + shell.Quote(jqFilterFor(patch)) + " drift.json | " +
		kubectl(kubeContext, "patch", patch.Resource, "--type", "json", "--patch-file", "/dev/stdin")

	inline := compactJSON(patch.Patch)
	if len(inline) > maxInlinePatch {
		advice.Text = advice.PipedText
		advice.Command = advice.Piped
		return advice
	}

	advice.Text = "Restore the manifest's values" + caveat + "."
	advice.Command = kubectl(kubeContext, "patch", patch.Resource, "--type", "json", "-p", inline)
	return advice
}

// causesConflict reports whether a patch makes kubectl the manager of a field, so that Helm's next server-side apply
// conflicts if it changes that field.
func causesConflict(patch report.Patch, serverSide bool) bool {
	setsField := func(o report.Operation) bool { return o.Op != report.OpTest && o.Op != report.OpRemove }
	return serverSide && slices.ContainsFunc(patch.Patch, setsField)
}

// jqFilterFor returns the jq filter that picks a patch from the JSON report. It has no brackets or braces, which a SARIF
// message would have to escape.
func jqFilterFor(patch report.Patch) string {
	var conditions []string
	require := func(key, value string) {
		if value != "" {
			conditions = append(conditions, fmt.Sprintf(".%s==%s", key, compactJSON(value)))
		}
	}

	require("cluster", patch.Cluster)
	require("release.namespace", patch.Release.Namespace)
	require("release.name", patch.Release.Name)
	require("resource.apiVersion", patch.Resource.APIVersion)
	require("resource.kind", patch.Resource.Kind)
	require("resource.namespace", patch.Resource.Namespace)
	require("resource.name", patch.Resource.Name)
	return ".patches | map(select(" + strings.Join(conditions, " and ") + ")) | first.patch"
}

// compactJSON returns a value as one line of JSON, in which every character is printable.
func compactJSON[T string | []report.Operation](value T) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // a report's raw values are valid JSON
	return printableJSON(strings.TrimSuffix(b.String(), "\n"))
}

// printableJSON replaces each character that a terminal would not show with its \u escape, which means the same in JSON.
func printableJSON(compact string) string {
	var b strings.Builder
	for _, r := range compact {
		if strconv.IsPrint(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}
