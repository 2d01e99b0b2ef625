package locale

import (
	"errors"
	"strings"
	"sync"
)

// LocalizedError is an error that has a message in each language.
type LocalizedError interface {
	error
	Localize(Language) string
}

// systemErrorTranslator replaces the English text of common operating system, network and standard
// library errors. It matches text because many libraries flatten the errors that they wrap.
// Where one phrase starts with another, the longer one comes first.
var systemErrorTranslator = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(
		"no such file or directory", "文件或目录不存在",
		"file does not exist", "文件不存在",
		"file already exists", "文件已存在",
		"file exists", "文件已存在",
		"file name too long", "文件名过长",
		"permission denied", "没有权限",
		"operation not permitted", "不允许此操作",
		"is a directory", "是一个目录",
		"not a directory", "不是目录",
		"directory not empty", "目录不为空",
		"read-only file system", "文件系统为只读",
		"no space left on device", "磁盘空间不足",
		"disk quota exceeded", "超出磁盘配额",
		"input/output error", "读写错误",
		"too many open files", "打开的文件过多",
		"too many levels of symbolic links", "符号链接层数过多",
		"executable file not found in $PATH", "在 PATH 中找不到该程序",
		"exec format error", "不是有效的可执行文件",
		"exit status", "退出码",
		"address already in use", "地址已被占用",
		"cannot assign requested address", "本机没有该地址",
		"missing port in address", "地址缺少端口",
		"connection refused", "连接被拒绝",
		"connection reset by peer", "连接被对方重置",
		"broken pipe", "连接已断开",
		"network is unreachable", "网络不可达",
		"no route to host", "无法到达主机",
		"no such host", "找不到主机",
		"server misbehaving", "域名服务器响应异常",
		"i/o timeout", "超时",
		"context deadline exceeded", "超时",
		"context canceled", "已取消",
		"unexpected EOF", "数据不完整",
		"unexpected end of JSON input", "JSON 不完整",
		"certificate signed by unknown authority", "证书的签发机构不受信任",
		"certificate has expired or is not yet valid", "证书已过期或尚未生效",
		"failed to verify certificate", "证书验证失败",
		"database disk image is malformed", "数据库文件已损坏",
		"file is not a database", "不是数据库文件",
		"database or disk is full", "数据库或磁盘已满",
		"database is locked", "数据库被锁定",
		"attempt to write a readonly database", "数据库为只读",
		"unable to open database file", "无法打开数据库文件",
		"disk I/O error", "磁盘读写错误",
	)
})

// FormatError returns the message of err in l. A wrapped LocalizedError and known system errors
// are translated; any other text is kept.
func (l Language) FormatError(err error) string {
	message := err.Error()
	if l != Chinese {
		return message
	}
	if localized, ok := errors.AsType[LocalizedError](err); ok {
		return strings.Replace(message, localized.Error(), localized.Localize(l), 1)
	}
	return systemErrorTranslator().Replace(message)
}

// localizeErrorArguments returns args with each error replaced by its message in l.
func (l Language) localizeErrorArguments(args []any) []any {
	localized := make([]any, len(args))
	for i, arg := range args {
		localized[i] = arg
		if err, ok := arg.(error); ok {
			localized[i] = l.FormatError(err)
		}
	}
	return localized
}
