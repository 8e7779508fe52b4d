import { TickworkError } from "../../errors.ts";
import type { Hello } from "../../protocol/client-message.ts";
import type { Link, LinkListener } from "../../protocol/link.ts";
import { Refusal } from "../../protocol/refusal.ts";
import { refuse } from "../../sync/host/channel.ts";
import type { GameRooms } from "../rooms/game-rooms.ts";
import type { Services } from "../rooms/services.ts";
import { AddressBook } from "./address-book.ts";
import { type Arrival, identify } from "./identify.ts";
import { Usher, type UsherOptions, unavailable } from "./usher.ts";
import { Visit } from "./visit.ts";

/** Takes each new link, of any transport, and finds out who it is and which game it wants. */
export class Doorway {
  readonly #games: ReadonlyMap<string, GameRooms>;
  readonly #services: Services;
  readonly #addresses: AddressBook;
  readonly #usher: Usher;

  constructor(games: ReadonlyMap<string, GameRooms>, services: Services, options: UsherOptions) {
    this.#games = games;
    this.#services = services;
    this.#addresses = new AddressBook(services.limits);
    this.#usher = new Usher(games, this.#addresses, services, options);
  }

  /** The listener's `closed` must be called once, whichever end closes. */
  accept(link: Link, arrival: Arrival): LinkListener {
    const { clock, limits } = this.#services;
    const { address } = arrival;
    if (!this.#addresses.connect(address, clock.now())) {
      const message = `This address already has ${limits.connectionsPerAddress} connections (limits.connectionsPerAddress).`;
      refuse(link, new Refusal("too-many-connections", message, 500));
      return { receive: () => {}, closed: () => {} };
    }
    return counted(this.#visit(link, arrival), (nowMs) => this.#addresses.disconnect(address, nowMs));
  }

  #visit(link: Link, arrival: Arrival): Visit {
    const { clock, limits } = this.#services;
    return new Visit(link, clock, limits.handshakeMs, (hello, visit) => {
      this.#lead(hello, visit, arrival).catch((error) => visit.refuse(this.#refusalFor(error)));
    });
  }

  async #lead(hello: Hello, visit: Visit, arrival: Arrival): Promise<void> {
    const rooms = this.#gameFor(hello.game, arrival.path);
    const user = await identify(rooms, hello, arrival, this.#services.limits);
    await this.#usher.seat({ rooms, user, hello, visit, address: arrival.address }, hello.room);
  }

  #gameFor(name: string | undefined, path: string): GameRooms {
    const [firstName] = this.#games.keys();
    const game = this.#games.get(
      name ?? path.split("/").findLast((folder) => this.#games.has(folder)) ?? firstName,
    );
    if (game) return game;
    throw new Refusal(
      "unknown-game",
      `This server has no such game. It has: ${[...this.#games.keys()].join(", ")}.`,
    );
  }

  /** Only a refusal's message is fit for a client's eyes. The node logs the store's failures. */
  #refusalFor(error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    const isStores = error instanceof TickworkError && error.code === "store-failed";
    if (!isStores || !this.#services.node.failure)
      this.#services.logger.error(
        `A client could not be admitted: ${isStores ? error.message : (error as Error)?.stack}`,
      );
    return unavailable();
  }
}

/** Apart from `accept`, so that a connection's closures do not keep its request's headers alive. */
function counted(listener: LinkListener, onClosed: (nowMs: number) => void): LinkListener {
  return {
    receive: (packet, nowMs) => listener.receive(packet, nowMs),
    closed: (nowMs) => {
      onClosed(nowMs);
      listener.closed(nowMs);
    },
  };
}
