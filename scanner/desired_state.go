package scanner

import "github.com/driftscan/driftscan/scanner/internal/helmfile"

func init() {
	helmfile.StateOf = func(desired interface{ Paths() []string }) *helmfile.State { return desired.(*Desired).state }
}
