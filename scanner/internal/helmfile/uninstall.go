package helmfile

import "slices"

// Uninstalls reports whether `helmfile apply` would remove a release, as it does for `installed: false`. It leaves alone one
// whose condition is false, though that release's Presence is Uninstalled too.
func (s *State) Uninstalls(release *Release) bool {
	if release.Presence != Uninstalled {
		return false
	}

	for _, file := range s.files {
		isValuesFile := file.layers != nil
		if !isValuesFile && slices.ContainsFunc(releaseSpecsOf(file), release.isRemovedBy) {
			return true
		}
	}
	return false
}

// isRemovedBy reports whether an entry is for this release, and says `installed: false`.
func (r *Release) isRemovedBy(spec releaseSpec) bool {
	if spec.Name != r.Name || !spec.isMarkedUninstalled() {
		return false
	}

	matchesNamespace := spec.Namespace == "" || spec.Namespace == r.Namespace
	matchesContext := spec.KubeContext == "" || spec.KubeContext == r.Context
	return matchesNamespace && matchesContext
}

// releaseSpecsOf returns the entries of a file, which has none unless it is a helmfile.
func releaseSpecsOf(file *File) []releaseSpec {
	text, err := file.parse()
	if err != nil {
		return nil
	}

	var specs []releaseSpec
	for _, node := range text.Documents {
		var listed struct {
			Releases []releaseSpec `yaml:"releases"`
		}
		if node.Decode(&listed) == nil {
			specs = append(specs, listed.Releases...)
		}
	}
	return specs
}
