package compare

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// This file holds the conditions on pausing an object, and on a workload that sleeps on a schedule.

var (
	// pauseKey matches the name of a switch that pauses. Examples: `suspend`, `hibernation`, `skip-reconcile`.
	pauseKey = regexp.MustCompile(`(?i)^(?:is)?(?:suspend(?:ed)?|paused?|hibernat(?:e|ed|ion)|stop(?:ped)?|halt(?:ed)?|` +
		`frozen|freeze|maintenance(?:-?mode)?|(?:skip|pause|suspend|disable)-?reconcil\w*|reconcil\w*-?(?:paused?|disabled))$`)
	isOn = regexp.MustCompile(`(?i)^(?:true|on|yes|enabled)$`)
	// pausedState matches a name with its value, where that pauses. Examples: `managementState=Unmanaged`, `reconcile=disabled`.
	pausedState = regexp.MustCompile(`(?i)(?:state|mode|strategy)=(?:unmanaged|paused|suspended|stopped|halted|hibernat(?:ed|ing))$|` +
		`^reconcil\w*=(?:disabled|false)$|^paused-replicas=`)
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
	if path.Last().Key == "enabled" && len(path) > 1 {
		path = path.Parent()
	}

	_, name := splitKey(path.Last().Key)
	return (pauseKey.MatchString(name) && isOn.MatchString(text)) || pausedState.MatchString(name+"="+text)
}

// splitKey returns the parts of a label's or an annotation's key. The prefix is empty for any other key.
func splitKey(key string) (prefix, name string) {
	slash := strings.LastIndex(key, "/")
	return key[:slash+1], key[slash+1:]
}

var (
	// timeOfDay matches a text with a time of day in it, or the five fields of cron.
	timeOfDay = regexp.MustCompile(`(?:^|[^\w:.])[0-2]?\d:[0-5]\d(?:$|[^\w:.])|(?:^|["'\s])(?:[\d*][\d*,/-]* ){2}[\w*?,/-]+ [\w*?,/-]+ [\w*?]`)
	// aboutSleep matches the name of what has workloads sleep. It tells their schedule from that of a backup.
	aboutSleep = regexp.MustCompile(`(?i)sleep|wake|(?:up|down)-?time|scal(?:e|ing)|hibernat|shut-?down|snooze|night|hours|power`)
	// targetsKey and exemptKey match where a schedule names the workloads that it is for, and those that it is not.
	targetsKey = regexp.MustCompile(`(?i)target|include|deployments|statefulsets|workloads`)
	exemptKey  = regexp.MustCompile(`(?i)exclude|except|exempt|skip`)
)

// isAsleep reports whether a change stops a workload on a schedule that the release declares. A controller must have left
// its trace: it owns the field, or has put a note on the workload. A scale to zero leaves no owner, whoever makes it.
func (c *comparison) isAsleep(cand *candidate) bool {
	annotations := c.annotationsOfSchedules()
	if !pauses(cand.change) && !isScaledToRest(cand.change, annotations) {
		return false
	}

	writers, hasTrace := c.notesOfSleep(annotations)
	if found := cand.attribution(); found.cause == report.CauseController {
		writers, hasTrace = []string{found.manager()}, true
	}
	if !hasTrace {
		return false
	}
	return len(annotations) > 0 || slices.ContainsFunc(c.declaration.Siblings, func(sibling declared.Object) bool {
		return c.isScheduleKeptBy(sibling, writers)
	})
}

// annotationsOfSchedules returns the declared annotations that have the prefix of one with a schedule for sleep. They can
// stand on the workload, or on its Namespace.
func (c *comparison) annotationsOfSchedules() map[string]any {
	all := map[string]any{}
	for _, sibling := range c.declaration.Siblings {
		if sibling.Kind.Kind == "Namespace" && sibling.Name == c.object.Resource.Namespace {
			namespace, _ := sibling.Decode() // one that cannot be decoded is reported when it is compared itself
			maps.Copy(all, field.Get[map[string]any](namespace.Fields, "metadata", "annotations"))
		}
	}
	maps.Copy(all, c.object.Annotations)

	prefixes := map[string]bool{}
	for key, value := range all {
		if prefix, _ := splitKey(key); aboutSleep.MatchString(key) && timeOfDay.MatchString(field.Get[string](value)) {
			prefixes[prefix] = true
		}
	}
	maps.DeleteFunc(all, func(key string, _ any) bool {
		prefix, _ := splitKey(key)
		return !prefixes[prefix]
	})
	return all
}

