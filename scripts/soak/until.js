import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

/** Waits for `find` to give something, and returns it. */
export async function until(find, what, patienceMs = 10_000) {
  for (const endMs = performance.now() + patienceMs; ; await sleep(10)) {
    const found = await find();
    if (found) return found;
    assert(performance.now() < endMs, `Gave up waiting until ${what}.`);
  }
}
