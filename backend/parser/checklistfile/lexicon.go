package checklistfile

import "reflect"

// lexicon is the phrases of one language, by meaning. Its fields are exported only so that mergeLexicons can set them.
type lexicon struct {
	// Words that do not identify a job.
	StopWords, InstructionPrefixes, EmphasisWords, Determiners, DefiniteWords, Demonstratives, MyWords, AnyWords, OnlyWords,
	AboutWords, ObjectPrepositions, ObjectMarkers, BasedOnWords phraseSet
	// Verbs that start an instruction.
	CheckVerbs, ReportVerbs, MaintenanceVerbs, OtherVerbs, ReplyVerbs, TellVerbs, SummaryVerbs, PromptVerbs, WriteVerbs,
	AssistantVerbs, PersonalVerbs, InquiryVerbs, CheckParticiples, AuthoringVerbs phraseSet
	// Requests for a notification.
	NotifyVerbs, TellMe, NotifyMe, NotifySuffixes, AlertVerbs, WarnVerbs, RemindWords, SendRequests, DeliveryRequests,
	SelectivePhrases, AlwaysPhrases, RegardlessWords, UrgentWords phraseSet
	// Conditions and questions.
	ConditionWords, ConditionPrefixes, IfWords, WhetherWords, ConcessionWords, ConsequenceSuffixes, WhenSuffixes, ImplicitConditions,
	ImplicitConditionPrefixes, ReminderConditions, PersonalConditions, QuestionWords, QuestionPrefixes, Interrogatives, Comparisons,
	SkipWords phraseSet
	// Subjects of a job.
	FailureWords, DiagnosticWords, ErrorMessageWords, SummaryNouns, ReportNouns, ReportPhrases, QuantityWords, MemoryNouns,
	WorkspaceNouns, MaintenanceNouns, IntoFile, FileDestinations, InspectionPhrases, LookupPrefixes, LookupTopics, WeatherWords,
	DiskWords phraseSet
	// Lines that continue a job.
	FollowUpPrefixes, ImpersonalConditions, BareConditions, RefinementPrefixes, StepPrefixes, ResultReferences, StepNames, ThenWords,
	SequenceWords, SequenceAdverbs, ContinuationWords phraseSet
	// Commands.
	RunWords, InstrumentWords, CommandIntroducers, CommandProhibitions, OutputPrefixes, OutputSuffixes, IdentifierSuffixes,
	ExitCodeWords, ActionConditions, ConditionModifiers, NegationWords, ElseWords, RemedyVerbs, PurposeWords, ReadVerbs phraseSet
	// Times and schedules.
	RecurrenceWords, EveryWords, TimePrepositions, TimeComparisons, ScheduleVerbs, ScheduleQualifiers, ScheduleNouns,
	AmbiguousScheduleLabels, VagueCadences, MonthBoundaries, JobSubjects, RequirementWords, RateWords, LastWords, UntilWords,
	ExceptWords, OnlyOnWords, RelativeDays, LeadTimes, TodayWords, DateWords, ClockWords, DeadlineNouns, PastWords, FutureWords,
	RoutineWords, RotationPhrases, RotationNames, PluralCounts phraseSet
	// Inexact times of day.
	Morning, Noon, AfterLunch, Afternoon, EndOfWork, Evening, Bedtime, Night, InexactTimes, RelativeDayParts phraseSet
	// Quiet hours and active windows.
	QuietNames, ActiveNames, QuietPhrases, ActivePhrases, WindowedJobVerbs, NegatedJobVerbs, WindowWords, WorkHours, OutsideWords phraseSet
	// Names of sections.
	HeartbeatNames, JobNouns, CheckNouns, ReminderNames, GuidanceNames, GuidancePrefixes, GuidanceSuffixes, GuidanceSubjects,
	ProhibitionNames, PermissionPhrases, ExampleNames, ExamplePrefixes, ExampleSuffixes, ExamplePhrases, DoneNames, ArchiveNames,
	PendingWords, StateNames, StatusNames, LogNames, AmbiguousLogNames, ReferenceNames, ReferenceSuffixes, CommandNouns phraseSet
	// Cron jobs and event handlers.
	CronNames, SchedulerNames, OverviewNouns, CronJobNouns, CronDelegations, CronNegations, AutomaticWords, FollowingWords,
	EventTriggers, EventHeadings, EventPrefixes, EventSuffixes, EventNouns phraseSet
	// Status tags.
	DisabledWords, DisabledPrefixes, DisabledSuffixes, EnabledWords, FalseValues, DoneTags, ValueIntroducers, HighUrgency,
	MediumUrgency, LowUrgency, UrgencySuffixes phraseSet
	// Guidance and comments.
	Prohibitions, FalseProhibitions, AllClearWords, SilencePhrases, NoteLabels, ProcedureWords, RateLimitWords, MaximumWords,
	MessageUnits, TemplateMarkers, ChecklistNouns, AllJobs, HeartbeatNouns, BeatWords, PreamblePrefixes, PositionWords, IdlePrefixes,
	IdleWords, ContrastWords, DeferralWords, StateNouns, StateVerbs, ResultWords, LogWords phraseSet
	// Field labels and table columns.
	ScheduleLabels, NameLabels, ActionLabels, DetailLabels, StatusLabels, EnabledLabels, UrgencyLabels, TriggerLabels, ZoneLabels,
	StateLabels, ProbeLabels, DetailTitles, IndexColumns, ResultColumns, ExpectationWords, PolicyColumns, ReferenceColumns phraseSet
}

// terms is the union of all languages, because one line can mix them.
var terms = mergeLexicons(englishLexicon, chineseLexicon)

// Unions that the rules use.
var (
	instructionVerbs     = joinPhraseSets(terms.CheckVerbs, terms.ReportVerbs, terms.MaintenanceVerbs, terms.OtherVerbs)
	reportNouns          = joinPhraseSets(terms.SummaryNouns, terms.ReportNouns)
	resultNouns          = joinPhraseSets(terms.SummaryNouns, terms.QuantityWords)
	requestWords         = joinPhraseSets(reportNouns, terms.ConditionWords, terms.Interrogatives)
	assistantTaskWords   = joinPhraseSets(reportNouns, terms.InspectionPhrases, terms.FailureWords, terms.NotifyVerbs)
	evaluationWords      = joinPhraseSets(reportNouns, terms.ConditionWords, terms.SequenceWords, terms.NotifyVerbs, terms.DiagnosticWords, terms.CheckVerbs)
	observableConditions = joinPhraseSets(terms.FailureWords, terms.WeatherWords, terms.Comparisons, placeholder)
	sourceIntroducers    = joinPhraseSets(terms.CheckVerbs, terms.ReadVerbs, terms.RunWords)
	statusValues         = joinPhraseSets(terms.DisabledWords, terms.EnabledWords)
	idleWords            = joinPhraseSets(terms.IdlePrefixes, terms.IdleWords)
	vagueCadences        = joinPhraseSets(terms.VagueCadences, terms.MonthBoundaries)
	earlyTimes           = joinPhraseSets(terms.Morning, terms.Night)
	lateTimes            = joinPhraseSets(terms.Afternoon, terms.EndOfWork, terms.Evening, terms.Bedtime)
)

func mergeLexicons(lexicons ...lexicon) *lexicon {
	var merged lexicon
	target := reflect.ValueOf(&merged).Elem()
	for _, language := range lexicons {
		source := reflect.ValueOf(language)
		for i := range target.NumField() {
			field := target.Field(i)
			field.SetString(string(joinPhraseSets(phraseSet(field.String()), phraseSet(source.Field(i).String()))))
		}
	}
	return &merged
}
