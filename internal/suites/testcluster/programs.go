package testcluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Program returns the path of a program: from KUBEBUILDER_ASSETS, from where scripts/test-programs puts it, or from
// PATH. Where there is none it skips the test, or fails it under CI=true. Helm is "helm3" or "helm4".
func Program(t testing.TB, name string) string {
	t.Helper()
	path, found := find(name)
	if !found {
		message := name + " is not installed; docs/contributing/development.md says how to get it"
		if os.Getenv("CI") == "true" {
			t.Fatal(message)
		}
		t.Skip(message)
	}
	return path
}

// Installed reports whether Program would find a program.
func Installed(name string) bool {
	_, found := find(name)
	return found
}

// find looks for a program in the places that Program names, in that order.
func find(name string) (string, bool) {
	candidates := []string{filepath.Join(cachedPrograms(), name), name}
	if assets := os.Getenv("KUBEBUILDER_ASSETS"); assets != "" {
		candidates = append([]string{filepath.Join(assets, name)}, candidates...)
	}

	if etcd := os.Getenv("TEST_ASSET_ETCD"); etcd != "" && name == "etcd" { // the variable is envtest's
		candidates = []string{etcd}
	}

	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, true
		}
	}
	return "", false
}

// cachedPrograms returns the folder that scripts/test-programs fills.
func cachedPrograms() string {
	cache := os.Getenv("XDG_CACHE_HOME")
	if cache == "" {
		cache = filepath.Join(os.Getenv("HOME"), ".cache")
	}

	folder := filepath.Join(cache, "driftscan", "test-bin")
	if version := os.Getenv("KUBE_VERSION"); version != "" {
		folder += "-" + version
	}
	return folder
}
