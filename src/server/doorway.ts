import type { Hello } from "../protocol/client-message.ts";
import type { Link, LinkListener } from "../protocol/link.ts";
import { Refusal } from "../protocol/refusal.ts";
import { refuse } from "../sync/host/channel.ts";
import type { Host } from "../sync/host/host.ts";
import { AddressBook } from "./address-book.ts";
import type { GameRooms, Services } from "./game-rooms.ts";
import { awaitHello } from "./handshake.ts";
import { peerIdOf } from "./peer-id.ts";

const MAX_KEY_LENGTH = 128;

/** Where a link comes from. */
export interface Arrival {
  readonly address: string;
  /** The path that it asked for. A folder in it may name a game. */
  readonly path: string;
}

/** Leads each new link, of any transport, to its room. */
export class Doorway {
  readonly #games: ReadonlyMap<string, GameRooms>;
  readonly #services: Services;
  readonly #addresses: AddressBook;

  constructor(games: ReadonlyMap<string, GameRooms>, services: Services) {
    this.#games = games;
    this.#services = services;
    this.#addresses = new AddressBook(services.limits);
  }

  /** The listener's `closed` must be called once, whichever end closes. */
  accept(link: Link, arrival: Arrival): LinkListener {
    const { clock, limits, scheduler } = this.#services;
    if (!this.#addresses.connect(arrival.address, clock.now())) {
      const message = `This address already has ${limits.connectionsPerAddress} connections (limits.connectionsPerAddress).`;
      refuse(link, new Refusal("too-many-connections", message));
      return { receive: () => {}, closed: () => {} };
    }
    const listener = awaitHello(link, clock, limits.handshakeMs, (hello, nowMs) => {
      const host = this.#roomFor(hello, arrival, nowMs);
      const admitted = host.admit(
        link,
        { id: peerIdOf(hello.secret), whereabouts: { room: hello.room } },
        hello,
        nowMs,
      );
      scheduler.wake(host);
      return admitted;
    });
    return {
      receive: listener.receive,
      closed: (nowMs) => {
        this.#addresses.disconnect(arrival.address, nowMs);
        listener.closed(nowMs);
      },
    };
  }

  #roomFor({ game: name, room: key }: Hello, { address, path }: Arrival, nowMs: number): Host {
    const { limits } = this.#services;
    const [firstName] = this.#games.keys();
    const game = this.#games.get(
      name ?? path.split("/").findLast((folder) => this.#games.has(folder)) ?? firstName,
    );
    if (!game) {
      throw new Refusal(
        "unknown-game",
        `This server has no such game. It has: ${[...this.#games.keys()].join(", ")}.`,
      );
    }
    const existing = game.rooms.get(key);
    if (existing) return existing;
    if (key.length === 0 || key.length > MAX_KEY_LENGTH || /\p{Cc}/u.test(key)) {
      throw new Refusal(
        "bad-room-key",
        `A room's key is 1 to ${MAX_KEY_LENGTH} characters, with no control characters.`,
      );
    }
    if ([...this.#games.values()].reduce((sum, { rooms }) => sum + rooms.size, 0) >= limits.rooms) {
      throw new Refusal(
        "too-many-rooms",
        `This server already holds ${limits.rooms} rooms (limits.rooms). Join one that exists.`,
      );
    }
    if (!this.#addresses.makeRoom(address, nowMs)) {
      throw new Refusal(
        "too-many-rooms",
        "This address is making rooms too fast (limits.newRoomsPerAddressPerMinute). Try again shortly.",
      );
    }
    return game.create(key);
  }
}
