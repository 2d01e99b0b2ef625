package checklistfile

// GetTemplate returns a starter file, in Chinese if zh is set. Its examples are in a comment, so it has no jobs.
func GetTemplate(zh bool) string {
	if zh {
		return chineseTemplate
	}
	return englishTemplate
}

const englishTemplate = `# Heartbeat

<!--
Write one job per bullet, in plain words, outside this comment.
A job is checked on each beat unless it, or its heading, says when.
"systole checklist" shows how each line was read.

- Tell me if logs/app.log has new errors
- Every 4 hours, look through inbox/ for anything that needs an answer
- Weekdays at 17:30, remind me to write down tomorrow's first task

## Every Monday at 9:00
- Summarise what is still open in TODO.md

## Tests that need no model
- The site answers: probe: url https://example.com/health
- The backup is fresh: probe: age backups/latest.sql 26h
- The disk has room: probe: disk / 10%

## Rules
- Keep each message to two sentences
- Quiet hours: 23:00-07:00
-->
`

const chineseTemplate = `# 心跳清单

<!--
在这段注释之外，用平常的话一行写一件事。
没写时间的事项每次心跳都会检查；时间可以写在事项里，也可以写在标题里。
运行 "systole checklist" 可以看到每一行是怎么被理解的。

- logs/app.log 里出现新的报错就告诉我
- 每 4 小时看看 inbox/ 里有没有需要回复的内容
- 工作日 17:30 提醒我写下明天的第一件事

## 每周一 9:00
- 总结 TODO.md 里还没做完的事

## 不需要模型的检查
- 网站在线 探测：url https://example.com/health
- 备份够新 探测：age backups/latest.sql 26h
- 磁盘够用 探测：disk / 10%

## 规则
- 每条消息不超过两句话
- 免打扰：23:00-07:00
-->
`
