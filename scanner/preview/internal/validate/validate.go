// Package validate says why an API server would refuse to store an object, without a request. It covers a custom
// resource's whole schema, and of a built-in kind the types and the fields that exclude each other.
package validate

import (
	"encoding/json"
	"errors"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// Problem is one reason for a refusal. Its Field is empty if it is about the whole object. Both texts are unmasked.
type Problem struct{ Field, Detail string }

// Types returns the first field of a built-in object that the server could not decode, if there is one.
func Types(kind schema.GroupVersionKind, encoded []byte) []Problem {
	err := kjson.Unmarshal(encoded, reflect.New(shape.GoType(kind)).Interface())
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return []Problem{{Field: mismatch.Field, Detail: "must be " + typeName(mismatch.Type)}}
	}
	if err != nil {
		return []Problem{{Detail: err.Error()}}
	}
	return nil
}

func typeName(t reflect.Type) string {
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
