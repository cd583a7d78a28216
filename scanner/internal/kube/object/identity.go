package object

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// Identify reads an object's namespace and name without decoding the rest. What it cannot read stays empty.
func Identify(data []byte) (namespace, name string) {
	tokens := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(tokens)
	tokens.Reset(bytes.NewBuffer(data), Lenient...)

	wanted := map[string]*string{"namespace": &namespace, "name": &name}
	readMembers(tokens, func(key string) bool {
		if key != "metadata" {
			return tokens.SkipValue() == nil
		}
		readMembers(tokens, func(key string) bool {
			if wanted[key] == nil || tokens.PeekKind() != '"' {
				return tokens.SkipValue() == nil
			}
			token, err := tokens.ReadToken()
			*wanted[key] = token.String()
			delete(wanted, key)
			return err == nil && len(wanted) > 0
		})
		return false
	})
	return namespace, name
}

// readMembers calls read with the name of each member of the next JSON object, for as long as it returns true. read
// must consume the member's value.
func readMembers(tokens *jsontext.Decoder, read func(name string) (more bool)) {
	if start, _ := tokens.ReadToken(); start.Kind() != '{' {
		return
	}
	for {
		name, _ := tokens.ReadToken() // after an error it is of no kind
		if name.Kind() != '"' || !read(name.String()) {
			return
		}
	}
}
