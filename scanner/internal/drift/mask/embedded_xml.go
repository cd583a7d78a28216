package mask

import (
	"encoding/xml"
	"strings"
)

// xmlSecrets returns the secrets in XML, up to the first token that does not parse.
func (v *View) xmlSecrets(text string) []embeddedSecret {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Strict = false
	reader := xmlReader{View: v, open: []bool{false}}

	var secrets []embeddedSecret
	for {
		firstLine, _ := decoder.InputPos()
		token, err := decoder.RawToken()
		if err != nil {
			return secrets
		}
		lastLine, _ := decoder.InputPos()

		pieces := piecesOf(strings.Join(reader.read(token), " "))
		if len(pieces) > 0 {
			secrets = append(secrets, embeddedSecret{firstLine: firstLine - 1, lastLine: lastLine - 1, pieces: pieces})
		}
	}
}

// xmlReader follows the tokens of XML, and knows whether they stand in a secret element.
type xmlReader struct {
	*View
	// open says of each element around the next token whether it is secret. The first entry stands for the document.
	open []bool
	// element is the name of the last element that began, until any element ends.
	element string
	// afterSecretName is set by <name>password</name>, and makes the next element secret.
	afterSecretName bool
}

// read takes the next token, and returns the secret values in it.
func (r *xmlReader) read(token xml.Token) []string {
	inSecret := r.open[len(r.open)-1]

	switch typed := token.(type) {
	case xml.StartElement:
		values, isSecretPair := r.secretAttributes(typed)
		r.element = typed.Name.Local
		entersSecret := isSecretPair || r.afterSecretName || r.isSecretName(r.element)
		r.open = append(r.open, inSecret || entersSecret)
		r.afterSecretName = false
		return values
	case xml.EndElement:
		r.open = r.open[:max(1, len(r.open)-1)]
		r.element = ""
	case xml.CharData:
		text := string(typed)
		if isNameKey(r.element) && r.isSecretName(strings.TrimSpace(text)) {
			r.afterSecretName = true
		}
		if inSecret {
			return []string{text}
		}
	}
	return nil
}

// secretAttributes returns the values of an element's secret attributes. isSecretPair says that an attribute gives the
// name of a credential, as in <entry key="db.password">.
func (r *xmlReader) secretAttributes(element xml.StartElement) (values []string, isSecretPair bool) {
	attributes := map[string]any{}
	for _, attribute := range element.Attr {
		attributes[attribute.Name.Local] = attribute.Value
	}
	isSecretPair = r.isSecretPair(attributes)
	hasSecretValue := isSecretPair || r.isSecretName(element.Name.Local)

	for _, attribute := range element.Attr {
		name := attribute.Name.Local
		if r.isSecretName(name) || (hasSecretValue && isValueKey(name)) {
			values = append(values, attribute.Value)
		}
	}
	return values, isSecretPair
}
