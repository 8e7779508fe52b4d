import assert from "node:assert/strict";
import {
  isBeyondRecovery,
  isCalm,
  isSteady,
  leftLostSeat,
  mayBeReplaced,
  mayHaveDiedOnEcho,
  wasForgotten,
  wasMoved,
} from "../excuses.ts";
import { JOINED, type LogEntry, NOTED, PRESSED, TICK_RATE } from "../rules.ts";
import type { Trace } from "../trace.ts";

/** A page takes an event that is emitted again within this many ticks for the one that it heard. */
const REPEAT_TICKS = 10 * TICK_RATE;
/** From a note or a press until its tick is durable, on the worst of the links. */
const DELIVERY_MS = 2000;

const isNote = ({ kind }: LogEntry): boolean => kind === NOTED;

/** No note, a player's or the server's, reaches the game twice, and a player's come in order and in its name. */
export function eachEventAtMostOnce({ rooms, bots }: Trace): void {
  const seen = new Set<number>();
  for (const { name, log } of rooms) {
    const latest = new Map<unknown, number>();
    for (const { value, account } of log.filter(isNote)) {
      assert.ok(!seen.has(value), `Note ${value} reached the game twice.`);
      seen.add(value);
      const bot = bots.find(({ notes }) => notes.some((note) => note.value === value));
      assert.equal(account, bot?.account ?? 0, `Note ${value} came in the name of account ${account}.`);
      assert.ok(value > (latest.get(bot) ?? 0), `Note ${value} came out of order in ${name}.`);
      latest.set(bot, bot ? value : 0);
    }
  }
}

/** Whatever the store took stays, unless the store itself forgot it and no node could write it back. */
export function nothingDurableIsLost(trace: Trace): void {
  const keyOf = (roomId: string, { tick, kind, account, value }: LogEntry): string =>
    `entry ${kind} of account ${account} with value ${value}, at tick ${tick} of ${roomId}`;
  const kept = new Set(trace.rooms.flatMap(({ id, log }) => log.map((entry) => keyOf(id, entry))));
  const lastWrites = new Map(
    trace.changes.flatMap((write) =>
      write.entries.map((entry) => [keyOf(write.roomId, entry), write] as const),
    ),
  );
  for (const [key, write] of lastWrites)
    assert.ok(kept.has(key) || isBeyondRecovery(trace, write), `${write.name} lost ${key}.`);
}

/** A note is made durable unless its page went first or was replaced, or its room ended. No later note overtakes a lost one. */
export function eachEventAtLeastOnce(trace: Trace): void {
  const written = new Set(
    trace.changes.flatMap(({ entries }) => entries.filter(isNote).map(({ value }) => value)),
  );
  const standing = new Set(trace.rooms.flatMap(({ log }) => log.filter(isNote).map(({ value }) => value)));
  for (const note of trace.bots.flatMap(({ lateNotes }) => lateNotes))
    assert.ok(!standing.has(note), `Note ${note} was rejected, and reached the game.`);
  const endsAfter = (name: string, atMs: number): boolean =>
    trace.changes.some((change) => change.name === name && change.parting === "end" && change.atMs >= atMs);
  for (const bot of trace.bots) {
    const { number, game, key, notes, left, settled } = bot;
    const lost = notes.findIndex(({ value }) => !written.has(value));
    if (lost < 0) continue;
    const { value, atMs } = notes[lost];
    assert.ok(!notes.slice(lost).some((note) => written.has(note.value)), `Note ${value} was skipped.`);
    const isOwed =
      settled || (left && !left.isSilent && isCalm(trace, number, atMs, left.atMs + DELIVERY_MS));
    assert.ok(
      !isOwed ||
        endsAfter(`${game}/${key}`, atMs - DELIVERY_MS) ||
        mayBeReplaced(trace, bot, atMs, atMs + DELIVERY_MS) ||
        mayHaveDiedOnEcho(trace, bot) ||
        leftLostSeat(trace, bot) ||
        (!settled && wasMoved(trace, bot, atMs + DELIVERY_MS)),
      `Note ${value} never became durable.`,
    );
  }
  for (const { value, name, atMs, doneAtMs } of trace.mail) {
    if (doneAtMs === undefined || written.has(value)) continue;
    assert.ok(
      endsAfter(name, atMs) || wasForgotten(trace, atMs, doneAtMs),
      `The server's note ${value} was lost.`,
    );
  }
}

/** A page hears each note of its stay once. A crash may have it hear one again, but only much later. */
export function pagesHearEachEventOnce({ bots, rooms }: Trace): void {
  for (const { number, account, heard, firstTick = Infinity, last, notes, settled } of bots) {
    const heardAt = new Map<number, (typeof heard)[number]>();
    for (const hearing of heard) {
      const { note, tick } = hearing;
      const earlier = heardAt.get(note);
      heardAt.set(note, hearing);
      assert.ok(!earlier || tick - earlier.tick > REPEAT_TICKS, `Bot ${number} heard note ${note} twice.`);
    }
    const room = rooms.find(({ log }) =>
      log.some((entry) => isNote(entry) && entry.value === notes.at(-1)?.value),
    );
    if (!room || !last || !settled) continue;
    const joinTick =
      room.log.findLast((entry) => entry.kind === JOINED && entry.account === account)?.tick ?? 0;
    // A room keeps events for a player, so not those that a later page took while it had the seat.
    const taken = bots
      .filter((other) => other.account === account && other.number > number)
      .flatMap((other) => other.heard.map(({ note }) => note));
    // A store that forgets a move puts the page back in a room whose notes it heard in its earlier stay.
    const own = bots.filter((other) => other.number === number).flatMap((stay) => stay.heard);
    for (const { tick, value } of room.log.filter(isNote)) {
      const isOwed = tick > Math.max(joinTick, firstTick) && tick <= last.tick && !taken.includes(value);
      assert.ok(
        !isOwed || own.some(({ note }) => note === value),
        `Bot ${number} never heard note ${value}.`,
      );
    }
  }
}

/** A button that is held for a tick is given to a tick, however the link bunches its packets. */
export function shortPressesReachTheGame(trace: Trace): void {
  const pressed = new Set(
    trace.changes.flatMap(({ entries }) =>
      entries.flatMap(({ kind, value }) => (kind === PRESSED ? value : [])),
    ),
  );
  for (const bot of trace.bots) {
    for (const { value, atMs } of bot.presses)
      assert.ok(
        pressed.has(value) || !isSteady(trace, bot, atMs - 500, atMs + DELIVERY_MS),
        `No tick saw press ${value}.`,
      );
  }
}
