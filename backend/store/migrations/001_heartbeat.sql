-- All times are Unix milliseconds; 0 means unset.
CREATE TABLE agents (
  id          TEXT PRIMARY KEY,
  config      TEXT NOT NULL,
  running     INTEGER NOT NULL,
  started_at  INTEGER NOT NULL,
  next_beat   INTEGER NOT NULL,
  last_beat   INTEGER NOT NULL,
  looked_at   INTEGER NOT NULL,
  deferred_at INTEGER NOT NULL,
  event_at    INTEGER NOT NULL,
  event_waits INTEGER NOT NULL,
  beats       INTEGER NOT NULL,
  checks      TEXT
) WITHOUT ROWID;

-- Ordered by id instead of timestamp, so that a backward clock change cannot reorder the history.
CREATE TABLE results (
  id        INTEGER PRIMARY KEY AUTOINCREMENT,
  agent_id  TEXT NOT NULL,
  timestamp INTEGER NOT NULL,
  alerted   INTEGER NOT NULL,
  failed    INTEGER NOT NULL,
  asked     INTEGER NOT NULL,
  words     TEXT NOT NULL,
  body      TEXT NOT NULL
);
CREATE INDEX results_by_agent ON results (agent_id);
CREATE INDEX results_alerted ON results (agent_id) WHERE alerted;
CREATE INDEX results_failed ON results (agent_id) WHERE failed;
CREATE INDEX results_asked ON results (agent_id) WHERE asked;
CREATE INDEX results_worded ON results (agent_id) WHERE words <> '';

CREATE TABLE alerts (
  id            INTEGER PRIMARY KEY AUTOINCREMENT,
  agent_id      TEXT NOT NULL,
  key           TEXT NOT NULL,
  source        TEXT NOT NULL,
  urgency       TEXT NOT NULL,
  state         TEXT NOT NULL,
  timestamp     INTEGER NOT NULL,
  sent_at       INTEGER NOT NULL,
  snoozed_until INTEGER NOT NULL,
  resolved_at   INTEGER NOT NULL,
  held          TEXT NOT NULL,
  task_id       INTEGER NOT NULL,
  release_at    INTEGER NOT NULL,
  active        INTEGER NOT NULL,
  sent_urgency  TEXT NOT NULL,
  flaps         INTEGER NOT NULL,
  scope         TEXT,
  punctual      INTEGER NOT NULL,
  once          INTEGER NOT NULL,
  recovers      INTEGER NOT NULL,
  title         TEXT NOT NULL,
  content       TEXT NOT NULL
);
CREATE INDEX alerts_by_agent ON alerts (agent_id);
CREATE INDEX alerts_by_key ON alerts (key);
CREATE INDEX alerts_open ON alerts (agent_id) WHERE state <> 'resolved';
CREATE INDEX alerts_live ON alerts (agent_id) WHERE (active OR held NOT IN ('', 'flood'));
CREATE INDEX alerts_to_release ON alerts (agent_id, release_at) WHERE release_at > 0;
CREATE INDEX alerts_of_task ON alerts (task_id) WHERE task_id > 0;
CREATE INDEX alerts_events ON alerts (agent_id, timestamp) WHERE source = 'event';

-- The delivery queue. A row is deleted when its delivery succeeds.
CREATE TABLE deliveries (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  agent_id   TEXT NOT NULL,
  alert_id   INTEGER NOT NULL REFERENCES alerts (id),
  channel    TEXT NOT NULL,
  bundle     TEXT NOT NULL,
  more       INTEGER NOT NULL,
  queued_at  INTEGER NOT NULL,
  due_at     INTEGER NOT NULL,
  attempts   INTEGER NOT NULL,
  last_error TEXT NOT NULL,
  UNIQUE (alert_id, channel) ON CONFLICT REPLACE
);
CREATE INDEX deliveries_due ON deliveries (agent_id, due_at);

CREATE TABLE tasks (
  id            INTEGER PRIMARY KEY AUTOINCREMENT,
  agent_id      TEXT NOT NULL,
  urgency       TEXT NOT NULL,
  due           INTEGER NOT NULL,
  fire_at       INTEGER NOT NULL,
  snoozed_until INTEGER NOT NULL,
  created_at    INTEGER NOT NULL,
  done_at       INTEGER NOT NULL,
  schedule      TEXT NOT NULL,
  title         TEXT NOT NULL
);
CREATE INDEX tasks_by_due ON tasks (agent_id, done_at, due);
CREATE INDEX tasks_to_fire ON tasks (agent_id, fire_at) WHERE fire_at > 0;

CREATE TABLE check_ins (
  agent_id      TEXT NOT NULL,
  name          TEXT NOT NULL,
  every_minutes INTEGER NOT NULL,
  grace_minutes INTEGER NOT NULL,
  last_seen     INTEGER NOT NULL,
  deadline      INTEGER NOT NULL,
  late          INTEGER NOT NULL,
  PRIMARY KEY (agent_id, name)
) WITHOUT ROWID;

CREATE TABLE grants (
  id           INTEGER PRIMARY KEY AUTOINCREMENT,
  agent_id     TEXT NOT NULL,
  kind         TEXT NOT NULL,
  target       TEXT NOT NULL,
  state        TEXT NOT NULL,
  mode         TEXT NOT NULL,
  item         TEXT NOT NULL,
  requested_at INTEGER NOT NULL,
  decided_at   INTEGER NOT NULL,
  UNIQUE (agent_id, kind, target)
);

CREATE TABLE audit_entries (
  id        INTEGER PRIMARY KEY AUTOINCREMENT,
  agent_id  TEXT NOT NULL,
  timestamp INTEGER NOT NULL,
  kind      TEXT NOT NULL,
  target    TEXT NOT NULL,
  mode      TEXT NOT NULL,
  outcome   TEXT NOT NULL
);
CREATE INDEX audit_by_agent ON audit_entries (agent_id);
CREATE INDEX audit_unfinished ON audit_entries (agent_id) WHERE outcome = 'unknown';

CREATE TABLE usage_days (
  agent_id      TEXT NOT NULL,
  day           TEXT NOT NULL,
  requests      INTEGER NOT NULL,
  input_tokens  INTEGER NOT NULL,
  output_tokens INTEGER NOT NULL,
  estimated     INTEGER NOT NULL,
  beats         INTEGER NOT NULL,
  free_beats    INTEGER NOT NULL,
  PRIMARY KEY (agent_id, day)
) WITHOUT ROWID;

-- Small JSON records that are always read in full, such as verdicts and model health.
CREATE TABLE records (
  agent_id TEXT NOT NULL,
  kind     TEXT NOT NULL,
  name     TEXT NOT NULL,
  body     TEXT NOT NULL,
  PRIMARY KEY (agent_id, kind, name)
);
