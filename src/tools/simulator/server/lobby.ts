import { Device } from "../../../adapters/simulated/device.ts";
import { Route } from "../../../adapters/simulated/route.ts";
import { followRoom } from "../../../client/timeline/follow-room.ts";
import { watchOn } from "../../../client/watch-rooms.ts";
import { resolveLimits } from "../../../core/protocol/limits.ts";
import type { ListedRoom } from "../../../core/protocol/search.ts";
import { Draws } from "../draws.ts";
import type { Cluster } from "./cluster.ts";
import { MAIN_GAME } from "./rules.ts";

const RETRY_MS = 1000;

/** A page that watches the main game's listing all through the faults. */
export class Lobby {
  readonly #cluster: Cluster;
  #rooms: readonly ListedRoom[] | undefined;
  #stop = (): void => {};

  constructor(cluster: Cluster) {
    const { clock, trace, seed } = cluster;
    const { next: random } = new Draws(seed, "lobby");
    const accept: ConstructorParameters<typeof Route>[3] = (link, url) =>
      cluster.accept(link, url, "203.0.113.1");
    const route = new Route(clock, { latencyMs: 40, jitterMs: 30 }, random, accept, resolveLimits());
    const report = (thrown: unknown): void => void trace.surprises.push(`A watch ended: ${thrown}`);
    const device = new Device({ clock, route, clockRate: 1, random, load: () => followRoom, report });
    // Only a watch that has never had an answer may end by itself.
    const onError = (error: unknown): void => {
      if (this.#rooms) report(error);
      else this.#stop = clock.setTimer(RETRY_MS, watch);
    };
    const watch = (): void => {
      this.#stop = watchOn(device, { game: MAIN_GAME, token: "0", onError }, (rooms) => {
        this.#rooms = rooms;
      });
    };
    this.#cluster = cluster;
    watch();
  }

  /** Gives the page time to show the listed rooms that the nodes have, notes both, and stops. */
  async settle(withinMs: number): Promise<void> {
    const { loop, trace } = this.#cluster;
    await loop.runUntil(() => {
      const rooms = this.#cluster.runtimes
        .flatMap((runtime) => runtime.rooms())
        .filter(({ name, metadata }) => name.game === MAIN_GAME && metadata.isListed);
      const listed = rooms.map(({ name, status }) => `${name.key}: ${status.players.length}`);
      const shown = this.#rooms?.map(({ key, peers }) => `${key}: ${peers}`) ?? ["no answer"];
      trace.lobby = { listed: listed.sort().join(), shown: shown.sort().join() };
      return trace.lobby.listed === trace.lobby.shown;
    }, withinMs);
    this.#stop();
  }
}
