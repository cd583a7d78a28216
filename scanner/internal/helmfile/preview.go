package helmfile

import "slices"

// This file holds what only a preview asks of a state.

// Uninstalls reports whether helmfile removes a release, as it does for `installed: false`. One whose condition is false
// it leaves alone.
func (s *State) Uninstalls(release *Release) bool {
	if release.Presence != Uninstalled {
		return false
	}
	for _, file := range s.files {
		if file.layers == nil && slices.ContainsFunc(entriesOf(file), release.isRemovedBy) {
			return true
		}
	}
	return false
}

func (r *Release) isRemovedBy(e entry) bool {
	isSame := e.Name == r.Name && (e.Namespace == "" || e.Namespace == r.Namespace) && (e.KubeContext == "" || e.KubeContext == r.Context)
	return isSame && e.Installed != nil && !*e.Installed
}

// entriesOf returns the entries of a file, which has none unless it is a helmfile.
func entriesOf(file *File) (entries []entry) {
	text, err := file.yaml()
	if err != nil {
		return nil
	}
	for _, node := range text.Documents {
		var listed struct {
			Releases []entry `yaml:"releases"`
		}
		if node.Decode(&listed) == nil {
			entries = append(entries, listed.Releases...)
		}
	}
	return entries
}
