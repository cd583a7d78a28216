package textfile

import (
	"path/filepath"
	"testing"
)

func TestIncludes(t *testing.T) {
	for path, want := range map[string]bool{
		"all.yaml":             true,
		"shop/secrets.YML":     true,
		"v1.34/objects.json":   true,
		"all.yaml.gz":          true,
		"all.JSON.GZ":          true,
		"chart.tar.gz":         false,
		"notes.txt":            false,
		"all.yaml.bak":         false,
		".all.yaml":            false,
		"..data/all.yaml":      false,
		"shop/.git/index.json": false,
	} {
		if got := IsSavedOutput(filepath.FromSlash(path)); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
}

func TestTheFolderItselfIsNotHidden(t *testing.T) {
	if IsHidden(".") {
		t.Error("a scan would skip the whole folder")
	}
}
