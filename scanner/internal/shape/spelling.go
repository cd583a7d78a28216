package shape

import (
	"reflect"
	"slices"
	"time"
)

// SameAmount reports whether the field holds quantities or durations, and the two are of equal size, such as 1Gi and
// 1073741824.
func (s *Shape) SameAmount(a, b any) bool {
	switch {
	case s == nil:
		return false
	case s.kind == quantity:
		first, ok := parseQuantity(a)
		second, alsoOK := parseQuantity(b)
		return ok && alsoOK && first.Cmp(second) == 0
	case s.kind == duration:
		first, ok := parseDuration(a)
		second, alsoOK := parseDuration(b)
		return ok && alsoOK && first == second
	default:
		return false
	}
}

// IsRespelled reports whether live is what a Go program writes after it has read declared as a quantity, a duration or
// a time. It asks for that very spelling, since the field's type is not known: 1.10 and 1.1 may be two versions.
func IsRespelled(declared, live any) bool {
	if items, isList := declared.([]any); isList {
		liveItems, _ := live.([]any)
		return slices.EqualFunc(items, liveItems, func(a, b any) bool { return reflect.DeepEqual(a, b) || IsRespelled(a, b) })
	}

	written, isText := live.(string)
	if !isText {
		return false
	}
	if _, isQuantity := parseQuantity(declared); isQuantity && (&Shape{kind: quantity}).canonical(declared) == written {
		return true
	}
	if length, isDuration := parseDuration(declared); isDuration {
		return length.String() == written
	}
	return (&Shape{kind: instant}).canonical(declared) == written
}

func parseDuration(value any) (time.Duration, bool) {
	spelled, _ := value.(string)
	length, err := time.ParseDuration(spelled)
	return length, err == nil
}
