package mask

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/report"
)

// knowledge is a Known that is filled only when it is asked, together with the knowledge that it adds to. It is safe for
// concurrent use, and a nil one knows nothing.
type knowledge struct {
	masker *Masker
	// parent can be nil.
	parent *knowledge

	mutex   sync.Mutex
	pending []func(*Known)
	known   Known
	// answers is nil until it is asked for, and again once there is more to learn.
	answers *answers
}

// answers holds what follows from a Known. Each part is worked out when it is first needed.
type answers struct {
	Known
	copies func() finder
	// referred finds the content of the Secrets that the objects refer to. isComplete is false if a read failed.
	referred  func() (copies finder, isComplete bool)
	nameIndex func() nameIndex
	// These call the methods of Known that have their names.
	publicText                        func() string
	runsInNames, runsInHarmlessFields func() map[string]bool
}

func (k *knowledge) learn(add func(*Known)) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.pending = append(k.pending, add)
	k.answers = nil
}

func (k *knowledge) ask() *answers {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.answers != nil {
		return k.answers
	}

	k.known.masker = k.masker
	for _, add := range k.pending {
		add(&k.known)
	}
	k.pending = nil

	known := k.known // later additions only append
	k.answers = &answers{
		Known:                known,
		copies:               sync.OnceValue(func() finder { return k.finderOf(&known) }),
		referred:             sync.OnceValues(func() (finder, bool) { return k.readReferred(&known) }),
		nameIndex:            sync.OnceValue(func() nameIndex { return newNameIndex(known.names) }),
		publicText:           sync.OnceValue(known.publicText),
		runsInNames:          sync.OnceValue(known.runsInNames),
		runsInHarmlessFields: sync.OnceValue(known.runsInHarmlessFields),
	}
	return k.answers
}

// finderOf returns the finder of some secrets. It leaves out one that is also the name of an object or of a Secret's key,
// or whole words of such a name. Reports show those names anyway, and a masked key such as auth.existingSecretKey holds one.
func (k *knowledge) finderOf(known *Known) finder {
	keys := newNameIndex(known.names)

	var forms []string
	for _, secret := range known.secrets() {
		if !keys.contains(secret) && !k.any(func(a *answers) bool { return a.nameIndex().contains(secret) }) {
			forms = append(forms, formsOf(secret)...)
		}
	}
	return newFinder(forms)
}

// readReferred returns the finder of what the Secrets hold that some objects refer to. The release's own are known already.
func (k *knowledge) readReferred(known *Known) (copies finder, isComplete bool) {
	own := k.masker.recorded.ask().declared
	referred := Known{masker: k.masker}

	// Each is a round trip, so they are read side by side.
	const maxReads = 8
	secrets := slices.DeleteFunc(slices.Collect(maps.Keys(known.references())), func(secret report.ObjectKey) bool {
		return slices.Contains(own, secret)
	})
	encoded, isRead := make([][]byte, len(secrets)), make([]bool, len(secrets))
	parallel.Each(maxReads, len(secrets), func(i int) { encoded[i], isRead[i] = k.masker.referred.get(secrets[i]) })

	for i, secret := range secrets {
		referred.names = append(referred.names, secret.Name)
		referred.AddSecret(encoded[i])
	}
	return k.finderOf(&referred), !slices.Contains(isRead, false)
}

// lacksSecret reports whether a Secret could not be read, although the user may. Any text can then be a copy of it.
func (k *knowledge) lacksSecret() bool {
	return k.any(func(a *answers) bool {
		_, isComplete := a.referred()
		return !isComplete
	})
}

// any reports whether a question is answered with yes, here or by a parent.
func (k *knowledge) any(question func(*answers) bool) bool {
	return k != nil && (question(k.ask()) || k.parent.any(question))
}

// spans returns where a text holds a known secret.
func (k *knowledge) spans(text string) []span {
	if k == nil || len(text) < prefixBytes {
		return nil
	}
	a := k.ask()
	referred, _ := a.referred()
	return slices.Concat(a.copies().spans(text), referred.spans(text), k.parent.spans(text))
}

// isInName reports whether a run stands in the name of the release or of one of its objects, which any report shows.
func (k *knowledge) isInName(run string) bool {
	return k.any(func(a *answers) bool { return a.runsInNames()[run] })
}

// isPublicRun reports whether a run of a text is shown however odd it is. Among the values, that also holds for what goes
// into a harmless field, as an image's tag does.
func (v *View) isPublicRun(run string) bool {
	isValues := v.object.Resource.Kind == ""
	return v.known.isInName(run) || (isValues && v.known.any(func(a *answers) bool { return a.runsInHarmlessFields()[run] }))
}

// goesIntoSecret reports whether any line of the texts inside a value stands in a Secret and in no other object.
func (v *View) goesIntoSecret(value any) bool {
	recorded := v.known.masker.recorded.ask()
	return slices.ContainsFunc(linesOf(value), func(line string) bool {
		return isInAny(recorded.fromSecrets, line) && !strings.Contains(recorded.publicText(), line)
	})
}

// isInPlainView reports whether a value holds text, all of which stands in objects that are no Secrets.
func (v *View) isInPlainView(value any) bool {
	lines := linesOf(value)
	return len(lines) > 0 && !slices.ContainsFunc(lines, func(line string) bool {
		return !strings.Contains(v.known.masker.recorded.ask().publicText(), line)
	})
}

// linesOf returns the lines of the texts inside a value that are long enough to be a secret. A shorter one is found inside
// some object by chance.
func linesOf(value any) (lines []string) {
	field.Path{}.Walk([]any{value}, func(_ field.Path, leaf any) {
		for line := range strings.Lines(leafText(leaf)) {
			if line = strings.TrimSpace(line); len(line) >= minCopyBytes {
				lines = append(lines, line)
			}
		}
	})
	return lines
}

// isInAny reports whether a line is part of the content of a Secret, or is the base64 of a whole value of one.
func isInAny(contents []string, line string) bool {
	decoded, _ := base64.StdEncoding.DecodeString(line) // most lines are no base64
	return slices.ContainsFunc(contents, func(content string) bool {
		return strings.Contains(content, line) || (content != "" && content == string(decoded))
	})
}
