package checklistfile

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"systole/backend/base/textmatch"
)

// commandEffect is ordered: a script has the greatest effect of its parts.
type commandEffect int

const (
	effectReadOnly commandEffect = iota
	effectUnknown
	effectMutating
)

// maxScriptBytes bounds the recursion depth of the shell parser.
const maxScriptBytes = 16 << 10

// Space-separated word lists.
const (
	// readOnlyPrograms have no argument that changes state.
	readOnlyPrograms = "[ basename cat cd cmp column cut df diff dig dirname du echo egrep false free grep head host id iostat jq ls lsblk lscpu lsof " +
		"md5sum netstat nproc nslookup pgrep pidof ping printf ps pwd readlink realpath sha256sum stat sw_vers tac tail tasklist test tr true " +
		"uname uptime vm_stat vmstat w wc which who whoami"
	mutatingPrograms = "chmod chown cp dd del kill killall ln mkdir mv pkill poweroff reboot remove-item restart-service rm rmdir robocopy rsync scp " +
		"shutdown start-service stop-process stop-service taskkill tee touch truncate"
	// wrapperPrograms run their arguments as another command.
	wrapperPrograms     = "bash doas env nice nohup sh ssh sudo time timeout xargs zsh"
	mutatingSubcommands = "add apply checkout clean commit create delete deploy destroy disable down enable install kill merge prune publish pull purge " +
		"push rebase reboot reload remove reset restart restore rm rmi scale send start stop uninstall up upgrade"
	// valueOptions take a value that precedes the subcommand.
	valueOptions = "-C -n --namespace --context"
)

// programPolicy describes a program that is read-only with some arguments only.
type programPolicy struct {
	// subcommands lists the read-only subcommands, separated by commas. If it is empty, the program has no subcommands.
	subcommands string
	// writeOptions change state, and unsafeOptions can run another program. A long option matches as a prefix.
	writeOptions, unsafeOptions string
}

var programPolicies = map[string]programPolicy{
	"curl": {
		writeOptions:  "-X -d -F -T -o -O -c -D --request --data --json --form --upload --output --remote-name --cookie-jar --dump-header",
		unsafeOptions: "-K -Q --config --quote --trace --stderr --libcurl --etag-save --hsts --alt-svc --expand",
	},
	"docker":     {subcommands: "ps,logs,inspect,images,info,stats,top,version,system df,compose ps,compose logs,container ls"},
	"find":       {writeOptions: "-delete -fprint -fprint0 -fprintf -fls", unsafeOptions: "-exec -execdir -ok -okdir"},
	"gh":         {subcommands: "status,pr list,pr view,pr status,pr checks,issue list,issue view,run list,run view,release list", unsafeOptions: "-w --web"},
	"git":        {subcommands: "status,log,diff,show,rev-parse,rev-list,ls-files,describe,shortlog,blame,stash list", writeOptions: "--output", unsafeOptions: "-c --config-env --exec-path --ext-diff"},
	"journalctl": {writeOptions: "--vacuum --rotate --flush --sync --relinquish --smart-relinquish --setup-keys --update-catalog --cursor-file"},
	"kubectl":    {subcommands: "get,describe,logs,top,version,rollout status", unsafeOptions: "--kubeconfig"},
	"launchctl":  {subcommands: "list,print"},
	"pm2":        {subcommands: "list,ls,status,jlist,describe,show"},
	"rg":         {unsafeOptions: "--pre --hostname-bin"},
	"sort":       {writeOptions: "-o --output", unsafeOptions: "--compress-program"},
	"ss":         {writeOptions: "-K -D --kill --diag"},
	"systemctl":  {subcommands: "status,is-active,is-failed,is-enabled,list-units,list-timers,show"},
	"zpool":      {subcommands: "status,list,iostat", unsafeOptions: "-c"},
}

// IsReadOnlyCommand reports whether every part of a shell script is known to change nothing.
// It returns false for an unknown program, output redirection to a file, and a syntax error.
func IsReadOnlyCommand(command string) bool { return classifyCommand(command) == effectReadOnly }

func classifyCommand(command string) commandEffect {
	if len(command) > maxScriptBytes {
		return effectMutating
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(strings.TrimPrefix(command, "$ ")), "")
	if err != nil || len(script.Stmts) == 0 {
		return effectUnknown
	}
	effect := effectReadOnly
	syntax.Walk(script, func(element syntax.Node) bool {
		effect = max(effect, classifySyntaxNode(element))
		return true
	})
	return effect
}

func classifySyntaxNode(element syntax.Node) commandEffect {
	switch element := element.(type) {
	case *syntax.Redirect:
		target, _ := readLiteral(element.Word.Parts, false)
		isDescriptor := element.Op == syntax.DplOut && containsWord("1 2 -", target)
		if strings.Contains(element.Op.String(), ">") && !isDescriptor && target != "/dev/null" {
			return effectMutating
		}
	case *syntax.CallExpr:
		return classifyCall(element)
	case *syntax.Assign, *syntax.FuncDecl, *syntax.DeclClause, *syntax.ForClause, *syntax.LetClause, *syntax.ArithmCmd, *syntax.ArithmExp:
		// A variable such as PATH, or a function, can replace a read-only program.
		return effectUnknown
	}
	return effectReadOnly
}

