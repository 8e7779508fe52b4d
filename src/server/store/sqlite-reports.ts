import type { SqliteConnection } from "./sqlite-connection.ts";
import { IS_KNOWN_GAME, LIVE_NODES } from "./sqlite-schema.ts";
import type { StoredReport } from "./store.ts";

const PAGE_ROWS = 500;

/** The reports that wait for the author's hooks. */
export class SqliteReports {
  readonly #sql: SqliteConnection;
  /** Where the last page ended. */
  #lastRow = 0;

  constructor(sql: SqliteConnection) {
    this.#sql = sql;
  }

  add({ id, game, json }: StoredReport, nodeId: string): void {
    this.#sql.run("INSERT OR IGNORE INTO reports VALUES (?, ?, ?, ?)", id, game, nodeId, json);
  }

  finish(id: string): void {
    this.#sql.run("DELETE FROM reports WHERE id = ?", id);
  }

  /** Takes over those in the next page whose node is dead, and returns the page's that are this node's. */
  nextPage(nodeId: string, games: string, nowMs: number): StoredReport[] {
    const after = this.#lastRow;
    const [{ last, count }] = this.#sql.all<{ last: number | null; count: number }>(
      `SELECT max(n) AS last, count(*) AS count FROM (SELECT rowid AS n FROM reports WHERE rowid > ? ORDER BY rowid LIMIT ${PAGE_ROWS})`,
      after,
    );
    this.#lastRow = count === PAGE_ROWS ? Number(last) : 0;
    const inPage = "rowid > ?3 AND rowid <= ?4";
    const parameters = [nowMs, games, after, last, nodeId];
    this.#sql.run(
      `UPDATE reports SET node = ?5 WHERE ${inPage} AND node NOT IN ${LIVE_NODES} AND ${IS_KNOWN_GAME}`,
      ...parameters,
    );
    return this.#sql.all(`SELECT id, game, json FROM reports WHERE ${inPage} AND node = ?5`, ...parameters);
  }
}
