CREATE TABLE proposals (
  id          INTEGER PRIMARY KEY AUTOINCREMENT,
  agent_id    TEXT NOT NULL,
  workspace   TEXT NOT NULL,
  file        TEXT NOT NULL,
  version     TEXT NOT NULL,
  state       TEXT NOT NULL,
  edited      INTEGER NOT NULL,
  change_id   INTEGER NOT NULL,
  proposed_at INTEGER NOT NULL,
  decided_at  INTEGER NOT NULL,
  reason      TEXT NOT NULL,
  text        TEXT NOT NULL,
  replaces    TEXT NOT NULL,
  diff        TEXT,
  quotes      TEXT,
  dismissals  TEXT
);
CREATE INDEX proposals_by_agent ON proposals (agent_id);

-- The data needed to undo an audit entry.
ALTER TABLE audit_entries ADD COLUMN undone INTEGER NOT NULL DEFAULT 0;
ALTER TABLE audit_entries ADD COLUMN change_id INTEGER NOT NULL DEFAULT 0;
ALTER TABLE audit_entries ADD COLUMN archived TEXT;
ALTER TABLE audit_entries ADD COLUMN compaction_id INTEGER NOT NULL DEFAULT 0;

-- Actions are approved per checklist item, so a target can have one grant per item.
CREATE TABLE item_grants (
  id           INTEGER PRIMARY KEY AUTOINCREMENT,
  agent_id     TEXT NOT NULL,
  kind         TEXT NOT NULL,
  target       TEXT NOT NULL,
  state        TEXT NOT NULL,
  mode         TEXT NOT NULL,
  item         TEXT NOT NULL,
  requested_at INTEGER NOT NULL,
  decided_at   INTEGER NOT NULL,
  item_id      TEXT NOT NULL DEFAULT '',
  UNIQUE (agent_id, kind, target, item_id)
);
INSERT INTO item_grants SELECT *, '' FROM grants;
DROP TABLE grants;
ALTER TABLE item_grants RENAME TO grants;