func classifyCall(call *syntax.CallExpr) commandEffect {
	var words []string
	hasExpansion := false
	for _, argument := range call.Args {
		word, isLiteral := readLiteral(argument.Parts, false)
		words = append(words, word)
		hasExpansion = hasExpansion || !isLiteral
	}
	if len(words) == 0 {
		return effectUnknown
	}
	if containsWord(readOnlyPrograms, words[0]) && !slices.Equal(words[:min(2, len(words))], []string{"printf", "-v"}) {
		return effectReadOnly
	}
	effect := classifyInvocation(words[0], words[1:])
	if hasExpansion {
		// An expansion can produce any option.
		return max(effect, effectUnknown)
	}
	return effect
}

func classifyInvocation(program string, arguments []string) commandEffect {
	name := strings.ToLower(path.Base(program))
	isMutatingWord := func(word string) bool {
		return containsWord(mutatingPrograms, word) || containsWord(mutatingSubcommands, word)
	}
	isWrapper := containsWord(wrapperPrograms, name) || name == "find" && hasOption(arguments, programPolicies[name].unsafeOptions)
	wrapsMutation := isWrapper && slices.ContainsFunc(strings.Fields(strings.Join(arguments, " ")), isMutatingWord)
	editsInPlace := name == "sed" && hasOption(arguments, "-i --in-place")
	if containsWord(mutatingPrograms, name) || wrapsMutation || editsInPlace {
		return effectMutating
	}
	var operands []string
	for i, argument := range arguments {
		isOptionValue := i > 0 && containsWord(valueOptions, arguments[i-1])
		if !strings.HasPrefix(argument, "-") && !isOptionValue {
			operands = append(operands, argument)
		}
	}
	policy, isKnown := programPolicies[program]
	isSubcommand := func(subcommand string) bool {
		return strings.HasPrefix(strings.Join(operands, " ")+" ", subcommand+" ")
	}
	hasReadOnlyForm := isKnown && (policy.subcommands == "" || slices.ContainsFunc(strings.Split(policy.subcommands, ","), isSubcommand))
	switch {
	case hasOption(arguments, policy.writeOptions):
		return effectMutating
	case hasReadOnlyForm && !hasOption(arguments, policy.unsafeOptions):
		return effectReadOnly
	case !hasReadOnlyForm && slices.ContainsFunc(operands[:min(2, len(operands))], isMutatingWord):
		return effectMutating
	default:
		return effectUnknown
	}
}

// hasOption also finds a short option in a group such as "-sSo". It ignores "-o /dev/null" and "-X GET".
func hasOption(arguments []string, options string) bool {
	for i, argument := range arguments {
		hasHarmlessValue := i+1 < len(arguments) && containsWord("/dev/null GET HEAD", arguments[i+1])
		name, _, _ := strings.Cut(argument, "=")
		for option := range strings.FieldsSeq(options) {
			isShortGroup := len(option) == 2 && strings.HasPrefix(argument, "-") && !strings.HasPrefix(argument, "--")
			isAbbreviation := len(name) > len("--") && strings.HasPrefix(name, "--") && strings.HasPrefix(option, name)
			matchesName := isAbbreviation || strings.HasPrefix(argument, option)
			isPresent := matchesName || isShortGroup && strings.Contains(argument, option[1:])
			isHarmless := hasHarmlessValue && containsWord("-o -X --output --request", option) && strings.HasSuffix(argument, option[1:])
			if isPresent && !isHarmless {
				return true
			}
		}
	}
	return false
}

// expandsToOptionPattern matches a glob or brace expansion that can produce a word starting with "-".
var expandsToOptionPattern = textmatch.CompileLazily(`^(?:-.*)?(?:[*?\[]|\{.*(?:,|\.\.))`)

// readLiteral returns the text of a word without quotes. isLiteral is false if the word has an expansion.
func readLiteral(parts []syntax.WordPart, isQuoted bool) (text string, isLiteral bool) {
	isLiteral = true
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text += strings.ReplaceAll(part.Value, `\`, "")
			isLiteral = isLiteral && (isQuoted || !expandsToOptionPattern().MatchString(part.Value))
		case *syntax.SglQuoted:
			text += part.Value
			isLiteral = isLiteral && !part.Dollar
		case *syntax.DblQuoted:
			inner, isInnerLiteral := readLiteral(part.Parts, true)
			text += inner
			isLiteral = isLiteral && isInnerLiteral
		default:
			text += "$"
			isLiteral = false
		}
	}
	return text, isLiteral
}

func containsWord(list, word string) bool {
	return !strings.Contains(word, " ") && strings.Contains(" "+list+" ", " "+word+" ")
}
