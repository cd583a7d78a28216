package textfile

import (
	"path/filepath"
	"slices"
	"strings"
)

// This file says which files of a folder `driftscan scan --from` reads. The scan uses it to pick them, and the command line
// to keep an output from overwriting one. It goes by names alone.

var extensions = []string{".yaml", ".yml", ".json"}

// IsSavedOutput reports whether a scan of a folder reads a file: one that is YAML or JSON, gzipped or not, and not hidden. The
// path is relative to the folder.
func IsSavedOutput(path string) bool {
	unpacked := strings.TrimSuffix(strings.ToLower(path), PackedSuffix)
	return !IsHidden(path) && slices.Contains(extensions, filepath.Ext(unpacked))
}

// IsHidden reports whether any name in a relative path starts with a dot. Editors, git and mounted volumes keep copies
// of files under such names.
func IsHidden(path string) bool {
	return path != "." && strings.Contains("/"+filepath.ToSlash(path), "/.")
}
