package render

import (
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// durationFunctions holds those that Helm 4.3 added. They take any value of a template's, and all but the first answer
// zero for one that is no duration.
var durationFunctions = map[string]any{
	"mustToDuration":       toDuration,
	"durationNanoseconds":  measure(time.Duration.Nanoseconds),
	"durationMicroseconds": measure(time.Duration.Microseconds),
	"durationMilliseconds": measure(time.Duration.Milliseconds),
	"durationSeconds":      measure(time.Duration.Seconds),
	"durationMinutes":      measure(time.Duration.Minutes),
	"durationHours":        measure(time.Duration.Hours),
	"durationDays":         measure(func(d time.Duration) float64 { return d.Hours() / 24 }),
	"durationWeeks":        measure(func(d time.Duration) float64 { return d.Hours() / 24 / 7 }),
	"durationRoundTo":      toMultiple(time.Duration.Round),
	"durationTruncateTo":   toMultiple(time.Duration.Truncate),
}

func measure[T int64 | float64](in func(time.Duration) T) func(any) T {
	return func(value any) T {
		duration, _ := toDuration(value)
		return in(duration)
	}
}

// toMultiple leaves a duration as it is where the unit is none, as Round and Truncate do for zero.
func toMultiple(adjust func(duration, unit time.Duration) time.Duration) func(value, unit any) time.Duration {
	return func(value, unit any) time.Duration {
		duration, _ := toDuration(value)
		step, _ := toDuration(unit)
		return adjust(duration, step)
	}
}

var errNoDuration = errors.New("the value is not a duration")

// toDuration reads a duration, Go's spelling of one, or a number of seconds.
func toDuration(value any) (time.Duration, error) {
	if duration, isDuration := value.(time.Duration); isDuration {
		return duration, nil
	}

	seconds := math.NaN()
	switch given := reflect.ValueOf(value); {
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
