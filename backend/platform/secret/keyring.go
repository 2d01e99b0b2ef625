package secret

import (
	"time"

	"github.com/zalando/go-keyring"
)

const keyringTimeout = 5 * time.Second

// keyringClient calls the system keyring with a timeout, because a call blocks for as long as an
// unlock prompt is unanswered.
type keyringClient struct {
	service        string
	timeout        time.Duration
	checkAvailable func() error
	// semaphore allows one call at a time, so that unanswered prompts do not accumulate.
	semaphore chan struct{}
}

func newKeyringClient(service string) *keyringClient {
	return &keyringClient{
		service:        service,
		timeout:        keyringTimeout,
		checkAvailable: checkKeyringAvailable,
		semaphore:      make(chan struct{}, 1),
	}
}

func (c *keyringClient) getSecret(name string) (string, error) {
	return c.callWithTimeout(func() (string, error) { return keyring.Get(c.service, name) })
}

func (c *keyringClient) setSecret(name, value string) error {
	_, err := c.callWithTimeout(func() (string, error) { return "", keyring.Set(c.service, name, value) })
	return err
}

func (c *keyringClient) deleteSecret(name string) error {
	_, err := c.callWithTimeout(func() (string, error) { return "", keyring.Delete(c.service, name) })
	return err
}

// callWithTimeout returns errKeyringTimeout if operation has not returned within c.timeout. The
// operation then keeps running, and holds the semaphore until it returns.
func (c *keyringClient) callWithTimeout(operation func() (string, error)) (string, error) {
	deadline := time.After(c.timeout)
	select {
	case c.semaphore <- struct{}{}:
	case <-deadline:
		return "", errKeyringTimeout
	}
	var value string
	done := make(chan error, 1)
	go func() {
		defer func() { <-c.semaphore }()
		err := c.checkAvailable()
		if err == nil {
			value, err = operation()
		}
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-deadline:
		return "", errKeyringTimeout
	}
}
