package model

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"unicode"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/modelapi"
	"systole/backend/base/apperror"
	"systole/backend/store"
)

const (
	maxKeyLength = 2048
	// environmentBackend is reported for a key that comes from an api_key_env setting.
	environmentBackend = "env"
)

// keyRecord says where a key is stored, and the only origin that it may be sent to.
type keyRecord struct {
	Origin  string `json:"origin"`
	Backend string `json:"place"`
}

// keyRecords are named by Role.getSettingGroup.
const keyRecords store.RecordKind[keyRecord] = "key"

// keyCache saves a keyring lookup on each beat.
type keyCache struct {
	mu  sync.Mutex
	key string
}

// formatSecretName has distinct prefixes, so that no agent ID can name another agent's secret.
func formatSecretName(agentID string, role Role) string {
	if role == Fallback {
		return "fallback-" + agentID
	}
	return "model-" + agentID
}

// FindKeyBackend returns where the key for the server of role is: "env", a backend of the secret
// store, or "" if there is none for that server.
func (s *Service) FindKeyBackend(agent store.Agent, role Role) (string, error) {
	config := role.selectConfig(agent.Config)
	if config.APIKeyEnv != "" {
		return environmentBackend, nil
	}
	record, err := keyRecords.Get(s.Store, agent.ID, role.getSettingGroup())
	if record.Origin != heartbeat.ExtractOrigin(config.BaseURL) {
		return "", err
	}
	return record.Backend, err
}

// HasKey reports whether agent has a key for a primary model on any server.
func HasKey(db *store.Store, agent store.Agent) (bool, error) {
	record, err := keyRecords.Get(db, agent.ID, Primary.getSettingGroup())
	return agent.Config.Model.APIKeyEnv != "" || record.Backend != "", err
}

// ListSecrets returns the agent's keys and proxy password, for redaction. It skips one that cannot be read.
func (s *Service) ListSecrets(agent store.Agent) ([]string, error) {
	proxyPassword, _ := s.LoadProxyPassword(agent)
	secrets := []string{proxyPassword}
	for _, role := range allRoles {
		secrets = append(secrets, strings.TrimSpace(os.Getenv(role.selectConfig(agent.Config).APIKeyEnv)))
		record, err := keyRecords.Get(s.Store, agent.ID, role.getSettingGroup())
		if err != nil {
			return secrets, err
		}
		if record.Backend != "" {
			key, _ := s.Secrets.Get(formatSecretName(agent.ID, role), record.Backend)
			secrets = append(secrets, key)
		}
	}
	return secrets, nil
}

// loadKey returns "" if there is no key for the server of role. A fallback without its own key uses
// the primary model's key if both have the same origin.
func (s *Service) loadKey(agent store.Agent, role Role) (string, error) {
	backend, err := s.FindKeyBackend(agent, role)
	if err != nil {
		return "", err
	}
	config := role.selectConfig(agent.Config)
	hasPrimaryOrigin := heartbeat.ExtractOrigin(config.BaseURL) == heartbeat.ExtractOrigin(agent.Config.Model.BaseURL)
	switch {
	case backend == "" && role == Fallback && hasPrimaryOrigin:
		return s.loadKey(agent, Primary)
	case backend == "":
		return "", nil
	case backend == environmentBackend:
		return readKeyVariable(config.APIKeyEnv, role)
	}
	secretName := formatSecretName(agent.ID, role)
	cache := s.keyCaches.GetOrCreate(secretName)
	cache.mu.Lock()
	defer cache.mu.Unlock()
	// ReplaceKey may have bound the record to another origin while this call waited for the lock.
	if backend, err = s.FindKeyBackend(agent, role); err != nil || backend == "" {
		return "", err
	}
	if cache.key == "" {
		cache.key, err = s.Secrets.Get(secretName, backend)
	}
	return cache.key, err
}

