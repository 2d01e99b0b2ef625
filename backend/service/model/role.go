package model

import (
	"cmp"
	"strings"

	"systole/backend/api/heartbeat"
)

// Role identifies one of an agent's models. The values are stored as record names.
type Role string

// The roles.
const (
	Primary  Role = ""
	Fallback Role = "fallback"
)

var allRoles = []Role{Primary, Fallback}

func selectRole(isFallback bool) Role {
	if isFallback {
		return Fallback
	}
	return Primary
}

func (r Role) selectConfig(config heartbeat.Config) heartbeat.ModelConfig {
	if r == Fallback {
		return config.Model.BuildFallbackConfig()
	}
	return config.Model
}

// getSettingGroup returns the prefix of the role's setting keys.
func (r Role) getSettingGroup() string {
	if r == Fallback {
		return "model.fallback"
	}
	return "model"
}

func (r Role) clearKeyVariable(config *heartbeat.Config) {
	if r == Fallback {
		config.Model.Fallback.APIKeyEnv = ""
	} else {
		config.Model.APIKeyEnv = ""
	}
}

// buildIdentity returns the settings of config that decide whether a call can succeed.
func buildIdentity(config heartbeat.ModelConfig) string {
	return strings.Join([]string{config.BaseURL, config.Name, config.APIKeyEnv, cmp.Or(config.API, heartbeat.ModelAPIAuto)}, " ")
}
