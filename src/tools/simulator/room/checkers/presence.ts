import assert from "node:assert/strict";
import { JOINED, keyOf, LEFT, MAX_PLAYERS, NOTED, TICK_RATE, TIMED_OUT } from "../rules.ts";
import type { Trace } from "../trace.ts";

/** A client takes up to this long to learn that its link is gone. */
const NOTICE_MS = 1000;

/** Each player's joins and leaves alternate, and the game hears only from those present. */
export function joinsAndLeavesAlternate({ log }: Trace): void {
  const present = new Set<string>();
  for (const record of log) {
    assert.equal(present.has(record.id), record.kind !== JOINED, `Out of turn: ${keyOf(record)}.`);
    if (record.kind === JOINED) present.add(record.id);
    else if (record.kind !== NOTED) present.delete(record.id);
    assert.ok(present.size <= MAX_PLAYERS, `The room was overfull at ${keyOf(record)}.`);
  }
}

/** Nobody is said to have left who did not, or times out within the grace time. */
export function leavesHaveReasons({ log, bots, healthyTicks, graceMs, faults, work }: Trace): void {
  for (const record of log) {
    if (record.kind === LEFT) {
      assert.ok(
        bots.some(({ id, hasLeft }) => id === record.id && hasLeft) ||
          faults.filter(({ sender, code }) => sender === record.id && code === "tick-timeout").length > 1,
        `Nobody asked for ${keyOf(record)}.`,
      );
    } else if (record.kind === TIMED_OUT) {
      const healthyTick = healthyTicks.get(record.id)?.findLast((tick) => tick <= record.tick) ?? -Infinity;
      const turns = work.turnTicks.filter((tick) => tick >= healthyTick && tick < record.tick).length;
      // Blame takes turns without ticks, and sleep ticks without turns.
      const awayMs =
        healthyTick === -Infinity
          ? Infinity
          : (Math.max(turns, record.tick - healthyTick) * 1000) / TICK_RATE;
      assert.ok(awayMs >= graceMs - NOTICE_MS, `After only ${awayMs} ms away came ${keyOf(record)}.`);
    }
  }
}
