import assert from "node:assert/strict";
import { isAnyBeyondRecovery, lostHolds } from "../excuses.ts";
import {
  ARRIVED,
  ASKED,
  coinsDroppedIn,
  JOINED,
  LEAVES,
  type LogEntry,
  NOTED,
  REPLIED,
  SENT_ON,
} from "../rules.ts";
import type { Trace } from "../trace.ts";

/** Each request of a tick that stands gets one reply, unless its room ends first. Nothing else gets any. */
export function eachReplyOnce({ rooms }: Trace): void {
  for (const { name, log, hasEnded } of rooms) {
    const [requests, transfers] = [new Set<number>(), new Set<number>()];
    for (const { kind, value } of log) {
      if (kind === ASKED) requests.add(value);
      if (kind === SENT_ON) transfers.add(value);
      if (kind === REPLIED)
        assert.ok(
          requests.delete(value) || transfers.delete(value),
          `${name} got reply ${value} again, or unasked.`,
        );
    }
    assert.ok(hasEnded || requests.size === 0, `Requests ${[...requests]} of ${name} got no reply.`);
  }
}

/** A handler is called for each request that stands, never before its tick is durable, and one id never stands for two. */
export function handlersRunWhenDurable(trace: Trace): void {
  const { requestCalls, changes, rooms } = trace;
  const notes = new Map<string, number>();
  for (const { id, roomId, note, atMs } of requestCalls) {
    assert.equal(notes.get(id) ?? note, note, `The id ${id} was given to two requests.`);
    notes.set(id, note);
    const isDurable = changes.some(
      (write) =>
        write.roomId === roomId &&
        write.atMs <= atMs &&
        write.entries.some(({ kind, value }) => kind === NOTED && value === note),
    );
    assert.ok(isDurable, `The request of note ${note} was handled before it was durable.`);
  }
  for (const { name, log } of rooms) {
    for (const [at, { kind }] of log.entries()) {
      const note = log[at - 1]?.value;
      const isHandled = kind !== ASKED || requestCalls.some((call) => call.note === note);
      assert.ok(isHandled, `The request of note ${note} in ${name} was never handled.`);
    }
  }
}

/** Each transfer of a tick that stands either fails or arrives, once. One whose room ended may do neither. */
export function eachTransferOnce(trace: Trace): void {
  const arrivals = trace.rooms.flatMap(({ log }) =>
    log.flatMap(({ kind, value }) => (kind === ARRIVED ? value : [])),
  );
  const unexplained = new Set(arrivals);
  if (isAnyBeyondRecovery(trace)) return;
  for (const { name, log, hasEnded } of trace.rooms) {
    for (const [at, sent] of log.entries()) {
      if (sent.kind !== SENT_ON) continue;
      const note = log[at - 1].value;
      const outcomes =
        arrivals.filter((value) => value === note).length +
        log.filter(({ kind, value }) => kind === REPLIED && value === sent.value).length;
      unexplained.delete(note);
      assert.ok(
        outcomes === 1 || (hasEnded && outcomes === 0),
        `The transfer of note ${note} in ${name} had ${outcomes} outcomes.`,
      );
    }
  }
  assert.equal(unexplained.size, 0, `Transfers ${[...unexplained]} arrived from no room.`);
}

/** What the rooms' floors have gained, the profiles have lost: after each commit, and in the end. */
export function theSumOfGoldNeverChanges(trace: Trace): void {
  const { settings, changes, audits, losses, rooms } = trace;
  if (!settings.hasProfiles) return;
  const coins = new Set<string>();
  let counted = 0;
  // From a loss until the nodes have written all back, the store holds some rooms' past and others' present.
  for (const { atMs, changeCount, spent } of audits.filter(
    ({ atMs }) => atMs < (losses[0]?.atMs ?? Infinity),
  )) {
    for (const { roomId, entries } of changes.slice(counted, changeCount))
      for (const coin of coinsDroppedIn(entries)) coins.add(`${roomId} ${JSON.stringify(coin)}`);
    counted = changeCount;
    assert.equal(
      spent,
      coins.size,
      `At ${atMs} ms the profiles had lost ${spent} and the floors had ${coins.size}.`,
    );
  }
  const [spent, floors] = [audits.at(-1)?.spent ?? 0, rooms.flatMap(({ log }) => coinsDroppedIn(log)).length];
  const isEven = spent <= floors && floors - spent <= coinsOfLostHolds(trace);
  assert.ok(
    isEven || isAnyBeyondRecovery(trace) || losses.some(({ sinceMs }) => sinceMs === 0),
    `In the end the profiles had lost ${spent} and the floors had ${floors}.`,
  );
}

/** The coins of each stay whose hold on the profile was lost with the store's data. */
function coinsOfLostHolds(trace: Trace): number {
  const coins = new Set<LogEntry>();
  for (const { roomId, account, atMs } of lostHolds(trace)) {
    const isJoin = (entry: LogEntry): boolean => entry.kind === JOINED && entry.account === account;
    const earlier = trace.changes.filter((write) => write.roomId === roomId && write.atMs < atMs);
    const afterTick = earlier.flatMap(({ entries }) => entries).findLast(isJoin)?.tick ?? -1;
    const log = trace.rooms.find(({ id }) => id === roomId)?.log ?? [];
    const start = log.findIndex((entry) => isJoin(entry) && entry.tick > afterTick);
    for (const coin of start < 0 ? [] : coinsDroppedIn(log.slice(start))) {
      if (coin.account !== account) continue;
      coins.add(coin);
      if (LEAVES.includes(coin.kind)) break;
    }
  }
  return coins.size;
}
