import assert from "node:assert/strict";
import { messageOf } from "../../core/errors.ts";

/** A prime that no scenario's settings go by, so that the seeds which are played twice cover every game and sync. */
const REPEAT_EVERY = 11;

/** A scenario, which plays a seed and judges nothing, and the checkers of what it observed. */
export interface SeededSimulation<Trace extends { readonly digest: string }> {
  readonly name: string;
  /** Every function that a file in checkers/ exports. Each throws if the trace breaks its rule. */
  readonly checkers: Readonly<Record<string, (trace: Trace) => void>>;
  play(seed: number): Promise<Trace>;
  /** What a seed is played with, in a few words. */
  describe(seed: number): string;
}

/** Plays one seed. Returns what went wrong and how to see it again, or `undefined` if all is well. */
export async function checkSeed<Trace extends { readonly digest: string }>(
  { name, checkers, play, describe }: SeededSimulation<Trace>,
  seed: number,
): Promise<string | undefined> {
  const failures: string[] = [];
  const judge = async (checker: string, check: () => unknown): Promise<void> => {
    try {
      await check();
    } catch (thrown) {
      const isVerdict = thrown instanceof assert.AssertionError || !(thrown instanceof Error);
      failures.push(`  ${checker}: ${isVerdict ? messageOf(thrown).split("\n")[0] : thrown.stack}`);
    }
  };
  await judge("play", async () => {
    const trace = await play(seed);
    for (const [checker, check] of Object.entries(checkers)) await judge(checker, () => check(trace));
    if (seed % REPEAT_EVERY === 0)
      assert.equal((await play(seed)).digest, trace.digest, "The same seed gave other bytes.");
  });
  if (failures.length === 0) return undefined;
  const rerun = `npm run simulate -- --only ${name} --from ${seed} --seeds 1`;
  return [`Seed ${seed} (${describe(seed)}) failed. To run it again: ${rerun}`, ...failures].join("\n");
}
