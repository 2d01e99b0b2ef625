package openclaw

import (
	"encoding/json"
	"errors"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"systole/backend/base/apperror"
	"systole/backend/platform/workspace"
)

const (
	maxFileBytes    = 1 << 20
	maxFileCount    = 100
	maxNestingDepth = 64
	includeKey      = "$include"
)

func readTextFile(path string) (string, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return "", apperror.CodeInvalid.Errorf("%s is not a file", "%s 不是文件", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", apperror.CodeInvalid.Errorf("cannot read %s: %v", "无法读取 %s：%v", path, workspace.UnwrapPathError(err))
	}
	defer file.Close()
	content, err := workspace.ReadFrom(file, path, maxFileBytes)
	return content.Text, err
}

// decodeConfigFile decodes the JSON5 file at path, with the files that it includes, into target.
func decodeConfigFile(path string, target any) error {
	value, err := new(includeResolver).loadFile(path, nil, 0)
	if err != nil {
		return err
	}
	if _, isObject := value.(map[string]any); !isObject {
		return apperror.CodeInvalid.Errorf("%s must contain an object, in braces", "%s 的内容必须是花括号括起的对象", path)
	}
	encoded, _ := json.Marshal(value) // includeResolver returns only values that JSON can represent.
	err = json.Unmarshal(encoded, target)
	typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	keyPath := findKeyPathBefore(string(encoded), int(typeErr.Offset))
	typeName, _, _ := strings.Cut(typeErr.Value, " ") // For a number, Value also contains the digits.
	cause := apperror.CodeInvalid.Errorf("%s cannot be of the type %s", "%s 的类型不能是 %s", keyPath, typeName)
	return configKeyError{keyPath, cause}.addLocation(path)
}

// includeResolver expands $include: it merges the named files in order, and then the sibling keys.
// In its methods, includeStack lists the files being loaded, outermost first.
type includeResolver struct{ fileCount int }

func (r *includeResolver) loadFile(path string, includeStack []string, depth int) (any, error) {
	r.fileCount++
	if slices.Contains(includeStack, path) || r.fileCount > maxFileCount {
		return nil, apperror.CodeInvalid.Errorf("%s includes itself, or exceeds the limit of %d included files",
			"%s 包含了自身，或超过了 %d 个被包含文件的上限", path, maxFileCount)
	}
	text, err := readTextFile(path)
	if err != nil {
		return nil, err
	}
	value, err := parseJSON5(text, path)
	if err != nil {
		return nil, err
	}
	return r.resolveValue(value, append(slices.Clip(includeStack), path), depth)
}

// resolveValue expands the includes in value, and replaces NaN and infinities with nil.
func (r *includeResolver) resolveValue(value any, includeStack []string, depth int) (any, error) {
	if depth > maxNestingDepth {
		return nil, apperror.CodeInvalid.Errorf("%s exceeds the nesting limit of %d levels", "%s 的嵌套超过 %d 层的上限",
			includeStack[len(includeStack)-1], maxNestingDepth)
	}
	switch value := value.(type) {
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return nil, nil
		}
	case []any:
		for i, element := range value {
			resolved, err := r.resolveValue(element, includeStack, depth+1)
			if err != nil {
				return nil, err
			}
			value[i] = resolved
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			resolved, err := r.resolveValue(value[key], includeStack, depth+1)
			if err != nil {
				return nil, err
			}
			value[key] = resolved
		}
		if value[includeKey] != nil {
			return r.mergeIncludes(value, includeStack, depth)
		}
	}
	return value, nil
}

func (r *includeResolver) mergeIncludes(object map[string]any, includeStack []string, depth int) (any, error) {
	currentPath := includeStack[len(includeStack)-1]
	includes, isList := object[includeKey].([]any)
	if !isList {
		includes = []any{object[includeKey]}
	}
	var merged any
	for _, include := range includes {
		path, ok := include.(string)
		if !ok {
			return nil, apperror.CodeInvalid.Errorf("%s: $include must name a file or a list of files", "%s：$include 必须是文件名或文件名列表", currentPath)
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(currentPath), path)
		}
		value, err := r.loadFile(path, includeStack, depth)
		if err != nil {
			return nil, err
		}
		merged = mergeValues(merged, value)
	}
	delete(object, includeKey)
	if len(object) == 0 {
		return merged, nil
	}
	return mergeValues(merged, object), nil
}

// mergeValues concatenates two lists and merges two objects recursively. Otherwise it returns override.
func mergeValues(base, override any) any {
	switch base := base.(type) {
	case []any:
		if elements, ok := override.([]any); ok {
			return append(base, elements...)
		}
	case map[string]any:
		if fields, ok := override.(map[string]any); ok {
			for key, value := range fields {
				base[key] = mergeValues(base[key], value)
			}
			return base
		}
	}
	return override
}
