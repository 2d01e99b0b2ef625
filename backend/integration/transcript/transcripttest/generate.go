package transcripttest

import (
	"encoding/base64"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"systole/backend/integration/transcript"
)

// corpusBytes is the size of each corpus that record contents are sampled from.
const corpusBytes = 1 << 20

// Stats counts what Generate wrote.
type Stats struct {
	Bytes, TextBytes int64
	MessageCount     int
}

// Generate fills root with about targetBytes of transcripts. Like real
// transcripts, they are mostly tool calls and reasoning, and 1% to 7% message text.
func Generate(root, kind string, targetBytes int64, seed uint64) (Stats, error) {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 1)), timestamp: time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)}
	g.prose = g.buildCorpus(proseWords, " ")
	g.code = g.buildCorpus(codeLines, "\n")
	randomBytes := make([]byte, corpusBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(randomBytes) // ChaCha8.Read cannot fail.
	g.base64 = base64.StdEncoding.EncodeToString(randomBytes)
	for g.Bytes < targetBytes {
		session := &Session{Kind: kind, ID: fmt.Sprintf("%08x-2c15-437a-98e9-%012x", g.Uint32(), seed)}
		var records []string
		for turnCount := 1 + g.IntN(12); turnCount > 0; turnCount-- {
			records = append(records, g.generateTurn(session)...)
		}
		for _, record := range records {
			g.Bytes += int64(len(record))
		}
		if err := session.AppendRecords(root, records...); err != nil {
			return g.Stats, err
		}
	}
	return g.Stats, nil
}

type generator struct {
	*rand.Rand
	Stats
	timestamp           time.Time
	prose, code, base64 string
}

func (g *generator) generateTurn(session *Session) []string {
	var records []string
	isClaudeCode := session.Kind == transcript.ClaudeCode
	if isClaudeCode && g.IntN(25) == 0 {
		records = append(records, session.formatImageMessage(g.advanceClock(), g.generateMessageText(120), g.sampleText(g.base64, 300_000)))
	} else {
		records = append(records, session.FormatUserMessage(g.advanceClock(), g.generateMessageText(120)))
	}
	for stepCount := g.IntN(24); stepCount > 0; stepCount-- {
		if session.Kind == transcript.Codex {
			records = append(records, session.formatReasoning(g.advanceClock(), g.sampleText(g.prose, 100), g.sampleText(g.base64, 2000)), session.FormatToolCall(g.advanceClock(), g.sampleText(g.code, 200), g.sampleText(g.code, 400)))
			continue
		}
		if g.IntN(4) == 0 {
			records = append(records, session.formatReasoning(g.advanceClock(), g.sampleText(g.prose, 300), g.sampleText(g.base64, 400)))
		}
		if g.IntN(3) == 0 {
			records = append(records, session.FormatAssistantMessage(g.advanceClock(), g.generateMessageText(120)))
		}
		records = append(records, session.formatToolExchange(g.advanceClock(), isClaudeCode && g.IntN(5) == 0, g.sampleText(g.code, 250), g.sampleText(g.code, 1300)))
	}
	return append(records, session.FormatAssistantMessage(g.advanceClock(), g.generateMessageText(500)))
}

func (g *generator) advanceClock() time.Time {
	g.timestamp = g.timestamp.Add(time.Duration(1+g.IntN(20_000)) * time.Millisecond)
	return g.timestamp
}

func (g *generator) generateMessageText(medianBytes float64) string {
	text := "Now " + strings.TrimSpace(g.sampleText(g.prose, medianBytes))
	g.MessageCount++
	g.TextBytes += int64(len(text))
	return text
}

// sampleText returns a random substring of corpus. Its length is log-normal, like that of real records.
func (g *generator) sampleText(corpus string, medianBytes float64) string {
	length := min(len(corpus)-1, 8+int(medianBytes*math.Exp(g.NormFloat64())))
	offset := g.IntN(len(corpus) - length)
	return strings.ToValidUTF8(corpus[offset:offset+length], "")
}

func (g *generator) buildCorpus(fragments, separator string) string {
	choices := strings.Split(fragments, separator)
	var corpus strings.Builder
	for corpus.Len() < corpusBytes {
		corpus.WriteString(choices[g.IntN(len(choices))] + separator)
	}
	return corpus.String()
}

const proseWords = "the the a to of and is in it that we should update test file next index timer because fix build " +
	"function returns error when user config change example works check again with this for `app.js` \"done\" release 我们 决定 数据库"

const codeLines = `import { useState, useEffect } from "react";
export function render(items, options = {}) {
    const index = items.findIndex((item) => item.id === selected);
    if (!response.ok) throw new Error("request failed: " + response.status);
    return <div className="timer" onClick={start}>{label}</div>;
}
def load_entries(path: Path) -> list[Entry]:
    """Read the entries and sort them by time."""
    for line in handle.readlines():
        total += message.usage.input_tokens
    // Keep the previous value until the next interval begins.
drwxr-xr-x  12 user  staff   384 Jan  5 09:00 templates
  margin: 0 auto; padding: 12px 16px; border-radius: 8px;
test/test_renderer.py::test_summary PASSED                    [ 42%]
`
