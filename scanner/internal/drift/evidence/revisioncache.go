package evidence

import (
	"slices"
	"sync"

	"github.com/driftscan/driftscan/report"
)

// revisionCache keeps the revisions that were loaded last, up to a number of bytes. A release's objects are compared
// kind by kind, so what it drops is loaded again at most once for each kind.
type revisionCache struct {
	mutex sync.Mutex
	// entries holds functions that load once, so that callers can wait for one load without holding the mutex.
	entries map[revisionsKey]func() (revisions, error)
	// loaded is in the order of loading, and bytes is the sum of its sizes.
	loaded []loadedEntry
	bytes  int
}

// revisionsKey names a run of a release's records by the last of them. origin says which objects were read of each.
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
			c.addAndEvict(loadedEntry{key: key, bytes: loaded.bytes}, maxBytes)
			return loaded, err
		})
	}
	entry := c.entries[key]
	c.mutex.Unlock()

	return entry()
}

// addAndEvict counts an entry that has been loaded, and drops older ones until the cache is within its bound.
func (c *revisionCache) addAndEvict(entry loadedEntry, maxBytes int) {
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
