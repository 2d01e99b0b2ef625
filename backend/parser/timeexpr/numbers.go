package timeexpr

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"systole/backend/base/recurrence"
)

const (
	onesWords            = "one|two|three|four|five|six|seven|eight|nine"
	teenWords            = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
	tensWords            = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
	onesOrdinalWords     = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth"
	teenOrdinalWords     = "tenth|eleventh|twelfth|thirteenth|fourteenth|fifteenth|sixteenth|seventeenth|eighteenth|nineteenth"
	hanDigits            = "零一二三四五六七八九"
	hanNumerals          = hanDigits + "两十廿百千"
	monthNames           = "january|february|march|april|may|june|july|august|september|october|november|december"
	weekdayNames         = "sunday|monday|tuesday|wednesday|thursday|friday|saturday"
	weekdayAbbreviations = "sun|mon|tues|tue|weds|wed|thurs|thur|thu|fri|sat"
)

var numberWordPattern = compileGrammarPattern(onesWords + "|" + teenWords + "|" + tensWords + "|" +
	onesOrdinalWords + "|" + teenOrdinalWords + "|twentieth|thirtieth|hundred|thousand")

var getNumberWordValues = sync.OnceValue(func() map[string]int {
	values := map[string]int{"twentieth": 20, "thirtieth": 30}
	for _, wordList := range []string{onesWords + "|" + teenWords, onesOrdinalWords + "|" + teenOrdinalWords} {
		for i, word := range strings.Split(wordList, "|") {
			values[word] = i + 1
		}
	}
	for i, word := range strings.Split(tensWords, "|") {
		values[word] = 20 + 10*i
	}
	return values
})

// parseNumber parses a cardinal or an ordinal in digits, English or Chinese. It returns zero for
// empty text and recurrence.LastInMonth for "last".
func parseNumber(text string) int {
	switch {
	case text == "":
		return 0
	case text == "last", text == "final", text == "最后一":
		return recurrence.LastInMonth
	case isDigit(text[0]):
		const ordinalSuffixLetters = "stndrh"
		value, _ := strconv.Atoi(strings.TrimRight(text, ordinalSuffixLetters))
		return value
	case containsHan(text):
		return parseChineseNumber(text)
	}
	return parseEnglishNumber(text)
}

func parseEnglishNumber(text string) int {
	value := 0
	for _, word := range numberWordPattern().FindAllString(text, -1) {
		switch word {
		case "hundred":
			value = max(value, 1) * 100
		case "thousand":
			value = max(value, 1) * 1000
		default:
			value += getNumberWordValues()[word]
		}
	}
	return value
}

// parseChineseNumber accepts both multipliers ("二十七") and digit sequences ("二零二七").
func parseChineseNumber(text string) int {
	multipliers := map[rune]int{'十': 10, '百': 100, '千': 1000}
	total, pendingValue := 0, 0
	for _, char := range strings.NewReplacer("两", "二", "廿", "二十").Replace(text) {
		if multiplier, ok := multipliers[char]; ok {
			total += max(pendingValue, 1) * multiplier
			pendingValue = 0
			continue
		}
		pendingValue = pendingValue*10 + strings.IndexRune(hanDigits, char)/len("零")
	}
	return total + pendingValue
}

// parseYear parses a year, including the forms "'27" and "twenty twenty-seven". It returns zero
// for empty text.
func parseYear(text string) int {
	year := parseNumber(strings.TrimPrefix(strings.TrimPrefix(text, "'"), "twenty "))
	if text != "" && year < 100 {
		year += 2000
	}
	return year
}

// findNameIndex returns the index of the entry of wordList that has the same first three letters as name.
func findNameIndex(wordList, name string) int {
	return slices.IndexFunc(strings.Split(wordList, "|"), func(fullName string) bool { return fullName[:3] == name[:3] })
}

// parseMonth returns the number, from 1 to 12, of an English month name or abbreviation.
func parseMonth(name string) int { return findNameIndex(monthNames, name) + 1 }

// parseWeekday parses an English weekday name or abbreviation, or the character that follows 周.
func parseWeekday(name string) time.Weekday {
	switch {
	case name == "日" || name == "天":
		return time.Sunday
	case containsHan(name) || isDigit(name[0]):
		return time.Weekday(parseNumber(name) % recurrence.DaysPerWeek)
	}
	return time.Weekday(findNameIndex(weekdayNames, name))
}
