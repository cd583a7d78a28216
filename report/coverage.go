package report

import (
	"slices"
)

// coverageIndex says what a report's scans covered. It is the one place that decides whether something that is absent
// from a report is gone, or was only not checked. Baselines, events and merging all ask it, through coversRelease and
// coversFinding.
type coverageIndex struct {
	// scans holds the scans of each cluster.
	scans map[string][]Cluster
	// releases points into the report's Releases.
	releases map[ReleaseKey]*Release
	// errors holds the errors of each release. Those of a whole cluster are under a key with an empty Release.
	errors map[ReleaseKey][]Error
	// lacksDesired holds, under the same keys, the errors that hide only differences from the desired state.
	lacksDesired map[ReleaseKey]bool
	// before holds the releases as a baseline knew them. It can be nil.
	before map[ReleaseKey]*Release
}

func newCoverageIndex(r *Report) coverageIndex {
	c := coverageIndex{
		scans:        map[string][]Cluster{},
		releases:     map[ReleaseKey]*Release{},
		errors:       map[ReleaseKey][]Error{},
		lacksDesired: map[ReleaseKey]bool{},
	}
	for _, scan := range r.Clusters {
		c.scans[scan.Name] = append(c.scans[scan.Name], scan)
	}
	for i, release := range r.Releases {
		c.releases[release.Key()] = &r.Releases[i]
	}
	for _, e := range r.Errors {
		switch key := e.ReleaseKey(); {
		case e.Code == CodeNoRelease:
			// Where no release was found, nothing was missed.
		case e.Topic == TopicDesired:
			c.lacksDesired[key] = true
		default:
			c.errors[key] = append(c.errors[key], e)
		}
	}
	return c
}

// Coverage returns a function that reports whether the report would hold a finding if that drift had existed when it was
// scanned. The report must not change while the function is in use.
func (r *Report) Coverage() func(*Finding) bool { return newCoverageIndex(r).coversFinding }

// coversRelease reports whether the report would list a release, read without error, if it were installed.
func (c coverageIndex) coversRelease(release *Release) bool {
	key := release.Key()
	if c.hasErrorOn(key, nil) {
		return false
	}
	return slices.ContainsFunc(c.scans[key.Cluster], func(scan Cluster) bool {
		return c.scanCoversRelease(scan, key, release.optionalStorage())
	})
}

// isUninstalled reports whether a release of an earlier report is known to be gone.
func (c coverageIndex) isUninstalled(release *Release) bool {
	return c.releases[release.Key()] == nil && c.coversRelease(release)
}

// coversFinding reports whether the report would hold a finding of an earlier report if that drift still existed.
func (c coverageIndex) coversFinding(f *Finding) bool {
	if len(f.Releases) > 0 {
		return !slices.ContainsFunc(slices.Collect(f.Parts()), func(part Finding) bool { return !c.coversFinding(&part) })
	}

	key := f.ReleaseKey()
	lacksDesired := c.lacksDesired[key] || c.lacksDesired[ReleaseKey{Cluster: key.Cluster}]
	if c.hasErrorOn(key, f.Resource) || (lacksDesired && (f.IsAgainstDesired() || f.Controller != nil)) {
		return false
	}

	release := c.releases[key]
	if release != nil && !release.coversFinding(f, c.before[key]) {
		return false
	}

	return slices.ContainsFunc(c.scans[key.Cluster], func(scan Cluster) bool {
		return c.scanCoversRelease(scan, key, f.Storage) && scan.Scope.coversFinding(f, release)
	})
}

// hasErrorOn reports whether an error kept a whole release, or the given object of it, from being checked. The object
// may be nil.
func (c coverageIndex) hasErrorOn(release ReleaseKey, object *Resource) bool {
	return slices.ContainsFunc(c.errors[release], func(e Error) bool {
		return e.Resource == nil || (object != nil && e.Resource.Key() == object.Key())
	})
}

// scanCoversRelease reports whether one scan either found a release, or would have found it if it were installed.
// storage is where the release was stored, if that is one which scans do not read by default.
func (c coverageIndex) scanCoversRelease(scan Cluster, key ReleaseKey, storage Storage) bool {
	if scan.Aborted || !scan.includes(key) {
		return false
	}
	if c.releases[key] != nil {
		return true
	}

	// A release that is not listed is known to be gone only if the scan saw every record of its namespace.
	if storage != "" && !slices.Contains(scan.Scope.Storage, storage) {
		return false
	}
	// Its objects may be among those whose Application the scan did not see, as when the hub was left out.
	isOnItsMarks := func(n Note) bool {
		return n.Topic == TopicArgoCDMarks && slices.Contains(n.Namespaces, key.Release.Namespace)
	}
	if storage == StorageApplication && slices.ContainsFunc(scan.Scope.Notes, isOnItsMarks) {
		return false
	}
	clusterErrors := c.errors[ReleaseKey{Cluster: key.Cluster}]
	mayHideRelease := func(e Error) bool { return e.Topic != TopicAuthors }
	missedRecords := slices.ContainsFunc(clusterErrors, mayHideRelease) || scan.Scope.hasNote(TopicRecords, "", key.Release.Namespace)
	return !missedRecords && scan.Scope.Selector == ""
}

