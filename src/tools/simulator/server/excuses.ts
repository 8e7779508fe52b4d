// When a promise does not hold. Every checker that makes an exception makes it by one of these.
import { LEASE_MS } from "../../../runtime/cluster/node.ts";
import { MAY_FORGET_MS } from "../../../runtime/store.ts";
import { JOINED, MOVED } from "./rules.ts";
import type { BotTrace, Deploy, Fault, ProfileTake, StoreChange, Trace } from "./trace.ts";

/** Ample for a node to find that the store has lost a room, even an idle one, and to write it back. */
const WRITE_BACK_MS = MAY_FORGET_MS + 1000;
/** How long a clean stop goes on trying to save. */
const STOP_MS = 7000;
/** A call that the store failed can take this long to say so. */
const STORE_TIMEOUT_MS = 2000;
/** How long after a fault its effects may last: a silent link, a lease, and a client's longest pause between tries. */
const AFTERMATH_MS = 14_000;
/** A tick, jitter, and a packet that is sent again. */
const UPDATE_GAP_MS = 500;

/** Whether no fault of the server, nor of this bot's link, could be felt in a span of time. */
export function isCalm({ faults }: Trace, bot: number, fromMs: number, untilMs: number): boolean {
  return !faults.some(
    (fault) =>
      (fault.bot ?? bot) === bot && fault.fromMs <= untilMs && fault.untilMs + AFTERMATH_MS >= fromMs,
  );
}

/** Whether a bot was sent its updates without a break through a span of time, with no fault at hand. */
export function isSteady({ faults }: Trace, bot: BotTrace, fromMs: number, untilMs: number): boolean {
  const times = [fromMs, ...bot.updatesAtMs.filter((atMs) => atMs > fromMs && atMs < untilMs), untilMs];
  const isFelt = (fault: Fault): boolean =>
    (fault.bot ?? bot.number) === bot.number &&
    !fault.kind.startsWith("hooks-") &&
    fault.fromMs <= untilMs &&
    fault.untilMs + STORE_TIMEOUT_MS >= fromMs;
  return (
    !faults.some(isFelt) && times.every((atMs, index) => atMs - (times[index - 1] ?? atMs) < UPDATE_GAP_MS)
  );
}

/** Whether another page of a bot's account was opened on its room in a span of time, and so may have taken its seat. */
export function mayBeReplaced({ bots }: Trace, bot: BotTrace, fromMs: number, untilMs: number): boolean {
  return bots.some(
    ({ number, account, game, key, bornAtMs }) =>
      number > bot.number &&
      account === bot.account &&
      `${game}/${key}` === `${bot.game}/${bot.key}` &&
      bornAtMs >= fromMs &&
      bornAtMs <= untilMs,
  );
}

/** Whether a transfer, or another page that needs its profile, took a bot out of its room by a given time. */
export function wasMoved({ changes }: Trace, bot: BotTrace, byMs: number): boolean {
  return changes.some(
    ({ name, atMs, entries }) =>
      name === `${bot.game}/${bot.key}` &&
      atMs >= bot.bornAtMs &&
      atMs <= byMs &&
      entries.some(({ kind, account }) => kind === MOVED && account === bot.account),
  );
}

/** Whether a bot's tab ended on an echo from a node that was losing the room, and so could send nothing again. */
export function mayHaveDiedOnEcho(trace: Trace, { number, game, key, left, settled }: BotTrace): boolean {
  if (!settled?.hasEcho || !left?.isSilent || isCalm(trace, number, left.atMs, left.atMs)) return false;
  return trace.changes.some(
    ({ kind, name, atMs }) =>
      kind === "claim" && name === `${game}/${key}` && atMs >= left.atMs - AFTERMATH_MS,
  );
}

/** Whether a bot left a room that has lost its join for good. A page that has left takes no new seat to hand over its events. */
export function leftLostSeat(trace: Trace, { account, game, key, left }: BotTrace): boolean {
  const joins = trace.changes
    .filter(({ name }) => name === `${game}/${key}`)
    .flatMap((write) =>
      write.entries.flatMap(({ kind, account: whose, tick }) =>
        kind === JOINED && whose === account ? { write, tick } : [],
      ),
    );
  // A checkpoint repeats the earlier joins.
  const latest = joins.toSorted((a, b) => a.tick - b.tick).at(-1);
  return left !== undefined && latest !== undefined && isBeyondRecovery(trace, latest.write);
}

/** Whether the store lost anything that it was given in a span of time. */
export function wasForgotten({ losses }: Trace, fromMs: number, untilMs: number): boolean {
  return losses.some(({ sinceMs, atMs }) => sinceMs <= untilMs && atMs >= fromMs);
}

/** Whether the store forgot a deploy of this code, and a node then started with it. That start is like a new deploy. */
export function maySeemNew({ deploys, losses, processes }: Trace, code: string, byMs: number): boolean {
  const own = deploys.filter((deploy) => deploy.code === code);
  return losses.some(
    ({ sinceMs, atMs }) =>
      own.some((deploy) => deploy.atMs <= atMs && (deploy.startedAtMs ?? Infinity) >= sinceMs) &&
      processes.some(
        (each) => each.code === code && (each.upAtMs ?? Infinity) > atMs && each.bornAtMs < byMs,
      ),
  );
}

