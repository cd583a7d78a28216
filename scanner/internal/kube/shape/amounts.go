package shape

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
)

// This file compares quantities, durations and times, each of which can be written in several ways.

// SameAmount reports whether the field holds quantities or durations, and the two are of equal size, such as 1Gi and
// 1073741824.
func (s *Shape) SameAmount(a, b any) bool {
	switch {
	case s == nil:
		return false
	case s.valueType == typeQuantity:
		first, firstOK := parseQuantity(a)
		second, secondOK := parseQuantity(b)
		return firstOK && secondOK && first.Cmp(second) == 0
	case s.valueType == typeDuration:
		first, firstOK := parseDuration(a)
		second, secondOK := parseDuration(b)
		return firstOK && secondOK && first == second
	default:
		return false
	}
}

// IsReformatted reports whether live is what a Go program writes after it has read declared as a quantity, a duration or
// a time, or as a list of them.
//
// It is for a field whose type is not known. So live must be in Go's very form, and an equal amount is not enough: 1.10
// and 1.1 may be two versions.
func IsReformatted(declared, live any) bool {
	if items, isList := declared.([]any); isList {
		liveItems, _ := live.([]any)
		return slices.EqualFunc(items, liveItems, func(a, b any) bool { return reflect.DeepEqual(a, b) || IsReformatted(a, b) })
	}

	written, isText := live.(string)
	if !isText {
		return false
	}
	if _, isQuantity := parseQuantity(declared); isQuantity && canonicalQuantity(declared, false) == written {
		return true
	}
	if duration, isDuration := parseDuration(declared); isDuration {
		return duration.String() == written
	}
	return canonicalTime(declared) == written
}

// canonicalQuantity returns a quantity in its canonical form, and any other value as it is.
func canonicalQuantity(value any, roundToMilli bool) any {
	amount, ok := parseQuantity(value)
	if !ok {
		return value
	}
	if roundToMilli {
		amount.RoundUp(resource.Milli)
	}

	// A parsed quantity may remember the text that it came from. Adding zero makes it forget.
	amount.Add(resource.Quantity{Format: amount.Format})
	return amount.String()
}

// canonicalTime returns a time in UTC and whole seconds, and any other value as it is.
func canonicalTime(value any) any {
	text, _ := value.(string)
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return value
	}
	return at.UTC().Format(time.RFC3339)
}

// A longer text, or an exponent of three digits, could keep the quantity parser busy for minutes.
const maxQuantityBytes = 64

var hugeExponent = regexp.MustCompile(`[eE][-+]?\d{3}`)

// parseQuantity reads a text or a number as a quantity.
func parseQuantity(value any) (resource.Quantity, bool) {
	text := strings.TrimSpace(fmt.Sprint(value))
	if len(text) > maxQuantityBytes || hugeExponent.MatchString(text) {
		return resource.Quantity{}, false
	}
	amount, err := resource.ParseQuantity(text)
	return amount, err == nil
}

func parseDuration(value any) (time.Duration, bool) {
	text, _ := value.(string)
	duration, err := time.ParseDuration(text)
	return duration, err == nil
}
