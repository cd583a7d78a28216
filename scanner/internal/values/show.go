package values

import (
	"fmt"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/present"
	"github.com/driftscan/driftscan/scanner/internal/secrets"
)

// Presenter makes the changes between two sets of values fit to be shown.
type Presenter struct {
	Before, After Table
	Masker        *mask.Masker
	Ledger        *secrets.Ledger
	// Defaults show where the chart puts a key that only one side sets. They can be nil.
	Defaults Table
	Context  int
}

// Show masks and bounds a change. A value that the chart puts into a Secret is only a size, whatever its key.
func (p Presenter) Show(change diff.Change) present.Values {
	replaced, _ := change.Path.Lookup(p.Defaults)
	if p.Masker.Mode.Hides() && p.Ledger.GoesIntoSecret([]any{change.Expected, change.Actual, replaced}) {
		return Sizes(change)
	}
	return present.Change(change, p.Before, p.After, p.Masker, p.Context)
}

// Sizes shows no more of a change than the size of each side.
func Sizes(change diff.Change) present.Values {
	shown := present.Values{Redacted: true}
	if change.Type != report.TypeAdded {
		shown.Expected = present.JSON(size(change.Expected))
	}
	if change.Type != report.TypeRemoved {
		shown.Actual = present.JSON(size(change.Actual))
	}
	return shown
}

func size(value any) string {
	text, isText := value.(string)
	if !isText {
		text = string(present.JSON(value))
	}
	return fmt.Sprintf("<redacted: %d bytes>", len(text))
}
