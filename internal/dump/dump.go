// Package dump says which files of a folder hold saved output of kubectl, for the scan that reads them and for the
// command line, which must not overwrite them.
package dump

import (
	"path/filepath"
	"slices"
	"strings"
)

// Includes reports whether a scan of a folder reads the file at a path relative to it.
func Includes(path string) bool {
	return !IsHidden(path) && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

// IsHidden reports whether a relative path leads through a name that starts with a dot. Editors, git and mounted volumes
// keep copies under such names.
func IsHidden(path string) bool {
	return path != "." && strings.Contains("/"+filepath.ToSlash(path), "/.")
}
