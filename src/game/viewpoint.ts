import type { Game } from "../core/simulation/game.ts";
import type { Replica, Simulation, StateFeed } from "../core/simulation/simulation.ts";
import { RoomReplica } from "./room/room-replica.ts";
import { WorldReplica } from "./world/feed/world-replica.ts";

/** What state sync would send one client of a simulation, with no network between them. */
export class Viewpoint {
  readonly replica: Replica;
  readonly #feed: StateFeed;
  #viewer: string | undefined;

  /** It takes the simulation's one feed. */
  constructor(
    readonly simulation: Simulation,
    { settings, classes }: Game,
  ) {
    this.replica = settings.kind === "room" ? new RoomReplica(classes) : new WorldReplica();
    this.#feed = simulation.openFeed();
  }

  /** Brings the replica up to date, and returns the size of the update. Throws what the game's `view` throws. */
  update(tick: number, viewer: string): number {
    const update = this.#feed.advance(tick, [viewer]);
    const bytes = viewer === this.#viewer ? update.delta(viewer) : update.snapshot(viewer);
    this.#viewer = bytes && viewer;
    if (!bytes) throw update.faults.get(viewer);
    this.replica.apply(bytes);
    return bytes.length;
  }
}
