import type { Committed, RoomWrite } from "../../../runtime/store.ts";
import { TableStore } from "../tables/table-store.ts";
import { eachTable, type Tables } from "../tables/tables.ts";
import type { FrameBatch } from "./frame-batch.ts";
import type { SqliteConnection } from "./sqlite-connection.ts";
import { SqliteLogs } from "./sqlite-logs.ts";
import { SqliteTable } from "./sqlite-table.ts";

/** The store in one SQLite file. */
export class SqliteDatabase extends TableStore {
  readonly #sql: SqliteConnection;
  readonly #logs: SqliteLogs;

  constructor(sql: SqliteConnection) {
    const logs = new SqliteLogs(sql);
    const tables = {
      ...eachTable((name) => new SqliteTable(name, sql)),
      logs,
      atomically: sql.atomically.bind(sql),
    };
    super(tables as unknown as Tables, Date.now);
    this.#sql = sql;
    this.#logs = logs;
  }

  override commit(nodeId: string, writes: readonly RoomWrite[], batch?: FrameBatch): Committed {
    return this.#sql.atomically(() => {
      const fencedInBatch = batch ? this.#logs.appendBatch(nodeId, batch) : [];
      const { fenced, mail } = super.commit(nodeId, writes);
      return { fenced: [...fencedInBatch, ...fenced], mail };
      // Frames alone are left for the next heartbeat to mark.
    }, writes.length > 0);
  }

  close(): void {
    this.#sql.close();
  }
}
