package checklistfile

import (
	"path"
	"strings"
	"unicode"

	"systole/backend/base/textmatch"
)

const (
	homeExpression = `(?:\$HOME|\$\{HOME\}|%USERPROFILE%)[/\\]`
	dateExpression = `\{\{?(?:date|today|YYYY-MM-DD)\}\}?|<(?:date|today|YYYY-MM-DD)>`

	fileExtensions phraseSet = "md|markdown|txt|log|json|jsonl|ndjson|yaml|yml|toml|ini|conf|cfg|csv|tsv|xml|html|ics|org|rst|tex|sql|db|sqlite|" +
		"tar|gz|tgz|zip|xz|zst|bak|dump|pdf|xlsx|docx|pid|lock|out|err|" + scriptExtensions
	nonFileNames phraseSet = "node.js|next.js|vue.js|w/"
)

var (
	// The first segment of a path is ASCII or Chinese but not both, because Chinese has no space before a name.
	pathPattern = textmatch.CompileLazily(`(?:[A-Za-z]:\\|~?/|` + homeExpression + `|\.{1,2}/)?\.?(?:[\w-]|` + dateExpression + `)+` +
		`(?:(?:[./\\]|/\.)(?:[\w*-]|` + dateExpression + `)+|/[\p{Han}\w-]+[./][\w-]+)*/?`)
	chinesePathPattern    = textmatch.CompileLazily(`^[\p{Han}\w/-]*\p{Han}[\p{Han}\w/-]*(?:\.[a-z]{2,5}|/)`)
	mixedScriptPattern    = textmatch.CompileLazily(`^\p{Han}+[A-Za-z]`)
	homePattern           = textmatch.CompileLazily(`^` + homeExpression)
	rootedPathPattern     = textmatch.CompileLazily(`^(?:` + homeExpression + `|(?:~|\.\.?)/|/.*/)|:\\`)
	quotedNamePattern     = textmatch.CompileLazily(`(?:["“「《]|\B')((?:[^\s"“”「」《》']+ ){1,4}[^\s"“”「」《》']+)["”」》']`)
	rotationSuffixPattern = textmatch.CompileLazily(`(?:\.\d{1,3}|[.-]\d{4}-?\d\d-?\d\d|\.old)$`)
)

// replacePaths substitutes the placeholder for each path, so that "error.log" does not match "error".
func replacePaths(text string) string {
	if len(text) > maxCadenceBytes {
		return text
	}
	for _, file := range findPaths(text) {
		text = strings.Replace(text, file, placeholder, 1)
	}
	return text
}

// cutQuotedPaths extracts names such as "My Notes.md". A quoted error message that ends in a name stays in rest.
func cutQuotedPaths(text string) (files []string, rest string) {
	if !strings.ContainsAny(text, `"'“「《`) {
		return nil, text
	}
	rest = quotedNamePattern().ReplaceAllStringFunc(text, func(quoted string) string {
		match := quotedNamePattern().FindStringSubmatch(quoted)
		if match == nil || !isFileName(match[1]) {
			return quoted
		}
		prefix := normalizeText(match[1][:strings.LastIndex(match[1], " ")])
		if terms.FailureWords.occursIn(prefix) || terms.ErrorMessageWords.occursIn(prefix) {
			return quoted
		}
		files = append(files, match[1])
		return " "
	})
	return files, rest
}

// findPaths returns the paths written without backticks. "and/or" and "example.com" are not paths.
func findPaths(text string) []string {
	files, text := cutQuotedPaths(text)
	isDelimiter := func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(`,;()[]"，。；：、（）“”「」《》`, r)
	}
	for word := range strings.FieldsFuncSeq(text, isDelimiter) {
		if !strings.ContainsAny(word, `./\`) || strings.Contains(word, "@") {
			continue
		}
		word = strings.ReplaceAll(word, "**", "")
		if name := chinesePathPattern().FindString(word); isFileName(name) && !isInstruction(name) && !mixedScriptPattern().MatchString(name) {
			files = append(files, name)
			continue
		}
		for _, span := range pathPattern().FindAllStringIndex(word, -1) {
			name := word[span[0]:span[1]]
			continuesWord := name[0] == '/' && span[0] > 0 && word[span[0]-1] <= unicode.MaxASCII
			if isFileName(name) && !continuesWord {
				files = append(files, name)
			}
		}
	}
	return files
}

func isFileName(name string) bool {
	isOnlyExtension := strings.LastIndex(name, ".") == 0 && !strings.Contains(name, "/")
	if isOnlyExtension || !strings.ContainsFunc(name, unicode.IsLetter) || nonFileNames.matchesExactly(normalizeText(name)) {
		return false
	}
	isDirectory := strings.HasSuffix(name, "/") && len(name) > 2
	extension := normalizeText(path.Ext(rotationSuffixPattern().ReplaceAllString(name, "")))
	return isDirectory || fileExtensions.matchesExactly(extension) || rootedPathPattern().MatchString(name)
}
