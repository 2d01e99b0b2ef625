package timeexpr

import (
	"fmt"
	"strings"
	"time"
)

// zoneAliases maps word lists to an IANA zone. A region name is followed by "time" or 时间.
var zoneAliases = [...]struct{ zone, abbreviations, regionNames string }{
	{"UTC", "utc|gmt|zulu", "greenwich|协调世界|格林威治|格林尼治"},
	{"America/Los_Angeles", "pt|pst|pdt|pacific", "pacific|california|seattle|san francisco|la|美西|太平洋|美国西部|洛杉矶|洛杉磯|旧金山|加州"},
	{"America/Denver", "mt|mst|mdt", "mountain"},
	{"America/Chicago", "ct|cst|cdt", "central|美中|芝加哥"},
	{"America/New_York", "et|est|edt|eastern", "eastern|ny|nyc|boston|美东|美国东部|纽约"},
	{"Europe/London", "bst", "uk|british|伦敦|英国"},
	{"Europe/Berlin", "cet|cest", "central european|german|中欧|柏林|德国|巴黎|法国"},
	{"Europe/Athens", "eet|eest", "eastern european"},
	{"Europe/Moscow", "msk", "莫斯科"},
	{"Asia/Kolkata", "ist", "india|indian|delhi|mumbai|印度"},
	{"Asia/Bangkok", "ict", "曼谷|泰国"},
	{"Asia/Shanghai", "bjt", "beijing|china|北京|中国|国内|上海"},
	{"Asia/Taipei", "twt", "taiwan|台北|台湾"},
	{"Asia/Hong_Kong", "hkt", "香港"},
	{"Asia/Singapore", "sgt", "新加坡"},
	{"Asia/Tokyo", "jst", "japan|东京|日本"},
	{"Asia/Seoul", "kst", "korea|首尔|韩国"},
	{"Australia/Sydney", "aest|aedt|aet", "悉尼|雪梨"},
	{"Pacific/Auckland", "nzst|nzdt|nzt", "new zealand|新西兰"},
}

// zoneAreas lists the first components of the IANA names that are accepted.
const zoneAreas = "America|Europe|Asia|Africa|Australia|Pacific|Atlantic|Indian"

// The range of whole-hour UTC offsets that have an IANA zone.
const (
	minOffsetHours = -12
	maxOffsetHours = 14
)

// joinZoneAliases returns all abbreviations and all region names as word lists.
func joinZoneAliases() (abbreviations, regionNames string) {
	var abbreviationLists, regionLists []string
	for _, aliases := range zoneAliases {
		abbreviationLists = append(abbreviationLists, aliases.abbreviations)
		regionLists = append(regionLists, aliases.regionNames)
	}
	return strings.Join(abbreviationLists, "|"), strings.Join(regionLists, "|")
}

func findZoneByAbbreviation(abbreviation string) string {
	for _, aliases := range zoneAliases {
		if isInWordList(abbreviation, aliases.abbreviations) {
			return aliases.zone
		}
	}
	return ""
}

func findZoneByRegion(regionName string) string {
	for _, aliases := range zoneAliases {
		if isInWordList(regionName, aliases.regionNames) {
			return aliases.zone
		}
	}
	return ""
}

func listEnglishZoneRules() []rule {
	abbreviations, _ := joinZoneAliases()
	return []rule{
		{abbreviations, parseZoneAbbreviation},
		{`[wce]at|sast|ak[sd]t|[han][sd]t|[ab]rt|pkt|gst|wib|a[wc][sd]t|myt|pht|wes?t|npt|trt|clt|cot`, parseUnsupportedZone},
		{`(?:utc|gmt) ?([+-]\d\d?(?::?\d\d)?)`, parseUTCOffset},
		{`(?:` + strings.ToLower(zoneAreas) + `)/[a-z_/]+`, parseIANAZone},
		{`([a-z]+(?: [a-z]+)??)(?: standard| daylight| summer)? time`, parseEnglishRegionZone},
	}
}

