package render

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// variation is one way in which a deploy can have differed from a rendering now, without its record saying so.
type variation struct {
	apply    func(*Job)
	outcomes outcomes
	// makesUpLookups says that its failure is no sign that the deploy was otherwise.
	makesUpLookups bool
	// doubt says why what it explains may be a difference all the same, in words that follow "since". It is mostly empty.
	doubt string
}

// outcomes says how many results a variation stands for.
type outcomes int

const (
	// few is for a choice, as between install and upgrade. The variation explains only the values that it renders.
	few outcomes = iota
	// countless is for the likes of a random name. A value that the variation changes stands for any, and so do the keys and items
	// that it adds or removes.
	countless
	// stepped is for a number, which a chart can print or test. The outcomes are countless where a second step changes a field
	// again, and few elsewhere.
	stepped
)

// repeatVariations returns what differs when a deploy is repeated on the same cluster: chance, the clock, the revision's number, and
// the types of numbers. sameValues holds the release's values in each typing.
func repeatVariations(sameValues []values.Table) []variation {
	all := []variation{
		{outcomes: countless, apply: func(*Job) {}},
		{outcomes: countless, apply: func(j *Job) { j.stubs.Chance = lowChance }},
		{outcomes: countless, apply: func(j *Job) { j.stubs.Chance = highChance }},
		// A rollback stores an earlier manifest under a new number.
		{outcomes: stepped, apply: func(j *Job) { j.Release.Revision++ }},
	}
	const doubt = "they differ only by the type of a number, as between --set and a file, and Helm's record does not hold that"
	for _, given := range sameValues[1:] {
		all = append(all, variation{doubt: doubt, apply: func(j *Job) { j.Given = given }})
	}
	return all
}

// environmentVariations returns the variations in what a chart is told of the operation, of the cluster and of Helm.
// A rollback stores an earlier manifest under a new number, so even a later revision's may have been rendered as an install.
func environmentVariations(c *chart.Chart, actual *chartutil.Capabilities) []variation {
	all := []variation{
		{outcomes: countless, apply: func(j *Job) { j.findsNothing = true }},
		{apply: swapOperation},
		// What an install looked up can be what it went on to create.
		{apply: func(j *Job) { swapOperation(j); j.findsNothing = true }},
		// The value is valid as base64 too. It is appended, so that it also varies a job that renders only with one.
		{outcomes: countless, makesUpLookups: true, apply: func(j *Job) { j.stubs.Found += "bWFkZS11cC0x" }},
		{apply: swapHelm},
		{apply: func(j *Job) { j.Chart = withOtherLineEnds(j.Chart) }},
	}
	pretend := func(of outcomes, change func(*chartutil.Capabilities)) {
		all = append(all, variation{outcomes: of, apply: func(j *Job) {
			j.pretended = cmp.Or(j.pretended, actual).Copy()
			change(j.pretended)
		}})
	}
	pretend(stepped, stepVersions)

	minors, apis, tested := capabilitiesNamed(c)
	isStable := func(api string) bool { return !strings.Contains(api, "alpha") && !strings.Contains(api, "beta") }
	for _, served := range [][]string{slices.Concat(actual.APIVersions, apis), slices.DeleteFunc(slices.Clone(apis), isStable), nil} {
		pretend(few, func(c *chartutil.Capabilities) { c.APIVersions = served })
	}
	pretend(few, func(c *chartutil.Capabilities) { c.APIVersions = nil; setMinor(c, "0") })
	for _, minor := range append(minors, "0", "99") {
		pretend(few, func(c *chartutil.Capabilities) { setMinor(c, minor) })
	}
	for _, api := range tested {
		pretend(few, func(c *chartutil.Capabilities) {
			c.APIVersions = sets.New(c.APIVersions...).SymmetricDifference(sets.New(api)).UnsortedList()
		})
	}
	return all
}

// setMinor gives Kubernetes and Helm the last release of a minor version.
func setMinor(c *chartutil.Capabilities, minor string) {
	c.KubeVersion = chartutil.KubeVersion{Version: "v1." + minor + ".99", Major: "1", Minor: minor}
	c.HelmVersion.Version = "v3." + minor + ".99"
}

// stepVersions goes back one minor version of Kubernetes, and changes all else that a chart can print of its version and of Helm's.
func stepVersions(c *chartutil.Capabilities) {
	number, _ := strconv.Atoi(strings.TrimSuffix(c.KubeVersion.Minor, "+"))
	minor := strconv.Itoa(max(number-1, 0))
	c.KubeVersion = chartutil.KubeVersion{Version: "v1." + minor + "." + minor, Major: "1", Minor: minor}

	helm := &c.HelmVersion
	helm.Version, helm.GoVersion, helm.GitCommit, helm.GitTreeState = "v3."+minor+"."+minor, "go1."+minor, minor, minor
}

// swapOperation makes an install of an upgrade, and the reverse.
func swapOperation(j *Job) {
	j.Release.IsInstall, j.Release.IsUpgrade = j.Release.IsUpgrade, j.Release.IsInstall
	j.Release.Revision = 2
	if j.Release.IsInstall {
		j.Release.Revision = 1
	}
}

// swapHelm renders with the other major version of Helm, since one can roll back to what the other rendered.
func swapHelm(j *Job) {
	if j.Helm4 == nil {
		j.Helm4 = &Helm4{}
	} else {
		j.Helm4 = nil
	}
}

// withOtherLineEnds returns a chart as a checkout on another system has it. That changes what is encoded or hashed.
func withOtherLineEnds(c *chart.Chart) *chart.Chart {
	swap := func(file *chart.File) *chart.File {
		from, to := []byte("\n"), []byte("\r\n")
		if bytes.Contains(file.Data, to) {
			from, to = to, from
		}
		return &chart.File{Name: file.Name, Data: bytes.ReplaceAll(file.Data, from, to)}
	}

	copied := clone(c)
	for _, each := range withSubcharts(copied) {
		each.Templates, each.Files = convertAll(each.Templates, swap), convertAll(each.Files, swap)
	}
	return copied
}

var (
	// versionTest matches a test of a version, and captures the minor version or the range.
	versionTest  = regexp.MustCompile(`semverCompare\s+"([^"]*)"|Minor\b[^}\d]*(\d+)`)
	minorInRange = regexp.MustCompile(`\b[13]\.(\d+)`)
	apiTest      = regexp.MustCompile(`APIVersions\.Has\s+"([^"]+)"`)
	apiName      = regexp.MustCompile(`"([a-z][\w.-]*(?:/v\d\w*(?:/\w+)?|\.io|\.com))"`)
)

// capabilitiesNamed returns the minor versions and the APIs that a chart's templates may ask about. tested holds the APIs that they
// plainly do.
func capabilitiesNamed(c *chart.Chart) (minors, apis, tested []string) {
	for _, text := range Templates(c) {
		for _, test := range versionTest.FindAllSubmatch(text, -1) {
			if test[2] != nil {
				minors = append(minors, string(test[2]))
			}
			for _, match := range minorInRange.FindAllSubmatch(test[1], -1) {
				minors = append(minors, string(match[1]))
			}
		}
		for _, match := range apiName.FindAllSubmatch(text, -1) {
			apis = append(apis, string(match[1]))
		}
		for _, match := range apiTest.FindAllSubmatch(text, -1) {
			tested = append(tested, string(match[1]))
		}
	}
	return sets.List(sets.New(minors...)), apis, sets.List(sets.New(tested...))
}
