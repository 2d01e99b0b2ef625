// Package locale formats messages, errors, durations and times in English or Chinese.
package locale

// Locale is the time zone and language of the user's session, which may differ from those of a background engine.
type Locale struct {
	// An IANA time zone name.
	Timezone string   `json:"timezone"`
	Language Language `json:"language"`
}
