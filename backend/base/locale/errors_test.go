package locale

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type bilingualError struct{}

func (bilingualError) Error() string { return "the key is missing" }
func (bilingualError) Localize(lang Language) string {
	return lang.Sprintf("the key is missing", "缺少密钥")
}

func TestSprintf_TranslatesErrorArguments(t *testing.T) {
	_, openErr := os.Open(filepath.Join(t.TempDir(), "absent"))
	if actual := Chinese.Sprintf("cannot read: %v", "无法读取：%v", openErr); !strings.HasSuffix(actual, "absent: 文件或目录不存在") {
		t.Errorf("the system error was not translated: %q", actual)
	}
	if actual := English.Sprintf("cannot read: %v", "无法读取：%v", openErr); actual != "cannot read: "+openErr.Error() {
		t.Errorf("the English message changed: %q", actual)
	}
	if actual := Chinese.FormatError(fmt.Errorf("main: %w", bilingualError{})); actual != "main: 缺少密钥" {
		t.Errorf("the wrapped error was not translated: %q", actual)
	}
}
