// The boards that matchmaking writes on.
import type { SqliteConnection } from "./sqlite-connection.ts";
import type { Pin, Slip } from "./store.ts";

export function readSlips(sql: SqliteConnection, board: string, id?: string): Slip[] {
  const query = "SELECT id, json FROM slips WHERE board = ? AND expires_at > ?";
  return id === undefined
    ? sql.all(query, board, Date.now())
    : sql.all(`${query} AND id = ?`, board, Date.now(), id);
}

export function pinSlips(sql: SqliteConnection, pins: readonly Pin[]): boolean {
  const holds = ({ board, id, was }: Pin): boolean =>
    was === undefined || was === (readSlips(sql, board, id).at(0)?.json ?? "");
  if (!pins.every(holds)) return false;
  for (const { board, id, json, forMs = 0 } of pins) {
    if (json === undefined) sql.run("DELETE FROM slips WHERE board = ? AND id = ?", board, id);
    else sql.run("REPLACE INTO slips VALUES (?, ?, ?, ?)", board, id, json, Date.now() + forMs);
  }
  return true;
}
