package fleettest

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/driftscan/driftscan/report"
)

// This file draws a fleet from a seed: its charts, its releases, and what people have done to them since.

var seed = flag.Uint64("seed", 1, "the `number` from which the fleet is drawn")

// chartCount is how many charts the releases share.
const chartCount = 8

// app is the plan of one release.
type app struct {
	report.ReleaseRef
	chart, revisions int
	components       []component
	// isHotfixed says that the desired state has another log level than the release.
	isHotfixed bool
}

// component is a workload and the objects around it. Its exported fields are its values.
type component struct {
	Kind     string            `json:"kind"`
	Replicas int               `json:"replicas"`
	Image    string            `json:"image"`
	Env      map[string]string `json:"env"`
	Routes   int               `json:"routes"`
	Password string            `json:"password"`
	RBAC     bool              `json:"rbac"`
	Public   bool              `json:"public"`

	name string
	edit edit
}

// edit is what a person has done to a component.
type edit int

const (
	imageChanged edit = iota
	scaled
	configChanged
	serviceDeleted
	accountBound
	untouched
)

// skewed returns a number from low to high, with small ones the most common.
func skewed(random *rand.Rand, low, high float64) int {
	return int(low * math.Pow((high+1)/low, random.Float64()))
}

// drawApps returns some releases, most with a few components. The first is the large one, whose components grow in number
// with the fleet. Both repeat what the small fleet has, since sizes are so skewed that ten times the draws are not ten times the input.
func drawApps(size int) []app {
	componentsIn := func(size int) int { return max(size/4, int(untouched)) }
	apps, small := make([]app, size), max(1, *releases/10)
	for i := range apps {
		random := rand.New(rand.NewPCG(*seed, uint64(i%small)))
		a := &apps[i]
		a.Name = fmt.Sprint("app-", i)
		a.Namespace = fmt.Sprint("team-", i-random.IntN(2)*(i%5))
		a.chart, a.revisions, a.isHotfixed = random.IntN(chartCount), skewed(random, 1, 4), i%10 == 1

		count := skewed(random, 1, 3)
		if i == 0 {
			count = componentsIn(size)
		}
		for j := range count {
			if i == 0 {
				random = rand.New(rand.NewPCG(*seed, ^uint64(j%componentsIn(small))))
			}
			c := drawComponent(random, fmt.Sprint("part", j))
			if i == 0 {
				c.edit = edit(j) % (untouched + 1)
			}
			a.components = append(a.components, c)
		}
	}
	return apps
}

func drawComponent(random *rand.Rand, name string) component {
	c := component{
		Kind:     []string{"Deployment", "Deployment", "StatefulSet"}[random.IntN(3)],
		Replicas: 1 + random.IntN(4),
		Image:    fmt.Sprintf("images.test/%s:1.%d", name, random.IntN(30)),
		Env:      map[string]string{},
		Routes:   skewed(random, 2, 600),
		RBAC:     random.IntN(2) == 0,
		Public:   random.IntN(3) == 0,
		name:     name,
		edit:     min(edit(random.IntN(4*int(untouched))), untouched),
	}
	for i := range skewed(random, 1, 40) {
		c.Env[fmt.Sprint("SETTING_", i)] = fmt.Sprint("option-", random.IntN(1000))
	}
	if random.IntN(2) == 0 {
		c.Password = fmt.Sprintf("%x", random.Uint64())
	}
	return c
}

// values returns a release's values, with a log level.
func (a app) values(logLevel string) map[string]any {
	components := map[string]component{}
	for _, c := range a.components {
		components[c.name] = c
	}
	return map[string]any{"logLevel": logLevel, "components": components}
}

// desiredValues returns the values that git has.
func (a app) desiredValues() map[string]any {
	if a.isHotfixed {
		return a.values("warn")
	}
	return a.values("info")
}

// drift returns the findings that a scan must have about a release, in the words of describe.
func (a app) drift(withDesired bool) (lines []string) {
	for _, c := range a.components {
		if c.edit != untouched {
			what := [...]string{"changed " + c.Kind, "changed " + c.Kind, "changed ConfigMap", "missing Service", "attached RoleBinding"}[c.edit]
			lines = append(lines, a.String()+" "+what)
		}
	}
	if withDesired && a.isHotfixed {
		lines = append(lines, a.String()+" release values.logLevel")
	}
	return lines
}

func describe(f report.Finding) string {
	if f.Resource == nil {
		return fmt.Sprint(f.Release, " ", f.Type, " ", f.Field)
	}
	return fmt.Sprint(f.Release, " ", f.Type, " ", f.Resource.Kind)
}

// drawManual returns a chart's README. It is most of a record, which for public charts is 70 KB on average, and 360 KB unpacked.
func drawManual(chart int) []byte {
	random := rand.New(rand.NewPCG(^*seed, uint64(chart)))
	var text bytes.Buffer
	for size := 20_000 * math.Pow(1.7, float64(chart)); text.Len() < int(size); {
		fmt.Fprintf(&text, "| `setting%d.option%d` | Sets that option of the server, and takes effect at once | %d |\n",
			random.IntN(900), random.IntN(900), random.IntN(100_000))
	}
	return text.Bytes()
}
