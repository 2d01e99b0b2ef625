package checklistfile

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"systole/backend/base/textmatch"
)

// Fragments of the sentences that are equivalent to a probe. § is the one URL, command or file.
const (
	verifyPrefix      = `(?:please )?(?:check|verify|confirm|ensure|make sure)(?: that| if| whether)? `
	alertVerb         = `(?:alert|warn|notify|tell|ping|message)(?: me)?|let me know`
	alertIfPrefix     = `(?:please )?(?:` + alertVerb + `) (?:if|when) `
	alertSuffix       = `,? (?:then )?(?:` + alertVerb + `)`
	elseAlertSuffix   = `(?:[,;.]? (?:and )?(?:(?:` + alertVerb + `) (?:if not|if it (?:doesn't|does not|isn't|is not|fails|is down)|otherwise)))?`
	verifyPrefixZh    = `请?(?:检查|确认|确保|看看|查看|验证)(?:一下)?`
	alertSuffixZh     = `(?:的话|时|的时候)?,?(?:就|则|请)?(?:提醒|告警|报警|通知|告诉|报告)我?`
	elseAlertSuffixZh = `(?:,(?:否则|不是就|不行就|不通就|失败就)(?:提醒|告警|报警|通知|告诉|报告)我?)?`
	ifPrefixZh        = `(?:如果|若|当)?`

	statusValue        = `(?:an? )?(?:http |status |status code )?([1-5]\d\d)(?: ok)?`
	statusValueZh      = `(?:http|状态码)?([1-5]\d\d)`
	ageValue           = `(\d+ ?[a-z]+|an? (?:hour|day|week))`
	ageValueZh         = `([\d一二两三四五六七八九十半]+个?(?:分钟|小时|天|周))`
	spaceValue         = `(\d+(?:\.\d+)? ?(?:%|[kmgt]i?b?))`
	freeSpaceSubject   = `(?:the )?(?:free (?:disk )?space|(?:available )?disk space|free disk)(?: on §)?`
	freeSpaceSubjectZh = `§?的?(?:磁盘|硬盘)§?的?(?:剩余空间|可用空间|空闲空间|剩余|空间)`
)

// probeSentences capture only the status, age or amount.
var probeSentences = map[ProbeKind]func() *regexp.Regexp{
	ProbeURL: compileSentences(
		verifyPrefix+`§ (?:still )?(?:(?:returns|answers|responds|answers with|responds with|gives) `+statusValue+`|is (?:still )?(?:up|reachable|online)|responds)`+elseAlertSuffix,
		`§ (?:should|must) (?:return|answer|respond with) `+statusValue+elseAlertSuffix,
		alertIfPrefix+`§ `+urlFailure, `if § `+urlFailure+alertSuffix,
		verifyPrefixZh+`§(?:是否|能否|能不能)?(?:返回`+statusValueZh+`|(?:可以|能|可)?(?:正常)?(?:访问|打开)|在线)`+elseAlertSuffixZh,
		`(?:访问|请求|检查)§,(?:如果)?(?:返回|状态码)?不是`+statusValueZh+alertSuffixZh,
		ifPrefixZh+`§(?:(?:不返回|没有返回|返回的?不是|状态码不是)`+statusValueZh+`|打不开|无法访问|不能访问|访问不了|挂了)`+alertSuffixZh),
	ProbeCommand: compileSentences(
		verifyPrefix+`§ (?:still )?(?:exits (?:with )?(?:code |status )?(?:0|zero)|succeeds|passes|exits cleanly)`+elseAlertSuffix,
		`§ (?:should|must) (?:exit (?:with )?(?:code )?0|succeed)`+elseAlertSuffix,
		alertIfPrefix+`§ `+commandFailure, `if § `+commandFailure+alertSuffix, `run §[,;]? (?:and )?`+alertIfPrefix+`it `+commandFailure,
		verifyPrefixZh+`§的?(?:退出码(?:是否)?[为是]0|(?:是否)?(?:执行|运行)成功)`+elseAlertSuffixZh,
		ifPrefixZh+`§的?`+commandFailureZh+alertSuffixZh, `(?:运行|执行)§,(?:如果)?`+commandFailureZh+alertSuffixZh),
	ProbeAge: compileSentences(
		alertIfPrefix+`§ `+ageFailure, `if § `+ageFailure+alertSuffix,
		verifyPrefix+`§ (?:is (?:newer than|no older than|not older than) `+ageValue+`|is less than `+ageValue+` old|(?:was|has been) (?:updated|modified) (?:with)?in the (?:last|past) `+ageValue+`)`+elseAlertSuffix,
		ifPrefixZh+`§(?:已经)?超过`+ageValueZh+`(?:没有?|未)(?:更新|修改)`+alertSuffixZh,
		verifyPrefixZh+`§在?(?:最近)?`+ageValueZh+`内(?:有更新|更新过)`+elseAlertSuffixZh),
	ProbeDisk: compileSentences(
		alertIfPrefix+freeSpaceFailure, `if `+freeSpaceFailure+alertSuffix,
		verifyPrefix+`(?:`+freeSpaceSubject+` (?:is|stays) (?:above|over|at least) `+spaceValue+`|(?:the disk|§) has (?:at least|more than|over) `+spaceValue+` free(?: space)?)`+elseAlertSuffix,
		ifPrefixZh+freeSpaceSubjectZh+`(?:低于|少于|小于|不足|不到)`+spaceValue+alertSuffixZh,
		verifyPrefixZh+freeSpaceSubjectZh+`(?:大于|高于|不低于|不少于)`+spaceValue+elseAlertSuffixZh),
}

