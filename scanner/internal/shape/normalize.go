package shape

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Normalize rewrites an object, in place, so that values which mean the same are equal. It removes no item from a
// list, so a path into the result also leads through the original. Fields that the shape does not know survive. A null
// in a built-in map stays, because the server stores it as a blank on creation and deletes it on a patch. So does one
// in a free-form part of a custom resource, where it can mean anything: in a chart's values, it lifts a default.
func (s *Shape) Normalize(object map[string]any) {
	s.normalizeFields(object)
	// Where an object lives is its identity, and is settled before it is compared.
	if metadata, ok := object["metadata"].(map[string]any); ok {
		delete(metadata, "namespace")
	}
}

func (s *Shape) normalizeFields(fields map[string]any) {
	if s != nil && s.fold != nil {
		s.fold(fields)
	}
	isBuiltinMap := s.IsBuiltin() && s.kind == dictionary
	for key, value := range fields {
		isFreeForm := !s.IsBuiltin() && s.Field(key) == nil
		if normal, present := s.Field(key).normalize(value); present || isBuiltinMap || isFreeForm {
			fields[key] = normal
		} else {
			delete(fields, key)
		}
	}
}

func (s *Shape) normalize(value any) (normal any, present bool) {
	if s != nil && s.kind == neverCompared {
		return nil, false
	}
	switch typed := value.(type) {
	case nil:
		return nil, false
	case map[string]any:
		s.normalizeFields(typed)
		return value, len(typed) > 0 || !s.EmptyIsAbsent()
	case []any:
		for i, item := range typed {
			if typed[i], _ = s.Item().normalize(item); item == nil {
				typed[i] = s.Item().Blank()
			}
		}
		return value, len(typed) > 0 || !s.EmptyIsAbsent()
	}
	if !s.IsBuiltin() {
		return value, true
	}
	value = s.canonical(value)
	isZero := value == "" || value == false || value == int64(0) || (s.kind == quantity && value == "0")
	return value, !isZero || !s.zeroIsAbsent
}

func (s *Shape) canonical(value any) any {
	content, _ := value.(string)
	switch s.kind {
	case quantity:
		if amount, ok := parseQuantity(value); ok {
			if s.toMilli {
				amount.RoundUp(resource.Milli)
			}
			// A parsed quantity may remember its spelling; a sum does not.
			amount.Add(resource.Quantity{Format: amount.Format})
			return amount.String()
		}
	case float:
		// The server rounds a schema's bounds, such as the largest int64, to a float64.
		if whole, ok := value.(int64); ok {
			return float64(whole)
		}
	case binary:
		// Only line breaks, and stray bits before the padding, let two spellings decode alike.
		if strings.ContainsAny(content, "\r\n=") {
			if data, err := base64.StdEncoding.DecodeString(content); err == nil {
				return base64.StdEncoding.EncodeToString(data)
			}
		}
	case instant:
		if at, err := time.Parse(time.RFC3339, content); err == nil {
			return at.UTC().Format(time.RFC3339)
		}
	default:
	}
	return value
}

// hugeExponent finds what would keep the quantity parser busy for minutes.
var hugeExponent = regexp.MustCompile(`[eE][-+]?\d{3}`)

func parseQuantity(value any) (resource.Quantity, bool) {
	spelled := strings.TrimSpace(fmt.Sprint(value))
	if len(spelled) > 64 || hugeExponent.MatchString(spelled) {
		return resource.Quantity{}, false
	}
	amount, err := resource.ParseQuantity(spelled)
	return amount, err == nil
}
