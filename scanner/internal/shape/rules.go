package shape

import (
	"fmt"
	"maps"
	"slices"
)

// maxCombinations bounds the work on one list of rules. Longer ones are compared as they are written.
const maxCombinations = 20_000

// SameEffect reports whether two lists of RBAC or admission rules cover the same requests, however they group them.
func (s *Shape) SameEffect(a, b []any) bool {
	if s == nil || !s.holdsRules {
		return false
	}
	first, ok := combinations(a)
	second, alsoOK := combinations(b)
	return ok && alsoOK && maps.Equal(first, second)
}

// combinations returns each choice of one value for every field of a rule: a verb, a group, a resource and so on.
func combinations(rules []any) (all map[string]bool, ok bool) {
	all = map[string]bool{}
	for _, rule := range rules {
		fields, _ := rule.(map[string]any)
		chosen := []string{""}
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			values, isList := fields[key].([]any)
			switch {
			case key == "scope" && fields[key] == "*": // the default
				continue
			case !isList:
				values = []any{fields[key]}
			}
			if len(all)+len(chosen)*len(values) > maxCombinations {
				return nil, false
			}
			chosen = extend(chosen, key, values)
		}
		for _, combination := range chosen {
			all[combination] = true
		}
	}
	return all, true
}

func extend(chosen []string, key string, values []any) (longer []string) {
	for _, prefix := range chosen {
		for _, value := range values {
			longer = append(longer, fmt.Sprintf("%s %q=%#v", prefix, key, value))
		}
	}
	return longer
}