// diskUsagePattern captures the used percentage, whereas a probe stores the free percentage.
var diskUsagePattern = compileSentences(alertIfPrefix+usageFailure, `if `+usageFailure+alertSuffix,
	ifPrefixZh+`§?的?(?:磁盘|硬盘)§?的?(?:使用率|占用率?|使用量)(?:超过|高于|大于)(\d+)%`+alertSuffixZh)

const (
	urlFailure       = `(?:(?:doesn't|does not|fails to) return ` + statusValue + `|stops returning ` + statusValue + `|is down|goes down|is unreachable)`
	commandFailure   = `(?:fails|exits non-?zero|exits with an error|(?:doesn't|does not) exit (?:with )?0)`
	commandFailureZh = `(?:(?:执行|运行)?失败|退出码(?:不是|不为|非)[0零])`
	ageFailure       = `(?:is older than ` + ageValue + `|is (?:more than|over) ` + ageValue + ` old|(?:hasn't|has not) (?:been updated|been modified|changed) (?:in|for) (?:over |more than )?` + ageValue + `)`
	usageFailure     = `(?:(?:the )?disk (?:usage|use)(?: on §)? (?:exceeds|(?:is|goes|gets|rises) (?:above|over|more than)) (\d+) ?%|the disk(?: §)? (?:is|gets) (?:above|over|more than) (\d+) ?% full)`
	freeSpaceFailure = `(?:` + freeSpaceSubject + ` (?:is|drops|falls|goes|gets) (?:below|under|less than) ` + spaceValue + `|(?:the disk|§) has (?:less than|under) ` + spaceValue + ` free(?: space)?)`
)

func compileSentences(sentences ...string) func() *regexp.Regexp {
	return textmatch.CompileLazily(`^(?:` + strings.Join(sentences, "|") + `)[.。!]?$`)
}

var diskPathPattern = textmatch.CompileLazily(`(?:^| )(/[\w/.-]*|[A-Z]:\\?)(?: |$)`)

// parseProbeSentence returns the probe that is equivalent to all of sentence, or nil.
func parseProbeSentence(sentence string) *Probe {
	if len(sentence) > maxRuleBytes {
		return nil
	}
	probe := inferProbeTarget(sentence)
	if probe == nil {
		return nil
	}
	maxPlaceholderCount := 0
	if target := probe.Target; target != "" {
		sentence = strings.NewReplacer("`"+target+"`", placeholder, "<"+target+">", placeholder, target, placeholder).Replace(sentence)
		maxPlaceholderCount = 1
	}
	key := buildKey(sentence)
	if strings.Count(key, placeholder) > maxPlaceholderCount {
		return nil
	}
	for _, variant := range []string{key, removeSpaces(key)} {
		if match := probeSentences[probe.Kind]().FindStringSubmatch(variant); match != nil && probe.setThreshold(strings.Join(match[1:], "")) {
			return probe
		}
		if match := diskUsagePattern().FindStringSubmatch(variant); match != nil && probe.Kind == ProbeDisk {
			if usedPercent, _ := strconv.Atoi(strings.Join(match[1:], "")); probe.setThreshold(strconv.Itoa(100-usedPercent) + "%") {
				return probe
			}
		}
	}
	return nil
}

// inferProbeTarget chooses the kind and target from the references in sentence.
func inferProbeTarget(sentence string) *Probe {
	references := extractReferences(&node{raw: sentence})
	switch {
	case len(references.urls) == 1:
		return &Probe{Kind: ProbeURL, Target: references.urls[0]}
	case len(references.commands) == 1:
		return &Probe{Kind: ProbeCommand, Target: references.commands[0]}
	case terms.DiskWords.occursIn(buildKey(maskReferences(sentence))):
		probe := &Probe{Kind: ProbeDisk}
		if match := diskPathPattern().FindStringSubmatch(strings.ReplaceAll(sentence, "`", " ")); match != nil {
			probe.Target = match[1]
		}
		return probe
	case terms.ExitCodeWords.occursIn(normalizeText(sentence)):
		if match := codeSpanPattern().FindStringSubmatch(sentence); match != nil {
			return &Probe{Kind: ProbeCommand, Target: match[1]}
		}
	case len(references.files) == 1 && !strings.HasSuffix(references.files[0], "/"):
		return &Probe{Kind: ProbeAge, Target: references.files[0]}
	}
	return nil
}

func (p *Probe) setThreshold(value string) (isValid bool) {
	switch p.Kind {
	case ProbeURL:
		p.ExpectedStatus, _ = strconv.Atoi(value)
		// In "check whether it returns 500", the status is the failure and not the expected value.
		return p.ExpectedStatus < 400
	case ProbeAge:
		p.MaxAge = parseDuration(strings.NewReplacer("an ", "1 ", "a ", "1 ").Replace(value))
		return p.MaxAge > 0
	case ProbeDisk:
		p.Target = cmp.Or(p.Target, "/")
		return p.setMinFreeSpace(value)
	default:
		return true
	}
}
