export namespace agentapi {
	
	export interface InitResult {
	    agent: string;
	    created: boolean;
	    checklist: string;
	    template: boolean;
	    config: heartbeat.Config;
	}
	export interface Pause {
	    paused_until: string | null;
	}
	export interface PauseRequest {
	    minutes?: number;
	}
	export interface PlannedBeat {
	    at: string;
	    quiet: boolean;
	}
	export interface Preview {
	    problems: apperror.FieldError[];
	    beats: PlannedBeat[];
	}
	export interface Status {
	    agent: string;
	    workspace: string;
	    timezone: string;
	    language: string;
	    enabled: boolean;
	    running: boolean;
	    beating: boolean;
	    interval_minutes: number;
	    interval_reason?: string;
	    next_beat: string | null;
	    last_beat: string | null;
	    quiet_until: string | null;
	    paused_until: string | null;
	    engine_pid?: number;
	    open_alerts: number;
	    checks: heartbeat.Check[];
	    today: heartbeat.DayUsage;
	    daily_token_budget: number;
	    key: string;
	    fallback_key: string;
	    uses_fallback_model: boolean;
	}

}

export namespace alertapi {
	
	export interface CommandExit {
	    agent: string;
	    command: string;
	    exit_code: number;
	    duration_ms: number;
	}
	export interface WakeRequest {
	    agent: string;
	    text: string;
	    mode?: string;
	    urgency?: string;
	}

}

export namespace apperror {
	
	export interface FieldError {
	    field: string;
	    message: string;
	    message_zh: string;
	}
	export interface Error {
	    code: string;
	    message: string;
	    message_zh: string;
	    fields?: FieldError[];
	}

}

export namespace backupapi {
	
	export interface Backup {
	    path: string;
	    bytes: number;
	    created_at: string;
	    agents: string[];
	    files: number;
	    outside: string[];
	}
	export interface ExportRequest {
	    agent: string;
	    format: string;
	}
	export interface FileRequest {
	    path: string;
	}
	export interface RestoreResult {
	    path: string;
	    bytes: number;
	    created_at: string;
	    agents: string[];
	    files: number;
	    outside: string[];
	    kept: string;
	    keys_kept: boolean;
	    running: boolean;
	    dropped_agents?: string[];
	    dropped_tasks?: string[];
	    bare_channels?: string[];
	    bare_servers?: string[];
	}

}

export namespace channelapi {
	
	export interface ChannelField {
	    key: string;
	    label: string;
	    label_zh: string;
	    secret: boolean;
	    required: boolean;
	    default: string;
	    example: string;
	    choices: string[];
	}
	export interface ChannelKind {
	    kind: string;
	    label: string;
	    label_zh: string;
	    help: string;
	    help_zh: string;
	    fields: ChannelField[];
	    aliases: string[];
	}
	export interface RemoteChannel {
	    name: string;
	    kind: string;
	    min_urgency: string;
	    values: Record<string, string>;
	    secrets: string[];
	    target: string;
	    waiting: number;
	    retry_at: string | null;
	    last_sent: string | null;
	    last_error: string;
	    last_error_at: string | null;
	}
	export interface ChannelList {
	    channels: RemoteChannel[];
	    unused: string;
	}
	export interface ChannelNameRequest {
	    agent: string;
	    name: string;
	}
	export interface ChannelRequest {
	    agent: string;
	    name: string;
	    kind: string;
	    min_urgency: string;
	    values: Record<string, string>;
	    replace: boolean;
	}

}

export namespace chatapi {
	
