import type { Written } from "../../../core/journal/record.ts";
import type { Queue } from "../../../runtime/retention.ts";

/** Each table's row, under the names that SQLite's file has. */
export interface Rows {
  nodes: { id: string; url: string | null; info: string; expires_at: number };
  rooms: {
    n: number;
    id: string;
    game: string;
    key: string;
    owner: string | null;
    epoch: number;
    checkpoint_seq: number;
    memo: string | null;
    listing: string | null;
    wake_at: number | null;
    ended_at: number | null;
  };
  mail: { serial: number; room: number; json: string };
  reports: { rowid: number; id: string; game: string; node: string; json: string };
  bundles: { hash: string; json: string };
  bundle_states: { hash: string; unused_since: number | null };
  /** The last of a room's checkpoints that names a bundle. */
  bundle_uses: { room: number; hash: string; seq: number };
  /** The entries with a TTL. A `board` is a namespace; stored names never change. */
  slips: { board: string; id: string; json: string; expires_at: number };
  /** Rooms that wait to be deleted. `bytes` is null until a sweep has measured the log. */
  retained: { id: string; queue: Queue; since: number; epoch: number; bytes: number | null };
  counters: { name: string; value: number };
}

export type TableName = keyof Rows;

/** The columns that tell a table's rows apart, and the one that the table counts up by itself. */
export const TABLES: { readonly [Name in TableName]: { key: readonly string[]; serial?: string } } = {
  nodes: { key: ["id"] },
  rooms: { key: ["id"], serial: "n" },
  mail: { key: ["serial"] },
  reports: { key: ["id"], serial: "rowid" },
  bundles: { key: ["hash"] },
  bundle_states: { key: ["hash"] },
  bundle_uses: { key: ["room", "hash"] },
  slips: { key: ["board", "id"] },
  retained: { key: ["id"] },
  counters: { key: ["name"] },
};

export type Value = string | number | null;

/** A null passes `noneOf` and fails the others. */
export interface Condition {
  readonly above?: string | number;
  readonly atMost?: string | number;
  readonly oneOf?: readonly Value[];
  readonly noneOf?: readonly Value[];
}

/** What each column must be. Name first the one that rules out the most rows: it is looked up by an index. */
export type Where<Row> = { readonly [Column in keyof Row]?: Row[Column] | Condition };

export interface Table<Row> {
  /** In no order, unless one is asked for. */
  find(where: Where<Row>, orderBy?: keyof Row & string, limit?: number): Row[];
  /** How many of the rows have each value of a column. */
  countBy<Column extends keyof Row & string>(column: Column, where: Where<Row>): Map<Row[Column], number>;
  /** Adds a row, in place of any with its key. */
  put(row: Omit<Row, "n" | "rowid">): void;
  update(where: Where<Row>, changes: Partial<Row>): void;
  delete(where: Where<Row>): void;
}

/** Each room's numbered records, by the room's `n`. */
export interface Logs {
  /** Skips those that it has. It takes none, and says so, if it has lost records before `firstSeq`. */
  append(room: number, firstSeq: number, records: readonly Written[]): boolean;
  isEmpty(room: number): boolean;
  nextSeq(room: number): number;
  read(room: number, fromSeq: number): Uint8Array[];
  /** About how many bytes the records take. */
  size(room: number): number;
  /** Deletes the records before `beforeSeq`, or the whole log. */
  delete(room: number, beforeSeq?: number): void;
}

/** All that a store in this process must provide. The rules are `TableStore`'s. */
export type Tables = { readonly [Name in TableName]: Table<Rows[Name]> } & {
  readonly logs: Logs;
  /** Every change, and every use of `logs` but `isEmpty`, is made inside this. It may be nested. */
  atomically<Result>(work: () => Result): Result;
};

/** One table of each name. */
export function eachTable<Made>(make: (name: TableName) => Made): Record<TableName, Made> {
  const names = Object.keys(TABLES) as TableName[];
  return Object.fromEntries(names.map((name) => [name, make(name)])) as Record<TableName, Made>;
}

export function isCondition(wanted: unknown): wanted is Condition {
  return typeof wanted === "object" && wanted !== null;
}
