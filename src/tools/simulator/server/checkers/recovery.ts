import assert from "node:assert/strict";
import { isCalm } from "../excuses.ts";
import { ARRIVED, JOINED, LEAVES, LOCK } from "../rules.ts";
import type { BotTrace, StoreChange, Trace } from "../trace.ts";

/** Ample for a hello to cross a link and be admitted. */
const HELLO_MS = 1000;

/** What a server may say of the faults that it was put through. */
const EXPECTED_LOG = new RegExp(
  [
    "The simulated (store|database)",
    "is on another node now",
    "plays on with its old code",
    "A join is waiting for",
    "has yet to (run|resolve)",
    "did not settle within",
    "The store has lost data",
    "The store is full",
    "was deployed after",
    "could not enter|may not enter",
    "The handler of",
    "A worker ended|It ended its worker",
  ].join("|"),
);

/** A store that is full of what a sweep may delete is freed, and each node that went comes back. */
export function theClusterRecovers({ faults, bots }: Trace): void {
  const settledAtMs = Math.min(...bots.map(({ settled }) => settled?.atMs ?? Infinity));
  for (const { kind, fromMs, untilMs } of faults) {
    const isLastStop = kind === "stop" && (fromMs >= settledAtMs || settledAtMs === Infinity);
    assert.ok(untilMs < Infinity || isLastStop, `The fault "${kind}" never ended.`);
  }
}

/** When the faults stop, each page is connected and hears its own next event. One may wait alone in the queue. */
export function playGoesOn({ bots }: Trace): void {
  const stuck = bots.filter(({ settled }) => settled && !settled.hasEcho);
  const alone = stuck.find(({ find, settled }) => find === "queue" && settled?.status === "connecting");
  const bot = stuck.find((each) => each !== alone);
  assert.ok(!bot, `Bot ${bot?.number} is ${bot?.settled?.status} in ${bot?.key}, and cannot play.`);
}

/** Each player who has gone is seen to leave, though nobody asks for its room again. */
export function everyoneLeaves({ rooms }: Trace): void {
  for (const { name, log, hasEnded } of rooms) {
    const count = (...kinds: number[]): number => log.filter(({ kind }) => kinds.includes(kind)).length;
    assert.ok(hasEnded || count(JOINED) === count(...LEAVES), `${name} kept a player who had gone.`);
  }
}

/** No page is closed or desynced without a cause, and nothing is thrown or logged but what the faults explain. */
export function nothingElseFails(trace: Trace): void {
  assert.equal(trace.surprises.length, 0, trace.surprises[0]);
  for (const { level, text, atMs } of trace.logs) {
    // A count of repeats lacks the context that the first line was judged by.
    if (/\(\d+ more times?\)$/.test(text)) continue;
    const isNodeAway = /this one cannot reach/.test(text) && !isCalm(trace, -1, atMs, atMs);
    assert.ok(level === "info" || EXPECTED_LOG.test(text) || isNodeAway, text);
  }
  for (const bot of trace.bots) {
    const { number, account, error, desyncs, key, bornAtMs } = bot;
    assert.equal(desyncs, 0, `Bot ${number} desynced.`);
    // One that timed out may find its place taken.
    if (!error || ["ended", "outdated", "room-full"].includes(error.code)) continue;
    const mayBeLocked = trace.bots.some(({ notes }) =>
      notes.some(({ action, atMs }) => action === LOCK && atMs < error.atMs),
    );
    if (error.code === "room-locked" && mayBeLocked) continue;
    if (
      /moved|replaced/.test(error.code) &&
      trace.settings.hasProfiles &&
      trace.bots.some(
        (other) => other.number !== number && other.account === account && other.bornAtMs <= error.atMs,
      )
    )
      continue;
    if (error.code === "moved" && wasOvertaken(trace, bot, error.atMs)) continue;
    if (error.code === "replaced" && mayFollowHeldHello(trace, bot, error.atMs)) continue;
    // The store forgot that it was on its way, so it came in before its transfer did.
    if (error.code === "moved" && trace.losses.some(({ atMs }) => atMs < error.atMs)) continue;
    // A first connection gives up in the end, and a friend's room may have ended.
    const isFirstTry =
      key === undefined && (error.code === "no-such-room" || !isCalm(trace, number, bornAtMs, error.atMs));
    const isRoomGone = error.code === "no-such-room" && !wasThere(trace, bot, error.atMs);
    assert.ok(isFirstTry || isRoomGone, `Bot ${number} was closed with "${error.code}".`);
  }
}

/** Whether a bot's key had a room all through the try that was refused at a given time. */
function wasThere({ changes }: Trace, { game, key, roomId: ownId }: BotTrace, refusedAtMs: number): boolean {
  const stands = ({ name, atMs, forgottenAtMs = Infinity }: StoreChange): boolean =>
    name === `${game}/${key}` && atMs < refusedAtMs && forgottenAtMs > refusedAtMs;
  const own = changes.filter(stands);
  // A page whose own room has ended is to be told that.
  const hasEnded = (id: string): boolean =>
    id !== ownId && own.some(({ roomId, parting }) => roomId === id && parting === "end");
  return own.some(
    ({ roomId, codes, atMs }) => codes.length > 0 && atMs < refusedAtMs - HELLO_MS && !hasEnded(roomId),
  );
}

/** Whether a transfer that another page of a bot's account had asked for by then arrived in the bot's room. */
function wasOvertaken({ bots, changes }: Trace, bot: BotTrace, byMs: number): boolean {
  const notes = bots
    .filter(({ number, account }) => number !== bot.number && account === bot.account)
    .flatMap(({ notes }) => notes.flatMap(({ value, atMs }) => (atMs <= byMs ? value : [])));
  return changes.some(
    ({ name, atMs, entries }) =>
      name === `${bot.game}/${bot.key}` &&
      atMs >= bot.bornAtMs &&
      entries.some(({ kind, value }) => kind === ARRIVED && notes.includes(value)),
  );
}

/** Whether the link of another page of a bot's account and room had just come back, perhaps with a hello that it had held. */
function mayFollowHeldHello({ bots, faults }: Trace, bot: BotTrace, atMs: number): boolean {
  return bots.some(
    ({ number, account, game, key }) =>
      number !== bot.number &&
      account === bot.account &&
      `${game}/${key}` === `${bot.game}/${bot.key}` &&
      faults.some(
        (fault) => fault.bot === number && fault.untilMs <= atMs && atMs < fault.untilMs + HELLO_MS,
      ),
  );
}