/** Whether by a given time the store had forgotten a deploy, and each node with its code had gone. */
export function isDeployLost(
  trace: Trace,
  { code, atMs, startedAtMs = Infinity }: Deploy,
  byMs: number,
): boolean {
  const hasGone = (number: number): boolean =>
    trace.faults.some(
      ({ kind, process, fromMs }) => process === number && /kill|stop/.test(kind) && fromMs < byMs,
    );
  return (
    trace.losses.some((loss) => loss.sinceMs <= startedAtMs && loss.atMs >= atMs && loss.atMs < byMs) &&
    trace.processes.every(
      (each) => each.code !== code || (each.upAtMs ?? Infinity) > byMs || hasGone(each.number),
    )
  );
}

/**
 * Whether the store forgot a write, and its writer had no way to make that good. That is so only if
 * - it had given the room up before the loss, or
 * - it, or a worker of it, died before it had had a moment with a working store, or
 * - another node got to the room or its key before that moment.
 */
export function isBeyondRecovery(trace: Trace, write: StoreChange): boolean {
  const { forgottenAtMs, process, roomId, name } = write;
  if (forgottenAtMs === undefined) return false;
  const later = trace.changes.slice(trace.changes.indexOf(write)).filter((change) => change.name === name);
  const backAtMs = chanceAtMs(trace, process, forgottenAtMs);
  const death = trace.faults.find((fault) => fault.process === process && /kill|stop/.test(fault.kind));
  if (death && death.fromMs + (death.kind === "stop" ? STOP_MS : 0) < backAtMs) return true;
  const isInTime = ({ kind, fromMs }: Fault): boolean =>
    kind === "worker-death" && fromMs >= write.atMs - STORE_TIMEOUT_MS && fromMs < backAtMs;
  if (trace.faults.some((fault) => fault.process === process && isInTime(fault))) return true;
  return later.some((change) =>
    change.process === process
      ? change.roomId === roomId && change.parting !== undefined && change.atMs <= forgottenAtMs
      : change.atMs < backAtMs &&
        (change.roomId === roomId ||
          (change.atMs >= forgottenAtMs && isLiveWriteBack(trace, change)) ||
          (change.codes.length > 0 && mayTakeKey(trace, change, forgottenAtMs))),
  );
}

/** Whether any room has gone back for good, so that what passed between it and others need not add up. */
export function isAnyBeyondRecovery(trace: Trace): boolean {
  const forgotten = trace.changes.filter(
    ({ kind, forgottenAtMs }) => kind === "write" && forgottenAtMs !== undefined,
  );
  return forgotten.some((write) => isBeyondRecovery(trace, write));
}

/**
 * If the store forgot that one room took a profile, and another took it before that was written back, both began from
 * the same record. Only the hold with the higher version can stand. These are the others.
 */
export function lostHolds(trace: Trace): ProfileTake[] {
  return trace.takes.flatMap((first, index) =>
    trace.takes
      .slice(index + 1)
      .filter(
        ({ account, roomId, priorVersion }) =>
          account === first.account &&
          roomId !== first.roomId &&
          priorVersion < first.version &&
          wasForgotten(trace, first.atMs, first.atMs),
      )
      .map((second) => (second.version < first.version ? second : first)),
  );
}

/** Whether a change wrote back a room that had not ended. Of two such rooms with one key, only one can stay. */
function isLiveWriteBack({ changes }: Trace, change: StoreChange): boolean {
  const earlier = changes.slice(0, changes.indexOf(change)).filter(({ roomId }) => roomId === change.roomId);
  return change.isReclaim === true && earlier.every(({ parting }) => parting !== "end");
}

/** A node that knows that the store was emptied leaves the others a lease in which to write their rooms back. */
function mayTakeKey({ losses, processes }: Trace, { process, atMs }: StoreChange, lostAtMs: number): boolean {
  const wasEmptied = losses.some((loss) => loss.atMs === lostAtMs && loss.sinceMs === 0);
  const upAtMs = processes[process - 1].upAtMs ?? Infinity;
  return !wasEmptied || atMs < lostAtMs || upAtMs > lostAtMs || atMs >= lostAtMs + LEASE_MS;
}

/** The end of the first stretch, from a given time, in which a process could use the store. */
function chanceAtMs({ faults }: Trace, process: number, fromMs: number): number {
  const isInWay = (fault: Fault): boolean =>
    fault.kind.startsWith("store-") || (fault.process === process && /pause|partition/.test(fault.kind));
  let startMs = fromMs;
  for (const fault of faults.filter(isInWay)) {
    const tailMs =
      /away|flaky|full|partition/.test(fault.kind) && fault.untilMs > fault.fromMs ? STORE_TIMEOUT_MS : 0;
    if (fault.fromMs < startMs + WRITE_BACK_MS) startMs = Math.max(startMs, fault.untilMs + tailMs);
  }
  return startMs + WRITE_BACK_MS;
}
