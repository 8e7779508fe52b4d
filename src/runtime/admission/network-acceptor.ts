import type { Hello } from "../../core/protocol/client-message.ts";
import type { LinkListener } from "../../core/protocol/link.ts";
import type { ListedRoom } from "../../core/protocol/search.ts";
import { Matchmaker } from "../matchmaking/matchmaker.ts";
import { readQuery } from "../matchmaking/search.ts";
import { randomId } from "../random.ts";
import { InboundRelay } from "../relay/inbound.ts";
import { OutboundRelays } from "../relay/outbound.ts";
import type { RelayLink } from "../relay/wire.ts";
import type { GameRooms } from "../rooms/game-rooms.ts";
import type { Services } from "../rooms/services.ts";
import type { NodeInfo } from "../store.ts";
import { Acceptor, DEAF } from "./acceptor.ts";
import { Forwarder } from "./forwarder.ts";
import { type Arrival, identify } from "./identify.ts";
import { peerIdOf } from "./peer-id.ts";
import type { JoinRequest, RoomRouterOptions } from "./room-router.ts";

/** A server's acceptor. Its clients are strangers who may search for rooms, and those rooms may be on other nodes. */
export class NetworkAcceptor extends Acceptor {
  readonly relays: OutboundRelays;
  readonly #forwarder: Forwarder;
  readonly #matchmakers = new Map<string, Matchmaker>();

  constructor(games: ReadonlyMap<string, GameRooms>, services: Services, options: RoomRouterOptions) {
    super(games, services, options);
    this.relays = new OutboundRelays(services);
    this.#forwarder = new Forwarder(this.relays, services, this.warnings);
    for (const [name, rooms] of games)
      this.#matchmakers.set(name, new Matchmaker(rooms, this.router, services));
  }

  matchmakerOf({ name }: GameRooms): Matchmaker {
    return this.#matchmakers.get(name) as Matchmaker;
  }

  /** A game's listed rooms, for whoever its `authenticate` accepts. Throws a `Refusal`. */
  async list(asker: Pick<Hello, "game" | "token">, query: unknown, arrival: Arrival): Promise<ListedRoom[]> {
    try {
      const rooms = this.gameFor(asker.game, arrival.path);
      const guestId = peerIdOf(randomId(this.services.random));
      await identify(rooms, { token: asker.token, guestId }, arrival, this.services.limits, this.warnings);
      return await this.matchmakerOf(rooms).listing.find(readQuery(query));
    } catch (error) {
      throw this.refusalFor(error);
    }
  }

  /** As `accept`, for a link that says it is from another node. Until it has proved that, it counts against `address`. */
  acceptRelay(link: RelayLink, address: string): LinkListener {
    if (!this.connectLink(link, address)) return DEAF;
    const { clock, random, limits, node } = this.services;
    return new InboundRelay(link, {
      ...{ clock, random, limits, key: node.relayKey },
      onSettled: () => this.disconnect(address),
      accept: (player, arrival) => this.accept(player, arrival),
    });
  }

  /** Sends those who wait in queues, or watch listings, elsewhere. */
  override async stop(): Promise<void> {
    for (const { watchers } of this.#matchmakers.values()) watchers.stop();
    await Promise.all([...this.#matchmakers.values()].map(({ queue }) => queue.stop()));
    await super.stop();
  }

  override close(): void {
    this.relays.stop();
  }

  protected guestIdOf(secret: string): string {
    return peerIdOf(secret);
  }

  protected forward(request: JoinRequest, key: string, node: NodeInfo): Promise<undefined> {
    return this.#forwarder.forward(request, key, node);
  }

  protected override async serve(request: JoinRequest): Promise<void> {
    const { rooms, hello, handshake } = request;
    if (hello.watch !== undefined)
      await this.matchmakerOf(rooms).watchers.add(handshake, readQuery(hello.watch));
    else if (hello.find !== undefined) await this.matchmakerOf(rooms).serve(request);
    else await super.serve(request);
  }
}