// includes reports whether a release is in the scan's cluster, and passes its filters by namespace and name.
func (c Cluster) includes(key ReleaseKey) bool {
	return c.Name == key.Cluster && c.Scope.Includes(key.Release)
}

// optionalStorage returns the release's storage if not every scan reads that, and otherwise "".
func (r *Release) optionalStorage() Storage {
	if r.Storage == StorageSQL || r.Storage == StorageApplication {
		return r.Storage
	}
	return ""
}

// coversFinding reports whether the scan of a release read the part of it that a finding is about. before can be nil.
func (r *Release) coversFinding(f *Finding, before *Release) bool {
	if f.IsRecordRewritten() && !r.Record.hasDigest() {
		return false
	}

	if r.Storage == StorageApplication && f.Resource != nil && !r.coversObjectOfApplication(f, before) {
		return false
	}

	isOutsideManifest := f.Type == TypeAttached || orZero(f.Resource).Origin != ""
	if !isOutsideManifest {
		return true
	}

	return r.Coverage != nil && !slices.ContainsFunc(r.Coverage.Skipped, f.isHiddenBy)
}

// coversObjectOfApplication reports whether the scan of an Application would show drift of one of its objects that an earlier scan
// found. In an unverified object, a field that is no longer reported may have been removed, unless a sync has restored it.
func (r *Release) coversObjectOfApplication(f *Finding, before *Release) bool {
	isAboutContent := f.Type == TypeChanged || f.Type == TypeAdded || f.Type == TypeRemoved
	if now := r.Synced(f.Resource.Key()); isAboutContent && now.Unverified && !now.WasWrittenSince(before.Synced(f.Resource.Key())) {
		return false
	}
	return !slices.ContainsFunc(orZero(r.Coverage).Skipped, func(skipped Skipped) bool {
		return skipped.Resource != nil && skipped.Resource.Key() == f.Resource.Key()
	})
}

// isHiddenBy reports whether skipping a part of a release hides a finding about an object outside the manifest.
func (f *Finding) isHiddenBy(skipped Skipped) bool {
	object := *f.Resource
	switch {
	case skipped.Origin != object.Origin:
		return false
	case skipped.HidesAll:
		return true
	case skipped.Resource == nil:
		// A whole file was skipped.
		return skipped.What == object.Template
	case skipped.Resource.Key() != object.Key():
		return false
	case skipped.InPart:
		isFoundByPartialCheck := f.Type == TypeMissing || f.Cause == CauseManual || f.Cause == CauseController
		return !isFoundByPartialCheck
	default:
		return true
	}
}

// coversFinding reports whether a scan that covers a finding's release also looked for that kind of finding. release is
// nil if the scan did not find it.
func (s Scope) coversFinding(f *Finding, release *Release) bool {
	switch {
	case f.Severity.Rank() < s.MinSeverity.Rank():
		return false
	case f.Controller != nil:
		return s.readController(f, release)
	case f.IsAgainstDesired():
		return s.comparedWithDesired(f, release)
	case f.Type == TypeUnlisted:
		return s.searchedFor(f)
	case f.Type == TypeAttached:
		// Once the release is gone, nothing is attached to it.
		return release == nil || s.searchedFor(f)
	default:
		return true
	}
}

// comparedWithDesired reports whether the scan made the comparison with the desired state that a finding comes from.
// release is nil if the scan did not find it.
func (s Scope) comparedWithDesired(f *Finding, release *Release) bool {
	hasDesiredState := len(s.Desired) > 0
	if f.Field == FieldInstalled {
		// If the release is still not installed, only the file that asked for it can say that it is no longer wanted.
		file := orZero(f.Source).File
		readItsFile := hasDesiredState && (file == "" || slices.Contains(s.Desired, file))
		source := orZero(f.Source)
		isLeftOut := source.Address != "" && len(s.Targets) > 0 && !slices.ContainsFunc(s.Targets, source.IsWithin)
		return release != nil || (readItsFile && !isLeftOut)
	}
	if release == nil {
		return true
	}
	if f.Field == FieldDeclared {
		return hasDesiredState
	}

	coverage := orZero(release.Coverage)
	return hasDesiredState && coverage.Desired && !coverage.skips(f)
}

// searchedFor reports whether the scan searched where an unlisted or attached object was, and would have reported it.
func (s Scope) searchedFor(f *Finding) bool {
	object := *f.Resource
	if s.hasNote(TopicUnlisted, object.Kind, object.Namespace) {
		return false
	}

	// A note without kinds is about the objects of a namespace's unknown releases, wherever those objects are.
	if s.hasNote(TopicUnlisted, "", f.Release.Namespace) {
		return false
	}

	kind := object.Kind
	if object.Group() != "" {
		kind += "." + object.Group()
	}
	return s.searchedEverywhere || slices.ContainsFunc(s.Searched, func(search Search) bool {
		return slices.Contains(search.Kinds, kind) && allows(search.Namespaces, object.Namespace)
	})
}

// hasNote reports whether the scan has a note on a topic that applies to a kind in a namespace.
func (s Scope) hasNote(topic Topic, kind, namespace string) bool {
	return slices.ContainsFunc(s.Notes, func(n Note) bool {
		inNamespace := n.Namespace == "" || n.Namespace == namespace
		return n.Topic == topic && inNamespace && allows(n.Kinds, kind)
	})
}
