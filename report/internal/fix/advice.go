package fix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
)

// Advice is what to do about an object or a release. The zero value advises nothing.
type Advice struct {
	// Caution is what to know before all else. It also holds for Rollback and Parts.
	Caution string
	// Text is one short sentence that says what to do.
	Text string
	// Caveats holds the sentences that go with Text. Many fixes share them, so that a format can say each once.
	Caveats []string
	// Command needs no file, so that it cannot pick up what another scan has left.
	Command string
	// Brief names a Command that is too long to read. Pasted, it fails, since it lacks that one's checks.
	Brief string
	// IsEvident says that Brief tells as much as Text does.
	IsEvident bool
	// Parts has a command for each finding by itself, if Command fixes several.
	Parts []Part
	// Unrestored lists the fields that the patch leaves to be restored by hand, or to their controller: see [Label].
	Unrestored []report.Unrestored
	// Rollback is an alternative to the patch. It also restores the Unrestored fields, and causes no conflict in the next
	// upgrade. It is nil if the patch is enough, or if Helm would not restore the object. Under Flux and Argo CD it is their own
	// reconcile or sync.
	Rollback *Advice
	// Covers names the findings that Command fixes, if they are several.
	Covers []string

	// adopts says that Command is `driftscan adopt`, which can take several findings at once.
	adopts bool
}

// say returns the advice of a text and its caveats.
func say(text string, caveats ...string) Advice {
	return Advice{Text: text}.but(caveats...)
}

// but returns the advice with those of the caveats that are new, and not empty.
func (a Advice) but(caveats ...string) Advice {
	for _, caveat := range caveats {
		if caveat != "" && caveat != a.Text && !slices.Contains(a.Caveats, caveat) {
			a.Caveats = append(slices.Clip(a.Caveats), caveat)
		}
	}
	return a
}

// run returns the advice with a command, and with the name of that command if it needs one.
func (a Advice) run(command string, name ...string) Advice {
	a.Command = command
	if command != "" && len(name) > 0 {
		a.Brief = display.ShellCommand(name, nil) + " --…" // no program takes that flag
	}
	return a
}

// Sentences returns the text with its caveats, for a place where the advice stands alone.
func (a Advice) Sentences() string {
	return strings.Join(append([]string{a.Text}, a.Caveats...), " ")
}

// Part reverts one finding of an object, and leaves the others.
type Part struct {
	// Fields has the finding's field, and those that cannot be reverted without it.
	Fields  []string
	Command string
}

// PartFor returns the part that reverts a field, and reports whether there is one.
func (a Advice) PartFor(field string) (Part, bool) {
	i := slices.IndexFunc(a.Parts, func(part Part) bool { return slices.Contains(part.Fields, field) })
	if i < 0 {
		return Part{}, false
	}
	return a.Parts[i], true
}

// ForField returns the part of an object's advice that fixes one finding, with a Text that stands alone. If the patch leaves
// that finding's field out, it returns the rollback, if any, and in byHand the reason, after its [Label].
func (a Advice) ForField(f *report.Finding) (advice Advice, byHand string) {
	advice = a
	if left, isLeftOut := whyUnrestored(a.Unrestored, f.Field); isLeftOut {
		advice, byHand = *cmp.Or(a.Rollback, &Advice{}), Label(left)+": "+left.Reason
		advice.Caution = a.Caution
	} else if part, found := a.PartFor(f.Field); found {
		advice.Command, advice.Covers, advice.Parts = part.Command, ifSeveral(part.Fields), nil
	}

	if advice.Text != "" {
		advice.Text, advice.Caveats = "In cluster "+f.Cluster+": "+advice.Sentences(), nil
	}
	return advice, byHand
}

// whyUnrestored returns the entry by which a patch leaves out a field, and reports whether it does.
func whyUnrestored(unrestored []report.Unrestored, field string) (report.Unrestored, bool) {
	i := slices.IndexFunc(unrestored, func(u report.Unrestored) bool { return u.Field == field })
	if i < 0 {
		return report.Unrestored{}, false
	}
	return unrestored[i], true
}

// ifSeveral returns the names for Advice.Covers, or nil if there are fewer than two.
func ifSeveral(names []string) []string {
	if len(names) < 2 {
		return nil
	}
	return names
}
