package source

import (
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// splitJSON calls add with each object in a stream of JSON objects. One that is a list gives its items.
func splitJSON(decoder *jsontext.Decoder, add addFunc) error {
	for {
		start, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return withoutInput(err)
		}
		if start.Kind() != '{' {
			return object.ErrNoObject
		}

		if err := readJSONObject(decoder, &listParser{add: add}); err != nil {
			return withoutInput(err)
		}
	}
}

// withoutInput replaces a syntax error of the JSON library, which can quote a secret, by one that quotes nothing.
func withoutInput(err error) error {
	if _, isSyntax := errors.AsType[*jsontext.SyntacticError](err); isSyntax {
		return object.ErrSyntax
	}
	return err
}

// readJSONObject reads an object whose opening brace has been read. It gives the parser each entry of the member items,
// and then the object itself with that member left empty.
func readJSONObject(decoder *jsontext.Decoder, parser *listParser) error {
	rest := []byte("{")
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		if token.Kind() == '}' {
			return parser.finish(append(rest, '}'))
		}

		key := token.String()
		value := jsontext.Value("[]")
		if key == "items" && decoder.PeekKind() == '[' {
			err = readJSONItems(decoder, parser)
		} else {
			value, err = decoder.ReadValue()
		}
		if err != nil {
			return err
		}
		rest = appendMember(rest, key, value)
	}
}

// appendMember appends a member to a JSON object that is still open.
func appendMember(object []byte, key string, value jsontext.Value) []byte {
	if len(object) > len("{") {
		object = append(object, ',')
	}
	object, _ = jsontext.AppendQuote(object, key) // it replaces what is not UTF-8, as Kubernetes does
	object = append(object, ':')
	return append(object, value...)
}

// readJSONItems reads an array with both of its brackets, and gives the parser one item at a time.
func readJSONItems(decoder *jsontext.Decoder, parser *listParser) error {
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}

	for decoder.PeekKind() != ']' {
		item, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		if len(item) > maxParseBytes {
			return errTooLargeToParse
		}
		// The decoder reuses the item's bytes.
		if err := parser.addItem(item.Clone()); err != nil {
			return err
		}
	}

	_, err := decoder.ReadToken()
	return err
}
