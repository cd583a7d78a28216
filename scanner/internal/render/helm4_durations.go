package render

import (
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// durationFunctions holds the template functions for durations that Helm 4.3 added. They take a value of any type. For one
// that is no duration, mustToDuration fails and the others take zero:
// https://github.com/helm/helm/blob/v4.3.2/pkg/engine/funcs.go
var durationFunctions = map[string]any{
	"mustToDuration":       toDuration,
	"durationNanoseconds":  inUnit(time.Duration.Nanoseconds),
	"durationMicroseconds": inUnit(time.Duration.Microseconds),
	"durationMilliseconds": inUnit(time.Duration.Milliseconds),
	"durationSeconds":      inUnit(time.Duration.Seconds),
	"durationMinutes":      inUnit(time.Duration.Minutes),
	"durationHours":        inUnit(time.Duration.Hours),
	"durationDays":         inUnit(func(d time.Duration) float64 { return d.Hours() / 24 }),
	"durationWeeks":        inUnit(func(d time.Duration) float64 { return d.Hours() / 24 / 7 }),
	"durationRoundTo":      toMultiple(time.Duration.Round),
	"durationTruncateTo":   toMultiple(time.Duration.Truncate),
}

// inUnit returns a template function that reads a duration, and converts it to a number.
func inUnit[T int64 | float64](convert func(time.Duration) T) func(any) T {
	return func(value any) T {
		duration, _ := toDuration(value)
		return convert(duration)
	}
}

// toMultiple returns a template function that adjusts a duration to a multiple of a unit. A unit that is no duration
// counts as zero, for which Round and Truncate change nothing.
func toMultiple(adjust func(duration, unit time.Duration) time.Duration) func(value, unit any) time.Duration {
	return func(value, unit any) time.Duration {
		duration, _ := toDuration(value)
		step, _ := toDuration(unit)
		return adjust(duration, step)
	}
}

var errNoDuration = errors.New("the value is not a duration")

// toDuration reads a time.Duration, a text such as "1m30s", or a number of seconds, which can be a text too.
func toDuration(value any) (time.Duration, error) {
	if duration, isDuration := value.(time.Duration); isDuration {
		return duration, nil
	}

	seconds := math.NaN()
	given := reflect.ValueOf(value)
	switch {
	case given.Kind() == reflect.String:
		text := strings.TrimSpace(given.String())
		if duration, err := time.ParseDuration(text); err == nil {
			return duration, nil
		}
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			seconds = number
		}
	case given.CanInt() || given.CanUint() || given.CanFloat():
		seconds = given.Convert(reflect.TypeFor[float64]()).Float()
	}

	nanoseconds := seconds * float64(time.Second)
	if math.IsNaN(nanoseconds) || math.Abs(nanoseconds) >= math.MaxInt64 {
		return 0, errNoDuration
	}
	return time.Duration(nanoseconds), nil
}
