import type { Clock } from "../../../runtime/clock.ts";
import type { Store } from "../../../runtime/store.ts";
import { counter } from "../tables/table-retention.ts";
import { forwardingStore, TableStore } from "../tables/table-store.ts";
import { eachTable, type TableName, type Tables } from "../tables/tables.ts";
import { type LogContents, MemoryLogs } from "./memory-logs.ts";
import { MemoryTable, type TableContents } from "./memory-table.ts";

/** All that a memory store holds, as plain data. */
export interface MemoryContents {
  readonly tables: Record<TableName, TableContents>;
  readonly logs: Map<number, LogContents>;
}

/** A store that any number of nodes in one process can share. A call takes effect before it returns, and `close` does nothing. */
export interface MemoryStore extends Store {
  /** A copy that later calls do not change. It shares the rows and the records' bytes, so it costs little. */
  snapshot(): MemoryContents;
  /** Goes back to a snapshot, which can be used again; or, with none, forgets everything. */
  restore(contents?: MemoryContents): void;
}

export function createMemoryStore(clock: Pick<Clock, "now">): MemoryStore {
  let held = open(undefined, clock);
  return {
    ...forwardingStore(async (method, parameters) => {
      extendLeases(held.tables, clock.now(), method === "heartbeat" ? (parameters[1] as number) : undefined);
      return Reflect.apply(held.store[method], held.store, parameters);
    }),
    close: async () => {},
    snapshot: () => copy(held.contents, (bytes) => bytes),
    restore(contents) {
      held = open(contents, clock);
    },
  };
}

function open(
  from: MemoryContents | undefined,
  clock: Pick<Clock, "now">,
): { contents: MemoryContents; tables: Tables; store: TableStore } {
  const contents = copy(from, (bytes) => bytes.slice());
  const tables = {
    ...eachTable((name) => new MemoryTable(name, contents.tables[name])),
    logs: new MemoryLogs(contents.logs),
    // Nothing else runs meanwhile, and no rule fails halfway.
    atomically: (work: () => unknown) => work(),
  } as unknown as Tables;
  return { contents, tables, store: new TableStore(tables, () => clock.now()) };
}

function copy(
  from: MemoryContents | undefined,
  copyBytes: (bytes: Uint8Array) => Uint8Array,
): MemoryContents {
  const logs = new Map<number, LogContents>();
  for (const [room, { firstSeq, bytes, ends }] of from?.logs ?? [])
    logs.set(room, { firstSeq, bytes: copyBytes(bytes), ends: ends.slice() });
  const tables = eachTable((name) => ({
    rows: new Map(from?.tables[name].rows),
    lastSerial: from?.tables[name].lastSerial ?? 0,
  }));
  return { tables, logs };
}

/** As in Redis: if no node has been heard for half a lease, it was the store that was away, and each gets a whole lease to return. */
function extendLeases(tables: Tables, nowMs: number, newLeaseMs: number | undefined): void {
  const leaseMs = counter(tables, "lease") ?? 0;
  const wasAway = nowMs - (counter(tables, "heard") ?? nowMs) > leaseMs / 2;
  if (wasAway) tables.nodes.update({}, { expires_at: nowMs + leaseMs });
  if (newLeaseMs !== undefined) tables.counters.put({ name: "lease", value: newLeaseMs });
  if (wasAway || newLeaseMs !== undefined) tables.counters.put({ name: "heard", value: nowMs });
}
