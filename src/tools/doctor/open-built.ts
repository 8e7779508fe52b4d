import { withCpuLimit } from "../../adapters/node/cpu-limit.ts";
import { openBundle } from "../../adapters/node/loader/open-bundle.ts";
import { messageOf, TickworkError } from "../../core/errors.ts";
import type { GameBundle } from "../../game/bundle.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import { GameUnderTest } from "./game-under-test.ts";
import { Outline } from "./outline.ts";
import { ends, STALL_MS, TICK_STEPS } from "./trial.ts";

/** Opens a bundle that has just been built from source. If its modules never end loading, the error has the loop's place. */
export async function openBuilt<State, Cmd>(bundle: GameBundle): Promise<LoadedGame<State, Cmd>> {
  try {
    return await openBundle<State, Cmd>(bundle);
  } catch (thrown) {
    const place = /was still loading/.test(messageOf(thrown)) && placeOfLoadHang(bundle);
    throw place ? new TickworkError("load-failed", `${messageOf(thrown)}\n    at ${place}`) : thrown;
  }
}

export function placeOfLoadHang(bundle: GameBundle): string | undefined {
  const subject = new GameUnderTest(new Outline(bundle));
  try {
    withCpuLimit((limit) => ends(subject, limit, TICK_STEPS, STALL_MS, () => subject.openRealm()));
  } catch {
    // It failed in another way, such as for want of its physics engine, and the first error stands.
  }
  return subject.placeOfHang();
}
