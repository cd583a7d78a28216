package adopt

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// canPatch reports whether a patch that is applied in the working directory can change a file. The file must lie under that
// directory once symbolic links are followed.
func canPatch(path string) bool {
	return filepath.IsLocal(relativePath(path))
}

// relativePath returns a file's path from the working directory, with slashes. It follows symbolic links, because git
// would patch the link itself and not the file behind it.
func relativePath(path string) string {
	relative, err := filepath.Rel(realPath("."), realPath(path))
	if err != nil {
		return path
	}
	return filepath.ToSlash(relative)
}

// realPath returns a file's absolute path without symbolic links, or "" if the file does not exist.
func realPath(path string) string {
	if !filepath.IsAbs(path) {
		workDir, _ := os.Getwd() // without one, the file could not have been read
		workDir, _ = filepath.EvalSymlinks(workDir)
		path = filepath.Join(workDir, path)
	}
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved
}

// quotePath returns a path for the header of a patch, in quotes if it has a space or a character that needs escaping.
func quotePath(path string) string {
	quoted := strconv.Quote(path)
	hasEscapes := quoted != `"`+path+`"`
	if hasEscapes || strings.Contains(path, " ") {
		return quoted
	}
	return path
}
