// The game code that journals name.
import type { SqliteConnection } from "./sqlite-connection.ts";

export function saveBundle(sql: SqliteConnection, hash: string, json: string): void {
  sql.atomically(() => {
    sql.run("REPLACE INTO bundles VALUES (?, ?)", hash, json);
    sql.run("REPLACE INTO bundle_states VALUES (?, NULL)", hash);
  });
}

export function loadBundle(sql: SqliteConnection, hash: string): string | undefined {
  return sql.all<{ json: string }>("SELECT json FROM bundles WHERE hash = ?", hash).at(0)?.json;
}

/** Notes which bundles have fallen out of use or come back into it, and deletes those unused for `keepMs`. */
export function purgeBundles(sql: SqliteConnection, nowMs: number, keepMs: number): void {
  const isUsed = `(EXISTS (SELECT 1 FROM bundle_uses WHERE hash = bundle_states.hash)
      OR hash IN (SELECT value FROM nodes, json_each(info, '$.codes') WHERE expires_at > ?1))`;
  sql.run(
    `UPDATE bundle_states SET unused_since = iif(unused_since IS NULL, ?1, NULL) WHERE (unused_since IS NULL) != ${isUsed}`,
    nowMs,
  );
  const stale = "FROM bundle_states WHERE unused_since <= ?";
  sql.run(`DELETE FROM bundles WHERE hash IN (SELECT hash ${stale})`, nowMs - keepMs);
  sql.run(`DELETE ${stale}`, nowMs - keepMs);
}
