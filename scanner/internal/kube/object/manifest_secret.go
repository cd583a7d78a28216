package object

import (
	"encoding/base64"
	"errors"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
)

// CheckSecrets returns an error if one of the objects is a Secret whose data no API server would have taken.
func CheckSecrets(objects []Encoded) error {
	for _, o := range objects {
		if o.Kind != corev1.SchemeGroupVersion.WithKind("Secret") {
			continue
		}
		var secret struct {
			Data       map[string]*base64Text `json:"data"`
			StringData map[string]*string     `json:"stringData"`
		}
		if json.Unmarshal(o.JSON, &secret, Lenient...) != nil {
			return errors.New("its manifest holds a Secret whose data is not base64 text, or whose stringData is not text")
		}
	}
	return nil
}

// base64Text decodes from any valid base64, and keeps nothing. Like the API server, it allows line breaks.
type base64Text struct{}

func (*base64Text) UnmarshalText(text []byte) error {
	_, err := base64.StdEncoding.AppendDecode(nil, text)
	return err
}
