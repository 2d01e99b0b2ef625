package checklistfile

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/width"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// A fixed seed makes runs repeatable; -rapid.seed overrides it.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

var jobLines = []string{
	"Check the boiler pressure", "Anything new from the landlord?", "Every 2 hours, look at the oven", "Daily at 09:30, remind me to stretch",
	"看看冰箱里还有没有鸡蛋", "每天 21:00 提醒我浇花", "检查门锁电量 (每周一)", "Tell me if the canary (the yellow one) stops singing",
}

func summarizeChecklist(checklist Checklist) []string {
	lines := []string{formatQuietHours(checklist)}
	for _, item := range checklist.Items {
		lines = append(lines, fmt.Sprint(item.ID, item.Line, item.Schedule, item.Kind, item.ClockDependent))
	}
	return lines
}

func TestParse_IgnoresBOMAndLineEndings(t *testing.T) {
	for _, sample := range loadSamples(t) {
		for _, ending := range []string{"\r\n", "\r", "  \n"} {
			if actual, expected := Parse("\ufeff"+strings.ReplaceAll(sample.text, "\n", ending), referenceTime), Parse(sample.text, referenceTime); !slices.Equal(summarizeChecklist(actual), summarizeChecklist(expected)) {
				t.Errorf("%s with %q: %s", sample.name, ending, formatChecklist(actual))
			}
		}
	}
}

func TestParse_NormalizesFullWidthCharacters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		jobs := rapid.SliceOfN(rapid.SampledFrom(jobLines), 1, 5).Draw(t, "jobs")
		marker := rapid.SampledFrom([]string{"- ", "* ", "1. ", "- [ ] "}).Draw(t, "marker")
		text := "## Every 4 hours\n" + marker + strings.Join(jobs, "\n"+marker) + "\n- [x] ~~Old~~\n## Rules\n- Quiet hours: 23:00-07:00\n"
		widened := rapid.SliceOf(rapid.SampledFrom([]rune("#-*[]():,.?~ 0123456789xe"))).Draw(t, "widened")
		wideText := strings.Map(func(r rune) rune {
			if slices.Contains(widened, r) {
				r, _ = utf8.DecodeRuneInString(width.Widen.String(string(r)))
			}
			return r
		}, text)
		if actual := Parse(wideText, referenceTime); !slices.Equal(summarizeChecklist(actual), summarizeChecklist(Parse(text, referenceTime))) {
			t.Fatalf("%s\n%s", wideText, formatChecklist(actual))
		}
	})
}

func TestParse_KeepsInsertedJob(t *testing.T) {
	// A notice that cron runs everything below it also covers an inserted job.
	samples := slices.DeleteFunc(loadSamples(t), func(sample sampleFile) bool { return sample.name == "all-in-cron" })
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom(samples).Draw(t, "sample").text
		job := rapid.SampledFrom(jobLines).Draw(t, "job")
		line := rapid.SampledFrom([]string{"", "- ", "- [ ] "}).Draw(t, "marker") + job + "\n"
		text = rapid.SampledFrom([]string{line + "\n" + text, text + "\n---\n" + line, text + "\n# More\n\n" + line, text + "\n## Tasks\n" + line}).Draw(t, "text")
		if _, found := findItem(Parse(text, referenceTime), job); !found {
			t.Fatalf("%q was dropped", job)
		}
	})
}

func TestParse_AppendedLineIsJobOrSkipped(t *testing.T) {
	for _, sample := range loadSamples(t) {
		for _, job := range jobLines {
			checklist := Parse(sample.text+"- "+job+"\n", referenceTime)
			if _, found := findItem(checklist, job); !found && !endsInSkippedSection(checklist) {
				t.Errorf("%s: %q was dropped", sample.name, job)
			}
		}
	}
}

