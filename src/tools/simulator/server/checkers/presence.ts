import assert from "node:assert/strict";
import { isServersKey } from "../../../../runtime/matchmaking/keys.ts";
import { JOINED, LEAVES, LEFT, MAX_PLAYERS, MOVED, NOTED, TIMED_OUT, WHISPER } from "../rules.ts";
import type { BotTrace, Trace } from "../trace.ts";

/** The server starts a grace time before the last update has crossed the link, and may hear of a return after it. */
const SLACK_MS = 700;

/** In each room a player's joins and leaves alternate, the game hears only from those present, and none is overfull. */
export function joinsAndLeavesAlternate({ rooms }: Trace): void {
  for (const { name, log } of rooms) {
    const present = new Set<number>();
    for (const { kind, account, tick } of log) {
      if (account === 0 && kind !== JOINED && !LEAVES.includes(kind)) continue;
      assert.equal(
        present.has(account),
        kind !== JOINED,
        `Entry ${kind} at tick ${tick} of ${name} is out of turn.`,
      );
      if (kind === JOINED) present.add(account);
      if (LEAVES.includes(kind)) present.delete(account);
      assert.ok(present.size <= MAX_PLAYERS, `${name} was overfull at tick ${tick}.`);
    }
  }
}

/** Nobody is said to have left who did not, or times out within the grace time, whatever is sent to others. */
export function leavesHaveReasons({ changes, bots, settings, faults, welcomes }: Trace): void {
  // What a stalled link hands over at last was sent long before, and is no sign of contact.
  const contactsOf = ({ number, bornAtMs, updatesAtMs }: BotTrace): number[] => [
    bornAtMs,
    ...updatesAtMs.filter(
      (atMs) =>
        !faults.some(({ bot, untilMs }) => bot === number && atMs >= untilMs && atMs < untilMs + SLACK_MS),
    ),
  ];
  const judged = new Set<string>();
  for (const { roomId, name, entries, atMs, process } of changes) {
    for (const { kind, account, tick } of entries) {
      const key = `${roomId} ${account} ${tick}`;
      if ((kind !== LEFT && kind !== TIMED_OUT) || judged.has(key)) continue;
      judged.add(key);
      const own = bots.filter((bot) => bot.account === account);
      const wasAway = (bot: BotTrace): boolean =>
        contactsOf(bot).some(
          (heardAtMs, index, all) =>
            Math.min(all[index + 1] ?? Infinity, atMs) - heardAtMs >= settings.graceMs - SLACK_MS,
        );
      // One who misses too much of what is for itself is out.
      const hasCause = (bot: BotTrace): boolean =>
        (bot.left !== undefined && !bot.left.isMove && bot.left.atMs <= atMs) ||
        (kind === TIMED_OUT && (wasAway(bot) || bot.notes.some(({ action }) => action === WHISPER)));
      // Grace time counts from a resumption, whatever the page still hears from the room's earlier node.
      const claim = changes.findLast(
        (each) =>
          each.kind === "claim" &&
          !each.isReclaim &&
          each.roomId === roomId &&
          each.process === process &&
          each.atMs <= atMs,
      );
      const isNotBack =
        kind === TIMED_OUT &&
        atMs - (claim?.atMs ?? atMs) >= settings.graceMs - SLACK_MS &&
        !welcomes.some(
          (each) =>
            each.account === account &&
            each.roomId === roomId &&
            each.epoch === claim?.epoch &&
            each.tick < tick,
        );
      // The store forgot its move or the room's end, so it is back in a room that its page has left.
      const isUndone =
        kind === TIMED_OUT &&
        changes.some(
          (write) =>
            write.roomId === roomId &&
            write.forgottenAtMs !== undefined &&
            (write.parting === "end" ||
              write.entries.some((entry) => entry.kind === MOVED && entry.account === account)),
        );
      // A search whose page gave its link up before the welcome goes on, and the join elsewhere puts this one out.
      const isPassedOver =
        kind === TIMED_OUT &&
        isServersKey(name.split("/")[1]) &&
        own.some(({ find, game, key, bornAtMs }) => find && bornAtMs <= atMs && `${game}/${key}` !== name);
      assert.ok(
        isNotBack || isUndone || isPassedOver || own.some(hasCause),
        `Account ${account} was put out of ${name} at tick ${tick}.`,
      );
    }
  }
}

/** A page that is told that its room has ended has the room's last state, even if it was away at the time. */
export function theEndIsSeen(trace: Trace): void {
  for (const { number, account, roomId, error, last, ownCode, heard, firstTick = 0 } of trace.bots) {
    const room = trace.rooms.find(({ id }) => id === roomId);
    const end = trace.changes.find((write) => write.roomId === roomId && write.parting === "end");
    if (error?.code !== "ended" || !last || !end || !room || end.forgottenAtMs !== undefined) continue;
    const stay = room.log.findLast(
      (entry) => entry.account === account && [JOINED, ...LEAVES].includes(entry.kind),
    );
    // A page cannot run code that it does not have.
    if (stay?.kind !== JOINED || (ownCode ?? room.code) !== room.code) continue;
    assert.equal(last.count, room.log.length, `Bot ${number} missed the last state of ${room.name}.`);
    const final = room.log.findLast(
      ({ kind, tick }) => kind === NOTED && tick > Math.max(firstTick, stay.tick),
    );
    const hasHeard = !final || heard.some(({ note }) => note === final.value);
    assert.ok(hasHeard, `Bot ${number} missed the last event of ${room.name}.`);
  }
}

/** A room that the queue made for two is played by two at most. */
export function matchesKeepTheirRoster({ bots, rooms }: Trace): void {
  for (const { name, log } of rooms) {
    if (!bots.some(({ find, game, key }) => find === "queue" && `${game}/${key}` === name)) continue;
    const accounts = new Set(log.flatMap(({ kind, account }) => (kind === JOINED ? account : [])));
    assert.ok(accounts.size <= 2, `${accounts.size} accounts played in ${name}.`);
  }
}
