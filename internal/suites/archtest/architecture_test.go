package archtest

import (
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const (
	module = "github.com/driftscan/driftscan/"
	root   = "../../.."
)

// layer is a row of the table in docs/architecture.md, counted from the bottom.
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

func TestTheManualNamesEveryPackage(t *testing.T) {
	var pages strings.Builder
	for _, page := range []string{"architecture.md", "development.md"} {
		text, err := os.ReadFile(path.Join(root, "docs", page))
		if err != nil {
			t.Fatal(err)
		}
		pages.Write(text)
	}

	manual := pages.String()
	for name := range imports(t) {
		if !strings.Contains(manual, "`"+name+"`") && !strings.Contains(manual, "`"+path.Base(name)+"`") {
			t.Errorf("add %s to docs/architecture.md, or to docs/development.md if it serves the tests", name)
		}
	}
}
