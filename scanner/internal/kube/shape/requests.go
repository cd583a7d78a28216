package shape

import (
	"fmt"
	"maps"
	"slices"
)

// maxRequests bounds the work on one list of rules. A list that covers more is compared as it is written.
const maxRequests = 20_000

// SameEffect reports whether the field is a list of RBAC or admission rules, and the two lists cover the same requests,
// however they group them.
func (s *Shape) SameEffect(a, b []any) bool {
	if s == nil || !s.isRuleList {
		return false
	}
	first, firstOK := coveredRequests(a)
	second, secondOK := coveredRequests(b)
	return firstOK && secondOK && maps.Equal(first, second)
}

// coveredRequests returns, as text, each choice of one value for every field of a rule: a verb, a group, a resource and
// so on. It returns false if there are too many.
func coveredRequests(rules []any) (map[string]bool, bool) {
	all := map[string]bool{}
	for _, rule := range rules {
		fields, _ := rule.(map[string]any)

		requests := []string{""}
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			isDefaultScope := key == "scope" && fields[key] == "*"
			if isDefaultScope {
				continue
			}

			values, isList := fields[key].([]any)
			if !isList {
				values = []any{fields[key]}
			}
			if len(all)+len(requests)*len(values) > maxRequests {
				return nil, false
			}
			requests = withEachValue(requests, key, values)
		}

		for _, request := range requests {
			all[request] = true
		}
	}
	return all, true
}

// withEachValue returns every combination of one of the requests with one of a field's values.
func withEachValue(requests []string, key string, values []any) []string {
	var combined []string
	for _, request := range requests {
		for _, value := range values {
			combined = append(combined, fmt.Sprintf("%s %q=%#v", request, key, value))
		}
	}
	return combined
}
