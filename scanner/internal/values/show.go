package values

import (
	"fmt"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/present"
	"github.com/driftscan/driftscan/scanner/internal/secrets"
)

// Presenter prepares the changes between two sets of values for a report.
type Presenter struct {
	// Before and After are the values that the changes' paths lead into.
	Before, After Table
	Masker        *mask.Masker
	// KnownSecrets knows which values the chart puts into Secrets.
	KnownSecrets *secrets.Collector
	// Defaults are the chart's, and can be nil. If a default goes into a Secret, so does the value that replaces it.
	Defaults Table
	// Context is the number of unchanged lines around each change in the diff of a text.
	Context int
}

// Show returns the two sides of a change, masked and cut to a bounded length. Of a value that the chart puts into a Secret
// it shows only the size, however harmless its key looks.
func (p Presenter) Show(change diff.Change) present.Values {
	replaced, _ := change.Path.Lookup(p.Defaults)
	if p.Masker.Mode.Hides() && p.KnownSecrets.GoesIntoSecret([]any{change.Expected, change.Actual, replaced}) {
		return Sizes(change)
	}
	return present.Change(change, p.Before, p.After, p.Masker, p.Context)
}

// Sizes returns a change in its fully masked form, which shows only the size of each side.
func Sizes(change diff.Change) present.Values {
	shown := present.Values{Redacted: true}
	if change.Type != report.TypeAdded {
		shown.Expected = present.JSON(sizePlaceholder(change.Expected))
	}
	if change.Type != report.TypeRemoved {
		shown.Actual = present.JSON(sizePlaceholder(change.Actual))
	}
	return shown
}

// sizePlaceholder returns the text that stands in for a masked value.
func sizePlaceholder(value any) string {
	text, isText := value.(string)
	if !isText {
		text = string(present.JSON(value))
	}
	return fmt.Sprintf("<redacted: %d bytes>", len(text))
}
