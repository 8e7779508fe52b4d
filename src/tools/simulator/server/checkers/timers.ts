import assert from "node:assert/strict";
import { NOTED, RANG, RANG_EARLY, timerDelayOf } from "../rules.ts";
import type { Trace } from "../trace.ts";

/** Each timer of a tick that stands fires once, and not before its time, unless its room ends first. */
export function eachTimerOnce({ rooms }: Trace): void {
  for (const { name, log, hasEnded } of rooms) {
    const pending = new Set<number>();
    for (const { kind, value } of log) {
      assert.notEqual(kind, RANG_EARLY, `The timer of note ${value} in ${name} fired early.`);
      if (kind === NOTED && timerDelayOf(value) !== undefined) pending.add(value);
      if (kind === RANG)
        assert.ok(pending.delete(value), `The timer of note ${value} in ${name} fired again.`);
    }
    assert.ok(hasEnded || pending.size === 0, `The timers of notes ${[...pending]} in ${name} never fired.`);
  }
}