// endsInSkippedSection reports whether the last skipped entry excludes all of its lines.
func endsInSkippedSection(checklist Checklist) bool {
	return len(checklist.Skipped) > 0 && slices.Contains([]string{SkipReasonDisabled, SkipReasonExample, SkipReasonCron, SkipReasonEvent, SkipReasonDone, SkipReasonReference}, checklist.Skipped[len(checklist.Skipped)-1].Reason)
}

func TestParse_IDsAreUniqueAndOrderIndependent(t *testing.T) {
	listIDs := func(jobs []string) []string {
		var result []string
		for _, item := range Parse("- "+strings.Join(jobs, "\n- "), referenceTime).Items {
			result = append(result, item.ID)
		}
		return slices.Compact(slices.Sorted(slices.Values(result)))
	}
	rapid.Check(t, func(t *rapid.T) {
		jobs := rapid.SliceOfN(rapid.SampledFrom(jobLines), 1, 12).Draw(t, "jobs")
		before, after := listIDs(jobs), listIDs(rapid.Permutation(append(slices.Clone(jobs), "Watch the kettle")).Draw(t, "edited"))
		if len(before) != len(jobs) || slices.ContainsFunc(before, func(id string) bool { return !slices.Contains(after, id) }) {
			t.Fatalf("%v became %v", before, after)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, sample := range loadSamples(f) {
		f.Add(sample.text)
	}
	f.Add("- a: probe: age `x` 2d\n- Check https://x.example returns 200\n- 探测：disk / 5GB\n\xff")
	f.Fuzz(func(t *testing.T, text string) {
		checklist, seen := Parse(text, referenceTime), map[string]bool{}
		for _, item := range checklist.Items {
			isComplete := !slices.Contains([]string{item.Title, item.Text, item.Rule}, "") && item.Line >= 1 && item.EndLine >= item.Line
			isWellFormed := utf8.ValidString(item.Title+item.Text) && !strings.Contains(item.Title, "\n")
			hasActionAsSource := slices.ContainsFunc(item.Actions, func(action Action) bool { return slices.Contains(item.Commands, action.Command) })
			if isValid := isComplete && isWellFormed; !isValid || seen[item.ID] || hasActionAsSource {
				t.Fatalf("bad item %+v", item)
			}
			seen[item.ID] = true
		}
		if !reflect.DeepEqual(checklist, Parse(text, referenceTime)) {
			t.Fatal("two results of Parse differ")
		}
	})
}

func BenchmarkFiveItems(b *testing.B) {
	const text = "# Heartbeat\n\n- Tell me if logs/app.log has new errors\n- Every 4 hours, look through inbox/ for anything that needs an answer\n" +
		"- Check https://x.example/health returns 200\n- Run `git status --short` and mention any changes\n- 每天 21:00 提醒我浇花\n"
	for b.Loop() {
		Parse(text, referenceTime)
	}
}

// BenchmarkLarge parses each pattern at two sizes: equal throughput means linear time.
func BenchmarkLarge(b *testing.B) {
	for name, unit := range map[string]string{
		"jobs": "- Check logs/app.log every 2 hours\n", "log": "### 19:14 心跳检查\n- ✅ 正常\n\n", "tiny": "- a\n", "prose": "a b\n", "words": "word a.md, ",
		"quotes": "> ", "bullets": "- ", "indents": "- a\n  - b\n    - c\n      - d\n        - e\n\n", "brackets": "[(`", "comments": "<!--", "fences": "```yaml\ntasks:\n```x\n",
		"commands": "if a, run `b c`; ", "cells": "|a", "rows": "|a|b|\n|-|-|\n", "fields": "Time: 9:00\n", "steps": "Otherwise x\n", "headings": "## a\n", "schedules": "Check a\nTime: 9:00\n",
	} {
		for _, size := range []int{1 << 17, 1 << 20} {
			text := "## Topic\n" + strings.Repeat(unit, size/len(unit)) + "x\n```\n"
			b.Run(fmt.Sprintf("%s/%dKiB", name, size>>10), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					Parse(text, referenceTime)
				}
			})
		}
	}
}
