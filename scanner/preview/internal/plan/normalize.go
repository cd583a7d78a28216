package plan

import (
	"strings"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// normalizeObject decodes an object's JSON into the form in which it is compared and shown. Unlike a scan's normal form, that
// has an apiVersion, a kind and a namespace, which are taken from resource. With stripCR, texts go through [StripCR].
func normalizeObject(encoded []byte, resource report.Resource, s *shape.Shape, stripCR bool) (map[string]any, error) {
	decoded, err := object.Decode(encoded)
	if err != nil {
		return nil, err
	}

	fields := decoded.Fields
	if stripCR {
		StripCR(fields)
	}
	dropNulls(fields, s)
	s.Normalize(fields)

	fields["apiVersion"] = resource.APIVersion
	fields["kind"] = resource.Kind
	if resource.Namespace != "" {
		object.Child(fields, "metadata")["namespace"] = resource.Namespace
	}
	return fields, nil
}

// dropNulls deletes the keys whose value is null. In a map of strings, such as labels, it replaces the null by "".
// The server does the same to a live object, but here both sides can be manifests.
func dropNulls(value any, s *shape.Shape) {
	switch typed := value.(type) {
	case []any:
		for _, item := range typed {
			dropNulls(item, s.Item())
		}
	case map[string]any:
		for key, inner := range typed {
			switch {
			case inner != nil:
				dropNulls(inner, s.Field(key))
			case s.Field(key).Blank() == "":
				typed[key] = ""
			default:
				delete(typed, key)
			}
		}
	}
}

// StripCR returns a value without the carriage return at the end of each line of each text in it. It changes maps and
// lists in place.
func StripCR(value any) any {
	switch typed := value.(type) {
	case string:
		return strings.TrimSuffix(strings.ReplaceAll(typed, "\r\n", "\n"), "\r")
	case map[string]any:
		for key, inner := range typed {
			typed[key] = StripCR(inner)
		}
	case []any:
		for i, item := range typed {
			typed[i] = StripCR(item)
		}
	}
	return value
}
