import { TickworkError } from "../../core/errors.ts";
import type { Hello } from "../../core/protocol/client-message.ts";
import type { Link, LinkListener } from "../../core/protocol/link.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import type { ListedRoom } from "../../core/protocol/search.ts";
import { refuse } from "../../host/channel.ts";
import { needsStateSync } from "../../host/refusals.ts";
import { FaultLog } from "../fault-log.ts";
import type { User } from "../hooks.ts";
import { Matchmaker } from "../matchmaking/matchmaker.ts";
import { readQuery } from "../matchmaking/search.ts";
import { randomId } from "../random.ts";
import { InboundRelay } from "../relay/inbound.ts";
import { OutboundRelays } from "../relay/outbound.ts";
import type { RelayLink } from "../relay/wire.ts";
import type { GameRooms } from "../rooms/game-rooms.ts";
import type { Services } from "../rooms/services.ts";
import { AddressLimiter } from "./address-limiter.ts";
import { EarlierLeaves } from "./earlier-leaves.ts";
import { Forwarder } from "./forwarder.ts";
import { Handshake } from "./handshake.ts";
import { type Arrival, identify } from "./identify.ts";
import { RoomRouter, type RoomRouterOptions, unavailable } from "./room-router.ts";

const DEAF: LinkListener = { receive() {}, closed() {} };

/** Takes each new link, of any transport, and finds out who it is and which game it wants. */
export class Acceptor {
  readonly relays: OutboundRelays;
  readonly #warnings: FaultLog;
  readonly #games: ReadonlyMap<string, GameRooms>;
  readonly #services: Services;
  readonly #addresses: AddressLimiter;
  readonly #router: RoomRouter;
  readonly #matchmakers = new Map<string, Matchmaker>();

  constructor(games: ReadonlyMap<string, GameRooms>, services: Services, options: RoomRouterOptions) {
    this.#games = games;
    this.#services = services;
    this.#warnings = new FaultLog(services.clock, (message) => services.logger.warn(message));
    this.#addresses = new AddressLimiter(
      services.limits,
      (context, text) => this.#warnings.record(context, text),
      services.networkOf,
    );
    const leaves = new EarlierLeaves(games, services, this.#warnings);
    this.relays = new OutboundRelays(services);
    const forwarder = new Forwarder(this.relays, services, this.#warnings);
    this.#router = new RoomRouter(games, this.#addresses, leaves, forwarder, services, options);
    for (const [name, rooms] of games) {
      this.#matchmakers.set(name, new Matchmaker(rooms, this.#router, services));
      rooms.onOverrun = (address) => this.#addresses.countOverrun(address, services.clock.now());
    }
  }

  matchmakerOf({ name }: GameRooms): Matchmaker {
    return this.#matchmakers.get(name) as Matchmaker;
  }

  /** A game's listed rooms, for whoever its `authenticate` accepts. Throws a `Refusal`. */
  async list(asker: Pick<Hello, "game" | "token">, query: unknown, arrival: Arrival): Promise<ListedRoom[]> {
    try {
      const rooms = this.#gameFor(asker.game, arrival.path);
      await identify(
        rooms,
        { token: asker.token, secret: randomId(this.#services.random) },
        arrival,
        this.#services.limits,
        this.#warnings,
      );
      return await this.matchmakerOf(rooms).listing.find(readQuery(query));
    } catch (error) {
      throw this.#refusalFor(error);
    }
  }

  /** Sends those who wait in queues, or watch listings, elsewhere. */
  async stop(): Promise<void> {
    for (const { watchers } of this.#matchmakers.values()) watchers.stop();
    await Promise.all([...this.#matchmakers.values()].map(({ queue }) => queue.stop()));
    this.#warnings.flush();
  }

  /** The listener's `closed` must be called once, whichever end closes. */
  accept(link: Link, arrival: Arrival): LinkListener {
    const { address } = arrival;
    if (arrival.isJson) return this.#handshake(link, arrival);
    if (!this.#connect(link, address)) return DEAF;
    const handshake = this.#handshake(link, arrival);
    handshake.onClosed = () => this.disconnect(address);
    return handshake;
  }

  /** The same for a link that says it is from another node. Until it has proved that, it counts against `address`. */
  acceptRelay(link: RelayLink, address: string): LinkListener {
    if (!this.#connect(link, address)) return DEAF;
    const { clock, random, limits, node } = this.#services;
    return new InboundRelay(link, {
      ...{ clock, random, limits, key: node.relayKey },
      onSettled: () => this.disconnect(address),
      accept: (player, arrival) => this.accept(player, arrival),
    });
  }

  /** Counts a socket against its address until `disconnect`, or else says why not. */
  connect(address: string): Refusal | undefined {
    const { clock, limits } = this.#services;
    if (this.#addresses.connect(address, clock.now())) return undefined;
    const message = `This address already has ${limits.connectionsPerAddress} connections (limits.connectionsPerAddress).`;
    return new Refusal("too-many-connections", message, 500);
  }

  disconnect(address: string): void {
    this.#addresses.disconnect(address, this.#services.clock.now());
  }

  /** Counts a link, or refuses it. */
  #connect(link: Link, address: string): boolean {
    const refusal = this.connect(address);
    if (refusal) refuse(link, refusal);
    return !refusal;
  }

  /** Apart from `accept`, so that what lasts as long as the link does not keep the request's headers alive. */
  #handshake(link: Link, arrival: Arrival): Handshake {
    const { clock, limits } = this.#services;
    return new Handshake(link, clock, limits.handshakeMs, (hello, handshake) => {
      this.#lead(hello, handshake, arrival).catch((error) => {
        if (error !== handshake.signal.reason) handshake.refuse(this.#refusalFor(error));
      });
    });
  }

  async #lead(hello: Hello, handshake: Handshake, arrival: Arrival): Promise<void> {
    const rooms = this.#gameFor(hello.game, arrival.path);
    if (arrival.isJson && rooms.loaded.game.settings.sync === "rollback") throw needsStateSync();
    const ask = (): Promise<User> => identify(rooms, hello, arrival, this.#services.limits, this.#warnings);
    const request = {
      rooms,
      user: await ask(),
      identify: ask,
      hello,
      handshake,
      address: arrival.address,
      arrival,
    };
    if (hello.watch !== undefined)
      await this.matchmakerOf(rooms).watchers.add(handshake, readQuery(hello.watch));
    else if (hello.find !== undefined) await this.matchmakerOf(rooms).serve(request);
    else await this.#router.seat(request, hello.room, hello.create !== false && !hello.spectate);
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
    const { failure, isStopped } = this.#services.node;
    // Clients still come between the closing of the store and that of the sockets.
    if (!isStores || !(failure || isStopped))
      this.#services.logger.error(
        `A client could not be admitted: ${isStores ? error.message : (error as Error)?.stack}`,
      );
    return unavailable();
  }
}
