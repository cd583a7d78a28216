// Package mask hides what must not be shown in values, keys and errors. It runs after the comparison, so it never hides
// that something changed. docs/reference/masking.md says what users can rely on.
//
// Each release has one [Masker], which knows its secrets. That gives a [View] of an object or of the chart's values.
// [View.Value] masks JSON, [View.Path] the keys of a field, and [View.Error] another program's message. [ShowChange] and
// [ShowPlace] use a view to put a change into a report, and a [Presenter] does that for a change to the values.
//
// Masking asks three questions, in this order.
//
// Is it secret? It is by any of these:
//   - its place: it is in a Secret, in a field that a rule marks (places.go), or where a known secret stood (replacements.go);
//   - its name, which the rules of rules/secrets.yaml match (names.go; in text, lines.go and assignments.go);
//   - its content, which is known to be in a Secret (known.go, copies.go);
//   - its form, such as that of a password in a URL (shapes.go, idioms.go);
//   - the command that it is an argument of (commands.go, programs.go);
//   - the structure of the YAML, JSON or XML that a text holds (embedded.go).
//
// Is it harmless, as an image or an object's name is (harmless.go)? Then it is shown whole.
//
// Is it ordinary? Of any other text, only the tokens that plainly are get shown (ordinary.go). So a credential that none
// of the lists above knows is hidden all the same, and those lists are only for passwords that look like words.
package mask

import (
	"sync"

	"github.com/driftscan/driftscan/internal/placeholder"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

const redacted = placeholder.Mark

// Mode says how much is printed. It has no say in what a finding is: ids and checksums are the same in every mode.
type Mode int

const (
	// Hide hides what is secret, and every token that is not plainly ordinary. It is the default.
	Hide Mode = iota
	// Show hides nothing, and leaves a Secret's data in base64.
	Show
	// ShowDecoded hides nothing, and decodes a Secret's data where that is text.
	ShowDecoded
	// Strict hides what Hide does, and prints no other text either unless its field is harmless.
	Strict
	// OnlySecrets hides only what is secret. No output is made in this mode.
	OnlySecrets
)

// Hides reports whether the mode hides anything.
func (m Mode) Hides() bool { return m != Show && m != ShowDecoded }

// Masker masks all that is shown of one release. It is safe for concurrent use.
//
// It looks into what it has learnt only once there is a text to mask, so a release that is in sync costs nothing.
type Masker struct {
	rules *policy.Set
	mode  Mode
	// release is what rules are matched against. It has no resource.
	release policy.Object

	// recorded is what the records, the values and the renderings tell. live adds what the live Secrets hold.
	recorded, live *knowledge
	referred       referredSecrets
}

// New returns the masker of a release, which knows none of its secrets yet.
func New(rules *policy.Set, mode Mode, release policy.Object) *Masker {
	m := &Masker{rules: rules, mode: mode, release: release}
	m.recorded = &knowledge{masker: m}
	m.live = &knowledge{masker: m, parent: m.recorded}
	return m
}

// Learn adds to what is known of the release. It calls add when that is first needed, if ever.
func (m *Masker) Learn(add func(*Known)) { m.recorded.learn(add) }

// LearnSecret adds the JSON of a Secret, or of a list of them, such as one that a template has looked up.
func (m *Masker) LearnSecret(encoded []byte) {
	m.Learn(func(known *Known) { known.AddSecret(encoded) })
}

// LearnLive adds values of the data of a live Secret, which are in base64.
//
// They are not sought in other Secrets. Those are compared side by side, and the result would depend on which came first.
func (m *Masker) LearnLive(data []string) {
	m.live.learn(func(known *Known) { known.addData(data...) })
}

// View masks one object of a release, or its values. It is not safe for concurrent use.
type View struct {
	// Mode begins as the masker's.
	Mode Mode

	rules *policy.Set
	// object is what the rules are matched against. For values, it has no resource.
	object *policy.Object
	// shape can be nil.
	shape *shape.Shape
	// known is nil in a view that goes by the rules alone.
	known *knowledge
	// sides holds the versions of the object, the live one first.
	sides []map[string]any
	// secretVariables returns the names of the variables that the object is declared to take from a Secret.
	secretVariables func() map[string]bool

	// secretNames caches isSecretName.
	secretNames map[string]bool
	// lastArguments caches the last list that was read as a command, since each of its items asks for it.
	lastArguments *maskedArguments
	// lastKeys caches the last map that a path led through, in each mode.
	lastKeys map[Mode]maskedMap

	// inHarmlessField is set while such a field is masked.
	inHarmlessField bool
	// depth counts the texts around the one that is being masked.
	depth int
}

// Object returns the view of an object, given its live fields and any declarations of it. Each of those can be nil.
func (m *Masker) Object(subject *policy.Object, s *shape.Shape, live map[string]any, declared ...map[string]any) *View {
	v := m.byRules(subject)
	v.shape = s
	v.sides = append([]map[string]any{live}, declared...)
	v.secretVariables = sync.OnceValue(func() map[string]bool { return variablesFromSecrets(declared) })

	v.known = &knowledge{masker: m, parent: m.live}
	if v.isSecretObject() {
		v.known.parent = m.recorded
	}
	v.known.learn(func(known *Known) {
		known.AddLive(subject.Resource, live)
		if v.isSecretObject() {
			return
		}
		for _, one := range declared {
			for _, other := range v.sides {
				known.AddSecretValues(m.byRules(subject).replacements(m.live, s, one, other))
			}
		}
	})
	return v
}

// Values returns the view of the chart's values, and of whatever else belongs to no object.
func (m *Masker) Values() *View {
	v := m.byRules(m.subject(report.Resource{}))
	v.known = m.live
	return v
}

// byRules returns a view that knows no secret by its content.
func (m *Masker) byRules(subject *policy.Object) *View {
	return &View{
		Mode: m.mode, rules: m.rules, object: subject,
		secretNames: map[string]bool{}, lastArguments: &maskedArguments{}, lastKeys: map[Mode]maskedMap{},
	}
}

func (m *Masker) subject(resource report.Resource) *policy.Object {
	subject := m.release
	subject.Resource = resource
	return &subject
}

// In returns the same view in another mode. The two share their caches.
func (v *View) In(mode Mode) *View {
	other := *v
	other.Mode = mode
	return &other
}
