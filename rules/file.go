package rules

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/internal/textfile"
	"github.com/driftscan/driftscan/internal/yamltext"
)

const (
	// formatVersion is the only value that a file's `version` may have.
	formatVersion = 1

	maxFileBytes = 4 << 20
	// maxExpandedBytes bounds a document once its aliases are expanded.
	maxExpandedBytes = 2 * maxFileBytes
)

// ruleFile is what one or more rule files say.
type ruleFile struct {
	rules    []*policy.Rule
	disabled []disabledID
}

// disabledID is one entry under `disable`, with the FILE:LINE at which it stands.
type disabledID struct{ id, origin string }

// provenance says whose rules a file holds.
type provenance int

const (
	fromUser provenance = iota
	fromBuiltin
)

func parseFile(open func(string) (fs.File, error), name string, from provenance) (ruleFile, error) {
	source, err := open(name)
	if err != nil {
		return ruleFile{}, fmt.Errorf("cannot read the rules: %w", err)
	}
	defer func() { _ = source.Close() }()

	return parseStream(name, source, from)
}

// parseStream decodes a file to UTF-8 and parses it. It reads no more than it takes to know that a file is too large.
func parseStream(name string, source io.Reader, from provenance) (ruleFile, error) {
	text, err := io.ReadAll(io.LimitReader(textfile.NewReader(source), maxFileBytes+1))
	if err != nil {
		return ruleFile{}, fmt.Errorf("cannot read the rules: %w", err)
	}
	return parse(name, text, from)
}

// parse reads every YAML document of a rule file. The error joins all the mistakes in its rules, but text that is not
// YAML ends the reading at once.
func parse(name string, text []byte, from provenance) (ruleFile, error) {
	if len(text) > maxFileBytes {
		return ruleFile{}, fmt.Errorf("%s: a rule file may hold at most %d MiB; split it", name, maxFileBytes>>20)
	}

	p := &parser{name: name, builtin: from == fromBuiltin}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return p.result, errors.Join(p.mistakes...)
		case err != nil:
			return ruleFile{}, syntaxError(name, text, err)
		case yamltext.ExpandsPast(&document, maxExpandedBytes):
			return ruleFile{}, fmt.Errorf("%s: its aliases expand to more than %d MiB", name, maxExpandedBytes>>20)
		}
		p.document(document.Content[0])
	}
}

var (
	yamlErrorPrefix = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	unknownAnchor   = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
)

// syntaxError rewrites an error of the YAML library as FILE:LINE: CAUSE, and adds the usual remedies.
func syntaxError(name string, text []byte, err error) error {
	place := name
	cause := err.Error()
	if found := yamlErrorPrefix.FindStringSubmatch(cause); found != nil {
		cause = cause[len(found[0]):]
		if line := found[1]; line != "" {
			place += ":" + line
		}
	}

	// An unquoted glob such as *-backup reads as an alias, and the library reports an unknown one without its line.
	// See parser.alias in https://github.com/yaml/go-yaml/blob/v3.0.5/decode.go.
	if found := unknownAnchor.FindStringSubmatch(cause); found != nil {
		before, _, _ := bytes.Cut(text, []byte("*"+found[1]))
		place += ":" + strconv.Itoa(1+bytes.Count(before, []byte("\n")))
	}

	const remedies = "indent with spaces; a value that starts with *, [ or {, or holds a colon, needs quotes"
	return fmt.Errorf("%s: not valid YAML: %s (%s)", place, cause, remedies)
}

// document reads the top level of one YAML document: its version, what it disables, and its sections.
func (p *parser) document(root *yaml.Node) {
	if isNull(root) {
		return
	}
	if root.Kind == yaml.SequenceNode {
		p.fail(root, "a list of rules goes under a section, such as ignore:")
		return
	}

	keys := keyReaders{"version": p.version, "disable": p.disable}
	for section, read := range p.sections() {
		keys[string(section)] = func(n *yaml.Node) { p.section(n, section, read) }
	}
	p.mapping(root, keys)
}

func (p *parser) version(n *yaml.Node) {
	if p.text(n) != strconv.Itoa(formatVersion) {
		p.fail(n, "this driftscan reads rule files of version %d, not %q; upgrade driftscan", formatVersion, n.Value)
	}
}

func (p *parser) disable(n *yaml.Node) {
	for _, item := range items(n) {
		p.result.disabled = append(p.result.disabled, disabledID{id: p.text(item), origin: p.origin(item)})
	}
}

// section reads each entry of a section. A rule's origin is its id, until an `id` key gives it another.
func (p *parser) section(n *yaml.Node, section policy.Section, read entryReader) {
	for _, item := range items(n) {
		origin := p.origin(item)
		rule := &policy.Rule{Section: section, ID: origin, Origin: origin, Builtin: p.builtin}
		p.result.rules = append(p.result.rules, read(item, rule)...)
	}
}