func listChineseZoneRules() []rule {
	_, regionNames := joinZoneAliases()
	return []rule{
		{`(` + regionNames + `)(?:标准)?时间`, parseChineseRegionZone},
		newErrorRule(`(?:美国|欧洲|澳洲|加拿大)时间`, confidenceWeak, CauseVague),
		newConstantRule(`[当本]地时间`, confidenceWeak, timeFields{}),
	}
}

// parseZoneAbbreviation accepts a two-letter abbreviation only after a time of day.
func parseZoneAbbreviation(m *ruleMatch) bool {
	abbreviation := m.groups[0]
	m.confidence = confidenceWeak
	m.zone = findZoneByAbbreviation(abbreviation)
	if abbreviation == "cst" && m.isChineseText {
		m.zone = "Asia/Shanghai"
	}
	return len(abbreviation) > 2 || m.followsField(timeOfDayFields)
}

// parseUnsupportedZone rejects an unmapped abbreviation in uppercase after a clock time, which
// would otherwise be interpreted in the local zone.
func parseUnsupportedZone(m *ruleMatch) bool {
	m.confidence = confidenceWeak
	m.errorCause = CauseUnsupported
	return m.followsField(clockField) && m.original == strings.ToUpper(m.original)
}

func parseUTCOffset(m *ruleMatch) bool {
	m.confidence = confidenceWeak
	m.setOffsetZone(m.groups[1])
	return true
}

func parseIANAZone(m *ruleMatch) bool {
	m.confidence = confidenceWeak
	m.zone = findIANAName(m.groups[0])
	if m.zone == "" {
		m.errorCause = CauseUnsupported
	}
	return true
}

// parseEnglishRegionZone parses "London time" after a time of day.
func parseEnglishRegionZone(m *ruleMatch) bool {
	if !m.followsField(timeOfDayFields) || startsWithAny(m.groups[0], functionWords+"|local") {
		return false
	}
	m.confidence = confidenceWeak
	m.zone = findZoneByRegion(m.groups[1])
	for area := range strings.SplitSeq(zoneAreas, "|") {
		if m.zone == "" {
			m.zone = findIANAName(area + "/" + m.groups[1])
		}
	}
	if m.zone != "" {
		return true
	}
	// A capital letter distinguishes an unknown region from "3pm tea time".
	m.errorCause = CauseUnsupported
	return m.original[0] != m.groups[0][0]
}

func parseChineseRegionZone(m *ruleMatch) bool {
	m.confidence = confidenceWeak
	m.zone = findZoneByRegion(m.groups[1])
	return true
}

// findIANAName returns the IANA spelling of a lowercase zone name, or "" if there is no such zone.
func findIANAName(lowercaseName string) string {
	name := []byte(strings.ReplaceAll(lowercaseName, " ", "_"))
	for i, char := range name {
		startsWord := i == 0 || name[i-1] == '/' || name[i-1] == '_'
		if startsWord && isLowercaseASCII(char) {
			name[i] -= 'a' - 'A'
		}
	}
	if _, err := time.LoadLocation(string(name)); err != nil {
		return ""
	}
	return string(name)
}

// setOffsetZone sets the zone from a UTC offset such as "+8", "-05:00" or "". IANA has fixed-offset
// zones for whole hours only, so any other offset except India's is CauseUnsupported.
func (m *ruleMatch) setOffsetZone(offset string) {
	hours := parseNumber(strings.ReplaceAll(strings.TrimLeft(offset, "+-"), ":", ""))
	minutes := 0
	if len(offset) > len("+08") {
		hours, minutes = hours/100, hours%100
	}
	if strings.HasPrefix(offset, "-") {
		hours = -hours
	}
	switch {
	case hours == 5 && minutes == 30:
		m.zone = "Asia/Kolkata"
	case minutes != 0 || hours < minOffsetHours || hours > maxOffsetHours:
		m.errorCause = CauseUnsupported
	case hours == 0:
		m.zone = "UTC"
	default:
		// The sign of an Etc/GMT zone is inverted.
		m.zone = fmt.Sprintf("Etc/GMT%+d", -hours)
	}
}
