package checklistfile

// englishLexicon also contains the symbols that are common to all languages.
var englishLexicon = lexicon{
	StopWords: "heartbeat|heartbeats|md|beat|task|tasks|job|jobs|check|checks|checklist|list|item|items|things|stuff|todo|todos|to-do|to|do|routine|routines|" +
		"periodic|recurring|regular|scheduled|standing|ongoing|active|current|general|other|misc|extra|additional|more|main|core|quick|background|" +
		"important|global|basic|default|my|your|our|the|a|an|and|of|for|on|in|at|these|this|following|below|all|each|every|always|run|perform|execute|" +
		"through|order|please|keep an eye on|watch|watchlist|monitoring|reminder|reminders|schedule|one|per|rotate|rotation|rotating|pick|high|medium|" +
		"low|priority",
	InstructionPrefixes: "please|also|then|and|just|quickly|always|first|remember to|don't forget to|do not forget to|be sure to|you should|you must",
	EmphasisWords:       "remember|important|please",
	Determiners:         "my|the|our",
	DefiniteWords:       "it|them|the|my|our|yesterday's",
	Demonstratives:      "these|the following|below|this",
	MyWords:             "my",
	AnyWords:            "any|anything",
	OnlyWords:           "only",
	AboutWords:          "of|about",
	ObjectPrepositions:  "for|about|of",
	BasedOnWords:        "based on|according to",
	CheckVerbs: "check|verify|confirm|make sure|ensure|monitor|watch|look|see|scan|review|inspect|ping|poll|fetch|find|search|glance|keep an eye|keep track|" +
		"track|test|compare|count|flag|alert|warn|tell me|let me know|notify me|remind|audit|triage",
	ReportVerbs: "summarise|summarize|send|give|write|draft|report|list|total|tell|post|share|brief|compile|prepare|generate|produce|ask|greet|say|wish|" +
		"suggest|recommend|collect|show|create",
	MaintenanceVerbs: "tidy|clean|clear|archive|prune|delete|remove|purge|rotate|back up|backup|commit|push|pull|sync|update|refresh|rebuild|organise|organize|" +
		"consolidate|distill|distil|carry|move|compact|trim|save|note|record|log|append|file|merge|restart",
	OtherVerbs:     "run|execute|read|open|visit|call|query|get|download|curl|process|handle|think",
	ReplyVerbs:     "send|say|report|tell|give|write",
	TellVerbs:      "report|tell",
	SummaryVerbs:   "summarise|summarize|recap|brief me",
	PromptVerbs:    "ask|greet|check in|reflect",
	WriteVerbs:     "update|carry|write|distill|distil|save|move|add|append|condense|promote|consolidate|merge|extract|copy",
	AssistantVerbs: "commit|compact|distill|distil|consolidate|note|append|archive",
	PersonalVerbs: "call|phone|ring|jog|walk|go for|go to…gym|go to bed|water|feed|take out|take my|take a break|take…pills|take…vitamins|take…medicine|drink|" +
		"eat|cook|wash|buy|pay|pick up|stretch|meditate|practise|practice|exercise|vacuum|mow|clean|tidy",
	InquiryVerbs:     "check|see|ask|verify|find out|know|confirm",
	CheckParticiples: "checking|watching",
	AuthoringVerbs:   "add|describe|list|put|write|define|enter|edit|keep",
	NotifyVerbs:      "tell me|let me know|send me|give me|message me|ping me|notify|report|alert",
	TellMe:           "tell me|let me know",
	NotifyMe:         "alert me|notify me",
	AlertVerbs:       "alert|warn|flag|notify me|tell me",
	WarnVerbs:        "warn|flag",
	RemindWords:      "remind|reminder",
	SendRequests:     "send me",
	DeliveryRequests: "tell me|send me|give me|show me",
	SelectivePhrases: "notify|ping me|me above|me below|me over|me under|me…new|me…ones|me…changes|me…expired|me…overdue|report issues|report changes|report new",
	AlwaysPhrases: "even if nothing|even when nothing|even if all|even if everything|even if there|either way|success or failure|whether or not|regardless of|" +
		"always send|always report",
	UrgentWords:        "immediately|right away|at once|as soon as|asap",
	ConditionWords:     "if|unless|whether|only when|when|whenever|in case|alert|warn|flag",
	ConditionPrefixes:  "if|when|whenever|unless",
	IfWords:            "if|unless|when",
	WhetherWords:       "if|whether",
	ConcessionWords:    "even",
	ImplicitConditions: "on failure|on error|on errors|upon failure",
	ReminderConditions: "if|when|whenever|unless|only|in case|whether|on failure",
	PersonalConditions: "when i…to",
	QuestionPrefixes:   "any|anything|is|are|has|have|did|does",
	Interrogatives:     "any|anything|what|which",
	Comparisons:        "more than|less than|fewer than|older than|larger than|bigger than|over|above|below|under|exceed|go over|go above|go below|drop below",
	SkipWords:          "only|skip",
	FailureWords: "error|errors|fail|fails|failed|failing|failure|failures|problem|problems|trouble|warnings|exceptions|crash|crashes|outage|outages|anomalies|" +
		"wrong|broken|unusual|suspicious|unexpected|missing|down",
	DiagnosticWords:   "error|errors|fail|fails|failed|failures|status|health|size|requests|problem|problems|whether|should|must",
	ErrorMessageWords: "cannot|can't|could not|unable|not found|no such",
	SummaryNouns:      "briefing|brief|digest|summary|recap|roundup",
	ReportNouns:       "report",
	ReportPhrases:     "a report|the report|daily report|weekly report|error report",
	QuantityWords:     "how many|how much|number of|count|total|result|results|status|outcome",
	MemoryNouns:       "memory.md|memory/|daily notes",
	WorkspaceNouns: "§|memory|memories|note|notes|log|logs|session|sessions|transcripts|conversations|context|file|files|folder|folders|directory|directories|" +
		"workspace|cache|caches|tmp|temp|downloads|repo|repos|repository|git|commit|changes|branch|branches|backup|backups|snapshots|archive|archives|" +
		"database|db|index|docs|config|state|skills|dependencies|packages|server|service|gateway|container|containers|docker|script|scripts|tests|" +
		"build|api|queue|entries|screenshots|exports|drafts|inbox|mail|emails|spam",
	MaintenanceNouns:  "upkeep|maintenance|housekeeping|cleanup|clean-up|hygiene",
	IntoFile:          "into §",
	FileDestinations:  "to §|into §",
	InspectionPhrases: "me|take a look|go through|go over|walk through|run through|check|checks",
	LookupPrefixes: "any|anything|anyone|everything|all|which|what|whatever|who|how many|how much|upcoming|overdue|pending|unpaid|unread|unanswered|open|latest|" +
		"today's|tomorrow's|the day's|this week's|calendar|schedule|agenda|meetings|appointments|tasks|todos|deadlines|weather|§",
	LookupTopics:         "§|today|tomorrow|this week|birthdays|due|overdue|upcoming",
	WeatherWords:         "rain|rains|raining|rainy|snow|snows|snowing|frost|storm|forecast|weather|temperature|degrees|air quality",
	DiskWords:            "disk|free",
	FollowUpPrefixes:     "otherwise|else|then|if so|if not|if yes|if it|if they|if any are|if any is|if there are any|if found|exit code|no output|mention it",
	ImpersonalConditions: "if it's|if it is",
	RefinementPrefixes: "otherwise|else|then|if so|if not|if yes|if no|if it|if they|if there|if any|if found|if anything|if none|if both|if either|if one|if that|" +
		"if the output|if the result|if output|if exit|if the command|if the script|if down|if failed|for each|for any|exit code|exit status|" +
		"no output|on failure|on error|on success|mention it|include|only|ignore|skip|it|they|that|those",
	StepPrefixes:        "for|parse|pick|take the|based on|depending on",
	ResultReferences:    "it|them|its|their|those|these|output|result|results|response",
	StepNames:           "step",
	ThenWords:           "then|and then|after that|afterwards|next",
	SequenceWords:       "and|then|after|before|until|but|not|don't|never",
	ContinuationWords:   "keep|so",
	RunWords:            "run|runs|running|execute|exec|command|script|call",
	InstrumentWords:     "with|using|via",
	CommandIntroducers:  "check|check that|check whether|check if|verify|verify that|via|using",
	CommandProhibitions: "never|don't run|do not run|don't use|do not use",
	OutputPrefixes:      "output of|output from",
	OutputSuffixes:      "output|exits|succeeds|fails|prints|reports|says|shows|lists",
	IdentifierSuffixes:  "in|of|is|are|has|field|column|key|table|branch|label|folder|channel|errors",
	ExitCodeWords:       "exit|exits",
	ActionConditions: "if|when|whenever|unless|once|should it|should the|in case|on failure|on error|on success|upon failure|otherwise|else|failing that|exit code|" +
		"non-zero",
	ConditionModifiers: "only|and|but|or|then|just",
	NegationWords:      "not|no|still",
	ElseWords:          "otherwise|else|on failure|on error",
	RemedyVerbs: "restart|reboot|start|stop|kill|fix|repair|recover|recovery|remedy|restore|reset|redeploy|deploy|roll back|rollback|renew|clean|cleanup|clear|" +
		"delete|remove|purge|prune|back up|commit|push|send|bring…back",
	PurposeWords:            "to|in order to",
	ReadVerbs:               "get|read|list|query|summarise|summarize|show|count|look up",
	RecurrenceWords:         "every|daily|weekly|weekdays",
	EveryWords:              "every|daily",
	TimePrepositions:        "every|each|daily|nightly|weekly|monthly|at|on",
	TimeComparisons:         "after|before|since|until|by|than|past",
	ScheduleVerbs:           "run|runs|this|check|only",
	ScheduleQualifiers:      "check|run|poll|polling|trigger|delivery|send|report|review|execution|reminder|suggested",
	ScheduleNouns:           "schedule|frequency|interval|cadence|timing|window|time window|between|hours",
	AmbiguousScheduleLabels: "when|every",
	VagueCadences: "every so often|every few|every couple|every now and then|now and then|occasionally|once in a while|from time to time|a few times|" +
		"several times|fortnightly|biweekly|quarterly",
	MonthBoundaries:  "end of the month|start of the month|end of month|month end|last day of|first day of",
	JobSubjects:      "every|each|daily|this|on|at|do|run|only|please|then|and|also|send|give",
	RequirementWords: "enough|should|must|needs to",
	RateWords:        "runs|fires|than",
	LastWords:        "last",
	UntilWords:       "until",
	ExceptWords:      "except|excluding|but not|not|skip|skipping",
	OnlyOnWords:      "only|only on",
	RelativeDays:     "today|tonight|tomorrow|the day after tomorrow|this|next",
	LeadTimes:        "minutes before|min before|hour before|hours before|day before|days before|week before|weeks before|ahead of|in advance|after…of",
	TodayWords:       "today",
	DateWords:        "yesterday|last night|today|tomorrow|this week|next week|last week|this month|birthday|birthdays",
	ClockWords: "overdue|is due|are due|due soon|due date|due dates|due in|due by|come due|anything due|deadline|deadlines|expire|expires|expiring|expired|" +
		"expiry|stale|stuck|stalled|upcoming|soon|tonight|this morning|this afternoon|this evening|too long|for a while|running late|approaching|" +
		"coming up",
	DeadlineNouns: "deadline|deadlines",
	PastWords:     "was|were|came|went|sent|paid|met|got|had|said|told|took|made|left|found|did|began",
	FutureWords:   "will|due|scheduled|planned|booked|moved to|postponed to|expires|deadline|by",
	RoutineWords:  "routine|routines|recurring|periodic|always",
	RotationPhrases: "rotate through|rotate between|rotate among|rotate these|in rotation|round robin|round-robin|take turns|one per heartbeat|one per beat|" +
		"one each heartbeat|one each beat|one…per heartbeat|pick one…heartbeat|pick one…beat|rotating checks",
	RotationNames:    "rotation|rotating|rotate",
	PluralCounts:     "2|3|two|three",
	Morning:          "morning|mornings|first thing|breakfast|start of the day|before work",
	Noon:             "noon|midday|before lunch|lunchtime|at lunch",
	AfterLunch:       "after lunch",
	Afternoon:        "afternoon|afternoons",
	EndOfWork:        "end of day|end of the day|end of the workday|eod|before leaving|before i leave|after work|close of business",
	Evening:          "evening|evenings|at night|dinner time|after dinner|before dinner",
	Bedtime:          "before bed|bedtime|before sleep|before i sleep",
	Night:            "night|nightly|overnight",
	InexactTimes:     "sunrise|sunset|dawn|dusk|midnight|market open|market close|market hours|trading hours|daytime|during the day|after hours|outside…hours",
	RelativeDayParts: "this morning|this afternoon|this evening|yesterday morning|yesterday evening|good morning",
	QuietNames: "quiet hours|quiet hour|quiet time|quiet period|quiet window|quiet|silent hours|silence|do not disturb|dnd|sleep hours|sleeping hours|" +
		"off hours",
	ActiveNames: "active hours|active time|active window|active period|activehours|waking hours|awake hours|operating hours",
	QuietPhrases: "hold|wait|stay quiet|keep quiet|be quiet|silent|asleep|sleeping|sleep|no messages|no alerts|no notifications|no pings|late night|" +
		"unless urgent|don't…message|don't…disturb|don't…ping|don't…notify|don't…send|don't…wake|don't…bother|don't…alert|do not…message|" +
		"do not…notify|do not…send|do not…ping|do not…wake|do not…alert|never…message|never…ping",
	ActivePhrases:    "only…message|only…notify|only…ping|only…contact|only…alert|only…reach|only run|only between|message…only|notify…only|active|outside",
	WindowedJobVerbs: "check|remind me",
	WindowWords:      "only|during",
	WorkHours:        "work hours|working hours|business hours|office hours|the workday",
	OutsideWords:     "outside|except|not during|not between|after…hours",
	HeartbeatNames:   "heartbeat",
	JobNouns:         "check|checks|tasks",
	CheckNouns:       "check|checks|watch|monitoring|rotation|monitor|health",
	ReminderNames:    "reminder|reminders",
	GuidanceNames: "rule|rules|ground rules|house rules|guidance|guideline|guidelines|instruction|instructions|note|notes|principle|principles|policy|policies|" +
		"constraints|conventions|boundaries|etiquette|tone|style|voice|behaviour|behavior|preferences|format|formatting|output|response|responses|" +
		"responding|reply|replies|reporting rules|alerting rules|alert rules|alert policy|notification rules|notification policy|escalation|safety|" +
		"guardrails|limits|tips|context|purpose|about|overview|philosophy|config|configuration|settings|usage",
	GuidancePrefixes: "when to|when not to|how to|how loudly|how i|how this|how it works|what not to|if nothing",
	GuidanceSuffixes: "rules|guidelines|guidance|policy|principles|etiquette|format|style|tone|boundaries|guardrails|permissions|constraints",
	GuidanceSubjects: "alert|check|report|update",
	ProhibitionNames: "do not|don't|don'ts|never|what not to do|forbidden",
	PermissionPhrases: "do not|don't|don'ts|never|must not|mustn't|may not|not allowed|not permitted|forbidden|prohibited|banned|off limits|off-limits|out of bounds|" +
		"out of scope|to avoid|not to do|without asking|without approval|without permission|ask first|ask me first|ask before|actions…approval|" +
		"require approval|requires approval|require confirmation|requires confirmation|allowed actions|needs my ok|needs approval|need approval|" +
		"needs my approval",
	ExampleNames:    "example|examples|sample|samples|template|templates|e.g|for example",
	ExamplePrefixes: "example|sample",
	ExampleSuffixes: "example|examples|sample messages|sample output|sample alerts|message samples|output samples|template",
	ExamplePhrases: "what…looks like|what…should look like|report format|message format|output example|report template|message template|examples of|good messages|" +
		"bad messages|good alerts|bad alerts",
	DoneNames:    "done|completed|complete|finished|archived|resolved|closed|recently completed",
	ArchiveNames: "archive",
	PendingWords: "one-off|one off|to|complete…checks|complete…tasks",
	StateNames:   "state|state file|state tracking|tracking state|current status|last checked|last checks",
	StatusNames:  "status|tracking",
	LogNames: "history|run log|run logs|activity log|execution log|heartbeat log|check log|status log|change log|changelog|log|results|recent runs|" +
		"recent heartbeats|recent beats|recent checks|recent activity|recent results|last run|last results|previous runs|past runs|latest results",
	AmbiguousLogNames: "log",
	ReferenceNames: "where things stand|where we are|situation|state of play|status notes|status update|status updates|recent updates|recent events|" +
		"recent context|known issues|background info|background information|fyi|contacts|key contacts|people|links|useful links|resources|key files|" +
		"related files|see also",
	ReferenceSuffixes: "variables|env vars|configuration|settings|parameters|reference|references|documentation|glossary|definitions|legend|architecture|faq|" +
		"troubleshooting|cheat sheet|cheatsheet|slash commands|useful commands|available commands|manual commands|common commands|file locations|" +
		"directory structure|file structure",
	CommandNouns:   "commands|tools",
	CronNames:      "cron|crons|crontab|cronjobs|existing cron|system cron",
	SchedulerNames: "cron|crontab|systemd|launchd|scheduler",
	OverviewNouns:  "overview|summary|inventory|reference|timetable",
	CronJobNouns:   "cron|crontab|job|jobs",
	CronDelegations: "handled by cron|handled by…cron|run by cron|runs via cron|run via cron|runs from cron|runs in cron|managed by…cron|managed via…cron|" +
		"moved to…cron|migrated to…cron|covered by…cron|cron handles|cron runs these|cron takes care|cron-managed|handled elsewhere|" +
		"handled by systemd|handled by launchd|cron…do not run|cron…don't run|cron…for reference|cron…reference only|cron…not heartbeat|" +
		"scheduled in…cron|scheduled via…cron|scheduled by…cron|triggered by…cron",
	CronNegations: "not handled by|not run by|not managed by|not covered by|not scheduled in|not in cron|not by cron|not cron|not a cron|isn't handled by|" +
		"aren't handled by|no longer…by cron|cron does not|cron doesn't|cron no longer|instead of cron|back from cron",
	AutomaticWords: "already|automatically|by itself|by themselves|on their own|for reference|reference only|documentation",
	FollowingWords: "everything|below|following|these|all jobs|all tasks|listed here",
	EventTriggers: "when i say|when i ask|when i type|when i send|when i tell|when i message|when i mention|whenever i say|whenever i ask|if i say|if i ask|" +
		"when asked|when the user says|when user says|when the user asks|when user asks|on task completion|on session start|on session end|on startup|" +
		"on request|after each conversation|after every conversation",
	EventHeadings: "when…says|when…ends|when…finishes|when…starts|when…completes|when i|after…ends|after a|after each|event triggers|event-triggered|" +
		"event-driven|triggers|event handlers|event handling|event hooks|system events",
	EventPrefixes: "when|whenever|if|on|upon|once",
	EventSuffixes: "event",
	EventNouns: "system event|systemevent|event arrives|event fires|event is received|event comes in|receive…event|receiving…event|receipt of…event|" +
		"webhook fires|webhook arrives|receive…webhook|you receive…message",
	DisabledWords: "disabled|paused|deprecated|inactive|off|on hold|suspended|retired|removed|obsolete|cancelled|canceled|not configured|unconfigured|not set up|" +
		"not enabled|not active|not in use|not yet configured|not yet set up|no longer needed|no longer used|turned off|switched off|parked",
	DisabledPrefixes: "currently|temporarily|now|this is|this section is|this task is",
	DisabledSuffixes: "for now|until|since|as of|for the|temporarily",
	EnabledWords:     "ok|on|active|enabled|running|idle|healthy|good",
	FalseValues:      "false|no",
	DoneTags:         "done|completed|finished|resolved",
	ValueIntroducers: "marked|tagged|labelled|labeled|flagged|as|is|are|says|shows|becomes|contains|with|for|to",
	HighUrgency:      "high|urgent|critical|p0|p1",
	MediumUrgency:    "medium|normal|p2",
	LowUrgency:       "low|p3",
	UrgencySuffixes:  "priority|checks|tasks",
	Prohibitions: "never|don't|do not|avoid|no need to|no emoji|no emojis|no small talk|be brief|be concise|be kind|be polite|be proactive|stay quiet|" +
		"stay silent|keep quiet|keep it short|keep it brief|keep it concise|keep it cheap|keep this|keep messages|keep alerts|keep replies|" +
		"keep responses|keep reports|keep each|no messages|no alerts|no notifications|reply in|respond in|answer in|speak in|always reply|" +
		"always respond|always answer|only speak|only message|only interrupt|only reach out|only notify…something|only alert…something|" +
		"only report…something|only alert…things|batch…message|batch similar",
	FalseProhibitions: "don't forget|do not forget|never forget|don't let|do not let|never let|don't miss|never miss",
	AllClearWords:     "nothing|no news|none|all is|all clear|all good|all ok|all fine|all checks|everything|no action|no issues|no updates|otherwise|else",
	SilencePhrases:    "stay quiet|stay silent|keep quiet|say nothing|remain silent|don't message|do not message",
	NoteLabels:        "rule|note|purpose|tip|n.b",
	ProcedureWords:    "before|the whole list|all tasks|each task|every task|this file|this list|below",
	RateLimitWords:    "only|once|at most",
	MaximumWords:      "at most|no more than|max",
	MessageUnits: "message|messages|alert|alerts|notification|notifications|reminder|reminders|ping|pings|words|sentence|sentences|line|lines|once|twice|times|" +
		"per|tokens|calls|bullets|emoji",
	TemplateMarkers: "tasks below|tasks here|tasks under|tasks after this|jobs below|jobs here|checks below|checks here|below this line|under this line|" +
		"after this line|beneath this line",
	ChecklistNouns: "this file|this page|this document|this checklist|this list|heartbeat.md",
	AllJobs:        "the following|these tasks|these checks|these items|tasks below|items below|checks below|list below",
	HeartbeatNouns: "heartbeat|heartbeats|the entries|these tasks|these checks|these items|each task|each item",
	BeatWords:      "on|each|every|heartbeat",
	PreamblePrefixes: "reviewed|checked|polled|evaluated|loaded|executed|triggered|runs|used by|used for|use this|this space|this section|you are|you're|the agent|" +
		"the gateway reads|the bot|the assistant|your agent|your assistant|this is|these are|here is|here are|a list of|periodic|recurring|routine|" +
		"standing|welcome",
	PositionWords: "below|here|underneath",
	IdlePrefixes: "no|none|nothing|empty|n/a|tbd|there are no|there is no|there's nothing|there is nothing|all done|all clear|intentionally|all quiet|" +
		"all is well|all is quiet|everything is fine|everything is ok|everything is done|all good|all caught up|currently no|currently nothing|" +
		"currently empty",
	IdleWords: "pending|yet|now|right now|moment|currently|present|time|being|here|today|configured|defined|set|set up|is|are|needed|required|left|blank|" +
		"open|so far|report|monitor|needs attention|outstanding|point|going on|else|anymore|this week",
	ContrastWords: "but|except|however",
	DeferralWords: "check back|look again|check again|try again|come back|another time|next time|stand by|will be added|go back to sleep",
	StateNouns:    "track your checks|track checks|track state|state|last check|last run|timestamps",
	StateVerbs:    "track|record|store|keep|use|state|last|timestamps",
	ResultWords: "✅|❌|✓|✔|✗|⚠|🟢|🔴|heartbeat_ok|ok|all clear|all good|no new|no change|no changes|nothing new|checked|sent|ran|passed|completed|unchanged|was|" +
		"were",
	LogWords: "heartbeat|beat|log|entry|result|results",
	ScheduleLabels: "schedule|time|times|when|interval|frequency|freq|cadence|every|cron|repeat|repeats|runs|run at|at|day|days|date|how often|period|timing|" +
		"recurrence",
	NameLabels:   "name|id|title",
	ActionLabels: "action|actions|task|job|prompt|do|what|what to do|message|steps|procedure",
	DetailLabels: "command|script|url|endpoint|file|path|source|output|format|channel|target|goal|purpose|description|condition|threshold|method|owner|notify|" +
		"deliver|expected",
	StatusLabels:     "status|state",
	EnabledLabels:    "enabled|enable|active",
	UrgencyLabels:    "priority|urgency|severity",
	TriggerLabels:    "trigger|triggers",
	ZoneLabels:       "timezone|time zone|tz",
	StateLabels:      "last run|last ran|last check|last checked|last result|last updated|last update|last sent|last heartbeat|next run|next check|updated|version",
	ProbeLabels:      "probe",
	DetailTitles:     "details|detail",
	IndexColumns:     "no",
	ResultColumns:    "result|results|outcome",
	ExpectationWords: "expected",
	PolicyColumns:    "situation|case|scenario|condition|severity|level|priority|urgency|signal|if|event|symbol|term",
	ReferenceColumns: "variable|env var|setting|parameter|option|key",
}
