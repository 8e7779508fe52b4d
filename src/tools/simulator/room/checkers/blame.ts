import assert from "node:assert/strict";
import { JOINED, NOTED, POISON, SLOW, TICK_RATE } from "../rules.ts";
import type { Trace } from "../trace.ts";

/** A run goes on this long after the last moment at which it would bring code for a kept leave. */
const LAST_TICKS = 2 * TICK_RATE;

/** The game is told of each leave that the server acts on, and by the end of all those that it could not take at first. */
export function leavesReachTheGame({ log, departures, faults, bots, hashes }: Trace): void {
  for (const { tick, id } of departures) {
    const isTold = log.some(
      (record) => record.id === id && record.tick === tick && record.kind !== JOINED && record.kind !== NOTED,
    );
    assert.ok(isTold, `The game was not told that ${id} left at tick ${tick}.`);
  }
  for (const { tick, sender, code } of faults) {
    if (code !== "leave-kept" || tick >= hashes.length - LAST_TICKS) continue;
    const hasLeft = departures.some((departure) => departure.id === sender && departure.tick > tick);
    const isBack = bots.some(
      ({ id, observations }) => id === sender && observations.some((seen) => seen.confirmedTick >= tick),
    );
    assert.ok(hasLeft || isBack, `The leave of ${sender} that was kept at tick ${tick} never ran.`);
  }
}

/** A bot hears of each of its bad notes once, and of no good one. */
export function rejectionsAreTold({ bots }: Trace): void {
  for (const { number, badNotesSent, rejected, ending } of bots) {
    assert.ok(
      rejected.every((note) => note === POISON || note === SLOW),
      `Bot ${number} had a good note rejected: ${rejected}.`,
    );
    const isRight = ending ? `${rejected}` === `${badNotesSent}` : rejected.length <= badNotesSent.length;
    assert.ok(isRight, `Bot ${number} sent [${badNotesSent}] and was told of [${rejected}].`);
  }
}

/** No frame with a slow entry is sealed, no turn waits out the limit twice, and only a second overrun costs a place. */
export function overrunsAreContained({ work, bots, faults }: Trace): void {
  assert.equal(work.sealedSlowTicks.length, 0, `Tick ${work.sealedSlowTicks[0]} kept its slow entry.`);
  assert.ok(work.mostOverrunsInTurn <= 1, `One turn overran ${work.mostOverrunsInTurn} times.`);
  for (const { number, id, errorCode } of bots) {
    if (errorCode !== "faulty-input" && errorCode !== "banned") continue;
    const own = faults.filter(({ sender }) => sender === id);
    const overruns = own.filter(({ code }) => code === "tick-timeout");
    assert.ok(overruns.length >= 2, `Bot ${number} was closed with "${errorCode}".`);
  }
}
