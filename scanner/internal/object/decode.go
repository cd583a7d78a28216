// Package object decodes Kubernetes objects into untyped JSON whose integers keep all 64 bits.
package object

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth bounds the nesting of an object. The deepest public schemas reach about 60.
const MaxDepth = 200

// ErrTooDeep is returned for an object nested beyond MaxDepth.
var ErrTooDeep = OverLimit("an object is nested more than %d levels deep", MaxDepth)

// Lenient makes the decoder take what Kubernetes takes: of two equal keys the last wins, and bad UTF-8 is replaced.
var Lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// Object is a decoded object, without its status.
type Object struct {
	Fields map[string]any
	// ManagedFields stays undecoded, and out of Fields: it is half of the bytes, and seldom needed.
	ManagedFields []byte
}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// Decode reads one JSON object.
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

type decoder struct {
	tokens        *jsontext.Decoder
	managedFields []byte
}

func (d *decoder) value(key string) (any, error) {
	if d.tokens.StackDepth() > MaxDepth {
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

func (d *decoder) fields(parent string) (map[string]any, error) {
	_, err := d.tokens.ReadToken()
	fields, depth := map[string]any{}, d.tokens.StackDepth()
	for err == nil {
		var name jsontext.Token
		if name, err = d.tokens.ReadToken(); err != nil || name.Kind() == '}' {
			break
		}
		switch key := name.String(); {
		case depth == 1 && key == "status":
			err = d.tokens.SkipValue()
		case depth == 2 && parent == "metadata" && key == "managedFields":
			var raw jsontext.Value
			raw, err = d.tokens.ReadValue()
			d.managedFields = raw.Clone()
		default:
			fields[key], err = d.value(key)
		}
	}
	return fields, err
}

func (d *decoder) items() ([]any, error) {
	_, err := d.tokens.ReadToken()
	items := []any{}
	for err == nil && d.tokens.PeekKind() != ']' {
		var item any
		item, err = d.value("")
		items = append(items, item)
	}
	if err == nil {
		_, err = d.tokens.ReadToken()
	}
	return items, err
}

// number gives 3.0 and 3 the same type, as the API server does when it stores them.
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
