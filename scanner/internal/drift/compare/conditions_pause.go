package compare

import (
	"regexp"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
)

// This file tells a pause by the name of its field, since no schema marks one.

var (
	// pauseKey matches the name of a switch that pauses. Examples: `suspend`, `hibernation`, `skip-reconcile`.
	pauseKey = regexp.MustCompile(`(?i)^(?:is)?(?:suspend(?:ed)?|paused?(?:-scale-\w+)?|hibernat(?:e|ed|ion)|stop(?:ped)?|halt(?:ed)?|` +
		`shutdown|unmanaged|frozen|freeze|maintenance(?:-?mode)?|(?:skip|pause|suspend|disable)-?reconcil\w*|reconcil\w*-?(?:paused?|disabled))$`)
	isOn = regexp.MustCompile(`(?i)^(?:true|on|yes|enabled)$`)
	// pausedState matches a name with its value, where that pauses. Examples: `managementState=Unmanaged`, `reconcile=disabled`.
	pausedState = regexp.MustCompile(`(?i)(?:state|mode|strategy)=(?:unmanaged|paused|suspended|stopped|halted|hibernat(?:ed|ing))$|` +
		`^reconcil\w*=(?:disabled|false)$|^paused-replicas=`)
	// pausedMark is like pausedState for labels and annotations, some of which pause by being there at all.
	pausedMark = regexp.MustCompile(`(?i)^paused=$|^managed=false$|-stopped=\d|^fenced\w*=\["`)
)

// pauses reports whether a change sets anything that pauses or suspends the object, in a field or in its metadata.
func pauses(change diff.Change) bool {
	found := isPauseAt(change.Path, change.Actual)
	change.Path.Walk(change.Actual, func(path field.Path, value any) { found = found || isPauseAt(path, value) })
	return found
}

func isPauseAt(path field.Path, value any) bool {
	text, isScalar := policy.ScalarText(value)
	if !isScalar {
		return false
	}
	// A section `maintenance` that is enabled is mostly a window for upgrades.
	if path.Last().Key == "enabled" && len(path) > 1 && path.Parent().Last().Key != "maintenance" {
		path = path.Parent()
	}

	name := withoutPrefix(path.Last().Key)
	return (pauseKey.MatchString(name) && isOn.MatchString(text)) ||
		pausedState.MatchString(name+"="+text) ||
		(path[0].Key == "metadata" && pausedMark.MatchString(name+"="+text))
}

// withoutPrefix returns the name in a label's or an annotation's key.
func withoutPrefix(key string) string { return key[strings.LastIndex(key, "/")+1:] }
