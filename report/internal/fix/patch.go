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

func restore(context string, p report.Patch, serverSide bool) Advice {
	advice := Advice{Unrestored: p.Unrestored}
	if len(p.Patch) == 0 {
		return advice
	}
	advice.Piped = "jq " + shell.Quote(selectPatch(p)) + " drift.json | " +
		kubectl(context, "patch", p.Resource, "--type", "json", "--patch-file", "/dev/stdin")
	caveat := ""
	if serverSide && slices.ContainsFunc(p.Patch, takesOwnership) {
		caveat = " (an upgrade that changes them will then need --force-conflicts)"
	}
	advice.PipedText = "Restore the manifest's values from the report, saved as drift.json" + caveat + "."
	advice.Text = advice.PipedText
	advice.Command = advice.Piped
	if inline := encode(p.Patch); len(inline) <= maxInlinePatch {
		advice.Text = "Restore the manifest's values" + caveat + "."
		advice.Command = kubectl(context, "patch", p.Resource, "--type", "json", "-p", inline)
	}
	return advice
}

// takesOwnership reports whether kubectl becomes a field's manager, with which server-side apply then conflicts.
func takesOwnership(o report.Operation) bool { return o.Op != report.OpTest && o.Op != report.OpRemove }

// selectPatch writes a jq filter. It does without brackets and braces, which a SARIF message would have to escape.
func selectPatch(p report.Patch) string {
	var tests []string
	for _, pair := range [][2]string{
		{"cluster", p.Cluster}, {"release.namespace", p.Release.Namespace}, {"release.name", p.Release.Name},
		{"resource.apiVersion", p.Resource.APIVersion}, {"resource.kind", p.Resource.Kind},
		{"resource.namespace", p.Resource.Namespace}, {"resource.name", p.Resource.Name},
	} {
		if pair[1] != "" {
			tests = append(tests, fmt.Sprintf(".%s==%s", pair[0], encode(pair[1])))
		}
	}
	return ".patches | map(select(" + strings.Join(tests, " and ") + ")) | first.patch"
}

func kubectl(context, verb string, object report.Resource, flags ...string) string {
	start := []string{"kubectl"}
	if context != "" {
		start = append(start, "--context", context)
	}
	if object.Namespace != "" {
		start = append(start, "-n", object.Namespace)
	}
	// The version matters, since the paths are that version's. For the core group kubectl wants the last dot too.
	version := strings.TrimPrefix(object.APIVersion, object.Group()+"/")
	kind := strings.ToLower(object.Kind) + "." + version + "." + object.Group()
	return shell.Command(append(start, verb), []string{kind, object.Name}, flags...)
}

func encode[T string | []report.Operation](value T) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // a report's raw values are valid JSON
	return printableJSON(strings.TrimSuffix(b.String(), "\n"))
}

// printableJSON respells the characters of compact JSON that a terminal would not show. Its meaning stays.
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
