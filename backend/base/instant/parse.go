package instant

import (
	"strconv"
	"strings"
	"time"
)

// Bounds of the numbers that Parse accepts as Unix time.
const (
	minUnixSeconds      = 1e9 // 2001; smaller numbers may be dates such as 20260301.
	minUnixMilliseconds = 1e11
	maxUnixMilliseconds = 1e14
)

var (
	dateLayouts = []string{"2006-1-2 15:04:05", "2006-1-2 15:04", "2006-1-2", "2006.1.2", "20060102"}
	zoneLayouts = []string{"", "Z07:00", "Z0700", " Z07:00", " Z0700"}
)

// Parse accepts a date that starts with the year, with an optional time and zone, or Unix seconds or milliseconds.
// A date without a zone is interpreted in location. "" and "null" yield the zero Time.
func Parse(text string, location *time.Location) (Time, bool) {
	if text == "" || text == "null" {
		return 0, true
	}
	if timestamp, ok := parseUnixTime(text); ok {
		return timestamp, true
	}
	normalized := normalizeDate(text)
	for _, dateLayout := range dateLayouts {
		for _, zoneLayout := range zoneLayouts {
			if parsed, err := time.ParseInLocation(dateLayout+zoneLayout, normalized, location); err == nil {
				return max(FromTime(parsed), 1), true // A date up to the epoch must not be mistaken for unset.
			}
		}
	}
	return 0, false
}

func parseUnixTime(text string) (Time, bool) {
	number, err := strconv.ParseFloat(text, 64)
	isInRange := number >= minUnixSeconds && number < maxUnixMilliseconds
	if err != nil || !isInRange {
		return 0, false
	}
	if number < minUnixMilliseconds {
		return Time(number * 1000), true
	}
	return Time(number), true
}

// normalizeDate rewrites the separators in text to those of dateLayouts.
func normalizeDate(text string) string {
	replacer := strings.NewReplacer("/", "-", "年", "-", "月", "-", "日", " ", " UTC", "Z", "T", " ")
	return strings.Join(strings.Fields(replacer.Replace(strings.ToUpper(text))), " ")
}