	export interface Action {
	    kind: string;
	    id?: number;
	    text: string;
	}
	export interface Compaction {
	    id: number;
	    agent: string;
	    conversation: number;
	    timestamp: string | null;
	    through: number;
	    summary: string;
	    tokens_before: number;
	    tokens_after: number;
	    undone: boolean;
	}
	export interface ChecklistEdit {
	    id: number;
	    agent: string;
	    conversation: number;
	    timestamp: string;
	    state: string;
	    diff: heartbeat.DiffLine[];
	    change_id?: number;
	}
	export interface Message {
	    id: number;
	    agent: string;
	    conversation: number;
	    role: string;
	    text: string;
	    timestamp: string;
	    state: string;
	    problem?: string;
	    alert_id?: number;
	    quote?: string;
	    deeds: Action[];
	    compacted: boolean;
	}
	export interface Conversation {
	    id: number;
	    agent: string;
	    title: string;
	    started_at: string | null;
	    user_at: string | null;
	    live: boolean;
	    expires_at: string | null;
	    tokens: number;
	    context_tokens: number;
	    near_limit: boolean;
	}
	export interface Chat {
	    conversation: Conversation;
	    messages: Message[];
	    edits: ChecklistEdit[];
	    compaction: Compaction;
	    answering: boolean;
	    draft: string;
	}
	
	
	
	
	export interface SendRequest {
	    agent: string;
	    text: string;
	    alert_id?: number;
	    new?: boolean;
	    ref?: string;
	}

}

export namespace checklistapi {
	
	export interface Action {
	    command: string;
	    condition: string;
	}
	export interface SkippedText {
	    text: string;
	    line: number;
	    why: string;
	}
	export interface Item {
	    id: string;
	    title: string;
	    text: string;
	    line: number;
	    kind: string;
	    schedule: string;
	    schedule_words: string;
	    doubt?: string;
	    needs_review: boolean;
	    review_note?: string;
	    read_by: string;
	    actions: Action[];
	    corrected: boolean;
	    clock_dependent: boolean;
	    next_run: string | null;
	    watches: heartbeat.Ref[];
	    state: string;
	    verdict: string;
	    judged_at: string | null;
	    last_tokens: number;
	    total_tokens: number;
	}
	export interface Checklist {
	    empty: boolean;
	    quiet_hours?: string;
	    items: Item[];
	    guidance: string[];
	    skipped: SkippedText[];
	    warning?: string;
	}
	export interface Document {
	    path: string;
	    text: string;
	    version: string;
	}
	export interface ScheduledNotification {
	    at: string;
	    title: string;
	}
	export interface ForecastDay {
	    day: string;
	    beats: number;
	    calls: number;
	    tokens: number;
	}
	export interface Forecast {
	    beats: number;
	    calls: number;
	    tokens: number;
	    days: ForecastDay[];
	    notices: ScheduledNotification[];
	}
	
	
	export interface SaveRequest {
	    agent: string;
	    text: string;
	    version: string;
	}
	export interface ScheduleRequest {
	    agent: string;
	    item: string;
	    schedule: string;
	}
	

}

export namespace desktop {
	
	export interface ConnectionState {
	    phase: 'starting' | 'up' | 'down';
	    problem?: apperror.Error;
	}
	export interface Destination {
	    agent: string;
	    alert: number;
	}

}

export namespace deviceapi {
	
	export interface Device {
	    name: string;
	    state: string;
	    paired_at: string | null;
	    last_seen: string | null;
	    waiting: number;
	}
	export interface DeviceList {
	    enabled: boolean;
	    listen: string;
	    problem?: apperror.Error;
	    devices: Device[];
	}
	export interface DeviceRequest {
	    name: string;
	}
	export interface Invitation {
	    name: string;
	    code: string;
	    addresses: string[];
	    expires_at: string;
	}
	export interface InviteRequest {
	    name: string;
	    address?: string;
	}
	export interface ListenerRequest {
	    enabled: boolean;
	    listen?: string;
	}
	export interface PairRequest {
	    code: string;
	    set_aside?: boolean;
	}
	export interface Pairing {
	    paired: boolean;
	    name: string;
	    server: string;
	    addresses: string[];
	    connected: boolean;
	    problem?: apperror.Error;
	}

}

export namespace grantapi {
	
	export interface AuditEntry {
	    id: number;
	    agent: string;
	    timestamp: string;
	    kind: string;
	    target: string;
	    mode: string;
	    outcome: string;
	    undoable: boolean;
	    undone: boolean;
	}
	export interface Grant {
	    id: number;
	    agent: string;
	    kind: string;
	    target: string;
	    state: string;
	    mode: string;
	    item: string;
	    requested_at: string;
	    decided_at: string | null;
	}

}

export namespace heartbeat {
	
