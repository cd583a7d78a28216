package saved

import (
	"bufio"
	"bytes"
	"errors"
	"regexp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftscan/driftscan/scanner/internal/manifest"
	"github.com/driftscan/driftscan/scanner/internal/object"
)

var itemsKey = regexp.MustCompile(`^items:\s*(#.*)?\s*$`)

// yamlOutput is one output of kubectl in YAML's block style, read line by line.
type yamlOutput struct {
	list
	// rest holds the lines outside the list's items, and item those of the item that is being read.
	rest, item []byte
	// inItems is set below the key items. indent is that of the items' dashes, or -1 before the first.
	inItems bool
	indent  int
	// anchored holds the earlier items that may define an anchor, to which a later one can refer.
	anchored []byte

	hasAPIVersion, hasKind, hasItems bool
}

// splitYAML reads a document in YAML's block style.
func splitYAML(document *bufio.Reader, add func(manifest.Object) error) error {
	output := &yamlOutput{list: list{add: add}}
	lines := bufio.NewScanner(document)
	lines.Buffer(nil, maxPieceBytes)
	lines.Split(wholeLines)

	for lines.Scan() {
		// kubectl writes no --- before its output. Of the outputs that >> has joined, YAML would keep only the last.
		if output.hasAPIVersion && bytes.HasPrefix(lines.Bytes(), []byte("apiVersion:")) {
			if err := output.finish(); err != nil {
				return err
			}
			output = &yamlOutput{list: list{add: add}}
		}
		if err := output.addLine(lines.Bytes()); err != nil {
			return err
		}
	}

	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return errLargePiece
	case err != nil:
		return err
	default:
		return output.finish()
	}
}

// wholeLines is bufio.ScanLines, but gives each line a line break, whichever it had.
func wholeLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	advance, line, err = bufio.ScanLines(data, atEOF)
	if advance > len(line) {
		return advance, data[:advance], err
	}
	if advance > 0 {
		line = append(bytes.Clone(line), '\n')
	}
	return advance, line, err
}

func (o *yamlOutput) addLine(line []byte) error {
	if len(o.item)+len(line) > maxPieceBytes || len(o.rest) > maxPieceBytes {
		return errLargePiece
	}
	if o.inItems {
		if taken, err := o.addItemLine(line); taken || err != nil {
			return err
		}
	}

	o.rest = append(o.rest, line...)
	o.hasAPIVersion = o.hasAPIVersion || bytes.HasPrefix(line, []byte("apiVersion:"))
	o.hasKind = o.hasKind || bytes.HasPrefix(line, []byte("kind:"))
	if bytes.HasPrefix(line, []byte("items:")) {
		o.hasItems = true
		o.inItems = itemsKey.Match(line)
		o.indent = -1
	}
	return nil
}

// addItemLine takes a line that belongs to the items, and reports false for the first that does not.
func (o *yamlOutput) addItemLine(line []byte) (taken bool, err error) {
	text := bytes.TrimLeft(line, " ")
	indent := len(line) - len(text)
	isBlank := len(bytes.TrimSpace(text)) == 0 || text[0] == '#'
	isDash := !isBlank && text[0] == '-' && text[1] <= ' '

	switch {
	case isBlank, o.indent >= 0 && indent > o.indent:
	case isDash && (o.indent < 0 || indent == o.indent):
		o.indent = indent
		err = o.endItem()
	default:
		o.inItems = false
		return false, o.endItem()
	}
	o.item = append(o.item, line...)
	return true, err
}

// endItem parses the item whose lines have been read. That is a YAML list of one.
func (o *yamlOutput) endItem() error {
	text := o.item
	o.item = o.item[:0]
	encoded, err := manifest.ToJSON(text, maxPieceBytes)
	if errors.Is(err, manifest.ErrSyntax) && len(o.anchored) > 0 {
		encoded, err = manifest.ToJSON(append(bytes.Clone(o.anchored), text...), maxPieceBytes)
	}
	if err != nil {
		return err
	}
	if manifest.MayHaveAnchor(text) && len(o.anchored) < maxPieceBytes/2 {
		o.anchored = append(o.anchored, text...)
	}

	var items []jsontext.Value
	if json.Unmarshal(encoded, &items, object.Lenient...) != nil {
		return manifest.ErrSyntax
	}
	if len(items) == 0 {
		return nil
	}
	return o.addItem(items[len(items)-1])
}

func (o *yamlOutput) finish() error {
	// Half a list is still valid YAML, and what it lacks would be called missing. kubectl writes the kind last.
	if o.hasItems && !o.hasKind {
		return errCutShort
	}
	if err := o.endItem(); err != nil {
		return err
	}
	return o.end(o.rest)
}
