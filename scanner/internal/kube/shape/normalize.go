package shape

import (
	"encoding/base64"
	"strings"
)

// Normalize rewrites an object, in place, so that values which mean the same are equal. It removes what is never compared
// and what says no more than an absent field, and gives each quantity, time and base64 text its canonical form.
//
// Fields that the shape does not know survive. No item is removed from a list, so a path into the result also leads
// through the original.
func (s *Shape) Normalize(object map[string]any) {
	s.normalizeFields(object)

	// The namespace is part of an object's identity, by which the two sides were paired.
	if metadata, ok := object["metadata"].(map[string]any); ok {
		delete(metadata, "namespace")
	}
}

// normalizeFields normalises the values of a struct or map, and removes those that count as absent.
//
// Two sorts of key always stay, even if null. One is the key of a built-in map, whose null the server stores as a blank on
// creation and deletes on a patch. The other is in a free-form part of a custom resource, where null can mean anything:
// in a chart's values, it lifts a default.
func (s *Shape) normalizeFields(fields map[string]any) {
	if s != nil && s.convert != nil {
		s.convert(fields)
	}

	isBuiltinMap := s.IsBuiltin() && s.valueType == typeMap
	for key, value := range fields {
		inner := s.Field(key)
		isFreeForm := !s.IsBuiltin() && (inner == nil || (inner == s.elem && inner.isFreeForm))

		normal, isPresent := inner.normalize(value)
		if isPresent || isBuiltinMap || isFreeForm {
			fields[key] = normal
		} else {
			delete(fields, key)
		}
	}
}

// normalize returns the normal form of a value. isPresent is false if the value says no more than an absent one.
func (s *Shape) normalize(value any) (normal any, isPresent bool) {
	if s != nil && s.valueType == typeNeverCompared {
		return nil, false
	}

	switch typed := value.(type) {
	case nil:
		return nil, false
	case map[string]any:
		s.normalizeFields(typed)
		return value, len(typed) > 0 || !s.EmptyIsAbsent()
	case []any:
		s.normalizeItems(typed)
		return value, len(typed) > 0 || !s.EmptyIsAbsent()
	}

	if !s.IsBuiltin() {
		return value, true
	}
	value = s.canonical(value)
	return value, !s.zeroIsAbsent || !s.isZero(value)
}

// normalizeItems normalises the items of a list. A null item becomes the blank that the server stores for it.
func (s *Shape) normalizeItems(items []any) {
	for i, item := range items {
		if item == nil {
			items[i] = s.Item().Blank()
		} else {
			items[i], _ = s.Item().normalize(item)
		}
	}
}

// isZero reports whether a scalar in its canonical form is the zero of its Go type.
func (s *Shape) isZero(value any) bool {
	if s.valueType == typeQuantity && value == "0" {
		return true
	}
	return value == "" || value == false || value == int64(0)
}

// canonical returns a scalar of a built-in type in the one form that is compared. What cannot be parsed stays as it is.
func (s *Shape) canonical(value any) any {
	switch s.valueType {
	case typeQuantity:
		return canonicalQuantity(value, s.roundsToMilli)
	case typeTime:
		return canonicalTime(value)
	case typeBytes:
		return canonicalBase64(value)
	case typeFloat:
		// The server rounds a schema's bounds, such as the largest int64, to a float64.
		if whole, ok := value.(int64); ok {
			return float64(whole)
		}
		return value
	default:
		return value
	}
}

// canonicalBase64 returns a base64 text as the server encodes its bytes, and any other value as it is.
func canonicalBase64(value any) any {
	// Only line breaks, and stray bits before the padding, let two texts decode alike.
	text, _ := value.(string)
	if !strings.ContainsAny(text, "\r\n=") {
		return value
	}

	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return value
	}
	return base64.StdEncoding.EncodeToString(data)
}
