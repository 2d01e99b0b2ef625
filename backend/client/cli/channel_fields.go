package cli

import (
	"slices"
	"strings"

	"systole/backend/api/channelapi"
	"systole/backend/base/apperror"
)

// parseChannelField parses text as FIELD=VALUE. ok is true only if FIELD belongs to kind, because a bare
// value such as a URL can also contain "=". If ok is false, value is all of text.
func parseChannelField(kind channelapi.ChannelKind, text string) (field channelapi.ChannelField, value string, ok bool) {
	key, value, hasSeparator := strings.Cut(text, "=")
	fieldIndex := slices.IndexFunc(kind.Fields, func(candidate channelapi.ChannelField) bool {
		return strings.EqualFold(candidate.Key, strings.TrimSpace(key))
	})
	if !hasSeparator || fieldIndex < 0 {
		return field, text, false
	}
	return kind.Fields[fieldIndex], value, true
}

// parseChannelFields parses FIELD=VALUE arguments. Its errors never repeat an argument, because an
// unexpected one is likely to be a secret.
func parseChannelFields(kind channelapi.ChannelKind, args []string) (map[string]string, error) {
	values := map[string]string{}
	for _, arg := range args {
		field, value, ok := parseChannelField(kind, arg)
		if !ok {
			return nil, apperror.CodeInvalid.Errorf("give FIELD=VALUE for a field that `systole channels kinds` lists for %s; secrets go to the prompt or standard input",
				"请按“字段=值”填写 `systole channels kinds` 中 %s 的字段；密钥请在提示符下输入或通过标准输入传入", kind.Kind)
		}
		if field.Secret && value != "" {
			return nil, apperror.CodeInvalid.Errorf("%s is a secret, so it is never an argument, which other programs can see: type it at the prompt or pipe it in",
				"%s 是密钥，不能作为参数（其他程序能看到参数）：请在提示符下输入或通过管道传入", field.Key)
		}
		values[field.Key] = value
	}
	return values, nil
}

// readChannelSecrets reads the secret fields of kind from prompts or standard input, and adds them to values.
func (a *app) readChannelSecrets(kind channelapi.ChannelKind, values map[string]string) error {
	secretFields := slices.DeleteFunc(slices.Clone(kind.Fields), func(field channelapi.ChannelField) bool { return !field.Secret })
	descriptor, isTerminal := findTerminalDescriptor(a.stdin)
	if !isTerminal {
		return a.readPipedSecrets(kind, secretFields, values)
	}
	for _, field := range secretFields {
		prompt := a.locale.Language.Sprintf(field.Label+": ", field.LabelZh+"：")
		if !field.Required {
			prompt = a.locale.Language.Sprintf(field.Label+" (Enter skips): ", field.LabelZh+"（回车跳过）：")
		}
		secret, err := a.promptWithoutEcho(descriptor, prompt)
		if err != nil {
			return err
		}
		if strings.TrimSpace(secret) != "" {
			values[field.Key] = secret
		}
	}
	return nil
}

// readPipedSecrets reads one secret per line of standard input into values. A line is FIELD=VALUE, or
// a bare value for the first of remainingFields.
func (a *app) readPipedSecrets(kind channelapi.ChannelKind, remainingFields []channelapi.ChannelField, values map[string]string) error {
	text, err := readText(a.stdin, "stdin")
	if err != nil {
		return err
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		field, value, hasFieldName := parseChannelField(kind, line)
		if !hasFieldName {
			if len(remainingFields) == 0 {
				return apperror.CodeInvalid.Errorf("standard input has more lines than %s has secrets", "标准输入的行数多于 %s 的密钥个数", kind.Kind)
			}
			field = remainingFields[0]
		}
		values[field.Key] = value
		remainingFields = slices.DeleteFunc(remainingFields, func(remaining channelapi.ChannelField) bool { return remaining.Key == field.Key })
	}
	return nil
}