func readKeyVariable(name string, role Role) (string, error) {
	key := strings.TrimSpace(os.Getenv(name))
	if key == "" {
		return "", apperror.CodeFailed.Errorf("the variable in %s.api_key_env is not set for the engine; set it, run `systole quit`, and start again",
			"引擎的环境中没有 %s.api_key_env 所指的变量；请设置后运行 `systole quit` 再重新启动", role.getSettingGroup())
	}
	return key, nil
}

// ValidateKey rejects a key that cannot be sent in an HTTP header.
func ValidateKey(key string) error {
	isInvalidRune := func(r rune) bool { return r > unicode.MaxASCII || unicode.IsControl(r) }
	if len(key) > maxKeyLength || strings.ContainsFunc(key, isInvalidRune) {
		return apperror.CodeInvalid.Errorf("the key must be one line of plain ASCII, at most %d characters", "密钥必须是不超过 %d 个字符的单行 ASCII 文本", maxKeyLength)
	}
	return nil
}

// SetKey stores the key for one of the agent's model servers. An empty key deletes it.
func (s *Service) SetKey(ctx context.Context, request modelapi.KeyRequest) (agentapi.Status, error) {
	agent, err := s.Store.GetAgent(request.Agent)
	if err != nil {
		return agentapi.Status{}, err
	}
	key, role := strings.TrimSpace(request.Key), selectRole(request.Fallback)
	if err := ValidateKey(key); err != nil {
		return agentapi.Status{}, err
	}
	if key != "" && role.selectConfig(agent.Config).BaseURL == "" {
		return agentapi.Status{}, apperror.CodeInvalid.Errorf("set %s.base_url first: a key is kept for one server",
			"请先设置 %s.base_url：密钥只对应一个服务器", role.getSettingGroup())
	}
	if err := s.ReplaceKey(agent, role, key); err != nil {
		return agentapi.Status{}, err
	}
	s.ApplyTestResults(agent.ID)
	s.PublishChange(agent.ID, heartbeat.TopicConfig, heartbeat.TopicStatus)
	return s.GetStatus(ctx, heartbeat.AgentRequest{Agent: agent.ID})
}

// ReplaceKey stores key for the current server of role, or deletes the stored key if key is "".
func (s *Service) ReplaceKey(agent store.Agent, role Role, key string) error {
	secretName, recordName := formatSecretName(agent.ID, role), role.getSettingGroup()
	cache := s.keyCaches.GetOrCreate(secretName)
	cache.mu.Lock()
	defer cache.mu.Unlock()
	cache.key = ""

	previous, err := keyRecords.Get(s.Store, agent.ID, recordName)
	if err != nil {
		return err
	}
	// The origin is cleared first, so that a crash cannot leave the new key bound to the old server.
	if err := keyRecords.Put(s.Store, agent.ID, recordName, keyRecord{Backend: previous.Backend}); err != nil {
		return err
	}
	var record keyRecord
	if key != "" {
		record.Origin = heartbeat.ExtractOrigin(role.selectConfig(agent.Config).BaseURL)
		if record.Backend, err = s.Secrets.Put(secretName, key); err != nil {
			return errors.Join(err, keyRecords.Put(s.Store, agent.ID, recordName, previous))
		}
	}
	var deleteErr error
	if previous.Backend != "" && previous.Backend != record.Backend {
		deleteErr = s.Secrets.Delete(secretName, previous.Backend)
	}
	if key != "" {
		s.LogError(agent.ID, deleteErr) // A locked keyring must not fail a replacement that has succeeded.
		deleteErr = nil
	}
	_, err = s.Store.UpdateAgent(agent.ID, func(tx *store.Store, agent *store.Agent) error {
		if key != "" {
			role.clearKeyVariable(&agent.Config) // The variable would otherwise take precedence over the new key.
		}
		forgetSuccess := func(health *Health) { health.VerifiedIdentity = "" }
		return errors.Join(
			keyRecords.Put(tx, agent.ID, recordName, record),
			ResetHealth(tx, agent.ID),
			healthRecords.Update(tx, agent.ID, string(role), forgetSuccess),
		)
	})
	return errors.Join(deleteErr, err)
}
