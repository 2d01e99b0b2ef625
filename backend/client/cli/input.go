package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
)

const (
	// maxQuotedValueLength and maxQuotedKeyLength limit how much of an invalid argument an error repeats.
	maxQuotedValueLength = 40
	maxQuotedKeyLength   = 80
	minutesPerDay        = 24 * 60
)

// readText reads reader as UTF-8, or in the encoding of its byte order mark. It fails if the text is
// over the API's size limit. sourceName identifies reader in errors.
func readText(reader io.Reader, sourceName string) (string, error) {
	decoded := transform.NewReader(reader, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, heartbeat.MaxTextBytes+1))
	if err != nil {
		return "", newReadError(sourceName, err)
	}
	if len(text) > heartbeat.MaxTextBytes {
		return "", apperror.CodeInvalid.Errorf("%s is over the limit of 256 KiB", "%s 超过 256 KiB 的上限", sourceName)
	}
	return string(text), nil
}

func newReadError(sourceName string, cause error) error {
	if pathErr, ok := errors.AsType[*os.PathError](cause); ok {
		cause = pathErr.Err // The message names the path already.
	}
	return apperror.CodeInvalid.Errorf("cannot read %s: %v", "无法读取 %s：%v", sourceName, cause)
}

// readTextArgument joins args with spaces, or reads standard input if args is a single "-".
func (a *app) readTextArgument(args []string) (string, error) {
	if len(args) != 1 || args[0] != "-" {
		return strings.Join(args, " "), nil
	}
	text, err := readText(a.stdin, "stdin")
	return strings.TrimRight(text, "\r\n"), err
}

// resolvePath makes path absolute relative to baseDirectory, because the engine has a different working
// directory. It expands a leading "~", which a shell does not do after "=" or inside a file.
func resolvePath(baseDirectory, path string) (string, error) {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		homeDirectory, err := os.UserHomeDir()
		return filepath.Join(homeDirectory, path[1:]), err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(baseDirectory, path)
	}
	return filepath.Abs(path)
}

func parseID(text string) (int64, error) {
	id, err := strconv.ParseInt(strings.TrimPrefix(text, "#"), 10, 64)
	if err != nil {
		return 0, apperror.CodeInvalid.Errorf("%q is not an ID: give the number that the list shows",
			"%q 不是编号：请使用列表中显示的数字", textutil.Truncate(text, maxQuotedValueLength))
	}
	return id, nil
}

// parseMinutes parses a Go duration of whole minutes, with an optional leading number of days, as in "1d2h".
func parseMinutes(text string) (int, error) {
	dayText, durationText, hasDays := strings.Cut(strings.ToLower(text), "d")
	if !hasDays {
		dayText, durationText = "0", dayText
	} else if durationText == "" {
		durationText = "0"
	}
	dayCount, dayErr := strconv.ParseUint(dayText, 10, 16)
	duration, durationErr := time.ParseDuration(durationText)
	isWholeMinutes := duration >= 0 && duration%time.Minute == 0
	if dayErr != nil || durationErr != nil || !isWholeMinutes {
		return 0, newUsageError("give whole minutes with a unit, such as 45m, 2h30m or 7d", "请给出带单位的整分钟数，例如 45m、2h30m 或 7d")
	}
	return int(dayCount)*minutesPerDay + int(duration/time.Minute), nil
}
