package compare

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// This file holds the condition on a workload that sleeps on a schedule. The rule that asks says which fields put one to sleep.

var (
	// timeOfDay matches a text with a time of day in it, the five fields of cron, or a word for all day.
	timeOfDay = regexp.MustCompile(`(?i)(?:^|[\s"'T-])[0-2]?\d(?::[0-5]\d|\s?[ap]m\b)|^always$|` +
		`(?:^|["'\s])(?:[\d*][\d*,/-]* ){2}[\w*?,/-]+ [\w*?,/-]+ [\w*?]`)
	// aboutSleep matches the name of what has workloads sleep. It tells their schedule from that of a backup.
	aboutSleep = regexp.MustCompile(`(?i)sleep|wake|(?:up|down)-?time|scal(?:e|ing)|hibernat|shut-?down|snooze|night|hours|power`)
	// aboutRestoring matches the name of an annotation in which a controller notes what it must restore.
	aboutRestoring = regexp.MustCompile(`(?i)original|previous|(?:^|saved|last|wake).*replicas|sleep|scaled|hibernat`)
	// targetsKey and exemptKey match where a schedule names the workloads that it is for, and those that it is not.
	targetsKey = regexp.MustCompile(`(?i)target|include|deployments|statefulsets|workloads`)
	exemptKey  = regexp.MustCompile(`(?i)exclu[ds]|except|exempt|skip`)
)

// unnamedController is the field manager of every operator that keeps the file name which kubebuilder gives its program.
const unnamedController = "manager"

// isAsleep reports whether a controller made a change on a schedule that the release declares.
//
// The controller must have left its trace. One is a note on the workload of what it must restore. The other is its name as
// the field's owner, if that name belongs to the schedule. A scale to zero leaves no owner, whoever makes it.
func (c *comparison) isAsleep(cand *candidate) bool {
	author := cand.attribution()
	note, isNoted := c.noteOfSleep()
	isNoted = isNoted && (author.cause != report.CauseController || author.manager() == note.writer)
	if (!isNoted && author.cause != report.CauseController) || !c.isAtRest(cand.change, note) {
		return false
	}

	hasTrace := func(s schedule) bool { return isNoted || s.mayBeKeptBy(author.manager()) }
	return slices.ContainsFunc(c.schedulesInAnnotations(), hasTrace) || slices.ContainsFunc(c.schedulesInResources(), hasTrace)
}

// sleepNote is an annotation that a controller puts on a workload as it stops it.
type sleepNote struct {
	// writer is empty for an object without managedFields.
	writer string
	// count is the number to restore. It is zero if the note holds none.
	count int64
}

// noteOfSleep returns such an annotation, which is neither declared nor a person's. It prefers one with a number.
func (c *comparison) noteOfSleep() (note sleepNote, found bool) {
	annotations := field.Get[map[string]any](c.live, "metadata", "annotations")
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		name := withoutPrefix(key)
		if _, isDeclared := c.object.Annotations[key]; isDeclared || note.count > 0 || !aboutRestoring.MatchString(name) {
			continue
		}

		author := c.attributeToOwners(c.ownersOf(field.Keys("metadata", "annotations", key)))
		if author.cause == report.CauseController || len(c.managedFields()) == 0 {
			note, found = sleepNote{writer: author.manager()}, true
			if strings.Contains(strings.ToLower(name), "replicas") {
				note.count, _ = strconv.ParseInt(field.Get[string](annotations[key]), 10, 64)
			}
		}
	}
	return note, found
}

// isAtRest reports whether a changed number is one for the night. If the note has the number for the day, that must be the
// declared one or an autoscaler's: otherwise the workload had drifted before it fell asleep, and will wake so.
func (c *comparison) isAtRest(change diff.Change, note sleepNote) bool {
	actual, isNumber := change.Actual.(int64)
	switch {
	case !isNumber:
		return true
	case note.count <= 0:
		return actual == 0
	case actual >= note.count:
		return false
	case change.Expected == nil || change.Expected == note.count || c.lookups.IsAutoscaled == nil:
		return true
	default:
		isAutoscaled, _ := c.lookups.IsAutoscaled(c.object.Resource, note.count)
		return isAutoscaled
	}
}

