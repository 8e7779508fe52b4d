export const SCHEMA_VERSION = 1;

/** It runs at every opening. A new table or index that older code can ignore needs no new version. */
export const SCHEMA = `
  CREATE TABLE IF NOT EXISTS nodes (id TEXT PRIMARY KEY, url TEXT, info TEXT NOT NULL, expires_at INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS rooms (
    n INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, game TEXT NOT NULL, key TEXT NOT NULL,
    owner TEXT, epoch INTEGER NOT NULL DEFAULT 0, checkpoint_seq INTEGER NOT NULL DEFAULT 0,
    memo TEXT, listing TEXT, wake_at INTEGER, ended_at INTEGER
  );
  CREATE INDEX IF NOT EXISTS rooms_by_name ON rooms (game, key);
  CREATE INDEX IF NOT EXISTS rooms_listed ON rooms (game) WHERE listing IS NOT NULL;
  CREATE INDEX IF NOT EXISTS rooms_waking ON rooms (wake_at) WHERE wake_at IS NOT NULL;
  CREATE INDEX IF NOT EXISTS rooms_ended ON rooms (ended_at) WHERE ended_at IS NOT NULL;
  -- The key is the room's number times 2^36 plus the record's, so each room's records lie together.
  CREATE TABLE IF NOT EXISTS log (at INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
  -- New frames wait here in order of arrival, so that a commit writes a page or two and not one for each room.
  CREATE TABLE IF NOT EXISTS tail (at INTEGER NOT NULL, bytes BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS mail (serial INTEGER PRIMARY KEY AUTOINCREMENT, room INTEGER NOT NULL, json TEXT NOT NULL);
  CREATE INDEX IF NOT EXISTS mail_by_room ON mail (room);
  CREATE TABLE IF NOT EXISTS reports (id TEXT PRIMARY KEY, game TEXT NOT NULL, node TEXT NOT NULL, json TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS bundles (hash TEXT PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS bundle_states (hash TEXT PRIMARY KEY, unused_since INTEGER);
  CREATE TABLE IF NOT EXISTS bundle_uses (room INTEGER NOT NULL, hash TEXT NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (room, hash));
  CREATE INDEX IF NOT EXISTS bundle_uses_by_hash ON bundle_uses (hash);
  CREATE TABLE IF NOT EXISTS slips (
    board TEXT NOT NULL, id TEXT NOT NULL, json TEXT NOT NULL, expires_at INTEGER NOT NULL, PRIMARY KEY (board, id)
  );
  CREATE INDEX IF NOT EXISTS slips_expiring ON slips (expires_at);
  CREATE INDEX IF NOT EXISTS rooms_listed_by_owner ON rooms (owner) WHERE listing IS NOT NULL;
  CREATE INDEX IF NOT EXISTS rooms_current ON rooms (game, key, ended_at) WHERE ended_at IS NULL;
  CREATE TABLE IF NOT EXISTS retained (
    id TEXT PRIMARY KEY, queue TEXT NOT NULL, since INTEGER NOT NULL, epoch INTEGER NOT NULL, bytes INTEGER
  );
  CREATE INDEX IF NOT EXISTS retained_by_age ON retained (queue, since);
  CREATE INDEX IF NOT EXISTS retained_unmeasured ON retained (since) WHERE bytes IS NULL;
  CREATE TABLE IF NOT EXISTS counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
  -- Rooms that ended under a Tickwork that had no queue.
  INSERT INTO retained SELECT id, 'ended', ended_at, epoch, NULL FROM rooms WHERE ended_at IS NOT NULL AND id NOT IN (SELECT id FROM retained);
`;
