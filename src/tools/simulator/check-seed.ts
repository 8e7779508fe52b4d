import assert from "node:assert/strict";
import { messageOf } from "../../core/errors.ts";
import * as blame from "./invariants/blame.ts";
import * as events from "./invariants/events.ts";
import * as presence from "./invariants/presence.ts";
import * as state from "./invariants/state.ts";
import { castOf, playScenario } from "./scenario.ts";
import type { Subject } from "./subjects.ts";
import type { Trace } from "./trace.ts";

/** Every function that a file in invariants/ exports. Each throws if the trace breaks it. */
const INVARIANTS: Record<string, (trace: Trace) => void> = { ...state, ...presence, ...events, ...blame };

/** A prime, so that the seeds which are played twice cover every game and sync. */
const REPEAT_EVERY = 7;

/** Plays one seed. Returns what went wrong and how to see it again, or `undefined` if all is well. */
export async function checkSeed(seed: number, subjects: readonly Subject[]): Promise<string | undefined> {
  const failures: string[] = [];
  const judge = async (name: string, check: () => unknown): Promise<void> => {
    try {
      await check();
    } catch (thrown) {
      failures.push(
        `  ${name}: ${thrown instanceof assert.AssertionError || !(thrown instanceof Error) ? messageOf(thrown).split("\n")[0] : thrown.stack}`,
      );
    }
  };
  await judge("playScenario", async () => {
    const trace = await playScenario(seed, subjects);
    for (const [name, invariant] of Object.entries(INVARIANTS)) await judge(name, () => invariant(trace));
    if (seed % REPEAT_EVERY !== 0) return;
    const { digest } = await playScenario(seed, subjects);
    assert.equal(digest, trace.digest, "The same seed gave other bytes.");
  });
  if (failures.length === 0) return undefined;
  const { subject, mode } = castOf(seed, subjects);
  const rerun = `npm run simulate -- --from ${seed} --seeds 1`;
  return [`Seed ${seed} (${subject.kind}, ${mode}) failed. To run it again: ${rerun}`, ...failures].join(
    "\n",
  );
}
