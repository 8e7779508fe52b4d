import assert from "node:assert/strict";
import { isBeyondRecovery } from "../excuses.ts";
import { FLOOD, FLOOD_REPORTS, NOTED } from "../rules.ts";
import type { StoreChange, Trace } from "../trace.ts";

/** Each report and result of a tick that stands is taken by its hook in the end. */
export function eachReportAtLeastOnce(trace: Trace): void {
  const { rooms, hookCalls, bots, changes } = trace;
  const taken = new Set(
    hookCalls.flatMap(({ isResolved, roomId, data }) =>
      isResolved ? `${roomId} ${data.note} ${data.part}` : [],
    ),
  );
  const floods = bots.flatMap(({ notes }) =>
    notes.flatMap(({ action, value }) => (action === FLOOD ? value : [])),
  );
  for (const { id, name, log, hasEnded } of rooms) {
    for (const { kind, value, tick } of log) {
      if (kind !== NOTED) continue;
      for (let part = floods.includes(value) ? FLOOD_REPORTS : 1; part > 0; part--) {
        if (taken.has(`${id} ${value} ${part}`)) continue;
        const writes = changes.filter(({ reportIds }) =>
          reportIds.some((own) => own.startsWith(`${id}-${tick}-`)),
        );
        // What is beyond a node's limits waits in the store alone.
        const wasBacklog =
          floods.length > 0 && writes.some(({ forgottenAtMs }) => forgottenAtMs !== undefined);
        const isExcused = wasBacklog || writes.slice(-1).some((write) => isBeyondRecovery(trace, write));
        assert.ok(isExcused, `The report of note ${value} in ${name} was never taken.`);
      }
    }
    const hasResult = hookCalls.some(
      ({ isResolved, roomId, data }) => isResolved && roomId === id && data.part === 0,
    );
    assert.ok(hasResult || !hasEnded, `The result of ${name} was never taken.`);
  }
}

/** A hook is called only with what is durable, and only the store's own loss can undo that tick. */
export function noReportFromAnUndoneTick({ rooms, hookCalls, changes }: Trace): void {
  const firstWrites = new Map<string, StoreChange>();
  for (const write of changes.toReversed()) for (const id of write.reportIds) firstWrites.set(id, write);
  for (const { id, atMs, roomId, data } of hookCalls) {
    const write = firstWrites.get(id);
    assert.ok(write && write.atMs <= atMs, `Report ${id} was handed over before it was durable.`);
    const log = rooms.find((room) => room.id === roomId)?.log;
    const stands = log?.some(
      ({ kind, value, tick }) => kind === NOTED && value === data.note && tick === data.tick,
    );
    assert.ok(stands || write.forgottenAtMs !== undefined, `Report ${id} is from a tick that was undone.`);
  }
}

/** Authors drop a report whose id they have seen, so no id may ever stand for two. */
export function reportIdsAreNeverReused({ hookCalls }: Trace): void {
  const byId = new Map<string, string>();
  for (const { id, data } of hookCalls) {
    const json = JSON.stringify(data);
    assert.equal(byId.get(id) ?? json, json, `The id ${id} was given to two reports.`);
    byId.set(id, json);
  }
}
