package evidence

import (
	"fmt"
	"slices"
	"sync"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/manifest"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// objectOverhead is roughly the memory that a declared object takes besides its JSON.
const objectOverhead = 400

// revisions holds the manifests of some of a release's records.
type revisions struct {
	manifests []map[object.Key]*declared.Object
	bytes     int
}

// versions returns an object as each of some revisions declares it, with nil for one that does not. A record that is
// gone or damaged explains nothing, and is left out. complete is false if the records could not be fetched.
func (l lookups) versions(records helmstore.History, resource report.Resource) (versions []*declared.Object, complete bool) {
	// A hook's object is compared with the revision that made it, so no other explains a change.
	if len(records) == 0 || resource.Origin == report.OriginHook {
		return nil, true
	}
	key := revisionsKey{records.Newest().Release, records.Newest().Revision, resource.Origin}
	loaded, err := l.revisions.get(key, l.RevisionBytes, func() (revisions, error) { return l.loadRevisions(records, resource.Origin) })
	if err != nil {
		l.gaps.Fail(&resource, fmt.Errorf("the release's other revisions could not be read: %w", err))
	}
	for _, objects := range loaded.manifests {
		versions = append(versions, objects[source.KeyOf(resource)])
	}
	return versions, err == nil
}

// loadRevisions reads the objects of one origin from each of the records.
func (l lookups) loadRevisions(records helmstore.History, origin report.Origin) (loaded revisions, err error) {
	// Through one parser, the objects that are the same in several revisions share their JSON, which counts once.
	var parser manifest.Parser
	counted := map[*byte]bool{}

	err = l.Store.LoadHistory(l.ctx, records, func(revision *helmstore.Revision) {
		var objects []declared.Object
		var err error
		if origin == report.OriginCRDs {
			objects, _ = declared.Definitions(revision, &parser)
		} else {
			objects, err = declared.Manifest(revision, &parser)
		}
		if err != nil {
			return
		}
		byKey := map[object.Key]*declared.Object{}
		for i := range objects {
			o := &objects[i]
			if !counted[&o.JSON[0]] {
				counted[&o.JSON[0]] = true
				loaded.bytes += len(o.JSON)
			}
			loaded.bytes += objectOverhead

			// The kind may no longer be served, so the object is filed both with a namespace and without.
			byKey[source.KeyOf(o.Resource(true))] = o
			byKey[source.KeyOf(o.Resource(false))] = o
		}
		loaded.manifests = append(loaded.manifests, byKey)
	})
	return loaded, err
}

// revisionCache keeps the revisions that were loaded last, up to a number of bytes. A release's objects are compared
// kind by kind, so what it drops is loaded again at most once for each kind.
type revisionCache struct {
	mutex   sync.Mutex
	entries map[revisionsKey]func() (revisions, error)
	// loaded is in the order of loading, and bytes is its sum.
	loaded []loadedEntry
	bytes  int
}

// revisionsKey names a run of a release's records by the last of them, and the part that was read of each.
type revisionsKey struct {
	release report.ReleaseRef
	last    int
	origin  report.Origin
}

type loadedEntry struct {
	key   revisionsKey
	bytes int
}

// get returns what the cache holds for the key, and calls load once if that is nothing.
func (c *revisionCache) get(key revisionsKey, maxBytes int, load func() (revisions, error)) (revisions, error) {
	c.mutex.Lock()
	if c.entries == nil {
		c.entries = map[revisionsKey]func() (revisions, error){}
	}
	if c.entries[key] == nil {
		c.entries[key] = sync.OnceValues(func() (revisions, error) {
			loaded, err := load()
			c.admit(loadedEntry{key, loaded.bytes}, maxBytes)
			return loaded, err
		})
	}
	entry := c.entries[key]
	c.mutex.Unlock()

	return entry()
}

// admit counts an entry that has been loaded, and drops older ones until the cache is within its bound.
func (c *revisionCache) admit(entry loadedEntry, maxBytes int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.loaded = append(c.loaded, entry)
	c.bytes += entry.bytes
	for c.bytes > maxBytes && len(c.loaded) > 1 {
		oldest := c.loaded[0]
		delete(c.entries, oldest.key)
		c.bytes -= oldest.bytes
		c.loaded = slices.Delete(c.loaded, 0, 1)
	}
}
