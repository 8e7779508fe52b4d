import { withCpuLimit } from "../../adapters/node/cpu-limit.ts";
import type { GameBundle } from "../../game/bundle.ts";
import { GameUnderTest } from "./game-under-test.ts";
import { Outline } from "./outline.ts";
import { ends, STALL_MS, TICK_STEPS } from "./trial.ts";

/** The loop that keeps a bundle's modules from loading. */
export function placeOfLoadHang(bundle: GameBundle): string | undefined {
  const subject = new GameUnderTest(new Outline(bundle));
  try {
    withCpuLimit((limit) => ends(subject, limit, TICK_STEPS, STALL_MS, () => subject.openRealm()));
  } catch {
    // It failed in another way, such as for want of its physics engine, and the first error stands.
  }
  return subject.placeOfHang();
}
