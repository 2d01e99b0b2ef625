package service

import (
	"maps"
	"sync"
)

// StateMap holds in-memory state by key, usually an agent ID. The zero value is ready to use.
type StateMap[T any] struct {
	mu     sync.Mutex
	states map[string]*T
}

// GetOrCreate returns the state for key. A new state is the zero T.
func (m *StateMap[T]) GetOrCreate(key string) *T {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.states == nil {
		m.states = map[string]*T{}
	}
	if m.states[key] == nil {
		m.states[key] = new(T)
	}
	return m.states[key]
}

// ListAll returns a copy of the map.
func (m *StateMap[T]) ListAll() map[string]*T {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.states)
}
