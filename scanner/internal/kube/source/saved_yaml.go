package source

import (
	"bufio"
	"bytes"
	"errors"
	"regexp"
	"runtime"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// splitYAML calls add with each object of a document in YAML's block style.
func splitYAML(document *bufio.Reader, add addFunc) error {
	lines := bufio.NewScanner(document)
	lines.Buffer(nil, maxParseBytes)
	lines.Split(scanLinesWithBreak)

	splitter := newYAMLSplitter(add)
	for lines.Scan() {
		line := lines.Bytes()

		// kubectl writes no --- before its output, so outputs that were joined with >> are one document, of which a YAML
		// parser would keep only the last. Here a second apiVersion begins the next output.
		if splitter.hasAPIVersion && hasTopLevelKey(line, "apiVersion:") {
			if err := splitter.finish(); err != nil {
				return err
			}
			splitter = newYAMLSplitter(add)
		}
		if err := splitter.addLine(line); err != nil {
			return err
		}
	}

	err := lines.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		return errTooLargeToParse
	}
	if err != nil {
		return err
	}
	return splitter.finish()
}

// scanLinesWithBreak is like bufio.ScanLines, but each line keeps its line break, and a last line without one gets one.
func scanLinesWithBreak(data []byte, atEOF bool) (int, []byte, error) {
	advance, line, err := bufio.ScanLines(data, atEOF)
	if advance > len(line) {
		return advance, data[:advance], err
	}
	if advance > 0 {
		line = append(bytes.Clone(line), '\n')
	}
	return advance, line, err
}

// hasTopLevelKey reports whether a line begins with a key, which is given with its colon.
func hasTopLevelKey(line []byte, key string) bool {
	return bytes.HasPrefix(line, []byte(key))
}

// blockItemsKey matches the key items where its value begins on a later line.
var blockItemsKey = regexp.MustCompile(`^items:\s*(#.*)?\s*$`)

// unknownIndent is the indent of a list whose first item has not begun.
const unknownIndent = -1

// yamlSplitter takes the output of one kubectl command line by line, and cuts out the list's items by their indent.
type yamlSplitter struct {
	parser listParser

	// rest holds the lines outside the list's items.
	rest []byte
	// item holds the lines of the item that is being read.
	item []byte
	// waiting holds the items that have ended and are not parsed yet, and waitingBytes their size.
	waiting      [][]byte
	waitingBytes int
	// anchored holds the lines of the earlier items that may define an anchor, to which a later item can refer.
	anchored []byte

	// inItems is true from the key items to the end of its list.
	inItems bool
	// dashIndent is the indent of the dash with which each item begins.
	dashIndent int

	// These say which top-level keys have been seen.
	hasAPIVersion bool
	hasKind       bool
	hasItems      bool
}

func newYAMLSplitter(add addFunc) *yamlSplitter {
	return &yamlSplitter{parser: listParser{add: add}}
}

// addLine takes the next line.
func (s *yamlSplitter) addLine(line []byte) error {
	if len(s.item)+len(line) > maxParseBytes || len(s.rest) > maxParseBytes {
		return errTooLargeToParse
	}

	if s.inItems {
		isTaken, err := s.addItemLine(line)
		if isTaken || err != nil {
			return err
		}
	}

	s.rest = append(s.rest, line...)
	switch {
	case hasTopLevelKey(line, "apiVersion:"):
		s.hasAPIVersion = true
	case hasTopLevelKey(line, "kind:"):
		s.hasKind = true
	case hasTopLevelKey(line, "items:"):
		s.hasItems = true
		s.inItems = blockItemsKey.Match(line)
		s.dashIndent = unknownIndent
	}
	return nil
}

// addItemLine takes a line if it belongs to the list of items, and reports whether it does.
func (s *yamlSplitter) addItemLine(line []byte) (bool, error) {
	text := bytes.TrimLeft(line, " ")
	indent := len(line) - len(text)
	isBlankOrComment := len(bytes.TrimSpace(text)) == 0 || text[0] == '#'
	isInsideItem := s.dashIndent != unknownIndent && indent > s.dashIndent
	if isBlankOrComment || isInsideItem {
		s.item = append(s.item, line...)
		return true, nil
	}

	// Any other line ends the current item.
	if err := s.endItem(); err != nil {
		return false, err
	}

	// An item's dash is followed by white space. Every line ends in a line break, so there is a second byte.
	hasDash := text[0] == '-' && text[1] <= ' '
	beginsItem := hasDash && (s.dashIndent == unknownIndent || indent == s.dashIndent)
	if !beginsItem {
		s.inItems = false
		return false, nil
	}

	s.dashIndent = indent
	s.item = append(s.item, line...)
	return true, nil
}

// Items are parsed side by side, once this many or this much of them is waiting. Parsing YAML is most of reading a dump.
const (
	batchItems = 256
	batchBytes = 1 << 20
)

// endItem puts aside the lines that have been collected for an item, which are a YAML list of one, or only comments.
func (s *yamlSplitter) endItem() error {
	s.waiting = append(s.waiting, bytes.Clone(s.item))
	s.waitingBytes += len(s.item)
	s.item = s.item[:0]
	if len(s.waiting) < batchItems && s.waitingBytes < batchBytes {
		return nil
	}
	return s.parseWaiting()
}

// parseWaiting parses the items that wait, and adds them in their order.
func (s *yamlSplitter) parseWaiting() error {
	texts := s.waiting
	s.waiting, s.waitingBytes = nil, 0

	encoded := make([][]byte, len(texts))
	failures := make([]error, len(texts))
	parallel.Each(runtime.GOMAXPROCS(0), len(texts), func(i int) {
		encoded[i], failures[i] = object.ToJSON(texts[i], maxParseBytes)
	})
	for i, text := range texts {
		if err := s.addParsed(text, encoded[i], failures[i]); err != nil {
			return err
		}
	}
	return nil
}

// addParsed adds an item, given what came of parsing its text alone.
func (s *yamlSplitter) addParsed(text, encoded []byte, err error) error {
	if errors.Is(err, object.ErrSyntax) && len(s.anchored) > 0 {
		// The item may use an earlier one's anchor, so it is parsed again as the last of a list of those.
		encoded, err = object.ToJSON(append(bytes.Clone(s.anchored), text...), maxParseBytes)
	}
	if err != nil {
		return err
	}
	if object.MayHaveAnchor(text) && len(s.anchored) < maxParseBytes/2 {
		s.anchored = append(s.anchored, text...)
	}

	var items []jsontext.Value
	if json.Unmarshal(encoded, &items, object.Lenient...) != nil {
		return object.ErrSyntax
	}
	if len(items) == 0 {
		return nil
	}
	return s.parser.addItem(items[len(items)-1])
}

// finish parses the last items, and the rest of the output.
func (s *yamlSplitter) finish() error {
	// Half a list is still valid YAML, and what it lacks would be reported as missing. kubectl writes the kind last.
	if s.hasItems && !s.hasKind {
		return errCutShort
	}

	s.waiting = append(s.waiting, s.item)
	if err := s.parseWaiting(); err != nil {
		return err
	}
	return s.parser.finish(s.rest)
}
