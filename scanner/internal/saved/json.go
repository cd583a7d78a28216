package saved

import (
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftscan/driftscan/scanner/internal/manifest"
)

// splitJSON reads a stream of JSON objects, and the items of each that is a list.
func splitJSON(decoder *jsontext.Decoder, add func(manifest.Object) error) error {
	for {
		start, err := decoder.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err == nil && start.Kind() != '{':
			return manifest.ErrNoObject
		case err == nil:
			err = readJSONObject(decoder, &list{add: add})
		}
		// The library's words can quote a value.
		if _, isSyntax := errors.AsType[*jsontext.SyntacticError](err); isSyntax {
			return manifest.ErrSyntax
		}
		if err != nil {
			return err
		}
	}
}

// readJSONObject reads the members of an object whose opening brace has been read.
func readJSONObject(decoder *jsontext.Decoder, l *list) error {
	rest := []byte("{")
	for {
		name, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		if name.Kind() == '}' {
			return l.end(append(rest, '}'))
		}

		key := name.String()
		value := jsontext.Value("[]")
		if key == "items" && decoder.PeekKind() == '[' {
			err = readJSONItems(decoder, l)
		} else {
			value, err = decoder.ReadValue()
		}
		if err != nil {
			return err
		}

		if len(rest) > 1 {
			rest = append(rest, ',')
		}
		rest, _ = jsontext.AppendQuote(rest, key) // it replaces what is not UTF-8, as Kubernetes does
		rest = append(append(rest, ':'), value...)
	}
}

func readJSONItems(decoder *jsontext.Decoder, l *list) error {
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for decoder.PeekKind() != ']' {
		item, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		if len(item) > maxPieceBytes {
			return errLargePiece
		}
		if err := l.addItem(item.Clone()); err != nil {
			return err
		}
	}
	_, err := decoder.ReadToken()
	return err
}