	export interface ActionRequest {
	    agent: string;
	    id: number;
	    action: string;
	    minutes?: number;
	}
	export interface Alert {
	    id: number;
	    agent: string;
	    key: string;
	    source: string;
	    title: string;
	    content: string;
	    urgency: string;
	    state: string;
	    timestamp: string;
	    sent_at: string | null;
	    snoozed_until: string | null;
	    resolved_at: string | null;
	    held?: string;
	    task_id?: number;
	}
	export interface Check {
	    name: string;
	    state: string;
	    detail: string;
	}
	export interface ProxyConfig {
	    url: string;
	}
	export interface Endpoint {
	    url: string;
	}
	export interface FallbackConfig {
	    base_url: string;
	    name: string;
	    api_key_env: string;
	    context_tokens?: number;
	}
	export interface ModelConfig {
	    base_url: string;
	    name: string;
	    api_key_env: string;
	    timeout_seconds: number;
	    context_tokens: number;
	    api?: string;
	    fallback: FallbackConfig;
	}
	export interface Config {
	    enabled: boolean;
	    interval_minutes: number;
	    quiet_hours_start?: string;
	    quiet_hours_end?: string;
	    notify_channel: string;
	    proactivity_level: string;
	    max_alerts_per_tick: number;
	    workspace: string;
	    timezone: string;
	    language: string;
	    model: ModelConfig;
	    daily_token_budget: number;
	    max_verdict_age_minutes: number;
	    command_timeout_seconds: number;
	    adaptive_interval: boolean;
	    adaptive_min_minutes: number;
	    adaptive_max_minutes: number;
	    chat_idle_minutes: number;
	    reflect_after_conversations: number;
	    reflect_gap_minutes: number;
	    retention_days: number;
	    notify_ok: boolean;
	    gateway: Endpoint;
	    update: Endpoint;
	    ping: Endpoint;
	    proxy: ProxyConfig;
	}
	export interface DayUsage {
	    day: string;
	    requests: number;
	    input_tokens: number;
	    output_tokens: number;
	    cached_tokens: number;
	    reasoning_tokens: number;
	    estimated: boolean;
	    beats: number;
	    free_beats: number;
	}
	export interface Diagnostic {
	    name: string;
	    state: string;
	    detail: string;
	    fix?: string;
	}
	export interface DiffLine {
	    op: string;
	    text: string;
	}
	
	
	export interface GateResult {
	    gate: string;
	    state: 'passed' | 'blocked' | 'partial';
	}
	export interface HistoryQuery {
	    limit?: number;
	    before?: number;
	    filter?: string;
	    search?: string;
	}
	export interface IDRequest {
	    agent: string;
	    id: number;
	}
	export interface ListRequest {
	    agent: string;
	    all?: boolean;
	    limit?: number;
	    done?: boolean;
	    pressing?: boolean;
	    first?: number;
	}
	
	export interface Preset {
	    name: string;
	    config: Record<string, any>;
	}
	
	export interface Ref {
	    kind: string;
	    target: string;
	    dated?: boolean;
	    outside?: boolean;
	}
	export interface Usage {
	    requests: number;
	    input_tokens: number;
	    output_tokens: number;
	    cached_tokens: number;
	    reasoning_tokens: number;
	    estimated: boolean;
	}
	export interface Suppressed {
	    id: number;
	    agent: string;
	    key: string;
	    source: string;
	    title: string;
	    content: string;
	    urgency: string;
	    state: string;
	    timestamp: string;
	    sent_at: string | null;
	    snoozed_until: string | null;
	    resolved_at: string | null;
	    held?: string;
	    task_id?: number;
	    reason: string;
	}
	export interface Result {
	    id: number;
	    agent: string;
	    timestamp: string;
	    trigger: string;
	    status: string;
	    outcome: string;
	    reason: string;
	    gates: string[];
	    gate_results?: GateResult[];
	    checked_items: number;
	    alerts: Alert[];
	    suppressed: Suppressed[];
	    checks: Check[];
	    replies: string[];
	    usage: Usage;
	    duration_ms: number;
	}
	
	export interface TestResult {
	    ok: boolean;
	    detail: string;
	    models: string[];
	}

}

