import type { Written } from "../../core/journal/record.ts";
import { type LogContents, MemoryLogs } from "../stores/memory/memory-logs.ts";
import { MemoryTable, type TableContents } from "../stores/memory/memory-table.ts";
import { eachTable, TABLES, type TableName, type Tables } from "../stores/tables/tables.ts";
import type { Change, Key } from "./save-database.ts";

/** A record is saved under `[LOG, room, seq]`, and a row under `[table, key]`. */
const LOG = "log";

type Row = TableContents["rows"] extends Map<string, infer Value> ? Value : never;
type Note = (change: Change) => void;

/** Tables in memory that start with what was saved, and note each change to it. */
export function savedTables(saved: readonly [Key, unknown][], note: Note): Tables {
  const rows = eachTable((): [string, Row][] => []);
  const logs = new Map<number, LogContents>();
  const filling = new MemoryLogs(logs);
  for (const [key, value] of saved) {
    if (key[0] !== LOG) rows[key[0] as TableName].push([key[1] as string, value as Row]);
    else {
      const [, room, seq] = key as number[];
      if (!logs.has(room)) logs.set(room, { firstSeq: seq, bytes: new Uint8Array(0), ends: [] });
      filling.append(room, seq, [{ bytes: value } as Written]);
    }
  }
  const openTable = (name: TableName): MemoryTable => {
    const { serial } = TABLES[name];
    const lastSerial = rows[name].reduce(
      (last, [, row]) => Math.max(last, serial ? Number(row[serial]) : 0),
      0,
    );
    // A lease is not saved, so that the next page need not wait for it to run out.
    return new MemoryTable(name, {
      rows: name === "nodes" ? new Map() : new NotedRows(name, rows[name], note),
      lastSerial,
    });
  };
  const atomically = (work: () => unknown): unknown => work();
  return { ...eachTable(openTable), logs: new NotedLogs(logs, note), atomically } as unknown as Tables;
}

class NotedRows extends Map<string, Row> {
  readonly #table: TableName;
  readonly #note: Note;

  constructor(table: TableName, rows: readonly [string, Row][], note: Note) {
    super();
    this.#table = table;
    this.#note = note;
    for (const [key, row] of rows) super.set(key, row);
  }

  override set(key: string, row: Row): this {
    this.#note({ key: [this.#table, key], value: row });
    return super.set(key, row);
  }

  override delete(key: string): boolean {
    this.#note({ key: [this.#table, key] });
    return super.delete(key);
  }
}

class NotedLogs extends MemoryLogs {
  readonly #note: Note;

  constructor(logs: Map<number, LogContents>, note: Note) {
    super(logs);
    this.#note = note;
  }

  override append(room: number, firstSeq: number, records: readonly Written[]): boolean {
    let seq = this.nextSeq(room);
    if (!super.append(room, firstSeq, records)) return false;
    // Copies, as a view would be stored with the whole of its buffer.
    for (const bytes of this.read(room, seq)) this.#note({ key: [LOG, room, seq++], value: bytes });
    return true;
  }

  override delete(room: number, beforeSeq?: number): void {
    super.delete(room, beforeSeq);
    if (beforeSeq !== 0) this.#note({ key: [LOG, room, 0], until: [LOG, room, beforeSeq ?? Infinity] });
  }
}
