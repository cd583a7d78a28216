package evidence

import (
	"fmt"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

// objectOverhead is roughly the memory that a declared object takes besides its JSON.
const objectOverhead = 400

// revisions holds the declared objects of some of a release's records.
type revisions struct {
	// objects has one map for each revision.
	objects []map[report.ObjectKey]*declared.Object
	// bytes is roughly the memory that they take.
	bytes int
}

// inRevisions returns the look-up of an object in some of a release's records.
func (l lookups) inRevisions(release *declared.Release, records helmstore.History) compare.RevisionLookup {
	return func(resource report.Resource) ([]*declared.Object, bool) {
		// The records of a restored release still name the namespace that it was installed into.
		if release.RestoredFrom != "" && resource.Namespace == release.Entry.TargetNamespace {
			resource.Namespace = release.RestoredFrom
		}
		return l.declarationsIn(records, resource)
	}
}

// declarationsIn returns an object as each of the records declares it, with nil for one that does not. A record that is
// gone or damaged is left out. It returns false if the records could not be fetched.
func (l lookups) declarationsIn(records helmstore.History, resource report.Resource) ([]*declared.Object, bool) {
	// A hook's object is compared with the revision that made it, so no other can have written its values.
	if len(records) == 0 || resource.Origin == report.OriginHook {
		return nil, true
	}

	key := revisionsKey{release: records.Newest().Release, last: records.Newest().Revision, origin: resource.Origin}
	load := func() (revisions, error) { return l.loadRevisions(records, resource.Origin) }
	loaded, err := l.revisions.get(key, l.RevisionBytes, load)
	if err != nil {
		l.gaps.Fail(&resource, fmt.Errorf("the release's other revisions could not be read: %w", err))
	}

	var declarations []*declared.Object
	for _, objects := range loaded.objects {
		declarations = append(declarations, objects[resource.Key()])
	}
	return declarations, err == nil
}

// loadRevisions reads the objects of one origin from each of the records.
func (l lookups) loadRevisions(records helmstore.History, origin report.Origin) (revisions, error) {
	// Through one parser, an object that is the same in several revisions shares its JSON. That is counted once, by the
	// address of its first byte.
	var parser object.ManifestParser
	isCounted := map[*byte]bool{}

	var loaded revisions
	err := l.Store.LoadHistory(l.ctx, records, func(revision *helmstore.Revision) {
		objects, err := objectsOf(revision, origin, &parser)
		if err != nil {
			return
		}

		byKey := map[report.ObjectKey]*declared.Object{}
		for i := range objects {
			o := &objects[i]

			// The kind may no longer be served, so the object is filed both with a namespace and without.
			byKey[o.Resource(true).Key()] = o
			byKey[o.Resource(false).Key()] = o

			loaded.bytes += objectOverhead
			if !isCounted[&o.JSON[0]] {
				isCounted[&o.JSON[0]] = true
				loaded.bytes += len(o.JSON)
			}
		}
		loaded.objects = append(loaded.objects, byKey)
	})
	return loaded, err
}

// objectsOf returns the objects of a revision's manifest, or the readable ones of its crds folder.
func objectsOf(revision *helmstore.Revision, origin report.Origin, parser *object.ManifestParser) ([]declared.Object, error) {
	if origin == report.OriginCRDs {
		objects, _ := declared.Definitions(revision, parser)
		return objects, nil
	}
	return declared.Manifest(revision, parser)
}
