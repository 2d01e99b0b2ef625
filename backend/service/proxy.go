package service

import (
	"errors"
	"net/http"
	"sync"

	"systole/backend/base/apperror"
	"systole/backend/platform/proxy"
	"systole/backend/store"
)

// proxyPasswordRecord says where the password of proxy.url is stored, and the only proxy that it may be sent to.
type proxyPasswordRecord struct {
	// MaskedURL is the value of proxy.url for which the password was given.
	MaskedURL string `json:"origin"`
	Backend   string `json:"place"`
}

// proxyPasswordRecords shares its kind with the API key records, which a restore never replaces.
const proxyPasswordRecords store.RecordKind[proxyPasswordRecord] = "key"

const proxyPasswordRecordName = "proxy"

func formatProxySecretName(agentID string) string { return "proxy-" + agentID }

// NewAgentTransport returns the transport for all outgoing HTTP of agent, which applies its proxy.url.
func (r *Runtime) NewAgentTransport(agent store.Agent) http.RoundTripper {
	if agent.Config.Proxy.URL == "" {
		return r.Transport
	}
	return proxy.ApplySetting(r.Transport, sync.OnceValues(func() (string, error) { return r.LoadProxySetting(agent) }))
}

// LoadProxySetting returns the agent's proxy.url with the stored password in place of the mask.
func (r *Runtime) LoadProxySetting(agent store.Agent) (string, error) {
	setting := agent.Config.Proxy.URL
	if !proxy.HasMaskedPassword(setting) {
		return setting, nil
	}
	password, err := r.LoadProxyPassword(agent)
	if err != nil {
		return "", err
	}
	if password == "" {
		return "", apperror.CodeFailed.Errorf("the password of proxy.url is not stored on this machine; set proxy.url again",
			"本机没有保存 proxy.url 的密码；请重新设置 proxy.url")
	}
	return proxy.ReplacePassword(setting, password), nil
}

// LoadProxyPassword returns "" if no password was given for the agent's current proxy.url.
func (r *Runtime) LoadProxyPassword(agent store.Agent) (string, error) {
	record, err := proxyPasswordRecords.Get(r.Store, agent.ID, proxyPasswordRecordName)
	if record.Backend == "" || record.MaskedURL != agent.Config.Proxy.URL {
		return "", err
	}
	return r.Secrets.Get(formatProxySecretName(agent.ID), record.Backend)
}

// SaveProxyPassword stores the password in setting, which is proxy.url as the user entered it. It
// keeps the stored password if that of setting is masked, and deletes it if setting has none.
func (r *Runtime) SaveProxyPassword(agentID, setting string) error {
	if proxy.HasMaskedPassword(setting) {
		return nil
	}
	previous, err := proxyPasswordRecords.Get(r.Store, agentID, proxyPasswordRecordName)
	maskedURL, password := proxy.MaskPassword(setting)
	if err != nil || previous.Backend+password == "" {
		return err
	}
	// The URL is cleared first, so that a crash cannot leave the new password bound to the old proxy.
	if err := proxyPasswordRecords.Put(r.Store, agentID, proxyPasswordRecordName, proxyPasswordRecord{Backend: previous.Backend}); err != nil {
		return err
	}
	var record proxyPasswordRecord
	if password != "" {
		record.MaskedURL = maskedURL
		if record.Backend, err = r.Secrets.Put(formatProxySecretName(agentID), password); err != nil {
			return err
		}
	}
	if previous.Backend != "" && previous.Backend != record.Backend {
		err = r.Secrets.Delete(formatProxySecretName(agentID), previous.Backend)
	}
	return errors.Join(err, proxyPasswordRecords.Put(r.Store, agentID, proxyPasswordRecordName, record))
}
