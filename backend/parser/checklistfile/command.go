package checklistfile

import (
	"path"
	"slices"
	"strings"

	"systole/backend/base/textmatch"
)

const (
	knownPrograms phraseSet = "git|gh|curl|wget|python|python3|node|npm|npx|pnpm|yarn|bun|deno|uv|pip|go|cargo|make|bash|sh|zsh|pwsh|powershell|" +
		"docker|kubectl|systemctl|journalctl|launchctl|pm2|ssh|rsync|robocopy|ls|cat|tail|head|grep|rg|find|df|du|free|uptime|ps|pgrep|top|ping|dig|nc|cd|" +
		"test|sudo|brew|apt|psql|mysql|sqlite3|redis-cli|aws|gcloud|az|openclaw|systole|crontab|nvidia-smi|jq|wc|rm|mv|cp|echo|date|zpool|zfs|smartctl|" +
		"himalaya|restic|borg|rclone|podman|helm|tailscale"
	argumentlessPrograms phraseSet = "uptime|df|nvidia-smi"
	scriptExtensions     phraseSet = "sh|py|js|ts|ps1|bat|rb"
	shellLanguages       phraseSet = "bash|sh|shell|zsh|fish|console|powershell|pwsh|ps1|cmd|bat"
	programmingLanguages phraseSet = "python|py|js|javascript|sql|ruby|http"
)

var (
	optionPattern     = textmatch.CompileLazily(`^[\w./~-]+(?: \S+)* --?[a-zA-Z]`)
	invocationPattern = textmatch.CompileLazily(`^[a-z][a-z0-9_-]*(?: \S+)*$`)
	toolNamePattern   = textmatch.CompileLazily(`_|(?:ctl|stat|check|cli)$`)
)

// hasCommandSyntax matches a known program, a script, a pipeline, or a word followed by options.
func hasCommandSyntax(code string) bool {
	program, arguments, _ := strings.Cut(strings.TrimPrefix(code, "$ "), " ")
	isLocal := strings.HasPrefix(program, "./")
	if arguments == "" {
		isLocalScript := isLocal && path.Ext(program) == ".sh" || strings.HasPrefix(program, "./bin/")
		return isLocalScript || argumentlessPrograms.matchesExactly(program)
	}
	isKnown := knownPrograms.matchesExactly(program) && trimPunctuation(program) == program
	isProgram := isKnown || isLocal || scriptExtensions.matchesExactly(path.Ext(program))
	isCompound := strings.Contains(code, " | ") || strings.Contains(code, " && ")
	return isProgram || isCompound || optionPattern().MatchString(code)
}

// isCommandSpan also uses the sentence: "check `zpool status`" is a command, "check `status` in a.json" is not.
func isCommandSpan(code, before, after string) bool {
	hasArguments, extension := strings.Contains(code, " "), path.Ext(code)
	isDataFile := isFileName(code) && extension != "" && !scriptExtensions.matchesExactly(extension)
	isRunnable := hasArguments || !isDataFile
	if isRunnable && terms.RunWords.matchesSuffix(before) || hasCommandSyntax(code) {
		return true
	}
	if isFileName(code) || !invocationPattern().MatchString(code) {
		return false
	}
	isInvocation := hasArguments || toolNamePattern().MatchString(code)
	isChecked := terms.CommandIntroducers.matchesSuffix(before)
	if terms.OutputSuffixes.matchesPrefix(after) || terms.OutputPrefixes.matchesSuffix(before) {
		return isInvocation || isChecked
	}
	isIdentifier := terms.IdentifierSuffixes.matchesPrefix(after) || len(findPaths(after)) > 0
	return isChecked && isInvocation && !isIdentifier
}

func isShellBlock(n *node) bool {
	if n.language != "" {
		return shellLanguages.matchesExactly(n.language)
	}
	firstLine, _, _ := strings.Cut(extractScript(n), "\n")
	return hasCommandSyntax(firstLine)
}

// extractScript removes a block's leading comments. If lines have a "$ " prompt, the others are output and are removed too.
func extractScript(n *node) string {
	const prompt = "$ "
	lines := strings.Split(n.raw, "\n")
	for len(lines) > 0 && (isBlank(lines[0]) || strings.HasPrefix(lines[0], "#")) {
		lines = lines[1:]
	}
	if len(lines) > 0 && strings.HasPrefix(lines[0], prompt) {
		lines = slices.DeleteFunc(lines, func(line string) bool { return !strings.HasPrefix(line, prompt) })
		for i := range lines {
			lines[i] = lines[i][len(prompt):]
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
