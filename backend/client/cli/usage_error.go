package cli

import (
	"errors"
	"regexp"

	"github.com/spf13/cobra"

	"systole/backend/base/apperror"
	"systole/backend/base/locale"
	"systole/backend/base/redact"
)

// usageError is a bilingual error about a command's arguments or flags. It is not an apperror.Error,
// so that executeCommand treats it like cobra's own errors and adds a pointer to --help.
type usageError struct{ english, chinese string }

func newUsageError(english, chinese string) error { return &usageError{english, chinese} }

func (e *usageError) Error() string { return e.english }

// Localize implements locale.LocalizedError.
func (e *usageError) Localize(lang locale.Language) string { return lang.Sprintf(e.english, e.chinese) }

// cobraErrorTranslations are applied in order. They match text because cobra and pflag have only
// English messages, and most of their errors have no type.
var cobraErrorTranslations = []struct{ pattern, chinese string }{
	{`^unknown command (".*") for "(.*)"`, "`$2` 没有 $1 这个子命令或参数"},
	{`Did you mean this\?`, "你是不是要输入："},
	{`^invalid argument (".*") for "(.*?)" flag: `, "选项 $2 的值 $1 无效："},
	{`^invalid argument (".*") for "(.*)"`, "`$2` 不接受参数 $1"},
	{`^requires at least (\d+) arg\(s\), only received (\d+)`, "至少需要 $1 个参数，实际给出 $2 个"},
	{`^accepts at most (\d+) arg\(s\), received (\d+)`, "最多接受 $1 个参数，实际给出 $2 个"},
	{`^accepts (\d+) arg\(s\), received (\d+)`, "需要 $1 个参数，实际给出 $2 个"},
	{`^at least one of the flags in the group \[(.*)\] is required`, "至少需要给出以下选项之一：$1"},
	{`^if any flags in the group \[.*\] are set none of the others can be; \[(.*)\] were all set`, "以下选项不能同时使用：$1"},
	{`^unknown flag: `, "未知选项："},
	{`^unknown shorthand flag: (.*) in (.*)`, "$2 中有未知的短选项 $1"},
	{`^flag needs an argument: (.*) in (.*)`, "$2 中的选项 $1 需要一个值"},
	{`^flag needs an argument: (.*)`, "选项 $1 需要一个值"},
	{`^bad flag syntax: `, "选项格式有误："},
	{`(strconv\.ParseInt: parsing .*: invalid syntax|must be an integer)$`, "请给出整数"},
	{`strconv\.ParseInt: parsing .*: value out of range$`, "数值超出范围"},
	{`(strconv\.ParseBool: parsing .*: invalid syntax|must be true or false)$`, "请给出 true 或 false"},
}

// localizeUsageError returns the message of err, an argument or flag error, in both languages.
// Secrets are masked, because an unexpected argument may be a key.
func localizeUsageError(err error) error {
	chinese := redact.MaskSecrets(locale.Chinese.FormatError(err))
	for _, translation := range cobraErrorTranslations {
		chinese = regexp.MustCompile(translation.pattern).ReplaceAllString(chinese, translation.chinese)
	}
	return newUsageError(redact.MaskSecrets(err.Error()), chinese)
}

// convertUsageError returns err as an invalid-input error that refers to the help of commandPath.
func convertUsageError(err error, commandPath string) *apperror.Error {
	return apperror.CodeInvalid.Errorf("%v\nSee `%s --help`.", "%v\n请参阅 `%s --help`。", localizeUsageError(err), commandPath)
}

// wrapRunErrors makes cmd and its subcommands return only an *apperror.Error or an exitCodeError
// from their handlers. Any other error is then known to be a usage error.
func wrapRunErrors(cmd *cobra.Command) {
	for _, subcommand := range cmd.Commands() {
		wrapRunErrors(subcommand)
	}
	handler := cmd.RunE
	if handler == nil {
		if cmd.HasParent() && cmd.Run == nil {
			requireSubcommand(cmd)
		}
		return
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := handler(cmd, args)
		if _, isExitCode := errors.AsType[exitCodeError](err); isExitCode || err == nil {
			return err
		}
		return apperror.From(err)
	}
}

// requireSubcommand makes a missing or misspelled subcommand of cmd a usage error. By default, cobra
// prints the help and exits with code 0.
func requireSubcommand(cmd *cobra.Command) {
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(*cobra.Command, []string) error {
		return newUsageError("a subcommand is required", "需要给出子命令")
	}
}
