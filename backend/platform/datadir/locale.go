package datadir

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/thlib/go-timezone-local/tzlocal"

	"systole/backend/base/locale"
)

// DetectLocale returns the time zone and language of this process.
func DetectLocale() locale.Locale {
	return locale.Locale{Timezone: detectTimezone(), Language: detectLanguage()}
}

// detectTimezone returns the IANA name in $TZ, or the system's if $TZ is empty or a file path.
func detectTimezone() string {
	timezone := strings.TrimPrefix(os.Getenv("TZ"), ":")
	if timezone == "" || filepath.IsAbs(timezone) {
		timezone, _ = tzlocal.LocalTZ()
	}
	return timezone
}

func detectLanguage() locale.Language {
	localeName := cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"))
	if strings.HasPrefix(localeName, "zh") {
		return locale.Chinese
	}
	return locale.English
}
