package mask

import (
	"encoding/json"
	"strings"
	"testing"
)

// masked returns some values in YAML as the default mode shows them, in JSON.
func masked(t *testing.T, view *View, text string) string {
	t.Helper()
	values := parseValues(t, text)
	shown, _ := view.Value(values, nil, values)
	encoded, err := json.Marshal(shown)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func TestAReferenceToASecretIsNoSecret(t *testing.T) {
	for text, isShown := range map[string]bool{
		"s3Credentials: {secretAccessKey: {name: backup, key: ACCESS_SECRET_KEY}}": true,
		"basicAuth: {username: {name: login, key: user}}":                          true,
		"auth: {passwordSecretRef: {name: login-7f9c8d6b5x, key: connection}}":     true,
		"auth: {existingSecret: login}":                                            true,
		"credentials: {secretName: login, key: connection}":                        true,
		"auth: {name: admin, key: ottermaple}":                                     false,
		"password: {name: admin, key: Winter2026}":                                 false,
		"password: {name: admin, key: purple-otter-lantern}":                       false,
		"apiKeys: [{name: ci, key: otter}]":                                        false,
		"password: {name: login, key: x7Kq2mP9vL4t}":                               false,
		"password: {name: login, key: a, value: otter}":                            false,
		"extra: {kind: Secret, stringData: {name: admin, key: otter}}":             false,
	} {
		if got := masked(t, newView(), text); strings.Contains(got, "redacted") == isShown {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestAValueThatGoesIntoAnImageOrANameIsShown(t *testing.T) {
	objects := parseObjects(t, `
apiVersion: v1
kind: Pod
metadata: {name: cart-7f9c8d6b5x}
spec: {containers: [{name: a, image: "images.test/cart:3f9a2c1d7e", env: [{name: A, value: x7Kq2mP9vL4t}]}]}`)
	view := newView(func(k *Known) { k.AddObjects(objects...) })

	for text, isShown := range map[string]bool{
		"version: 3f9a2c1d7e":              true,
		"fullname: cart-7f9c8d6b5x":        true,
		"image: {tag: 88c1e0f2b9}":         true,
		"proxyImage: {digest: 88c1e0f2b9}": true,
		"version: 88c1e0f2b9":              false,
		"a: x7Kq2mP9vL4t":                  false,
	} {
		if got := masked(t, view, text); strings.Contains(got, "redacted") == isShown {
			t.Errorf("%s became %s", text, got)
		}
	}
}
