// Package version says which version of driftscan is running, as a command or as a library in another program.
// A build from a working copy need not have a version that was ever released.
package version

import (
	"cmp"
	"runtime/debug"
	"strings"
)

const module = "github.com/driftscan/driftscan"

// stamp is set by the linker in release builds.
var stamp string

// String returns the version without a leading v: the linker's stamp, or else what Go recorded for the module, or else
// 0.0.0-dev.
func String() string {
	return strings.TrimPrefix(cmp.Or(stamp, fromBuildInfo(), "0.0.0-dev"), "v")
}

// fromBuildInfo returns the version that Go recorded for driftscan's module, or "". In another program, that module is
// one of the dependencies.
func fromBuildInfo() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}

	for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if m.Path == module && m.Version != "(devel)" {
			return m.Version
		}
	}
	return ""
}
