// Deleting rooms and bundles from `Tables`.
import {
  type Budget,
  bundleChanges,
  QUEUES,
  type Queue,
  ROOM_BYTES,
  roomsToDelete,
  SWEEP_BYTES,
  SWEEP_ROOMS,
} from "../../../runtime/retention.ts";
import type { NodeInfo } from "../../../runtime/store.ts";
import type { Rows, Tables } from "./tables.ts";

export function counter(tables: Tables, name: string): number | undefined {
  return tables.counters.find({ name }).at(0)?.value;
}

export function enqueue(tables: Tables, { id, epoch }: Rows["rooms"], queue: Queue, since: number): void {
  dequeue(tables, id);
  tables.retained.put({ id, queue, since, epoch, bytes: null });
}

/** Returns the entry that the room had, if it had one. */
export function dequeue(tables: Tables, id: string): Rows["retained"] | undefined {
  const entry = tables.retained.find({ id }).at(0);
  if (entry) tables.retained.delete({ id });
  if (entry?.bytes) addBytes(tables, entry.queue, -entry.bytes);
  return entry;
}

export function deleteRoom(tables: Tables, { n, id }: Rows["rooms"]): void {
  dequeue(tables, id);
  tables.logs.delete(n);
  tables.mail.delete({ room: n });
  tables.bundle_uses.delete({ room: n });
  tables.rooms.delete({ id });
}

export function purgeRooms(tables: Tables, nowMs: number, keepMs: number, budget?: Budget): void {
  measure(tables);
  const heads = QUEUES.map((queue) => ({
    queue,
    bytes: counter(tables, queue) ?? 0,
    oldest: tables.retained
      .find({ queue }, "since", SWEEP_ROOMS)
      .flatMap(({ id, since, bytes }) => (bytes === null ? [] : { id, sinceMs: since, bytes })),
  }));
  for (const { id } of roomsToDelete(heads, nowMs, keepMs, budget)) {
    // An older Tickwork claims a room without taking it off the queue, but does raise its epoch.
    const room = tables.rooms.find({ id, epoch: dequeue(tables, id)?.epoch }).at(0);
    if (!room || tables.mail.find({ room: room.n }, "serial", 1).length > 0) continue;
    deleteRoom(tables, room);
    tables.counters.put({ name: "deleted", value: Math.max(room.epoch, counter(tables, "deleted") ?? 0) });
  }
}

export function purgeBundles(
  tables: Tables,
  nodes: readonly NodeInfo[],
  nowMs: number,
  keepMs: number,
): void {
  const bundles = tables.bundle_states.find({}).map(({ hash, unused_since }) => ({
    hash,
    unusedSinceMs: unused_since,
    isInLog: tables.bundle_uses.find({ hash }, undefined, 1).length > 0,
  }));
  for (const { hash, to } of bundleChanges(bundles, nodes, nowMs, keepMs)) {
    if (to !== "deleted") tables.bundle_states.put({ hash, unused_since: to === "unused" ? nowMs : null });
    else for (const table of [tables.bundles, tables.bundle_states]) table.delete({ hash });
  }
}

/** It reads a whole log, so it is left to the sweep, and not done in the commit that ends a room. */
function measure(tables: Tables): void {
  let measured = 0;
  for (const { id, queue } of tables.retained.find({ bytes: null }, "since", SWEEP_ROOMS)) {
    const room = tables.rooms.find({ id }).at(0);
    const bytes = ROOM_BYTES + (room ? tables.logs.size(room.n) : 0);
    tables.retained.update({ id }, { bytes });
    addBytes(tables, queue, bytes);
    measured += bytes;
    if (measured >= SWEEP_BYTES) return;
  }
}

function addBytes(tables: Tables, queue: Queue, bytes: number): void {
  tables.counters.put({ name: queue, value: (counter(tables, queue) ?? 0) + bytes });
}
