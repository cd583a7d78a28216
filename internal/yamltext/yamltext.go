// Package yamltext ties YAML's nodes to the text that they were read from.
//
// [Parse] reads a text. [Find] follows a field's path to its node, and so to its line. [Text.Rewrite] changes a document's
// values by the least edit, and keeps its comments and style. An [Item] does that for one item of a long list.
// [ExpandsPast] guards against aliases that make a text huge.
//
// It does not promise that an edit has no other effect, since an alias can repeat what was edited. A caller that needs
// that must read the result again.
package yamltext

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// MaxBytes bounds a document with its aliases expanded.
const MaxBytes = 16 << 20

// Text is a stream of YAML documents.
type Text struct {
	// Documents holds nodes of the kind yaml.DocumentNode. A text of comments alone has none.
	Documents []*yaml.Node

	content string
	// lineStarts holds the offset at which each line begins.
	lineStarts []int
	// ownStyle is detectStyle, once.
	ownStyle func() style
	// isWithheld is set by Avoiding.
	isWithheld func(offset int) bool
}

// Parse reads all documents of a text. An error is worded to follow a file's name, as in "is not valid YAML near line 3",
// and quotes nothing from the text.
func Parse(content string) (*Text, error) {
	t := &Text{content: content, lineStarts: findLineStarts(content)}
	t.ownStyle = sync.OnceValue(t.detectStyle)

	decoder := yaml.NewDecoder(strings.NewReader(content))
	for {
		document := new(yaml.Node)
		err := decoder.Decode(document)
		switch {
		case errors.Is(err, io.EOF):
			return t, nil
		case err != nil:
			return nil, fmt.Errorf("is not valid YAML%s", Near(err))
		case ExpandsPast(document, MaxBytes):
			return nil, fmt.Errorf("holds more than %d MiB with its aliases expanded", MaxBytes>>20)
		}
		t.Documents = append(t.Documents, document)
	}
}

var lineNumber = regexp.MustCompile(`line \d+`)

// Near returns the line that a YAML library's error names, as " near line 3", or else "". It drops the rest of the error,
// which can quote a value.
func Near(err error) string {
	if line := lineNumber.FindString(err.Error()); line != "" {
		return " near " + line
	}
	return ""
}

// findLineStarts returns the offset of each line. It must count lines as the YAML library does, whose is_break takes more
// than \n: https://github.com/yaml/go-yaml/blob/v3.0.5/yamlprivateh.go
func findLineStarts(content string) []int {
	starts := []int{0}
	for i, r := range content {
		switch r {
		case '\n', '\u0085', '\u2028', '\u2029':
			starts = append(starts, i+utf8.RuneLen(r))
		case '\r':
			if !strings.HasPrefix(content[i:], "\r\n") {
				starts = append(starts, i+1)
			}
		}
	}
	return starts
}

// String returns the whole text.
func (t *Text) String() string { return t.content }

// Document returns the text of one document. Document 0 of a text that has none is the whole text.
func (t *Text) Document(index int) string {
	start := 0
	if index > 0 {
		start = t.documentEnd(index - 1)
	}
	return t.content[start:t.documentEnd(index)]
}

// documentEnd returns the offset at which the next document begins, or else the end of the text.
func (t *Text) documentEnd(index int) int {
	if index+1 >= len(t.Documents) {
		return len(t.content)
	}
	return t.lineStarts[t.Documents[index+1].Line-1]
}
