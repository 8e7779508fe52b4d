import assert from "node:assert/strict";
import { JOINED, keyOf, NOTED, SLOW, TIMED_OUT } from "../rules.ts";
import type { Trace } from "../trace.ts";

/** The game gets each bot's notes once and in order. One is lost only with a timeout or the bot. */
export function notesArriveOnceInOrder({ log, bots, faults }: Trace): void {
  for (const { number, id, notesSent, wasAbandoned, hasLeft, errorCode } of bots) {
    const mishaps = [
      ...log.filter((record) => record.id === id && record.kind === TIMED_OUT),
      ...faults.filter(({ sender, code }) => sender === id && code === "leave-kept"),
    ];
    let next = 0;
    let lastTick = 0;
    const checkGap = (index: number, untilTick: number): void => {
      const isExcused = mishaps.some(({ tick }) => tick >= lastTick && tick <= untilTick);
      assert.ok(index === next || isExcused, `Note ${notesSent[next]} of bot ${number} was lost.`);
    };
    for (const record of log) {
      const index = notesSent.indexOf(record.note);
      if (index === -1) continue;
      assert.equal(record.id, id, `Another player was credited with ${keyOf(record)}.`);
      assert.ok(index >= next, `Repeated or out of order: ${keyOf(record)}.`);
      checkGap(index, record.tick);
      next = index + 1;
      lastTick = record.tick;
    }
    const wasRemoved =
      errorCode === "faulty-input" ||
      errorCode === "banned" ||
      (hasLeft && faults.filter(({ sender, code }) => sender === id && code === "tick-timeout").length > 1);
    if (!wasAbandoned && !wasRemoved) checkGap(notesSent.length, Infinity);
  }
}

/** Across its bots, a player hears the game's events once and in order, missing only those while it was out. */
export function eventsArriveOnceInOrder({ log, bots, faults }: Trace): void {
  const indexes = new Map(log.map((record, index) => [keyOf(record), index]));
  for (const id of new Set(bots.map((bot) => bot.id))) {
    const own = bots.filter((bot) => bot.id === id);
    const joinTicks = log
      .filter((record) => record.id === id && record.kind === JOINED)
      .map(({ tick }) => tick);
    let next = 0;
    for (const { phase, record } of own.flatMap((bot) => bot.events)) {
      if (phase !== "confirmed") continue;
      const index = indexes.get(keyOf(record)) ?? -1;
      assert.ok(
        index >= next,
        `Player ${id} heard what was repeated, out of order or false: ${keyOf(record)}.`,
      );
      const startsStay = joinTicks.includes(record.tick) && log[index - 1]?.tick !== record.tick;
      // One who returns to a leave that was kept starts a stay with no join.
      const isBack = faults.some(
        ({ tick, sender, code }) =>
          sender === id && code === "leave-kept" && tick <= record.tick && tick >= (log[next - 1]?.tick ?? 0),
      );
      assert.ok(index === next || startsStay || isBack, `Player ${id} missed ${keyOf(log[next])}.`);
      next = index + 1;
    }
    const last = own[own.length - 1];
    const throughTick = last.observations[last.observations.length - 1].confirmedTick;
    const missed = log.at(next);
    const wasKept = faults.some(
      ({ tick, sender, code }) =>
        sender === id && code === "leave-kept" && tick >= (log[next - 1]?.tick ?? 0),
    );
    if (missed && !wasKept)
      assert.ok(missed.tick > throughTick, `Player ${id} never heard ${keyOf(missed)}.`);
  }
}

/** Each predicted event ends as exactly one of confirmed and cancelled, and no note is ever shown twice over. */
export function predictionsEndOnce({ bots }: Trace): void {
  for (const { number, events, rests } of bots) {
    const open: string[] = [];
    const showings = new Map<number, number>();
    const restsAt = new Set(rests);
    events.forEach(({ phase, record }, index) => {
      const key = keyOf(record);
      if (phase === "predicted") open.push(key);
      else {
        assert.ok(open.includes(key), `Bot ${number} ${phase} what it had not predicted: ${key}.`);
        open.splice(open.indexOf(key), 1);
      }
      if (record.kind === NOTED && record.note !== SLOW && phase !== "confirmed") {
        showings.set(record.note, (showings.get(record.note) ?? 0) + (phase === "predicted" ? 1 : -1));
      }
      if (!restsAt.has(index + 1)) return;
      for (const [note, count] of showings) assert.ok(count <= 1, `Bot ${number} showed note ${note} twice.`);
    });
    assert.equal(open.length, 0, `Bot ${number} never settled ${open[0]}.`);
  }
}
