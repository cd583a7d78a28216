package parallel

import "sync"

// Memo computes a value once for each key, however many goroutines ask. The zero value is ready.
type Memo[K comparable, V any] struct {
	mutex   sync.Mutex
	results map[K]func() (V, error)
}

// Get returns the value for a key, and calls compute if it is the first to ask. An error is remembered like a value.
func (m *Memo[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	m.mutex.Lock()
	result := m.results[key]
	if result == nil {
		if m.results == nil {
			m.results = map[K]func() (V, error){}
		}
		result = sync.OnceValues(compute)
		m.results[key] = result
	}
	m.mutex.Unlock()

	return result()
}
