import { TickworkError } from "../../core/errors.ts";
import type { Hello } from "../../core/protocol/client-message.ts";
import type { Link, LinkListener } from "../../core/protocol/link.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import { refuse } from "../../host/channel.ts";
import { needsStateSync } from "../../host/refusals.ts";
import { FaultLog } from "../fault-log.ts";
import type { User } from "../hooks.ts";
import type { GameRooms } from "../rooms/game-rooms.ts";
import type { Services } from "../rooms/services.ts";
import type { NodeInfo } from "../store.ts";
import { AddressLimiter } from "./address-limiter.ts";
import { EarlierLeaves } from "./earlier-leaves.ts";
import { Handshake } from "./handshake.ts";
import { type Arrival, identify } from "./identify.ts";
import { type JoinRequest, RoomRouter, type RoomRouterOptions, unavailable } from "./room-router.ts";

export const DEAF: LinkListener = { receive() {}, closed() {} };

/** Takes each new link, of any transport, finds out who it is and which game it wants, and seats it in the room that it names. */
export abstract class Acceptor {
  protected readonly warnings: FaultLog;
  protected readonly services: Services;
  protected readonly router: RoomRouter;
  readonly #games: ReadonlyMap<string, GameRooms>;
  readonly #addresses: AddressLimiter;

  constructor(games: ReadonlyMap<string, GameRooms>, services: Services, options: RoomRouterOptions) {
    this.#games = games;
    this.services = services;
    this.warnings = new FaultLog(services.clock, (message) => services.logger.warn(message));
    this.#addresses = new AddressLimiter(
      services.limits,
      (context, text) => this.warnings.record(context, text),
      services.networkOf,
    );
    const leaves = new EarlierLeaves(games, services, this.warnings);
    const forwarder = { forward: this.forward.bind(this) };
    this.router = new RoomRouter(games, this.#addresses, leaves, forwarder, services, options);
    for (const rooms of games.values())
      rooms.onOverrun = (address) => this.#addresses.countOverrun(address, services.clock.now());
  }

  /** The node begins to stop. */
  async stop(): Promise<void> {
    this.warnings.flush();
  }

  /** The node has stopped. */
  close(): void {}

  /** The listener's `closed` must be called once, whichever end closes. */
  accept(link: Link, arrival: Arrival): LinkListener {
    const { address } = arrival;
    if (arrival.isJson) return this.#handshake(link, arrival);
    if (!this.connectLink(link, address)) return DEAF;
    const handshake = this.#handshake(link, arrival);
    handshake.onClosed = () => this.disconnect(address);
    return handshake;
  }

  /** Counts a socket against its address until `disconnect`, or else says why not. */
  connect(address: string): Refusal | undefined {
    const { clock, limits } = this.services;
    if (this.#addresses.connect(address, clock.now())) return undefined;
    const message = `This address already has ${limits.connectionsPerAddress} connections (limits.connectionsPerAddress).`;
    return new Refusal("too-many-connections", message, 500);
  }

  disconnect(address: string): void {
    this.#addresses.disconnect(address, this.services.clock.now());
  }

  /** The id of a player whom no `authenticate` names. */
  protected abstract guestIdOf(secret: string): string;

  /** Gets a client to the node that has its room. */
  protected abstract forward(request: JoinRequest, key: string, node: NodeInfo): Promise<undefined>;

  /** Gives a client that is known what it came for. */
  protected serve(request: JoinRequest): Promise<void> {
    const { room, create, spectate } = request.hello;
    return this.router.seat(request, room, create !== false && !spectate);
  }

  /** Counts a link, or refuses it. */
  protected connectLink(link: Link, address: string): boolean {
    const refusal = this.connect(address);
    if (refusal) refuse(link, refusal);
    return !refusal;
  }

  /** Apart from `accept`, so that what lasts as long as the link does not keep the request's headers alive. */
  #handshake(link: Link, arrival: Arrival): Handshake {
    const { clock, limits } = this.services;
    return new Handshake(link, clock, limits.handshakeMs, (hello, handshake) => {
      this.#lead(hello, handshake, arrival).catch((error) => {
        if (error !== handshake.signal.reason) handshake.refuse(this.refusalFor(error));
      });
    });
  }

  async #lead(hello: Hello, handshake: Handshake, arrival: Arrival): Promise<void> {
    const rooms = this.gameFor(hello.game, arrival.path);
    if (arrival.isJson && rooms.loaded.game.settings.sync === "rollback") throw needsStateSync();
    const guestId = this.guestIdOf(hello.secret);
    const ask = (): Promise<User> =>
      identify(rooms, { ...hello, guestId }, arrival, this.services.limits, this.warnings);
    const { address } = arrival;
    await this.serve({
      rooms,
      user: await ask(),
      identify: ask,
      guestId,
      hello,
      handshake,
      address,
      arrival,
    });
  }

  protected gameFor(name: string | undefined, path: string): GameRooms {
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
  protected refusalFor(error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    const isStores = error instanceof TickworkError && error.code === "store-failed";
    const { failure, isStopped } = this.services.node;
    // Clients still come between the closing of the store and that of the sockets.
    if (!isStores || !(failure || isStopped))
      this.services.logger.error(
        `A client could not be admitted: ${isStores ? error.message : (error as Error)?.stack}`,
      );
    return unavailable();
  }
}
