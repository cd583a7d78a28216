// Package secrets collects the secret texts of a release, so that they can be hidden wherever a chart copies them: from
// a masked key of the values or from a Secret into other objects, and from an innocent key of the values into a Secret.
//
// Fill a [Collector] with its Add methods, and then ask it for [Collector.Copies] or [Collector.GoesIntoSecret]. The package
// sends no request and hides nothing itself. It does not know a secret that it was not given, such as one in a Secret that
// the release only refers to.
package secrets

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/present"
)

// Collector collects the secrets of one release. The zero value is ready. It is not safe for concurrent use.
type Collector struct {
	// fromValues holds the secrets that were found in the chart's values.
	fromValues []string
	// fromSecrets holds the content of Secrets, decoded.
	fromSecrets []string
	// names holds the names of objects, namespaces, templates and Secrets' keys, with white space between them.
	names strings.Builder

	// public holds the texts in the objects that are no Secrets, one to a line. Only GoesIntoSecret needs them, so the
	// objects wait in undecoded until it is called.
	public    strings.Builder
	undecoded []declared.Object

	// masker finds the credentials inside a longer text. It is nil until AddValues is called.
	masker *mask.Masker
}

// AddRevision adds the values, the chart's defaults, the objects and the hooks of a stored revision.
func (c *Collector) AddRevision(r *helmstore.Revision, objects []declared.Object, masker *mask.Masker) {
	fmt.Fprintln(&c.names, r.Namespace)
	c.AddValues(r.Given(), masker)
	c.AddDefaults(r.Defaults(), masker)
	c.AddObjects(objects...)

	for _, hook := range r.Hooks {
		if hookObjects, err := declared.HookObjects(hook, r.Record.Release); err == nil {
			c.AddObjects(hookObjects...)
		}
	}
}

// AddValues adds all that the masker hides in the values that a user gave. It also keeps the masker, to look inside
// longer secrets with it.
func (c *Collector) AddValues(given map[string]any, masker *mask.Masker) {
	c.masker = masker

	field.Path{}.Walk(given, func(path field.Path, value any) {
		text := leafText(value)
		if text != "" && !isPlainSetting(path.Last().Key, text, masker) && masker.IsSecret(given, path) {
			c.fromValues = append(c.fromValues, text)
		} else {
			c.fromValues = append(c.fromValues, c.credentialsIn(text)...)
		}

		// Many charts take whole objects under a key such as extraObjects.
		if field.Get[string](value, "kind") == "Secret" {
			c.AddSecret(present.JSON(value))
		}
	})
}

// isPlainSetting reports whether a value is a plain word under an innocent key, as `username: admin` is. A masked section
// such as auth holds these too. The key `value` is not innocent, since its name stands beside it.
func isPlainSetting(key, text string, masker *mask.Masker) bool {
	return mask.IsPlainWord(text) && !masker.HidesName(key) && key != "value"
}

// AddDefaults adds those default values of a chart whose own key is that of a credential. The rest of a section such as
// auth is plain settings and common words.
func (c *Collector) AddDefaults(defaults map[string]any, masker *mask.Masker) {
	field.Path{}.Walk(defaults, func(path field.Path, value any) {
		text := leafText(value)
		if text != "" && masker.HidesName(path.Last().Key) {
			c.fromValues = append(c.fromValues, text)
		}
	})
}

// AddKnown adds every text inside values that are known to be secret, whatever their keys.
func (c *Collector) AddKnown(known []any) {
	field.Path{}.Walk(known, func(_ field.Path, value any) {
		if text := leafText(value); text != "" {
			c.fromValues = append(c.fromValues, text)
		}
	})
}

// AddObjects adds the objects of a manifest: their names, the content of the Secrets, and what the others show.
func (c *Collector) AddObjects(objects ...declared.Object) {
	c.AddNames("", objects...)

	for _, o := range objects {
		if o.IsSecret() {
			c.AddSecret(o.JSON)
		} else {
			c.undecoded = append(c.undecoded, o)
		}
	}
}

// AddNames adds only the names of some objects and of a namespace. A text that is one of them is not taken for a secret.
func (c *Collector) AddNames(namespace string, objects ...declared.Object) {
	fmt.Fprintln(&c.names, namespace)
	for _, o := range objects {
		fmt.Fprintln(&c.names, o.Name, o.Namespace, o.Template)
	}
}

// AddSecret adds the content of a Secret, or of a list of Secrets, given as JSON. It skips Helm's own records.
func (c *Collector) AddSecret(encoded []byte) {
	// This is not corev1.Secret, which would drop data that is not valid base64.
	var secret struct {
		Type       string
		Data       map[string]string
		StringData map[string]string
		Items      []json.RawMessage
	}
	_ = json.Unmarshal(encoded, &secret) // what has the wrong type is skipped, and the rest is read

	for _, item := range secret.Items {
		c.AddSecret(item)
	}
	if secret.Type == "helm.sh/release.v1" {
		return
	}

	for key, content := range secret.Data {
		fmt.Fprintln(&c.names, key)
		c.AddData(content)
	}
	for key, content := range secret.StringData {
		fmt.Fprintln(&c.names, key)
		c.fromSecrets = append(c.fromSecrets, content)
	}
}

// AddData adds values of a Secret's data, which are in base64. One that does not decode is added as it is.
func (c *Collector) AddData(values ...string) {
	for _, content := range values {
		if decoded, err := base64.StdEncoding.DecodeString(content); err == nil {
			content = string(decoded)
		}
		c.fromSecrets = append(c.fromSecrets, content)
	}
}

// leafText returns the text of a string or of a long number, and "" for any other value.
func leafText(value any) string {
	// A shorter number is a port or a timeout, even under a key such as tokenTTL.
	const minDigits = 6

	var number string
	switch typed := value.(type) {
	case string:
		return typed
	case int64:
		number = strconv.FormatInt(typed, 10)
	case float64:
		number = strconv.FormatFloat(typed, 'f', -1, 64)
	}

	if len(number) < minDigits {
		return ""
	}
	return number
}

// credentialsIn returns the credentials inside a text such as a configuration file or a URL, since a script can use them
// by themselves. It leaves out short ones and plain words, and does not look into a very long text.
func (c *Collector) credentialsIn(text string) []string {
	const (
		maxTextBytes       = 64 << 10
		minCredentialBytes = 6
	)
	if c.masker == nil || len(text) > maxTextBytes {
		return nil
	}

	return slices.DeleteFunc(c.masker.SecretsIn(text), func(credential string) bool {
		return len(credential) < minCredentialBytes || mask.IsPlainWord(credential)
	})
}
