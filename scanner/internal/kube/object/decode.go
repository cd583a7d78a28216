// Package object reads Kubernetes objects, within limits on their size. It does not validate one against its kind.
//
// [ParseManifest] splits a manifest into [Encoded] objects. [Decode] turns JSON into an [Object], whose integers keep all 64
// bits. Of the metadata, the package knows Helm's markers ([Owner]), Helm's records ([IsRecord]) and [ManagedFields].
package object

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// maxDepth bounds the nesting of an object. The deepest public schemas reach about 60.
const maxDepth = 200

// ErrTooDeep is returned for an object nested beyond maxDepth.
var ErrTooDeep = OverLimit("an object is nested more than %d levels deep", maxDepth)

// Lenient makes the decoder take what Kubernetes takes: of two equal keys the last wins, and bad UTF-8 is replaced.
var Lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// Object is a decoded object, without its status.
type Object struct {
	Fields map[string]any
	// ManagedFields stays undecoded, and out of Fields: it is half of the bytes, and seldom needed.
	ManagedFields []byte
}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// Decode reads one JSON object. It has a decoder of its own so that it can skip the status, leave the managedFields
// encoded and bound the depth, all in the one pass that a scan makes over each object.
func Decode(data []byte) (Object, error) {
	d := decoder{tokens: decoders.Get().(*jsontext.Decoder)}
	defer decoders.Put(d.tokens)

	d.tokens.Reset(bytes.NewBuffer(data), Lenient...)
	if d.tokens.PeekKind() != '{' {
		return Object{}, errors.New("not an object")
	}
	fields, err := d.fields("")
	return Object{Fields: fields, ManagedFields: d.managedFields}, err
}

// decoder turns a stream of tokens into maps, lists and scalars.
type decoder struct {
	tokens        *jsontext.Decoder
	managedFields []byte
}

// value reads the next value, which stands under the given key.
func (d *decoder) value(key string) (any, error) {
	if d.tokens.StackDepth() > maxDepth {
		return nil, ErrTooDeep
	}
	switch d.tokens.PeekKind() {
	case '{':
		return d.fields(key)
	case '[':
		return d.items()
	default:
		return d.scalar()
	}
}

func (d *decoder) scalar() (any, error) {
	token, err := d.tokens.ReadToken()
	switch token.Kind() {
	case '"':
		return token.String(), err
	case '0':
		return number(token.String()), err
	case 't', 'f':
		return token.Bool(), err
	default:
		return nil, err
	}
}

// fields reads a map, which stands under the key parent.
func (d *decoder) fields(parent string) (map[string]any, error) {
	if _, err := d.tokens.ReadToken(); err != nil {
		return nil, err
	}

	fields := map[string]any{}
	depth := d.tokens.StackDepth()
	for {
		name, err := d.tokens.ReadToken()
		if err != nil || name.Kind() == '}' {
			return fields, err
		}

		key := name.String()
		switch {
		case depth == 1 && key == "status":
			err = d.tokens.SkipValue()
		case depth == 2 && parent == "metadata" && key == "managedFields":
			var raw jsontext.Value
			raw, err = d.tokens.ReadValue()
			d.managedFields = raw.Clone()
		default:
			fields[key], err = d.value(key)
		}
		if err != nil {
			return fields, err
		}
	}
}

// items reads a list.
func (d *decoder) items() ([]any, error) {
	if _, err := d.tokens.ReadToken(); err != nil {
		return nil, err
	}

	items := []any{}
	for d.tokens.PeekKind() != ']' {
		item, err := d.value("")
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := d.tokens.ReadToken()
	return items, err
}

// number returns an int64 for a whole number and a float64 for any other, so that 3.0 equals 3 as it does once the API
// server has stored it. A number past the range of both stays text.
func number(text string) any {
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return whole
	}

	value, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
		return text
	case value == math.Trunc(value) && math.Abs(value) < 1<<62:
		return int64(value)
	default:
		return value
	}
}