// schedule is a declared schedule that covers the workload.
type schedule struct {
	// keepers holds the names of its controller, or parts of them.
	keepers []string
	// isPlain says that its own words are about sleep, so that it needs no keeper to tell it from other schedules.
	isPlain bool
}

// mayBeKeptBy reports whether a field manager can be the schedule's controller.
func (s schedule) mayBeKeptBy(manager string) bool {
	if len(s.keepers) == 0 {
		return s.isPlain
	}
	return slices.ContainsFunc(s.keepers, func(keeper string) bool { return strings.Contains(manager, keeper) })
}

// schedulesInAnnotations returns those on the workload and on its Namespace. The prefix of a key names the keeper.
func (c *comparison) schedulesInAnnotations() (schedules []schedule) {
	all := map[string]any{}
	for _, sibling := range c.declaration.Siblings {
		if sibling.Kind.Kind == "Namespace" && sibling.Name == c.object.Resource.Namespace {
			namespace, _ := sibling.Decode() // one that cannot be decoded is reported when it is compared itself
			maps.Copy(all, field.Get[map[string]any](namespace.Fields, "metadata", "annotations"))
		}
	}
	maps.Copy(all, c.object.Annotations)

	for key, value := range all {
		if aboutSleep.MatchString(key) && timeOfDay.MatchString(field.Get[string](value)) {
			keeper, _, _ := strings.Cut(strings.ReplaceAll(key, "/", "."), ".")
			schedules = append(schedules, schedule{keepers: []string{keeper}})
		}
	}
	return schedules
}

// schedulesInResources returns those among the release's custom resources. Their operators are the keepers.
func (c *comparison) schedulesInResources() (schedules []schedule) {
	for _, sibling := range c.declaration.Siblings {
		resource := sibling.Resource(true)
		if resource.Namespace != c.object.Resource.Namespace || resource.Key() == c.object.Resource.Key() {
			continue
		}
		covers, isPlain := c.readSchedule(sibling)
		if !covers {
			continue
		}

		keepers := slices.DeleteFunc(slices.Clone(c.operatorsOfSibling(sibling)), func(name string) bool { return name == unnamedController })
		if isPlain || len(keepers) > 0 {
			schedules = append(schedules, schedule{keepers: keepers, isPlain: isPlain})
		}
	}
	return schedules
}

// readSchedule reports whether a custom resource has a time of day, is switched on, and covers the workload, as it does unless
// it names others or exempts this one. isPlain says that it names the workload, or that its kind or the field of the time
// speaks of sleep.
func (c *comparison) readSchedule(sibling declared.Object) (covers, isPlain bool) {
	decoded, _ := sibling.Decode() // one that cannot be decoded is reported when it is compared itself
	spec := field.Get[map[string]any](decoded.Fields, "spec")

	var hasTime, namesTargets, isTarget, isExempt bool
	field.Keys("spec").Walk(spec, func(path field.Path, value any) {
		text, isText := value.(string)
		place := path.Pointer()
		isName := path.Last().IsItem || strings.HasSuffix(strings.ToLower(path.Last().Key), "name")
		isOurs := (isName && text == c.object.Resource.Name) || c.object.Labels[path.Last().Key] == text
		switch {
		case !isText:
		case timeOfDay.MatchString(text):
			hasTime = true
			isPlain = isPlain || aboutSleep.MatchString(sibling.Kind.Kind+place)
		case exemptKey.MatchString(place):
			isExempt = isExempt || isOurs
		case isName && targetsKey.MatchString(place) && !strings.Contains(strings.ToLower(place), "namespace"):
			namesTargets = true
			isTarget = isTarget || isOurs
		}
	})

	isOff := spec["enabled"] == false || spec["suspend"] == true
	return hasTime && !isOff && !isExempt && (isTarget || !namesTargets), isPlain || isTarget
}
