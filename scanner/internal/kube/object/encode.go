package object

import (
	"bytes"
	"encoding/json"
)

// JSON encodes a value that was decoded from JSON, leaving < and > as they are.
func JSON(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // what was decoded from JSON can be encoded
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
