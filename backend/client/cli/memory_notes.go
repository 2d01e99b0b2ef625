package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
)

func (a *app) newSearchCommand() *cobra.Command {
	var limit int
	cmd := newCommand("search TEXT", "Search MEMORY.md and the daily notes for lines that contain every word",
		"memory search passport renewal\nmemory search 开会", cobra.MinimumNArgs(1), func(args []string) error {
			request := memoryapi.SearchRequest{Agent: a.agentID, Text: strings.Join(args, " "), Limit: limit}
			return callAndPrint(a, memoryapi.SearchMemory, request, (*printer).printSearchHits)
		})
	cmd.Flags().IntVar(&limit, "limit", 50, "show at most `N` lines")
	return cmd
}

func (p *printer) printSearchHits(hits []memoryapi.SearchHit) {
	if len(hits) == 0 {
		p.printLocalized("Nothing found.", "没有找到。")
	}
	for _, hit := range hits {
		p.printLine(fmt.Sprintf("%s:%d  %s", hit.Path, hit.Line, hit.Text))
	}
}

func (a *app) newShowNoteCommand() *cobra.Command {
	return newCommand("show [DAY]", "Print MEMORY.md, or the daily note of DAY", "memory show\nmemory show 2026-03-01", cobra.MaximumNArgs(1), func(args []string) error {
		request := memoryapi.NoteRequest{Agent: a.agentID}
		if len(args) == 1 {
			request.Day = args[0]
		}
		return callAndPrint(a, memoryapi.ReadNote, request, (*printer).printNote)
	})
}

func (p *printer) printNote(note memoryapi.Note) {
	text := strings.TrimSpace(note.Text)
	if text == "" {
		text = p.Sprintf("There is nothing in %s yet.", "%s 还没有内容。", note.Path)
	}
	fmt.Fprintln(p.output, escapeMultilineText(text))
}

func (a *app) newNoteDaysCommand() *cobra.Command {
	return newCommand("days", "List the days that have a daily note", "memory days", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, memoryapi.ListNoteDays, a.newAgentRequest(), (*printer).printNoteDays)
	})
}

func (p *printer) printNoteDays(days []memoryapi.NoteDay) {
	printList(p, days, p.Sprintf("No notes yet.", "还没有笔记。"), p.Sprintf("DAY|CONVERSATIONS", "日期|对话"),
		func(day memoryapi.NoteDay) []string { return []string{day.Day, formatInteger(day.Conversations)} })
}

func (a *app) newFileChangesCommand() *cobra.Command {
	cmd := newListCommand(a, "history", "Show the changes to MEMORY.md", "include changes to daily notes and settings", memoryapi.ListFileChanges, (*printer).printFileChanges)
	cmd.Example = formatExamples("memory history\nmemory history --all --limit 5")
	return cmd
}

func (p *printer) printFileChanges(changes []memoryapi.FileChange) {
	if len(changes) == 0 {
		p.printLocalized("No changes.", "没有改动。")
	}
	for _, change := range changes {
		p.printFileChange(change)
	}
}

// printFileChange prints change with its diff. It prints nothing for the zero value.
func (p *printer) printFileChange(change memoryapi.FileChange) {
	if change.ID == 0 {
		return
	}
	reason := memoryapi.LocalizeChangeReason(change.Reason, p.Language)
	if change.Undone {
		reason += p.Sprintf(", undone", "，已撤销")
	}
	p.printLocalized("%d  %s  (%s, %s)", "%d  %s（%s，%s）", change.ID, change.Path, p.formatInstant(change.Timestamp), reason)
	for _, line := range change.Diff {
		p.printLine(indentation + line.Op + " " + line.Text)
	}
}

func (a *app) newUndoFileChangeCommand() *cobra.Command {
	return newCommand("undo [ID]", "Undo the last refinement, or the change with this ID", "memory undo\nmemory undo 12", cobra.MaximumNArgs(1), func(args []string) (err error) {
		request := heartbeat.IDRequest{Agent: a.agentID}
		if len(args) == 1 {
			if request.ID, err = parseID(args[0]); err != nil {
				return err
			}
		}
		return callAndPrint(a, memoryapi.UndoFileChange, request, func(p *printer, change memoryapi.FileChange) {
			p.printLocalized("Undone.", "已撤销。")
			p.printFileChange(change)
		})
	})
}

func (a *app) newOffersCommand() *cobra.Command {
	cmd := newCommand("offers", "List the tasks suggested from your conversations", "memory offers", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, memoryapi.ListOffers, a.newAgentRequest(), (*printer).printOffers)
	})
	cmd.AddCommand(
		a.newActionCommand("memory offers", "accept", "Create a task from an offer", func(request heartbeat.ActionRequest) error {
			return callAndStartDaemon(a, memoryapi.ActOnOffer, request, (*printer).printOffer)
		}),
		a.newActionCommand("memory offers", "dismiss", "Dismiss an offer; it is not suggested again", func(request heartbeat.ActionRequest) error {
			return callAndPrint(a, memoryapi.ActOnOffer, request, (*printer).printOffer)
		}),
	)
	return cmd
}

func (p *printer) printOffer(offer memoryapi.Offer) { p.printOffers([]memoryapi.Offer{offer}) }

func (p *printer) printOffers(offers []memoryapi.Offer) {
	chineseStates := map[string]string{"open": "待处理", "accepted": "已接受", "dismissed": "已忽略"}
	printList(p, offers, p.Sprintf("No suggested tasks.", "没有任务建议。"), p.Sprintf("ID|STATE|DUE|MENTIONED|TASK", "编号|状态|时间|提到于|任务"),
		func(offer memoryapi.Offer) []string {
			state := p.Sprintf(offer.State, chineseStates[offer.State])
			return []string{formatInteger(offer.ID), state, p.formatInstant(offer.Due), p.formatInstant(offer.QuotedAt), offer.Title}
		})
}
