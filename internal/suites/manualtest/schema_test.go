package manualtest

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// schema is the part of a JSON Schema that its page shows. It is read as YAML, which keeps the order of keys.
type schema struct {
	Title, Description, Format string

	Ref        string `yaml:"$ref"`
	Defs       fields `yaml:"$defs"`
	Type       yaml.Node
	Properties fields
	Required   []string
	Items      *schema
	Const      string
	Enum       []string
	AnyOf      []*schema `yaml:"anyOf"`
	OneOf      []*schema `yaml:"oneOf"`
	// Others is the schema of a map's values, or false.
	Others yaml.Node `yaml:"additionalProperties"`
}

type field struct {
	name string
	*schema
}

type fields []field

func (f *fields) UnmarshalYAML(n *yaml.Node) error {
	for pair := range slices.Chunk(n.Content, 2) {
		next := field{name: pair[0].Value}
		if err := pair[1].Decode(&next.schema); err != nil {
			return err
		}
		*f = append(*f, next)
	}
	return nil
}

// schemaFiles has, for each schema, its page and the heading of its top level.
var schemaFiles = map[string]struct{ page, heading string }{
	"report.schema.json":   {"report-fields.md", "Top level"},
	"preview.schema.json":  {"preview-fields.md", "Preview"},
	"previews.schema.json": {"preview-fields.md", "Previews of a desired state"},
	"values.schema.json":   {"preview-fields.md", "Values"},
	"rules.schema.json":    {"rule-keys.md", "Sections"},
}

// schemaWriter writes the sections of one schema.
type schemaWriter struct {
	t    *testing.T
	w    io.Writer
	file string
	// explained has the heading under which each shared definition first had a row, by the row's name and its $ref.
	explained map[[2]string]string
}

// writeSchema writes a section for the top level of a schema, and for each definition that has a title. Any other object
// is spelt out where it is used. An enumeration gets a table if it is a oneOf of constants, each with its description.
func writeSchema(t *testing.T, w io.Writer, file string) {
	s := schemaWriter{t: t, w: w, file: file, explained: map[[2]string]string{}}
	top, _ := s.resolve(file)
	s.section(top)
	for _, definition := range top.Defs {
		if definition.Title != "" {
			s.section(definition.schema)
		}
	}
}

// resolve returns the schema that a $ref names, and the link to its section if it has one.
func (s schemaWriter) resolve(ref string) (*schema, string) {
	file, name, isDefinition := strings.Cut(ref, "#/$defs/")
	file = cmp.Or(file, s.file)

	var found *schema
	if err := yaml.Unmarshal([]byte(read(s.t, "schemas/"+file)), &found); err != nil {
		s.t.Fatal(err)
	}
	found.Title = schemaFiles[file].heading
	if isDefinition {
		found = found.Defs[slices.IndexFunc(found.Defs, func(f field) bool { return f.name == name })].schema
	}
	if found.Title == "" {
		return found, ""
	}

	page := strings.TrimPrefix(schemaFiles[file].page, schemaFiles[s.file].page)
	return found, fmt.Sprintf("[%s](%s#%s)", found.Title, page, slug(found.Title))
}

// shape returns a schema's type in words, and the schema that has its fields or values unless those have a section.
func (s schemaWriter) shape(of *schema) (string, *schema) {
	hasParts := func(option *schema) bool { return option.Items != nil || option.Properties != nil }

	switch i := slices.IndexFunc(of.AnyOf, hasParts); {
	case of.Properties != nil:
		return "object", of
	case of.Ref != "":
		target, link := s.resolve(of.Ref)
		if link != "" {
			return link, &schema{}
		}
		return s.shape(target)
	case i >= 0: // the other option is its short form
		return s.shape(of.AnyOf[i])
	case of.Items != nil:
		item, parts := s.shape(of.Items)
		return "list of " + item, parts
	case of.Others.Kind == yaml.MappingNode:
		var value schema
		if err := of.Others.Decode(&value); err != nil {
			s.t.Fatal(err)
		}
		_, parts := s.shape(&value)
		return "map", parts
	case of.OneOf != nil:
		return "see below", of
	case of.Enum != nil:
		return code(of.Enum...), of
	case of.Const != "":
		return code(of.Const), of
	case of.Type.Kind == yaml.SequenceNode:
		return "scalar", of
	default:
		return cmp.Or(of.Format, of.Type.Value, "any"), of
	}
}

func (s schemaWriter) section(of *schema) {
	fmt.Fprintf(s.w, "\n## %s\n\n%s\n", of.Title, Prose(of.Description))
	if of.Ref != "" {
		_, link := s.resolve(of.Ref)
		fmt.Fprintf(s.w, "\nIt has the fields of a %s, and these:\n", link)
	}

	_, parts := s.shape(of)
	enumerations := fields{{"Value", parts}}
	var headings []string
	repeated := map[string][]string{}

	var writeRows func(prefix string, object *schema)
	writeRows = func(prefix string, object *schema) {
		for _, f := range object.Properties {
			name, meaning := prefix+f.name, f.Description
			isRequired := slices.Contains(object.Required, f.name)

			// Most sections of a rule file share most keys, so an optional one is explained only once.
			if meaning == "" && f.Ref != "" {
				target, _ := s.resolve(f.Ref)
				meaning = target.Description

				key := [2]string{name, f.Ref}
				if heading := s.explained[key]; heading == "" {
					s.explained[key] = of.Title
				} else if !isRequired && s.file == "rules.schema.json" {
					if repeated[heading] == nil {
						headings = append(headings, heading)
					}
					repeated[heading] = append(repeated[heading], name)
					continue
				}
			}
			if meaning == "" {
				s.t.Errorf("%s does not describe %s under %q", s.file, name, of.Title)
			}

			kind, inner := s.shape(f.schema)
			Row(s.w, code(name), kind, map[bool]string{true: "yes"}[isRequired], meaning)
			enumerations = append(enumerations, field{code(name), inner})

			switch {
			case strings.HasPrefix(kind, "list"):
				name += "[]"
			case kind == "map":
				name += ".*"
			}
			writeRows(name+".", inner)
		}
	}
	if parts.Properties != nil {
		Table(s.w, "Name", "Type", "Required", "Meaning")
		writeRows("", parts)
	}

	for _, heading := range headings {
		fmt.Fprintf(s.w, "\nAs under [%s](#%s), it also takes %s.\n", heading, slug(heading), code(repeated[heading]...))
	}
	for _, enumeration := range enumerations {
		s.values(enumeration)
	}
}

// values writes the table of an enumeration, if the field is one.
func (s schemaWriter) values(f field) {
	if f.OneOf == nil || f.Properties != nil {
		return
	}

	Table(s.w, f.name, "Meaning")
	for _, value := range f.OneOf {
		if value.Description == "" {
			s.t.Errorf("%s does not describe the value %s of %s", s.file, value.Const, f.name)
		}
		Row(s.w, code(value.Const), value.Description)
	}
}

// code returns the words in backticks, with commas between them.
func code(words ...string) string {
	return "`" + strings.Join(words, "`, `") + "`"
}
