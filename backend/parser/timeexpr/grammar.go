package timeexpr

import (
	"regexp"
	"strings"
	"sync"
)

// grammarMacros defines the "{name}" placeholders of patterns. They are expanded in order, so a
// definition may use only the macros that follow it.
var grammarMacros = [...]struct{ name, pattern string }{
	{"span", `{term}(?:(?:,? and |,? )?{term})*`},
	{"term", `(?:(?:{count}|\d+\.\d+|1/2)(?: and a half| 1/2| more)?[ -]?|(?:an?|another|half an?|(?:a )?half|(?:a |three )?quarters? (?:of an )?|a couple(?: of)?)[ -]?)` +
		`{unit}(?: and a (?:half|quarter))?|\d+(?:\.\d+)?[smhdw]`},
	{"unit", `sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|days?|w(?:ee)?ks?|fortnights?|months?|mos?|y(?:ea)?rs?`},
	{"count", `\d{1,6}|(?:(?:a|{ones}) hundred(?: and)? )?{word}|(?:a|{ones}) hundred`},
	{"day", `\d\d?(?:st|nd|rd|th)?|{nth}|{word}`},
	{"nth", `\d\d?(?:st|nd|rd|th)|(?:(?:twenty|thirty)[ -]?)?(?:` + onesOrdinalWords + `)|` + teenOrdinalWords + `|twentieth|thirtieth`},
	{"year", `(?:19|2\d)\d\d|'\d\d|two thousand(?: and)? {word}|twenty {word}`},
	{"hour", `\d\d?|{word}`},
	{"word", `(?:` + tensWords + `)(?:[ -]?{ones})?|` + teenWords + `|{ones}|zero`},
	{"ones", onesWords},
	{"meridiem", `[ap] ?\.? ?m`},
	{"month", monthNames + `|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec`},
	{"weekday", weekdayNames + "|" + weekdayAbbreviations},
	{"part", `morning|forenoon|afternoon|arvo|evening|night|nite`},

	{"时长", `(?:(?:{数}|\d+\.\d+|半)个?半?个?{单位}半?[零又]?)+`},
	{"单位", `秒钟?|分钟?|刻钟|小时|钟头|天|日|周|星期|礼拜|月|季度|年|(?:min|h|s)\b`},
	{"数", `\d{1,6}|[` + hanNumerals + `]{1,6}`},
	{"几", `\d\d?|[二三]?十[一二三四五六七八九]?|廿[一二三四五六七八九]?|[两` + hanDigits + `]`},
	{"分", `\d\d|[二三四五]?十[一二三四五六七八九]?|零[一二三四五六七八九]`},
	{"周", `周|星期|礼拜`},
}

func expandMacros(pattern string) string {
	for _, macro := range grammarMacros {
		pattern = strings.ReplaceAll(pattern, "{"+macro.name+"}", "(?:"+macro.pattern+")")
	}
	return pattern
}

// compileGrammarPattern returns a function that, on its first call, expands the macros in pattern
// and compiles it with leftmost-longest matching. Both steps are deferred to keep start-up fast.
func compileGrammarPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		compiled := regexp.MustCompile(expandMacros(pattern))
		compiled.Longest()
		return compiled
	})
}
