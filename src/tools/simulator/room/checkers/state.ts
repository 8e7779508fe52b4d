import assert from "node:assert/strict";
import { QUIET_FOLLOWING_MS, QUIET_PREDICTING_MS, SILENCE_MS } from "../../../../core/protocol/limits.ts";
import { TICK_RATE } from "../rules.ts";
import type { Trace } from "../trace.ts";

/** A second and a half, and the widest gap between updates. */
const MAX_DEPTH_TICKS = 1.5 * TICK_RATE + 3 + (QUIET_PREDICTING_MS * TICK_RATE) / 1000;
/** A client that only follows counts quiet ticks by itself, until it gives the link up. */
const MAX_QUIET_TICKS = ((QUIET_FOLLOWING_MS + SILENCE_MS) * TICK_RATE) / 1000;
/** One a tick until the server gives the link up, with room for pings and a hot reload's extra packets. */
const MAX_STALLED_PACKETS = (SILENCE_MS / 1000 + 3) * TICK_RATE;
/** Another checker checks that these were earned. */
const OVERRUN_CODES = ["faulty-input", "banned"];
const CALM_LAG_TICKS = 4;

/** Every state that a client called confirmed was the server's, and it never went back. */
export function confirmedStatesAreTheServers({ bots, hashes }: Trace): void {
  for (const { number, observations } of bots) {
    let latest = -1;
    for (const { confirmedTick, hash, expectedHash = hashes[confirmedTick] } of observations) {
      assert.ok(hash === expectedHash, `Bot ${number} had a wrong hash for tick ${confirmedTick}.`);
      assert.ok(confirmedTick >= latest, `Bot ${number} went back from tick ${latest} to ${confirmedTick}.`);
      latest = confirmedTick;
    }
  }
}

/** No client needed healing or was thrown out, and only poison or a slow entry made a tick fail. */
export function nothingFails({ bots, faults }: Trace): void {
  for (const { number, desyncs, errorCode = "room-full" } of bots) {
    assert.equal(desyncs, 0, `Bot ${number} desynced.`);
    // One that timed out may find its place taken.
    assert.ok(
      ["room-full", ...OVERRUN_CODES].includes(errorCode),
      `Bot ${number} was closed with "${errorCode}".`,
    );
  }
  for (const { tick, sender, code, message } of faults) {
    const isExpected = message.includes("poison") || code === "tick-timeout" || code === "leave-kept";
    assert.ok(sender !== undefined && isExpected, `Tick ${tick} threw: ${message}`);
  }
}

/** A client is never far ahead of what is confirmed, and the server never queues much for one that is stuck. */
export function backlogsAreBounded({ bots, mode }: Trace): void {
  const maxDepth = mode === "follow" ? MAX_QUIET_TICKS : MAX_DEPTH_TICKS;
  for (const { number, observations, stalledPackets } of bots) {
    for (const { tick, confirmedTick } of observations) {
      const depth = tick - confirmedTick;
      assert.ok(depth <= maxDepth, `Bot ${number} ran ${depth} ticks ahead of tick ${confirmedTick}.`);
    }
    const most = Math.max(...stalledPackets);
    assert.ok(most <= MAX_STALLED_PACKETS, `Bot ${number} was queued ${most} packets in one stall.`);
  }
}

/** After a calm everyone is connected and current, holds the input that it asked for, and predicts itself exactly. */
export function everyoneConverges({ bots }: Trace): void {
  for (const { number, ending } of bots) {
    if (!ending) continue;
    const { status, lagTicks, wantedDx, shown, actual } = ending;
    assert.equal(status, "connected", `Bot ${number} ended ${status}.`);
    assert.ok(lagTicks <= CALM_LAG_TICKS, `Bot ${number} ended ${lagTicks} ticks behind.`);
    assert.equal(actual.dx, wantedDx ?? actual.dx, `The server lost the held input of bot ${number}.`);
    assert.equal(shown.x, actual.x, `Bot ${number} showed itself at ${shown.x}, not ${actual.x}.`);
  }
}
