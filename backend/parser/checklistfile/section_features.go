package checklistfile

import (
	"slices"
	"strings"
)

// memorySkillTitle is the section of the heartbeat-memory skill, which Systole's memory sync replaces.
const memorySkillTitle = "记忆自动保存"

// sectionFeatures is the input of sectionRules.
type sectionFeatures struct {
	*node
	// name is the key without its parenthesized suffix.
	name string
}

func (f sectionFeatures) isCron() bool {
	isTagged := f.isHeading() && slices.ContainsFunc(extractTags(f.key), terms.CronNames.matchesName)
	isOverview := terms.OverviewNouns.occursIn(f.name) && (isTagged || terms.CronNames.occursIn(f.name))
	isJobList := isOverview || isTagged && isGenericName(f.name)
	return isJobList || strings.Contains(f.name, memorySkillTitle) || terms.CronNames.matchesLabel(f.name)
}

// isPending matches "Things to complete" and "Check paused tasks".
func (f sectionFeatures) isPending() bool {
	return terms.PendingWords.occursIn(f.name) || isCheckInstruction(f.name)
}

func (f sectionFeatures) isDisabled() bool {
	return terms.DisabledWords.matchesName(terms.DisabledPrefixes.trimPrefixes(f.name)) && !f.isPending()
}

func (f sectionFeatures) isDone() bool {
	return terms.DoneNames.matchesName(f.name) && !f.isPending() || terms.ArchiveNames.matchesExactly(f.name)
}

func (f sectionFeatures) isExample() bool {
	const maxPrefixedBytes = len("example daily report")
	isNamed := terms.ExampleNames.matchesName(f.name) && !isCheckInstruction(f.name)
	isPrefixed := terms.ExamplePrefixes.matchesPrefix(f.name) && !strings.Contains(f.name, "example.") && len(f.name) <= maxPrefixedBytes
	isDescribed := terms.ExamplePhrases.occursIn(f.name) || terms.ExampleSuffixes.matchesSuffix(f.name)
	describesOutput := isDescribed && !isWorkInstruction(f.name) && len(f.name) < maxLabelBytes
	return isNamed || isPrefixed || describesOutput
}

func (f sectionFeatures) isState() bool {
	return terms.StateNames.matchesLabel(f.name) || terms.StatusNames.matchesLabel(f.name) && !f.hasChild(isExplicitJob)
}

func (f sectionFeatures) isEvent() bool {
	if terms.EventHeadings.matchesPrefix(f.name) && !slices.ContainsFunc(splitClauses(f.name), isInstruction) {
		return true
	}
	// The steps of a handler can follow a paragraph that names its event.
	lead := f.findLeadParagraph()
	isNamedHandler := lead != nil && !isGenericName(f.name) && isEventHandler(lead)
	return isNamedHandler && !slices.ContainsFunc(splitClauses(lead.key), isInstruction)
}

// isProhibitionName matches "Do not" and "Actions that need approval", but not "Services that must not fail".
func isProhibitionName(name string) bool {
	if terms.ProhibitionNames.matchesName(name) {
		return true
	}
	isJob := isInstruction(name) || terms.FailureWords.occursIn(name) || terms.FalseProhibitions.occursIn(name)
	isLabel := len(splitClauses(name)) <= 2 && !isJob && !terms.QuietNames.occursIn(name)
	return isLabel && terms.PermissionPhrases.occursIn(name)
}

func (f sectionFeatures) isGuidance() bool {
	isNamed := terms.GuidanceNames.matchesLabel(f.name) || terms.GuidancePrefixes.matchesPrefix(f.name) || isHoursName(f.name)
	isNounPhrase := !isInstruction(f.name) || terms.GuidanceSuffixes.matchesExactly(terms.GuidanceSubjects.trimPrefixes(f.name))
	return isNamed || terms.GuidanceSuffixes.matchesSuffix(f.name) && isNounPhrase
}

// isReference matches documentation such as "Environment variables" or "Where things stand".
func (f sectionFeatures) isReference() bool {
	isNamed := terms.ReferenceSuffixes.matchesSuffix(f.name) || terms.ReferenceNames.matchesName(f.name)
	definesCommands := terms.CommandNouns.occursIn(f.name) && f.hasChild(isDefinition)
	if !isNamed && !definesCommands {
		return false
	}
	return !isInstruction(f.name) && !terms.CheckNouns.occursIn(f.name) && !f.hasChild(isScheduleLine)
}

// isDefinition matches "`name` - description".
func isDefinition(n *node) bool {
	rest, startsWithCode := strings.CutPrefix(n.key, placeholder)
	isJob := n.getTiming().isFound || terms.NotifyVerbs.occursIn(rest)
	return startsWithCode && !isJob && startsWithAny(strings.TrimSpace(rest), "-–—:=→")
}
