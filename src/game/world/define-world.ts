import type { Spectator, SyncMode } from "../../core/simulation/game.ts";
import type { RelevancyOptions } from "./feed/relevancy/relevancy-rules.ts";
import type { ECSRunner } from "./runner.ts";
import type { WorldCore } from "./state/world-state.ts";
import type { GeneratedWorld, WorldParts } from "./systems/blueprint.ts";

/** A generated runner class. */
export type RunnerClass<Core = WorldCore> = GeneratedWorld & (new () => ECSRunner<Core>);

/** What `defineWorld` takes. */
export interface WorldOptions<Core = WorldCore, Status = unknown>
  extends WorldParts,
    RelevancyOptions<NoInfer<Core>> {
  /** The class that codegen wrote to `runner.ts`. */
  readonly runner: RunnerClass<Core>;
  /** Default `"rollback"`. */
  readonly sync?: SyncMode;
  /** Under state sync, whether clients run the systems ahead for their own inputs. */
  readonly predict?: boolean;
  /** Under state sync, updates a second. Default: the tick rate. */
  readonly sendRate?: number;
  /** Under state sync, the step to which clients are sent a float field: `{ "Position.*": 1 / 64 }`. */
  readonly precision?: Readonly<Record<string, number>>;
  /** Fixes the input delay of clients that predict; it adapts when absent. */
  readonly inputDelayTicks?: number;
  /**
   * The `status` of the room in listings: public, and up to 1 kB of JSON. It may only read `core`.
   * @example listing: (core) => ({ round: core.Round.number })
   */
  listing?(core: NoInfer<Core>): Status;
  /** How far back `match.seenBy` may look. Default 500. */
  readonly maxRewindMs?: number;
  /** Spectators see the game this much later than players do. Default 0, and at most 600,000. */
  readonly spectatorDelayMs?: number;
  /**
   * Whether a spectator may be sent what the player in a slot is. It is asked again at each tick, and may only read `core`. Default: no.
   * @example mayFollow: (core, spectator, slot) => core.Round.isOver === 1
   */
  mayFollow?(core: NoInfer<Core>, spectator: Spectator, slot: number): boolean;
}

/** A world, ready to be a game's default export. */
export interface WorldDefinition<Core = WorldCore, Status = unknown> extends WorldOptions<Core, Status> {
  readonly kind: "world";
}

/**
 * Makes a world into a game: `export default defineWorld({ runner, systems })`. It is checked when it is loaded.
 * @example export default defineWorld({ runner: SampleRunner, systems: [MotionSystem], config: { maxPlayers: 8 } });
 */
export function defineWorld<Core, Status = unknown>(
  options: WorldOptions<Core, Status>,
): WorldDefinition<Core, Status> {
  return { ...options, kind: "world" };
}
