package checklistfile

import (
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"

	"systole/backend/base/recurrence"
	"systole/backend/base/textmatch"
	"systole/backend/parser/timeexpr"
)

const probeKinds phraseSet = "url|run|age|disk"

var (
	probeLabelPattern    = textmatch.CompileLazily(`(?i)(?:\b(?:probe)|ｐｒｏｂｅ|探测|探測)\**\s*[:：](?:\*\*)?\s*`)
	freeSpacePattern     = textmatch.CompileLazily(`^(\d+(?:\.\d+)?) ?(%|[kmgt])(i?b?)$`)
	trailingValuePattern = textmatch.CompileLazily(`^(.*?)\s*(?:^|\s)([\d０-９][\d０-９.．a-zA-Z]*\s?[^\s\d/\\]*)$`)
)

// cutProbe splits text at "probe:". The word is prose, as in "Liveness probe: is it failing?",
// unless it starts a clause or a probe kind follows it.
func cutProbe(text string) (label, definition string, found bool) {
	const maxCandidateCount = 3
	if !strings.Contains(text, "探") && !strings.Contains(normalizeText(text), "probe") {
		return text, "", false
	}
	for _, span := range probeLabelPattern().FindAllStringIndex(text, maxCandidateCount) {
		label, definition = text[:span[0]], strings.TrimSpace(text[span[1]:])
		kind, _, _ := strings.Cut(normalizeText(definition), " ")
		if hasWords(label) && !probeKinds.matchesExactly(kind) && !endsWithAny(strings.TrimSpace(label), ":：(（`") {
			continue
		}
		for _, delimiters := range [][2]string{{"`", "`"}, {"(", ")"}, {"（", "）"}} {
			if strings.HasSuffix(label, delimiters[0]) {
				definition = strings.TrimSuffix(definition, delimiters[1])
			}
		}
		return label, definition, true
	}
	return text, "", false
}

func hasExplicitProbe(n *node) bool { return parseExplicitProbe(n) != nil }

// parseExplicitProbe parses "probe: KIND …". It returns nil if n has no probe.
func parseExplicitProbe(n *node) *Probe {
	_, definition, found := cutProbe(n.raw)
	if !found || n.kind == nodeCode {
		return nil
	}
	kind, arguments, _ := strings.Cut(definition, " ")
	arguments = strings.TrimSpace(arguments)
	probe := &Probe{Kind: ProbeKind(normalizeText(kind))}
	target, value := cutTrailingValue(arguments)
	switch probe.Kind {
	case ProbeURL:
		probe.parseURL(arguments)
	case ProbeCommand:
		probe.Target = unwrapCode(arguments)
		if probe.Target == "" {
			probe.ParseError = `no command is given; write "probe: run COMMAND"`
		}
	case ProbeAge:
		probe.Target, probe.MaxAge = target, parseDuration(value)
		if target == "" || probe.MaxAge <= 0 {
			probe.ParseError = `a file and an age are needed; write "probe: age backup.tar 26h"`
		}
	case ProbeDisk:
		probe.Target = target
		if target == "" || !probe.setMinFreeSpace(value) {
			probe.ParseError = `a path and the minimum free space are needed; write "probe: disk / 10%" or "probe: disk / 5GB"`
		}
	default:
		probe.Kind = ""
		probe.ParseError = fmt.Sprintf("%q is not a kind of probe; use url, run, age or disk", truncateText(kind, maxLabelBytes))
	}
	return probe
}

func unwrapCode(text string) string {
	inner, found := strings.CutPrefix(strings.TrimRight(text, ".。"), "`")
	if found && inner != "" && strings.Index(inner, "`") == len(inner)-1 {
		return strings.TrimSpace(inner[:len(inner)-1])
	}
	return text
}

func (p *Probe) parseURL(text string) {
	target, status, _ := strings.Cut(text, " ")
	p.Target = strings.Trim(target, "`<>")
	parsed, err := url.Parse(p.Target)
	isHTTP := err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https")
	if !isHTTP || parsed.Hostname() == "" {
		p.ParseError = fmt.Sprintf(`%q is not an http or https URL; write "probe: url https://example.com/health"`, truncateText(target, maxTitleLength))
		return
	}
	if code, _ := strconv.Atoi(trimPunctuation(normalizeText(status))); code >= 100 && code <= 599 {
		p.ExpectedStatus = code
	} else if status != "" {
		p.ParseError = fmt.Sprintf("%q is not an HTTP status, such as 204", truncateText(status, maxTitleLength))
	}
}

// cutTrailingValue splits "my file.tar 26 hours" into the target and the amount.
func cutTrailingValue(text string) (target, value string) {
	if match := trailingValuePattern().FindStringSubmatch(strings.TrimRight(text, ".。")); match != nil {
		text, value = match[1], width.Fold.String(match[2])
	}
	return unquoteValue(unwrapCode(text)), value
}

// setMinFreeSpace parses "10%", "5GB" (powers of 1000), or "5GiB" and "5G" (powers of 1024, as df prints).
func (p *Probe) setMinFreeSpace(text string) (isValid bool) {
	const maxBytes = 1e18
	match := freeSpacePattern().FindStringSubmatch(normalizeText(text))
	if match == nil {
		return false
	}
	amount, _ := strconv.ParseFloat(match[1], 64)
	unit, suffix := match[2], match[3]
	if unit == "%" {
		p.MinFreePercent = amount
		return amount > 0 && amount < 100 && suffix == ""
	}
	base := 1024.0
	if suffix == "b" {
		base = 1000
	}
	amount *= math.Pow(base, float64(strings.Index("kmgt", unit)+1))
	if amount < 1 || amount > maxBytes {
		return false
	}
	p.MinFreeBytes = uint64(amount)
	return true
}

// parseDuration parses "26h", "2 days" or "两天". It returns 0 for other text.
func parseDuration(text string) time.Duration {
	if duration, err := time.ParseDuration(text); err == nil {
		return duration
	}
	for _, prefix := range []string{"every ", "每"} {
		schedule, err := timeexpr.ParseSchedule(prefix+text, time.Unix(0, 0).UTC())
		if err == nil && schedule.Kind == recurrence.KindInterval {
			return schedule.Interval
		}
	}
	return 0
}
