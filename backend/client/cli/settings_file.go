package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/tailscale/hujson"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/locale"
	"systole/backend/base/redact"
	"systole/backend/base/textutil"
)

const maxParseErrorLength = 200

// readSettingsFile reads a JSON object that may contain comments and trailing commas.
func readSettingsFile(path string) (heartbeat.Patch, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, newReadError(path, err)
	}
	defer file.Close()
	text, err := readText(file, path)
	if err != nil {
		return nil, err
	}
	patch, err := parseSettings(text)
	if err != nil {
		return nil, apperror.CodeInvalid.Errorf("%s is not a JSON object of settings: %v", "%s 不是由设置项组成的 JSON 对象：%v", path, sanitizeParseError(err))
	}
	return patch, nil
}

// sanitizeParseError masks and truncates the message of err, which can quote the content of the file.
func sanitizeParseError(err error) error {
	formatMessage := func(lang locale.Language) string {
		return textutil.Truncate(redact.MaskSecrets(lang.FormatError(err)), maxParseErrorLength)
	}
	return newUsageError(formatMessage(locale.English), formatMessage(locale.Chinese))
}

func parseSettings(text string) (patch heartbeat.Patch, err error) {
	if strings.TrimSpace(text) == "" {
		return nil, newUsageError("it is empty", "文件为空")
	}
	document, err := hujson.Parse([]byte(text + "\n")) // hujson requires a newline after a final line comment.
	if err != nil {
		return nil, localizeSyntaxError(err)
	}
	if document.Value.Kind() != '{' {
		return nil, newUsageError("it must start with {", "内容必须以 { 开头")
	}
	if err := rejectDuplicateKeys(document, "", map[string]bool{}); err != nil {
		return nil, err
	}
	document.Standardize()
	err = json.Unmarshal(document.Pack(), &patch)
	return patch, err
}

// localizeSyntaxError keeps hujson's English message. The Chinese message gives the position of the error.
func localizeSyntaxError(err error) error {
	message := strings.TrimPrefix(err.Error(), "hujson: ")
	var line, column int
	if _, scanErr := fmt.Sscanf(message, "line %d, column %d:", &line, &column); scanErr != nil {
		return newUsageError(message, message)
	}
	return newUsageError(message, fmt.Sprintf("第 %d 行第 %d 列有语法错误", line, column))
}

// rejectDuplicateKeys returns an error if object sets a key twice, because a JSON decoder would silently
// keep one value. Keys are compared case-insensitively, and a member of a group as "group.member".
func rejectDuplicateKeys(object hujson.Value, keyPrefix string, seenKeys map[string]bool) error {
	for _, member := range object.Value.(*hujson.Object).Members {
		name := member.Name.Value.(hujson.Literal).String()
		key := keyPrefix + strings.ToLower(strings.TrimSpace(name))
		if seenKeys[key] {
			return newUsageError(key+" is given twice", key+" 出现了两次")
		}
		seenKeys[key] = true
		isGroup := keyPrefix == "" && member.Value.Value.Kind() == '{'
		if !isGroup {
			continue
		}
		if err := rejectDuplicateKeys(member.Value, key+".", seenKeys); err != nil {
			return err
		}
	}
	return nil
}
