CREATE TABLE conversation_sources (
  id       INTEGER PRIMARY KEY AUTOINCREMENT,
  agent_id TEXT NOT NULL,
  kind     TEXT NOT NULL,
  path     TEXT NOT NULL,
  projects TEXT,
  added_at INTEGER NOT NULL,
  UNIQUE (agent_id, path)
);

-- Memory tables are keyed by workspace, not by agent.
CREATE TABLE seen_messages (
  workspace TEXT NOT NULL,
  id        INTEGER NOT NULL,
  PRIMARY KEY (workspace, id)
) WITHOUT ROWID;

CREATE TABLE note_entries (
  id           INTEGER PRIMARY KEY AUTOINCREMENT,
  workspace    TEXT NOT NULL,
  day          TEXT NOT NULL,
  conversation TEXT NOT NULL,
  state        TEXT NOT NULL,
  began        INTEGER NOT NULL,
  ended        INTEGER NOT NULL,
  messages     INTEGER NOT NULL,
  unwritten    INTEGER NOT NULL,
  excerpted    INTEGER NOT NULL,
  language     TEXT NOT NULL,
  kind         TEXT NOT NULL,
  source       TEXT NOT NULL,
  origin       TEXT NOT NULL,
  project      TEXT NOT NULL,
  digest       TEXT NOT NULL,
  material     TEXT
);
CREATE INDEX entries_by_day ON note_entries (workspace, day);
CREATE INDEX entries_by_conversation ON note_entries (workspace, conversation);
CREATE INDEX entries_by_origin ON note_entries (workspace, origin);
CREATE INDEX entries_unwritten ON note_entries (workspace) WHERE unwritten;
CREATE INDEX entries_excerpted ON note_entries (workspace) WHERE excerpted;

CREATE TABLE file_changes (
  id        INTEGER PRIMARY KEY AUTOINCREMENT,
  workspace TEXT NOT NULL,
  timestamp INTEGER NOT NULL,
  path      TEXT NOT NULL,
  reason    TEXT NOT NULL,
  undone    INTEGER NOT NULL,
  created   INTEGER NOT NULL,
  old_text  TEXT NOT NULL,
  new_text  TEXT NOT NULL
);
CREATE INDEX changes_by_age ON file_changes (workspace, reason, timestamp);

CREATE TABLE offers (
  id       INTEGER PRIMARY KEY AUTOINCREMENT,
  agent_id TEXT NOT NULL,
  title    TEXT NOT NULL,
  quote    TEXT NOT NULL,
  said_at  INTEGER NOT NULL,
  due      INTEGER NOT NULL,
  schedule TEXT NOT NULL,
  state    TEXT NOT NULL,
  task_id  INTEGER NOT NULL,
  UNIQUE (agent_id, title, due)
);
