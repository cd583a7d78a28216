package archtest

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const (
	module = "github.com/driftscan/driftscan/"
	root   = "../../.."
)

// layer is a row of the table in docs/contributing/architecture.md, counted from the bottom.
type layer int

const (
	helpers layer = iota
	report
	rules
	scanning
	commandLine
)

// layerOf returns the layer of a package, given by its path within the module.
func layerOf(name string) layer {
	top, _, _ := strings.Cut(name, "/")
	switch {
	case top == "cmd", strings.HasPrefix(name, "internal/suites/"):
		return commandLine
	case top == "scanner":
		return scanning
	case top == "rules", name == "internal/policy":
		return rules
	case top == "report":
		return report
	default:
		return helpers
	}
}

// imports returns what each package imports outside its tests, by the package's path within the module.
func imports(t *testing.T) map[string][]string {
	t.Helper()

	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir = root
	output, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}

	packages := map[string][]string{}
	for line := range strings.Lines(string(output)) {
		words := strings.Fields(line)
		packages[strings.TrimPrefix(words[0], module)] = words[1:]
	}
	if !slices.Contains(packages["scanner"], module+"report") {
		t.Fatalf("go list does not show that scanner imports report:\n%s", output)
	}
	return packages
}

func TestNoPackageImportsALayerAbove(t *testing.T) {
	for name, imported := range imports(t) {
		for _, other := range imported {
			own, isOwn := strings.CutPrefix(other, module)
			if isOwn && layerOf(own) > layerOf(name) {
				t.Errorf("%s imports %s, which is a layer above it", name, own)
			}

			isHeavy := strings.HasPrefix(other, "k8s.io/") || strings.HasPrefix(other, "helm.sh/")
			if isHeavy && layerOf(name) <= report {
				t.Errorf("%s imports %s, which a program that only reads reports would then have to link", name, other)
			}
		}
	}
}

// floors lists the folders of scanner/internal, from the bottom.
var floors = []string{"kube", "release", "drift", "desired", "sweep"}

// floorOf returns the floor of a package of scanner/internal, or -1 for any other package.
func floorOf(name string) int {
	inside, isInternal := strings.CutPrefix(name, "scanner/internal/")
	folder, _, _ := strings.Cut(inside, "/")
	if !isInternal {
		return -1
	}
	return slices.Index(floors, folder)
}

func TestNoPackageImportsAFloorAbove(t *testing.T) {
	for name, imported := range imports(t) {
		if !strings.HasPrefix(name, "scanner/internal/") || name == "scanner/internal/fixture" {
			continue
		}
		if floorOf(name) < 0 {
			t.Errorf("%s stands on none of the floors %q", name, floors)
			continue
		}

		for _, other := range imported {
			own := strings.TrimPrefix(other, module)
			isAboveAllFloors := layerOf(own) == scanning && floorOf(own) < 0
			if floorOf(own) > floorOf(name) || isAboveAllFloors {
				t.Errorf("%s imports %s, which stands above it", name, own)
			}
		}
	}
}

func TestWhatMustStayApart(t *testing.T) {
	packages := imports(t)
	for name, unwanted := range map[string]string{
		// A caller joins the two, through sweep's hook.
		"scanner/internal/sweep": "scanner/internal/desired",
		// The entry is neutral, and its readers lie in folders below it.
		"scanner/internal/desired": "scanner/internal/desired/",
		// What compare knows of Helm's records comes through package declared.
		"scanner/internal/drift/compare": "scanner/internal/release/helmstore",
	} {
		if len(packages[name]) == 0 {
			t.Errorf("there is no package %s", name)
		}
		for _, other := range packages[name] {
			if strings.HasPrefix(other, module+unwanted) {
				t.Errorf("%s imports %s", name, other)
			}
		}
	}
}
