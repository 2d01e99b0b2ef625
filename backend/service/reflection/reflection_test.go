package reflection

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"systole/backend/api/reflectionapi"
	"systole/backend/integration/transcript"
)

func newTestInput(messages ...string) *reflectionInput {
	input, statementsByText := &reflectionInput{tokenLimit: maxStatementTokens, location: time.UTC}, map[string]*userStatement{}
	for _, text := range messages {
		input.addMessage(transcript.Message{Text: text}, statementsByText)
	}
	input.selectStatements()
	return input
}

func TestVerifyQuotation_ReturnsWholeSentence(t *testing.T) {
	input := newTestInput("Thanks. Don’t ever use emoji, OK? Bye.", "好的。请不要用ＥＭＯＪＩ！", "first part\n```\ncode\n```\nsecond part")
	for quotation, expected := range map[string]string{
		"use emoji":              "Don’t ever use emoji, OK?",
		"DON'T EVER  use emoji.": "Don’t ever use emoji, OK?",
		"不要用 emoji":              "请不要用ＥＭＯＪＩ！",
		"always use emoji":       "",
		"emoji":                  "",
		"first part second part": "",
		"":                       "",
	} {
		if quote, _ := input.verifyQuotation(quotation); quote.Text != expected {
			t.Errorf("%q: actual %q, expected %q", quotation, quote.Text, expected)
		}
	}
}

func TestVerifyQuotation_ReturnsOnlyUserText(t *testing.T) {
	sentenceGenerator := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"never", "use", "emoji", "again.", "别用", "表情。", "!", "Ｘ"}), 1, 12),
		func(words []string) string { return strings.Join(words, " ") })
	rapid.Check(t, func(t *rapid.T) {
		message := sentenceGenerator.Draw(t, "message")
		if quote, found := newTestInput(message).verifyQuotation(sentenceGenerator.Draw(t, "quotation")); found && (quote.Text == "" || !strings.Contains(message, quote.Text)) {
			t.Fatalf("%q is not in %q", quote.Text, message)
		}
	})
}

func TestSelectStatements_PrefersCorrectionsAtTokenLimit(t *testing.T) {
	messages := []string{"Stop adding a summary at the end."}
	for i := range 3000 {
		messages = append(messages, "Please look at ticket number "+time.Duration(i).String())
	}
	input := newTestInput(messages...)
	if _, found := input.verifyQuotation("stop adding a summary"); !found || len(input.statements) > maxStatementTokens/8 {
		t.Errorf("found is %v among %d statements", found, len(input.statements))
	}
}

func TestBuildPatch_ExpandsToWholeLines(t *testing.T) {
	const rejected = "rejected"
	for _, testCase := range []struct{ fileText, oldText, text, expected string }{
		{"", "", "Be brief.", "- Be brief.\n"},
		{"Prose", "", "Be brief.", "Prose\n\n- Be brief.\n"},
		{"- A rule", "", "- Be brief.", "- A rule\n- Be brief.\n"},
		{"* Be chatty.\n* Be kind.\n", "Be chatty.", "- Be brief.", "* Be brief.\n* Be kind.\n"},
		{"* Be chatty.\n* Be kind.\n", "* Be chatty.", "Be brief.", "* Be brief.\n* Be kind.\n"},
		{"- [ ] Check it every hour\r\nend\n", "every hour", "daily", "- [ ] Check it daily\r\nend\n"},
		{"- One\r\n- Two\n", "One", "", "- Two\n"},
		{"* be BRIEF\n", "", "Be brief.", rejected},
		{"- One\n- One\n", "One", "Two", rejected},
		{"- One\n", "Three", "Two", rejected},
		{"- One\n", "", " ", rejected},
	} {
		actual := rejected
		if replaces, text, ok := buildPatch(testCase.fileText, testCase.oldText, testCase.text); ok {
			actual, _ = applyPatch(testCase.fileText, reflectionapi.Proposal{Replaces: replaces, Text: text})
		}
		if actual != testCase.expected {
			t.Errorf("%+v: actual %q", testCase, actual)
		}
	}
}

func TestAddHeadingIfIgnored_AddsHeadingAfterDoneSection(t *testing.T) {
	proposal := reflectionapi.Proposal{Text: "- Is the backup fresh?"}
	if actual := newTestInput().addHeadingIfIgnored("- Is the site up?\n", proposal); actual != proposal.Text {
		t.Errorf("after an item: %q", actual)
	}
	if actual := newTestInput().addHeadingIfIgnored("## Done\n\n- Renewed the domain\n", proposal); actual != "## Checks\n\n"+proposal.Text {
		t.Errorf("after a Done section: %q", actual)
	}
}