export namespace importapi {
	
	export interface ImportedAgent {
	    openclaw_id: string;
	    agent: string;
	    action: string;
	    config: heartbeat.Config;
	    beats: boolean;
	    source: string;
	    disclosure: string;
	    key: string;
	    moved_checklist: string;
	    notes: string[];
	}
	export interface Plan {
	    found: boolean;
	    from: string;
	    agents: ImportedAgent[];
	    done: boolean;
	}
	export interface Request {
	    from?: string;
	    env?: Record<string, string>;
	    only?: string[];
	    copy_keys?: boolean;
	    locale: locale.Locale;
	}

}

export namespace locale {
	
	export interface Locale {
	    timezone: string;
	    language: string;
	}

}

export namespace mcpapi {
	
	export interface AddRequest {
	    agent: string;
	    name: string;
	    command?: string[];
	    dir?: string;
	    path?: string;
	    url?: string;
	    env?: Record<string, string>;
	    headers?: Record<string, string>;
	}
	export interface GrantToolRequest {
	    agent: string;
	    server: string;
	    tool: string;
	    action: string;
	}
	export interface Tool {
	    name: string;
	    description: string;
	    read_only: boolean;
	    granted: string;
	}
	export interface Server {
	    name: string;
	    target: string;
	    secrets: string[];
	    tools: Tool[];
	    listed_at: string;
	    problem: string;
	}
	export interface ServerRequest {
	    agent: string;
	    name: string;
	}

}

export namespace memoryapi {
	
	export interface ConversationSource {
	    id: number;
	    agent: string;
	    kind: string;
	    path: string;
	    projects: string[];
	    context_tokens?: number;
	    added_at: string | null;
	    conversations: number;
	    choices: string[];
	    problem?: string;
	}
	export interface AddedSource {
	    source: ConversationSource;
	    disclosure: string;
	}
	export interface CleanupReport {
	    merged: string[];
	    archived: string[];
	    audit_id: number;
	    summary: string;
	}
	export interface CleanupRequest {
	    agent: string;
	    dry_run?: boolean;
	}
	
	export interface Estimate {
	    conversations: number;
	    messages: number;
	    requests: number;
	    tokens: number;
	    runs: number;
	    days: number;
	}
	export interface FileChange {
	    id: number;
	    timestamp: string;
	    path: string;
	    reason: string;
	    undone: boolean;
	    diff: heartbeat.DiffLine[];
	}
	export interface Note {
	    day: string;
	    path: string;
	    text: string;
	    html: string;
	}
	export interface NoteDay {
	    day: string;
	    conversations: number;
	}
	export interface NoteRequest {
	    agent: string;
	    day: string;
	}
	export interface Offer {
	    id: number;
	    agent: string;
	    title: string;
	    quote: string;
	    said_at: string;
	    due: string;
	    schedule_words: string;
	    state: string;
	    task_id?: number;
	}
	export interface Progress {
	    phase: string;
	    done: number;
	    total: number;
	    tokens: number;
	}
	export interface RefineReport {
	    notes: number;
	    change: FileChange;
	    usage: heartbeat.Usage;
	    summary: string;
	}
	export interface RefineSchedule {
	    type: string;
	    dayOfWeek: string;
	    time: string;
	    days: number;
	}
	export interface SearchHit {
	    day: string;
	    path: string;
	    line: number;
	    heading: string;
	    text: string;
	}
	export interface SearchRequest {
	    agent: string;
	    text: string;
	    limit?: number;
	}
	export interface Settings {
	    enabled: boolean;
	    processSessionsAfter: string | null;
	    maxSessionsPerRun: number;
	    batchSize: number;
	    timeoutSeconds: number;
	    maxRetries: number;
	    scanFileSystem: boolean;
	    scanFileSystemDays: number;
	    refineSchedule: RefineSchedule;
	    notifyTarget: string;
	}
	export interface SettingsRequest {
	    agent: string;
	    settings: Record<string, any>;
	}
	export interface SourceList {
	    added: ConversationSource[];
	    found: ConversationSource[];
	    disclosure: string;
	}
	export interface SourceRequest {
	    agent: string;
	    kind: string;
	    path: string;
	    projects?: string[];
	    context_tokens?: number;
	}
	export interface SyncReport {
	    at: string | null;
	    conversations: number;
	    messages: number;
	    days: string[];
	    excerpts: boolean;
	    offers: number;
	    remaining: number;
	    stopped: string;
	    damaged: number;
	    problems: string[];
	    usage: heartbeat.Usage;
	    summary: string;
	}
	export interface Status {
	    settings: Settings;
	    problem?: string;
	    sources: number;
	    model: boolean;
	    pending: number;
	    notes: number;
	    last_refine: string | null;
	    next_refine: string | null;
	    progress: Progress;
	    last_sync: SyncReport;
	}
	
