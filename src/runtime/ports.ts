import type { GameBundle } from "../game/bundle.ts";
import type { LoadedGame } from "../game/loaded-game.ts";

import type { Clock } from "./clock.ts";
import type { Logger } from "./logger.ts";
import type { RandomBytes } from "./random.ts";
import type { Dial } from "./relay/wire.ts";
import type { SchedulerGuard } from "./runner/scheduler.ts";
import type { Store } from "./store.ts";

/** All that a runtime knows of the world outside, beside the links that it is handed. */
export interface Ports {
  readonly clock: Clock;
  readonly random: RandomBytes;
  readonly store: Store;
  /** The watchdog that game code runs under. */
  readonly guard: SchedulerGuard;
  readonly logger: Logger;
  /** Absent where there is never another node. */
  readonly dial?: Dial;
  /** What counts as one address in the limits. Default: each address by itself. */
  networkOf?(address: string): string;
  /** Evaluates code that the store has kept. */
  loadBundle(bundle: GameBundle): Promise<LoadedGame>;
}
