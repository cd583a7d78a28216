// Package secrets gathers what is secret in a release by its content, so that it can be hidden where a chart copies it:
// from a masked key of the values or from a Secret into other objects, and from an innocent key into a Secret.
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

const (
	// A value shorter than minBytes is found inside some Secret by chance.
	minBytes = 4
	// A number with fewer than minDigits is a port or a timeout, though its key be tokenTTL.
	minDigits = 6
)

// Ledger is filled first and asked afterwards. It is not safe for concurrent use.
type Ledger struct {
	// values are those under masked keys, and contents those of Secrets.
	values, contents []string
	// names identify objects and keys.
	names strings.Builder
	// open is all that the objects other than Secrets hold, but for those that are yet unread.
	open   strings.Builder
	unread []declared.Object
	// masker is that of the values, and finds the credentials inside a longer secret.
	masker *mask.Masker
}

// AddValues notes all that the masker hides in the values that a user gave.
func (l *Ledger) AddValues(given map[string]any, masker *mask.Masker) {
	l.masker = masker
	field.Path{}.Walk(given, func(path field.Path, value any) {
		text := leafText(value)
		// A section such as auth also holds plain settings.
		isSetting := mask.IsPlainWord(text) && !masker.HidesName(path.Last().Key) && path.Last().Key != "value"
		if text != "" && !isSetting && masker.IsSecret(given, path) {
			l.values = append(l.values, text)
		} else {
			l.values = append(l.values, l.inside(text)...)
		}
		// Many charts take whole objects under a key such as extraObjects.
		if field.Get[string](value, "kind") == "Secret" {
			l.AddSecret(present.JSON(value))
		}
	})
}

// AddKnown notes all of some values that are known to be secret, whatever their keys.
func (l *Ledger) AddKnown(known []any) {
	field.Path{}.Walk(known, func(_ field.Path, value any) {
		if text := leafText(value); text != "" {
			l.values = append(l.values, text)
		}
	})
}

// AddDefaults notes the default values of a chart whose own key is that of a credential: the rest of a section
// such as auth is plain settings, and common words.
func (l *Ledger) AddDefaults(defaults map[string]any, masker *mask.Masker) {
	field.Path{}.Walk(defaults, func(path field.Path, value any) {
		if text := leafText(value); text != "" && masker.HidesName(path.Last().Key) {
			l.values = append(l.values, text)
		}
	})
}

func leafText(value any) (text string) {
	switch typed := value.(type) {
	case string:
		return typed
	case int64:
		text = strconv.FormatInt(typed, 10)
	case float64:
		text = strconv.FormatFloat(typed, 'f', -1, 64)
	}
	if len(text) < minDigits {
		return ""
	}
	return text
}

// AddRevision notes the values, the objects and the hooks of a stored revision.
func (l *Ledger) AddRevision(r *helmstore.Revision, objects []declared.Object, masker *mask.Masker) {
	fmt.Fprintln(&l.names, r.Namespace)
	l.AddValues(r.Given(), masker)
	l.AddDefaults(r.Defaults(), masker)
	l.AddObjects(objects...)
	for _, hook := range r.Hooks {
		if objects, err := declared.HookObjects(hook, r.Record.Release); err == nil {
			l.AddObjects(objects...)
		}
	}
}

// AddNames notes only the names of some objects, and of their namespace.
func (l *Ledger) AddNames(namespace string, objects ...declared.Object) {
	fmt.Fprintln(&l.names, namespace)
	for _, o := range objects {
		fmt.Fprintln(&l.names, o.Name, o.Namespace, o.Template)
	}
}

// AddObjects notes the objects of a manifest.
func (l *Ledger) AddObjects(objects ...declared.Object) {
	l.AddNames("", objects...)
	for _, o := range objects {
		if o.IsSecret() {
			l.AddSecret(o.JSON)
		} else {
			l.unread = append(l.unread, o)
		}
	}
}

// AddSecret notes the JSON of a Secret, or of a list of them.
func (l *Ledger) AddSecret(encoded []byte) {
	var secret struct {
		Type             string
		Data, StringData map[string]string
		Items            []json.RawMessage
	}
	_ = json.Unmarshal(encoded, &secret) // what has the wrong type is skipped, and the rest is read
	for _, item := range secret.Items {
		l.AddSecret(item)
	}
	if secret.Type == "helm.sh/release.v1" {
		return
	}
	for key, content := range secret.Data {
		fmt.Fprintln(&l.names, key)
		l.AddData(content)
	}
	for key, content := range secret.StringData {
		fmt.Fprintln(&l.names, key)
		l.contents = append(l.contents, content)
	}
}

// AddData notes values of a Secret's data, which are in base64.
func (l *Ledger) AddData(values ...string) {
	for _, content := range values {
		if decoded, err := base64.StdEncoding.DecodeString(content); err == nil {
			content = string(decoded)
		}
		l.contents = append(l.contents, content)
	}
}

// Copies returns a finder of the Secrets.
func (l *Ledger) Copies() *mask.Copies { return mask.NewCopies(l.Secrets()) }

// Secrets returns all that was noted. What is also the name of an object or of a Secret's key is left out: names
// are shown, and a key such as auth.existingSecretKey holds one.
func (l *Ledger) Secrets() []string {
	all := slices.Concat(l.values, l.contents)
	for _, secret := range all {
		all = append(all, l.inside(secret)...)
	}

	// The words of the names spare most secrets a search of them all.
	names := l.names.String()
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(names, isSeparator) {
		words[word] = true
	}
	return slices.DeleteFunc(all, func(secret string) bool {
		hasOtherWord := slices.ContainsFunc(strings.FieldsFunc(secret, isSeparator), func(word string) bool { return !words[word] })
		return !hasOtherWord && isWordOf(names, secret)
	})
}

// inside returns the credentials within a text, such as a file of settings or a URL, which a script can use by themselves.
func (l *Ledger) inside(text string) []string {
	const maxBytes = 64 << 10
	if l.masker == nil || len(text) > maxBytes {
		return nil
	}
	return slices.DeleteFunc(l.masker.SecretsIn(text), func(part string) bool { return len(part) < minDigits || mask.IsPlainWord(part) })
}

const separators = " \n-./_"

func isSeparator(r rune) bool { return strings.ContainsRune(separators, r) }

func isWordOf(names, word string) bool {
	for start := 0; word != ""; start++ {
		offset := strings.Index(names[start:], word)
		if offset < 0 {
			break
		}
		start += offset
		end := start + len(word)
		if (start == 0 || strings.ContainsAny(names[start-1:start], separators)) && (end == len(names) || strings.ContainsAny(names[end:end+1], separators)) {
			return true
		}
	}
	return false
}

// GoesIntoSecret reports whether the chart puts a value, or a part of it, into a Secret and nowhere else.
func (l *Ledger) GoesIntoSecret(value any) (found bool) {
	for _, o := range l.unread {
		decoded, _ := o.Decode() // an object that cannot be read shows nothing
		field.Path{}.Walk(decoded.Fields, func(_ field.Path, value any) { fmt.Fprintln(&l.open, leafText(value)) })
	}
	l.unread = nil

	open := l.open.String()
	field.Path{}.Walk([]any{value}, func(_ field.Path, leaf any) {
		for line := range strings.Lines(leafText(leaf)) {
			line = strings.TrimSpace(line)
			encoded, _ := base64.StdEncoding.DecodeString(line)
			found = found || (len(line) >= minBytes && slices.ContainsFunc(l.contents, func(content string) bool {
				return strings.Contains(content, line) || (content != "" && content == string(encoded))
			}) && !strings.Contains(open, line))
		}
	})
	return found
}
