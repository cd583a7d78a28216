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
	"github.com/driftscan/driftscan/internal/yamlsize"
)

const (
	formatVersion = 1
	maxFileBytes  = 4 << 20
)

// file is what one or more rule files say.
type file struct {
	rules    []*policy.Rule
	disabled []reference
}

type reference struct{ id, origin string }

var (
	yamlLine      = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
)

func parseFile(open func(string) (fs.File, error), name string, builtin bool) (file, error) {
	source, err := open(name)
	if err != nil {
		return file{}, fmt.Errorf("cannot read the rules: %w", err)
	}
	defer func() { _ = source.Close() }()
	return parseStream(name, source, builtin)
}

func parseStream(name string, source io.Reader, builtin bool) (file, error) {
	text, err := io.ReadAll(io.LimitReader(textfile.NewReader(source), maxFileBytes+1))
	if err != nil {
		return file{}, fmt.Errorf("cannot read the rules: %w", err)
	}
	return parse(name, text, builtin)
}

func parse(name string, text []byte, builtin bool) (file, error) {
	if len(text) > maxFileBytes {
		return file{}, fmt.Errorf("%s: a rule file may hold at most %d MiB; split it", name, maxFileBytes>>20)
	}
	p := &parser{name: name, builtin: builtin}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return p.file, errors.Join(p.mistakes...)
		case err != nil:
			return file{}, notYAML(name, text, err)
		case yamlsize.Exceeds(&document, 2*maxFileBytes):
			return file{}, fmt.Errorf("%s: its aliases expand to more than %d MiB", name, 2*maxFileBytes>>20)
		}
		p.document(document.Content[0])
	}
}

func notYAML(name string, text []byte, err error) error {
	cause := err.Error()
	if found := yamlLine.FindStringSubmatch(cause); found != nil {
		cause = cause[len(found[0]):]
		if found[1] != "" {
			name += ":" + found[1]
		}
	}
	// An unquoted glob reads as an alias, and for those the library gives no line.
	if found := unknownAnchor.FindStringSubmatch(cause); found != nil {
		before, _, _ := bytes.Cut(text, []byte("*"+found[1]))
		name += ":" + strconv.Itoa(1+bytes.Count(before, []byte("\n")))
	}
	return fmt.Errorf("%s: not valid YAML: %s (indent with spaces; a value that starts with *, [ or {, or holds a colon, needs quotes)", name, cause)
}

func (p *parser) document(root *yaml.Node) {
	if isNull(root) {
		return
	}
	if root.Kind == yaml.SequenceNode {
		p.fail(root, "a list of rules goes under a section, such as ignore:")
		return
	}
	keys := readers{
		"version": func(n *yaml.Node) {
			if p.text(n) != strconv.Itoa(formatVersion) {
				p.fail(n, "this driftscan reads rule files of version %d, not %q; upgrade driftscan", formatVersion, n.Value)
			}
		},
		"disable": func(n *yaml.Node) {
			for _, item := range items(n) {
				p.disabled = append(p.disabled, reference{id: p.text(item), origin: p.origin(item)})
			}
		},
	}
	for section, read := range p.sections() {
		keys[string(section)] = func(n *yaml.Node) {
			for _, item := range items(n) {
				rule := &policy.Rule{Section: section, ID: p.origin(item), Origin: p.origin(item), Builtin: p.builtin}
				p.rules = append(p.rules, read(item, rule)...)
			}
		}
	}
	p.mapping(root, keys)
}
