package fix

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
)

// maxArgumentBytes is somewhat less than Linux takes as one argument of a program.
const maxArgumentBytes = 120 << 10

// advisePatch advises `kubectl patch`, for all of an object's findings and for each by itself.
func advisePatch(kubeContext string, patch report.Patch, serverSide bool) Advice {
	advice := Advice{Unrestored: patch.Unrestored}
	if len(patch.Patch) == 0 {
		return advice
	}

	advice.Text, advice.IsEvident = "Restore the manifest's values.", true
	if causesConflict(patch, serverSide) {
		advice = advice.but("After a patch, upgrading those fields needs --force-conflicts.")
	}
	object := patch.Resource
	advice = advice.run(patchCommand(kubeContext, object, patch.Patch), "kubectl", "patch", strings.ToLower(object.Kind), object.Name)
	for _, part := range patch.Parts {
		advice.Parts = append(advice.Parts, Part{Fields: part.Fields, Command: patchCommand(kubeContext, patch.Resource, part.Patch)})
	}
	return advice
}

// patchCommand returns a command that holds a whole patch. A very long one goes through printf, which is part of the shell.
func patchCommand(kubeContext string, object report.Resource, operations []report.Operation) string {
	patch := compactJSON(operations)
	if len(patch) <= maxArgumentBytes {
		return kubectl(kubeContext, "patch", object, "--type", "json", "-p", patch)
	}
	return "printf %s " + display.ShellWord(patch) + " | " +
		kubectl(kubeContext, "patch", object, "--type", "json", "--patch-file", "/dev/stdin")
}

// causesConflict reports whether a patch makes kubectl the manager of a field, so that Helm's next server-side apply
// conflicts if it changes that field.
func causesConflict(patch report.Patch, serverSide bool) bool {
	setsField := func(o report.Operation) bool { return o.Op != report.OpTest && o.Op != report.OpRemove }
	return serverSide && slices.ContainsFunc(patch.Patch, setsField)
}

// compactJSON returns a patch as one line of JSON, in which every character is printable.
func compactJSON(operations []report.Operation) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(operations) // a report's raw values are valid JSON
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
