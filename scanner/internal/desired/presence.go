package desired

import (
	"fmt"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// missing returns the finding for a release that has an entry and no record.
func missing(settings compare.Settings, key report.ReleaseKey, entry *Entry) compare.Result {
	ref := key.Release
	release := policy.Object{Cluster: key.Cluster, Release: ref, Chart: entry.Chart.Name}
	comparer := settings.WithoutRecord(release, settings.NewMasker(release), compare.Lookups{})

	message := fmt.Sprintf("Release %s is desired in namespace %s, and is not installed.", ref.Name, ref.Namespace)

	// No release in the report has the entry's labels, so the finding carries them.
	result, _ := comparer.Differs(presenceDifference(report.FieldInstalled, message))
	for _, findings := range [][]report.Finding{result.Findings, result.Ignored} {
		for i := range findings {
			findings[i].Chart = entry.Chart.Name
			findings[i].Labels = entry.Labels
		}
	}
	return result
}

// undeclared returns the difference for an installed release that has no entry, or whose entry says that it should be absent.
// One without an entry is only info in a namespace that the desired state does not use.
func (c *Cluster) undeclared(ref report.ReleaseRef) compare.Difference {
	if c.Entries[ref] != nil {
		message := fmt.Sprintf("Release %s is installed, and the desired state says that it is not.", ref)
		return presenceDifference(report.FieldDeclared, message)
	}

	message := fmt.Sprintf("Release %s is installed, and the desired state does not list it.", ref)
	difference := presenceDifference(report.FieldDeclared, message)
	if !c.usesNamespace(ref.Namespace) {
		difference.Severity = report.Info
	}
	return difference
}

// usesNamespace reports whether any entry is in a namespace.
func (c *Cluster) usesNamespace(namespace string) bool {
	for ref := range c.Entries {
		if ref.Namespace == namespace {
			return true
		}
	}
	return false
}

// presenceDifference returns a difference whose field, "installed" or "declared", should be true and is false.
func presenceDifference(fieldName, message string) compare.Difference {
	return compare.Difference{
		Change: diff.Change{Path: field.Keys(fieldName), Expected: true, Actual: false},
		Show: func(mask.Mode) mask.Shown {
			return mask.Shown{Expected: object.JSON(true), Actual: object.JSON(false)}
		},
		Describe: func(string) string { return message },
	}
}
