package notes

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
	"systole/backend/platform/workspace"
)

// JSONMember is a value in a JSON document. Path lists the keys from the root object.
type JSONMember struct {
	Path  []string
	Value any
}

// ReadJSONObject reads the workspace file name and parses it with ParseJSONObject.
func (f *Files) ReadJSONObject(name string) (gjson.Result, error) {
	file, err := f.ReadFile(name)
	if err != nil {
		return gjson.Result{}, err
	}
	return ParseJSONObject(file)
}

// ParseJSONObject parses a JSON object that may have comments and trailing commas. A missing or
// blank file is an empty object.
func ParseJSONObject(file workspace.File) (gjson.Result, error) {
	text := getJSONText(file)
	if !gjson.Valid(text) {
		standardJSON, err := hujson.Standardize([]byte(text + "\n"))
		if err != nil {
			detail := textutil.Truncate(strings.TrimPrefix(err.Error(), "hujson: "), 120)
			return gjson.Result{}, apperror.CodeInvalid.Errorf("%s is not valid JSON and was left as it is: %v",
				"%s 不是有效的 JSON，文件未作改动：%v", file.Path, detail)
		}
		text = string(standardJSON)
	}
	object := gjson.Parse(text)
	if !object.IsObject() {
		return object, apperror.CodeInvalid.Errorf("%s must hold a JSON object, and was left as it is",
			"%s 的内容必须是 JSON 对象，文件未作改动", file.Path)
	}
	return object, nil
}

// getJSONText returns the text of file, or "{}" if it is blank.
func getJSONText(file workspace.File) string {
	if strings.TrimSpace(file.Text) == "" {
		return "{}"
	}
	return file.Text
}

// SetJSONMembers returns the text of file with members set. It preserves the other keys, their
// order and the comments.
func SetJSONMembers(file workspace.File, members []JSONMember) (string, error) {
	if _, err := ParseJSONObject(file); err != nil {
		return "", err
	}
	document, err := hujson.Parse([]byte(strings.TrimSpace(getJSONText(file)) + "\n"))
	if err != nil {
		return "", fmt.Errorf("%s: %w", file.Path, err)
	}
	for _, member := range members {
		if err := setJSONMember(&document, member); err != nil {
			return "", fmt.Errorf("%s: %w", file.Path, err)
		}
	}
	if !document.IsStandard() {
		return string(document.Pack()), nil
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, document.Pack(), "", "  ")
	return indented.String(), err
}

// setJSONMember creates the parent objects of member.Path, replacing any parent that is not an object.
func setJSONMember(document *hujson.Value, member JSONMember) error {
	pointerEscaper := strings.NewReplacer("~", "~0", "/", "~1")
	pointer := ""
	for i, key := range member.Path {
		pointer += "/" + pointerEscaper.Replace(key)
		value := member.Value
		if isParent := i < len(member.Path)-1; isParent {
			if existing := document.Find(pointer); existing != nil && existing.Value.Kind() == '{' {
				continue
			}
			value = struct{}{}
		}
		patch, err := json.Marshal([]any{map[string]any{"op": "add", "path": pointer, "value": value}})
		if err != nil {
			return err
		}
		if err := document.Patch(patch); err != nil {
			return err
		}
	}
	return nil
}
