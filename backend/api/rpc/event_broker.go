package rpc

import (
	"encoding/json"
	"net/http"
	"sync"

	"systole/backend/api/heartbeat"
)

// subscriberBufferSize is the number of unsent events after which a client is disconnected.
const subscriberBufferSize = 1024

// eventBroker sends events to the attached clients.
type eventBroker struct {
	handshake   Handshake
	openStreams sync.WaitGroup

	mu          sync.Mutex
	subscribers map[chan heartbeat.Event]bool
	isDraining  bool
}

// streamEvents writes the handshake and then one event per line, until the client disconnects.
func (b *eventBroker) streamEvents(w http.ResponseWriter, r *http.Request) {
	events := make(chan heartbeat.Event, subscriberBufferSize)
	if !b.addSubscriber(events) {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	defer b.removeSubscriber(events)

	encoder, controller := json.NewEncoder(w), http.NewResponseController(w)
	writeLine := func(value any) bool { return encoder.Encode(value) == nil && controller.Flush() == nil }
	if !writeLine(b.handshake) {
		return
	}
	for {
		select {
		case event, isOpen := <-events:
			if !isOpen || !writeLine(event) {
				return
			}
		case <-r.Context().Done():
			return
		}
	}
}

// addSubscriber returns false if the server is shutting down.
func (b *eventBroker) addSubscriber(events chan heartbeat.Event) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.isDraining {
		return false
	}
	b.subscribers[events] = true
	b.openStreams.Add(1)
	return true
}

func (b *eventBroker) removeSubscriber(events chan heartbeat.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.subscribers, events)
	b.openStreams.Done()
}

func (b *eventBroker) rejectNewSubscribers() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.isDraining = true
}

// Publish sends event to every client. A client whose buffer is full is disconnected, so that it
// reconnects and reloads its state instead of missing a change.
func (b *eventBroker) Publish(event heartbeat.Event) {
	event = ReplaceNilSlices(event)
	b.mu.Lock()
	defer b.mu.Unlock()
	for events := range b.subscribers {
		select {
		case events <- event:
		default:
			close(events)
			delete(b.subscribers, events)
		}
	}
}

// Drain rejects new clients and waits for the attached ones to disconnect.
func (b *eventBroker) Drain() {
	b.rejectNewSubscribers()
	b.openStreams.Wait()
}

// DisconnectClients ends every event stream, so that clients reconnect and reload their state.
func (b *eventBroker) DisconnectClients() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for events := range b.subscribers {
		close(events)
	}
	clear(b.subscribers)
}
