package mcp

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"systole/backend/base/apperror"
)

const (
	// minMaskedBytes excludes short values such as "true", which would mask common words.
	minMaskedBytes = 6
	// A URL path longer than maxPublicPathBytes is assumed to contain a token.
	maxPublicPathBytes = 16
)

// Secrets is the secret store for servers' URLs, environment variables and headers.
type Secrets interface {
	Put(name, value string) (backend string, err error)
	Get(name, backend string) (string, error)
	Delete(name, backend string) error
}

// serverSecrets is the part of a server's definition that is kept out of the database. Its JSON is a stored format.
type serverSecrets struct {
	// URL is secret because many services put their token in it.
	URL string `json:"url,omitempty"`
	// Values holds HTTP headers if URL is set, and environment variables otherwise.
	Values map[string]string `json:"values,omitempty"`
}

// maskValues replaces these secrets in text that came from the server, whatever their format.
func (s serverSecrets) maskValues(text string) string {
	values := []string{s.URL}
	for _, value := range s.Values {
		_, bearerToken, _ := strings.Cut(value, "Bearer ")
		values = append(values, value, bearerToken)
	}
	if parsed, err := url.Parse(s.URL); err == nil {
		values = append(values, parsed.RawQuery)
		if len(parsed.Path) > maxPublicPathBytes {
			values = append(values, parsed.Path)
		}
	}
	// The longest value is replaced first, since it may contain a shorter one.
	slices.SortFunc(values, func(left, right string) int { return len(right) - len(left) })
	for _, value := range values {
		if len(value) >= minMaskedBytes {
			text = strings.ReplaceAll(text, value, "[hidden]")
		}
	}
	return text
}

// buildSecretName includes server.Identity, so that a secret is sent only to the server that it was entered for.
func (r Registry) buildSecretName(server serverRecord) string {
	return "mcp/" + r.Agent + "/" + server.Name + "/" + server.Identity
}

func (r Registry) loadSecrets(server serverRecord) (serverSecrets, error) {
	var secrets serverSecrets
	if server.SecretBackend == "" {
		return secrets, nil
	}
	encoded, err := r.Secrets.Get(r.buildSecretName(server), server.SecretBackend)
	if err == nil {
		err = json.Unmarshal([]byte(encoded), &secrets)
	}
	if err != nil {
		return secrets, apperror.CodeFailed.Errorf("its secrets cannot be read; unlock the keyring, or add the server again", "无法读取其密钥；请解锁钥匙串，或重新添加该服务器")
	}
	return secrets, nil
}

// saveSecrets returns the backend that holds secrets, or "" if they are empty.
func (r Registry) saveSecrets(server serverRecord, secrets serverSecrets) (backend string, err error) {
	if secrets.URL == "" && len(secrets.Values) == 0 {
		return "", nil
	}
	encoded, _ := json.Marshal(secrets) // Encoding strings cannot fail.
	return r.Secrets.Put(r.buildSecretName(server), string(encoded))
}

func (r Registry) deleteSecrets(server serverRecord) error {
	if server.SecretBackend == "" {
		return nil
	}
	return r.Secrets.Delete(r.buildSecretName(server), server.SecretBackend)
}

// ListStoredSecrets returns every server's URL, variable values and header values. It skips secrets
// that cannot be read.
func (r Registry) ListStoredSecrets() ([]string, error) {
	servers, err := serverRecords.GetAll(r.Store, r.Agent)
	var values []string
	for _, server := range servers {
		secrets, _ := r.loadSecrets(server)
		values = append(values, secrets.URL)
		values = slices.AppendSeq(values, maps.Values(secrets.Values))
	}
	return values, err
}