// isScaledToRest reports whether a change sets the replicas to zero, or to a number that a schedule's annotations give.
func isScaledToRest(change diff.Change, annotations map[string]any) bool {
	replicas, isNumber := change.Actual.(int64)
	if !isNumber || !replicasField.Match(change.Path) {
		return false
	}
	for key, value := range annotations {
		if strings.HasSuffix(key, "replicas") && value == strconv.FormatInt(replicas, 10) {
			return true
		}
	}
	return replicas == 0
}

// noteOfSleep matches the name of an annotation in which a controller keeps what it must restore.
var noteOfSleep = regexp.MustCompile(`(?i)original|previous|(?:saved|last|wake|awake).*replicas|sleep|scaled|hibernat`)

// notesOfSleep reports whether a workload has such an annotation, which is neither declared nor a person's. It also returns
// who wrote them, if that is known.
func (c *comparison) notesOfSleep(ofSchedules map[string]any) (writers []string, found bool) {
	for key := range field.Get[map[string]any](c.live, "metadata", "annotations") {
		prefix, name := splitKey(key)
		_, isDeclared := c.object.Annotations[key]
		sharesPrefix := func(other string) bool { return prefix != "" && strings.HasPrefix(other, prefix) }
		isNote := noteOfSleep.MatchString(name) ||
			(strings.Contains(name, "replicas") && slices.ContainsFunc(slices.Collect(maps.Keys(ofSchedules)), sharesPrefix))
		if isDeclared || !isNote {
			continue
		}

		author := c.attributeToOwners(c.ownersOf(field.Keys("metadata", "annotations", key)))
		if author.cause == report.CauseController || len(c.managedFields()) == 0 {
			writers, found = append(writers, author.manager()), true
		}
	}
	return writers, found
}

// isScheduleKeptBy reports whether a custom resource is a schedule for this workload, and one of some controllers acts on
// it. Where nothing shows who keeps the resource, its own words must say that it is about sleep.
func (c *comparison) isScheduleKeptBy(sibling declared.Object, controllers []string) bool {
	resource := sibling.Resource(true)
	isSchedule, isAboutSleep := readSchedule(sibling, c.object.Resource.Name)
	if !isSchedule || resource.Namespace != c.object.Resource.Namespace || resource.Key() == c.object.Resource.Key() {
		return false
	}

	operators := c.operatorsOfSibling(sibling)
	if len(operators) == 0 {
		return isAboutSleep
	}
	return slices.ContainsFunc(controllers, func(name string) bool { return slices.Contains(operators, name) })
}

// readSchedule reports whether a custom resource has a time of day and is for a workload of some name, as it is unless it
// names others or exempts this one. isAboutSleep says that its kind or the field of the time speaks of sleep.
func readSchedule(sibling declared.Object, workload string) (isSchedule, isAboutSleep bool) {
	decoded, _ := sibling.Decode() // one that cannot be decoded is reported when it is compared itself
	var hasTime, namesTargets, isTarget, isExempt bool
	field.Keys("spec").Walk(decoded.Fields["spec"], func(path field.Path, value any) {
		text, isText := value.(string)
		place := path.Pointer()
		isName := path.Last().IsItem || strings.HasSuffix(strings.ToLower(path.Last().Key), "name")
		switch {
		case !isText:
		case timeOfDay.MatchString(text):
			hasTime = true
			isAboutSleep = isAboutSleep || aboutSleep.MatchString(sibling.Kind.Kind+place)
		case isName && exemptKey.MatchString(place):
			isExempt = isExempt || text == workload
		case isName && targetsKey.MatchString(place) && !strings.Contains(strings.ToLower(place), "namespace"):
			namesTargets = true
			isTarget = isTarget || text == workload
		}
	})
	return hasTime && !isExempt && (isTarget || !namesTargets), isAboutSleep
}
