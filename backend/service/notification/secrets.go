package notification

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"systole/backend/base/apperror"
	"systole/backend/notify"
	"systole/backend/platform/secret"
	"systole/backend/store"
)

func (s *Service) readChannelSecrets(name string, channel storedChannel) (secrets notify.Values, err error) {
	if channel.SecretName == "" {
		return nil, nil
	}
	encoded, err := s.Secrets.Get(channel.SecretName, channel.SecretBackend)
	fieldNames := strings.Join(channel.Secrets, ", ")
	if secret.IsLockedError(channel.SecretBackend, err) {
		return nil, apperror.CodeFailed.Errorf("the channel's secrets cannot be read from the keyring; unlock it, or give %s again with `systole channels set %s --secrets`",
			"无法从系统钥匙串读取该渠道的密钥；请先解锁，或用 `systole channels set %[2]s --secrets` 重新填写 %[1]s", fieldNames, name)
	}
	if err != nil || json.Unmarshal([]byte(encoded), &secrets) != nil {
		return nil, apperror.CodeFailed.Errorf("the channel's secrets are missing; give %s again with `systole channels set %s --secrets`",
			"该渠道的密钥已丢失；请用 `systole channels set %[2]s --secrets` 重新填写 %[1]s", fieldNames, name)
	}
	return secrets, nil
}

// listAllSecrets returns every secret value of agent. It skips unreadable ones, so that one lost
// secret does not stop delivery on every channel.
func (s *Service) listAllSecrets(agent store.Agent) []string {
	var values []string
	for _, lister := range s.SecretListers {
		listed, err := lister.ListSecrets(agent)
		s.LogError(agent.ID, err)
		values = append(values, listed...)
	}
	channels, err := channelRecords.GetAll(s.Store, agent.ID)
	s.LogError(agent.ID, err)
	for name, channel := range channels {
		secrets, _ := s.readChannelSecrets(name, channel)
		values = slices.AppendSeq(values, maps.Values(secrets))
	}
	return values
}
