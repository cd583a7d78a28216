package server

import (
	"encoding/json"
	"errors"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// Problem is one reason for which the server refuses an object.
type Problem struct {
	// Field is empty if the problem is about the whole object.
	Field  string
	Detail string
}

// CheckTypes returns the first field of a built-in object's JSON that does not fit the kind's Go type, or nil if all do.
func CheckTypes(kind schema.GroupVersionKind, encoded []byte) []Problem {
	err := kjson.Unmarshal(encoded, reflect.New(shape.GoType(kind)).Interface())
	if err == nil {
		return nil
	}

	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return []Problem{{Field: mismatch.Field, Detail: "must be " + describeType(mismatch.Type)}}
	}
	return []Problem{{Detail: err.Error()}}
}

// describeType names a Go type for the author of a chart, in words that follow "must be".
func describeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text, so quote it"
	case reflect.Bool:
		return "true or false"
	case reflect.Int32, reflect.Int64:
		return "a whole number that fits " + t.Kind().String()
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "a map"
	default:
		return "of type " + t.Kind().String()
	}
}
