package desired

import (
	"slices"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// maxKeysNamed is the most keys that the text about skipped values names. It counts the rest.
const maxKeysNamed = 3

// skip records in the release's coverage that a part of its entry was not compared. fields are those on which no finding
// was therefore sought.
func skip(installed *declared.Release, what, reason string, fields ...string) {
	installed.Skip(report.Skipped{Origin: report.OriginDesired, What: what, Reason: reason, Fields: fields})
}

// skipKeys records that some keys of the release's values were not compared. No keys means that it is not known which.
func skipKeys(installed *declared.Release, masker *mask.Masker, deployed values.Table, keys []field.Path, reason string) {
	view := masker.Values().In(mask.Hide)

	var fields []string
	for _, key := range keys {
		masked, _ := view.Path(deployed, key)
		fields = append(fields, valuesField(masked).String())
	}
	slices.Sort(fields)
	fields = slices.Compact(fields)

	skip(installed, describeKeys(fields), reason, fields...)
}

// describeKeys returns a short list of skipped keys, such as "a, b, c and 2 more".
func describeKeys(names []string) string {
	if len(names) == 0 {
		return "any value that is set there"
	}
	return display.JoinFirst(names, maxKeysNamed)
}
