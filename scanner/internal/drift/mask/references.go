package mask

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// This file is about references to Secrets. What they lead to is secret, and they themselves are not.

const lastWordsOfKeys = `key|id|secret|token|password|pass|credentials|user|username|login|name|account|region|bucket|` +
	`host|port|endpoint|url|uri|string|crt|cert|pem|json|yaml`

var (
	// holdsSecretName matches a key whose text is a Secret's name. Examples: `secretName`, `existingTLSSecret`.
	holdsSecretName = regexp.MustCompile(`(?i)secret_?name$|^existing\w*secret$`)
	// holdsReference matches a key whose map, or each of whose items, refers to a Secret. Examples: `secretKeyRef`, `secret`.
	holdsReference = regexp.MustCompile(`(?i)secret(?:_?key)?(?:_?refs?)?$|pullsecrets$`)
	// usualKey matches what people call a Secret's key. Examples: `password`, `ACCESS_KEY_ID`, `clientSecret`, `tls.crt`.
	usualKey = regexp.MustCompile(`(?:^|[-_.])(?i:` + lastWordsOfKeys + `)$|[a-z](?:Key|Id|ID|Secret|Token|Password|Name)$`)

	referenceKeys = []string{"name", "key", "namespace", "optional", "kind", "group", "apiGroup"}
)

// isPartOfReference reports whether the last step of a path leads, in a map, to the name of a Secret or of one of its keys.
func isPartOfReference(path field.Path, fields map[string]any) bool {
	key := path.Last().Key
	if holdsSecretName.MatchString(key) {
		return isObjectName(fields[key])
	}
	if key == "key" && isObjectName(fields["secretName"]) {
		return true
	}
	return slices.Contains(referenceKeys, key) && isReference(path.Parent(), fields)
}

// isReference reports whether the map at a path names a Secret, and perhaps a key of it.
//
// Operators put {name: backup, key: ACCESS_KEY_ID} under any name. But the same two keys can hold a user and a password,
// so without a name that says which it is, the key must look like one.
func isReference(path field.Path, fields map[string]any) bool {
	if len(path) == 0 || !isObjectName(fields["name"]) || path.Last().Key == "data" || path.Last().Key == "stringData" {
		return false
	}
	for key := range fields {
		if !slices.Contains(referenceKeys, key) {
			return false
		}
	}

	isItem := path.Last().IsItem
	if isItem {
		path = path.Parent()
	}
	if len(path) > 0 && holdsReference.MatchString(path.Last().Key) {
		return true
	}

	isKey := usualKey.MatchString(field.Get[string](fields, "key"))
	return !isItem && isKey && len(path) > 0 && !strings.Contains(strings.ToLower(path.Last().Key), "configmap")
}

func isObjectName(value any) bool {
	name, _ := value.(string)
	return len(validation.IsDNS1123Subdomain(name)) == 0
}

// namesOfSecrets returns the names of the Secrets that an object refers to.
func namesOfSecrets(fields map[string]any) (names []string) {
	field.Path{}.Walk(fields, func(path field.Path, value any) {
		switch typed := value.(type) {
		case map[string]any:
			if isReference(path, typed) {
				names = append(names, field.Get[string](typed, "name"))
			}
		case string:
			if holdsSecretName.MatchString(path.Last().Key) && isObjectName(typed) {
				names = append(names, typed)
			}
		}
	})
	return names
}

// variablesFromSecrets returns the names of the variables that any of some objects fills from a Secret.
func variablesFromSecrets(objects []map[string]any) map[string]bool {
	names := map[string]bool{}
	for _, fields := range objects {
		field.Path{}.Walk(fields, func(_ field.Path, value any) {
			if field.Get[any](value, "valueFrom", "secretKeyRef") != nil {
				names[field.Get[string](value, "name")] = true
			}
		})
	}
	return names
}

// secretKey returns the identity of a Secret.
func secretKey(namespace, name string) report.ObjectKey {
	return report.ObjectKey{Kind: "Secret", Namespace: namespace, Name: name}
}

// referredSecrets reads the Secrets that a release refers to, each of them once. The zero value reads none.
type referredSecrets struct {
	// namespace is where an object without one is taken to refer to.
	namespace string
	read      func(report.ObjectKey) ([]byte, error)
	warn      func(message string)
	cache     parallel.Memo[report.ObjectKey, []byte]
}

// ReadFrom lets the masker read the Secrets that the release refers to. Call it before anything is masked. namespace is
// that of the release's objects, and warn is told of a Secret that cannot be read.
func (m *Masker) ReadFrom(ctx context.Context, cluster source.Source, namespace string, warn func(message string)) {
	m.referred.namespace = namespace
	m.referred.warn = warn
	m.referred.read = func(secret report.ObjectKey) ([]byte, error) {
		answer := source.FetchOne(ctx, cluster, source.Ref{Resource: source.Secrets, Namespace: secret.Namespace, Name: secret.Name})
		return answer.JSON, answer.Err
	}
}

// get returns the JSON of a Secret, or nil if it does not exist or is out of reach. It reports false if the read failed.
func (r *referredSecrets) get(secret report.ObjectKey) (encoded []byte, ok bool) {
	if r.read == nil {
		return nil, true
	}
	encoded, err := r.cache.Get(secret, func() ([]byte, error) {
		encoded, err := r.read(secret)
		if source.IsWithheld(err) {
			r.warn("Some Secrets that releases refer to are out of reach, so a copy of what they hold is masked only as any other text is.")
		}
		if err == nil || source.IsWithheld(err) || errors.Is(err, source.ErrNotFound) {
			return encoded, nil
		}
		r.warn(source.Sentence(fmt.Errorf("values are masked strictly, since Secret %s/%s may hold any of them: %w",
			secret.Namespace, secret.Name, err)))
		return nil, err
	})
	return encoded, err == nil
}
