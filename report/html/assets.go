package html

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
	//go:embed script
	scripts embed.FS
)

// scriptOrder names the files that are joined into the page's one script. They share a scope, so a file's top-level code
// can use only what the files before it define. main comes last, because it starts the page.
var scriptOrder = []string{
	"dom", "data", "filters", "select", "form", "pager", "place", "values", "copy", "fixes", "finding", "groups", "lists",
	"gaps", "notices", "overview", "chart", "navigation", "keys", "print", "main",
}

// assets holds the page's style and script, and the content security policy that allows those two and nothing else.
type assets struct {
	Style  template.CSS
	Script template.JS
	Policy string
}

// readAssets joins the embedded scripts, and computes the policy for them and the style.
func readAssets() (assets, error) {
	var joined strings.Builder
	for _, name := range scriptOrder {
		text, err := scripts.ReadFile("script/" + name + ".js")
		if err != nil {
			return assets{}, err
		}
		joined.Write(text)
	}

	// A browser hashes the text after parsing, which removes each CR. A checkout on Windows may have added some.
	css := strings.ReplaceAll(style, "\r", "")
	js := strings.ReplaceAll("\"use strict\";\n{\n"+joined.String()+"}", "\r", "")
	policy := fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; style-src %s; script-src %s",
		hashSource(css), hashSource(js))

	return assets{
		Style:  template.CSS(css), //nolint:gosec // an embedded file, not input
		Script: template.JS(js),   //nolint:gosec // embedded files, not input
		Policy: policy,
	}, nil
}

// hashSource returns the hash by which a policy allows an inline style or script.
func hashSource(inline string) string {
	sum := sha256.Sum256([]byte(inline))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
