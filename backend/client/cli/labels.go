package cli

import (
	"cmp"
	"strings"
	"sync"

	"systole/backend/base/locale"
)

// formatEnum returns the label of an API enum value, such as a state or a reason, in the language of p.
func formatEnum[Enum ~string](p *printer, value Enum) string {
	if channelName, ok := strings.CutPrefix(string(value), "channel "); ok {
		return p.Sprintf("channel %s", "渠道 %s", channelName)
	}
	english := cmp.Or(strings.ReplaceAll(string(value), "_", " "), "-")
	if p.Language == locale.Chinese {
		return cmp.Or(getChineseLabels()[string(value)], english)
	}
	return english
}

// getChineseLabels returns the Chinese label of each enum value. The map is built on first use.
var getChineseLabels = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"context": "上下文",
		"ping":    "存活 ping",
		"devices": "设备", "pairing": "配对", "this_device": "本设备",
		"mcp": "MCP", "openclaw": "OpenClaw", "create": "新建", "link": "关联", "keep": "保持不变",
		"autonomy": "自主操作", "task": "任务", "stale": "已过时", "applied": "已应用", "rejected": "已拒绝", "rolled_back": "已回滚",
		"low": "低", "medium": "中", "high": "高",
		"open": "待处理", "acknowledged": "已知悉", "snoozed": "已推迟", "resolved": "已解决",
		"pending": "待定", "overdue": "已逾期", "done": "已完成", "approved": "已批准", "revoked": "已撤销",
		"ok": "正常", "problem": "有问题", "failed": "失败", "waiting": "等待中", "off": "未启用",
		"completed": "完成", "skipped": "已跳过", "unknown": "未知",
		"scheduled": "定期", "catch_up": "补跑", "manual": "手动", "event": "事件", "timed": "定时", "due": "到期",
		"disabled": "已停用", "quiet_hours": "免打扰时段", "busy": "对话中", "empty_checklist": "清单为空",
		"unchanged": "没有变化", "budget": "预算", "nothing_to_report": "无事可报", "duplicate": "已通知过",
		"news": "有新情况", "no_model": "未设置模型", "not_due": "未到时间", "model_error": "模型出错",
		"backoff": "等待重试", "checklist_error": "清单有误",
		"cap": "超过单次上限", "flapping": "反复波动", "flood": "事件过多", "queued": "排队中",
		"checklist": "清单", "model": "模型", "model_fallback": "备用模型", "proxy": "代理", "memory": "记忆", "tasks": "任务", "checkins": "签到", "gateway": "网关", "quota": "额度", "update": "更新",
		"agent": "智能体", "engine": "引擎", "database": "数据库", "workspace": "工作区", "notifications": "通知", "key": "密钥",
		"check": "检查", "action": "操作", "probe": "探测", "report": "汇报", "reminder": "提醒", "chore": "杂务",
		"file": "文件", "dir": "目录", "command": "命令", "url": "网址", "keyring": "系统钥匙串", "env": "环境变量",
		"example": "示例", "reference": "参考资料", "log": "日志", "comment": "注释", "state": "状态",
	}
})