	export interface SyncRequest {
	    agent: string;
	    background?: boolean;
	}

}

export namespace modelapi {
	
	export interface KeyRequest {
	    agent: string;
	    key: string;
	    fallback?: boolean;
	}
	export interface TestPart {
	    name: string;
	    status: string;
	    detail: string;
	}
	export interface ModelTestResult {
	    ok: boolean;
	    detail: string;
	    models: string[];
	    parts: TestPart[];
	}
	export interface Provider {
	    id: string;
	    name: string;
	    name_zh: string;
	    base_url: string;
	    example_model: string;
	    key_variable: string;
	}
	
	export interface TestRequest {
	    agent: string;
	    model: heartbeat.ModelConfig;
	    key?: string;
	    fallback?: boolean;
	    proxy_url?: string;
	    language: string;
	}

}

export namespace reflectionapi {
	
	export interface Dismissal {
	    item: string;
	    times: number;
	}
	export interface Quote {
	    text: string;
	    said_at: string | null;
	    times: number;
	}
	export interface Proposal {
	    id: number;
	    agent: string;
	    file: string;
	    state: string;
	    reason: string;
	    text: string;
	    replaces: string;
	    edited: boolean;
	    diff: heartbeat.DiffLine[];
	    quotes: Quote[];
	    dismissals: Dismissal[];
	    proposed_at: string;
	    decided_at: string | null;
	}
	export interface ProposalRequest {
	    agent: string;
	    id: number;
	    action: string;
	    text?: string;
	}
	
	export interface Report {
	    conversations: number;
	    proposals: Proposal[];
	    dropped: number;
	    usage: heartbeat.Usage;
	    summary: string;
	}
	export interface Status {
	    running: boolean;
	    last: string | null;
	    conversations: number;
	    after: number;
	    problem?: string;
	}

}

export namespace systemapi {
	
	export interface Autostart {
	    on: boolean;
	    method: string;
	    path: string;
	}
	export interface AutostartRequest {
	    on: boolean;
	}
	export interface WebhookListener {
	    enabled: boolean;
	    listen: string;
	    token?: string;
	    problem?: string;
	}
	export interface WebhookListenerRequest {
	    enabled: boolean;
	    listen?: string;
	    token?: string;
	    new_token?: boolean;
	}

}

export namespace taskapi {
	
	export interface CheckIn {
	    agent: string;
	    name: string;
	    every_minutes: number;
	    grace_minutes: number;
	    last_seen: string | null;
	    deadline: string;
	    late: boolean;
	}
	export interface CheckInRequest {
	    agent: string;
	    name: string;
	    every_minutes?: number;
	    grace_minutes?: number;
	    remove?: boolean;
	}
	export interface EditTaskRequest {
	    agent: string;
	    id: number;
	    title?: string;
	    when?: string;
	    undated?: boolean;
	    urgency?: string;
	}
	export interface RemindRequest {
	    agent: string;
	    text: string;
	    urgency?: string;
	    undated?: boolean;
	    dry_run?: boolean;
	    locale: locale.Locale;
	}
	export interface Reminder {
	    id?: number;
	    title: string;
	    schedule: string;
	    schedule_words: string;
	    next: string[];
	}
	export interface Task {
	    id: number;
	    agent: string;
	    title: string;
	    urgency: string;
	    due: string | null;
	    recurring: boolean;
	    schedule: string;
	    schedule_words: string;
	    state: string;
	    snoozed_until: string | null;
	    created_at: string;
	    done_at: string | null;
	}

}

