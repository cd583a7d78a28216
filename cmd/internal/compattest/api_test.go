package compattest

import (
	"bytes"
	"compress/gzip"
	"flag"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

const (
	module  = "github.com/driftscan/driftscan"
	apiFile = "api.export.gz"
)

var record = flag.String("record", "", "write today's Go API into this `folder` of testdata/released")

// TestTheGoAPIOnlyGrows checks that no exported name of a release has gone, or changed in a way that breaks a caller.
func TestTheGoAPIOnlyGrows(t *testing.T) {
	if *record != "" {
		// Export data holds the paths of the sources, which must not be this machine's.
		writeAPI(t, filepath.Join(releasesFolder, *record, apiFile), loadAPI(t, "-trimpath"))
	}

	today := &apidiff.Module{Path: module, Packages: loadAPI(t)}

	forEachRelease(t, func(t *testing.T, folder string) {
		released := &apidiff.Module{Path: module, Packages: readAPI(t, filepath.Join(folder, apiFile))}
		if len(released.Packages) == 0 {
			t.Fatal("the stored API has no package")
		}
		for _, change := range apidiff.ModuleChanges(released, today).Changes {
			if !change.Compatible {
				t.Error(change.Message)
			}
		}
	})
}

// loadAPI returns the packages that another module can import.
func loadAPI(t *testing.T, buildFlags ...string) []*types.Package {
	t.Helper()
	listed, err := packages.Load(&packages.Config{Mode: packages.NeedName}, module+"/...")
	must(t, err)

	var paths []string
	for _, p := range listed {
		if p.Name != "main" && !slices.Contains(strings.Split(p.PkgPath, "/"), "internal") {
			paths = append(paths, p.PkgPath)
		}
	}

	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, BuildFlags: buildFlags},
		paths...)
	must(t, err)

	var api []*types.Package
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			t.Fatal(p.Errors)
		}
		api = append(api, p.Types)
	}
	return api
}

// writeAPI saves packages as gzipped export data, which readAPI reads.
func writeAPI(t *testing.T, path string, api []*types.Package) {
	t.Helper()
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	must(t, gcexportdata.WriteBundle(writer, nil, api))
	must(t, writer.Close())
	must(t, os.WriteFile(path, packed.Bytes(), 0o600))
}

func readAPI(t *testing.T, path string) []*types.Package {
	t.Helper()
	reader, err := gzip.NewReader(strings.NewReader(readFile(t, path)))
	must(t, err)
	api, err := gcexportdata.ReadBundle(reader, token.NewFileSet(), map[string]*types.Package{})
	must(t, err)
	return api
}
