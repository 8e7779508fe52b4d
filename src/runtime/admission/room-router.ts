import type { Hello } from "../../core/protocol/client-message.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import type { Account } from "../../host/peer.ts";
import { roomEnded } from "../../host/refusals.ts";
import { eligibleNodes, Placement } from "../cluster/placement.ts";
import type { User } from "../hooks.ts";
import { isRecord } from "../is-record.ts";
import { codeIn } from "../matchmaking/keys.ts";
import { holdsCode } from "../matchmaking/private-room-members.ts";
import { type Reservation, readReservation } from "../matchmaking/reservation.ts";
import { checkCapacity } from "../rooms/capacity.ts";
import type { Creation, GameRooms } from "../rooms/game-rooms.ts";
import type { OwnedRoom } from "../rooms/owned-room.ts";
import { checkKey } from "../rooms/room-key.ts";
import type { Services } from "../rooms/services.ts";
import type { Located, NodeInfo } from "../store.ts";
import { lastForwardId } from "../transfers/transfer-entries.ts";
import { followForward, followMoves, isReturning } from "../transfers/transfers.ts";
import type { AddressLimiter } from "./address-limiter.ts";
import type { EarlierLeaves } from "./earlier-leaves.ts";
import type { Forwarder } from "./forwarder.ts";
import type { Handshake } from "./handshake.ts";
import type { Arrival } from "./identify.ts";
import { askPolicy, isSeated, optionsFor } from "./policy.ts";

export interface RoomRouterOptions {
  /** Whether rooms are spread over the store's nodes. Otherwise a node keeps whatever it is asked for. */
  readonly isCluster: boolean;
  /** Whether clients that run the game's code take on new code, as in development, and are not told to reload. */
  readonly clientsFollowCode: boolean;
}

/** A client that is known, and wants a room. */
export interface JoinRequest {
  readonly rooms: GameRooms;
  user: User;
  /** Whether `user` is known to be no older than its account's earlier leaves. */
  isCurrent?: boolean;
  /** Asks `authenticate` again. */
  identify(): Promise<User>;
  /** Its id if it is a guest. */
  readonly guestId: string;
  readonly hello: Hello;
  readonly handshake: Handshake;
  readonly address: string;
  readonly arrival: Arrival;
}

/** A key, with its room or else its reservation, if it has either. */
interface Resolved {
  readonly key: string;
  readonly found?: Located;
  readonly reservation?: Reservation;
}

export function unavailable(): Refusal {
  return new Refusal("unavailable", "The server cannot open this room just now.", 250);
}

/** Brings a client to the room of a key: here, on the node that has it, or on the node that should. */
export class RoomRouter {
  readonly leaves: EarlierLeaves;
  readonly #games: ReadonlyMap<string, GameRooms>;
  readonly #addresses: AddressLimiter;
  readonly #forwarder: Pick<Forwarder, "forward">;
  readonly #services: Services;
  readonly #options: RoomRouterOptions;
  readonly #placement = new Placement();

  constructor(
    games: ReadonlyMap<string, GameRooms>,
    addresses: AddressLimiter,
    leaves: EarlierLeaves,
    forwarder: Pick<Forwarder, "forward">,
    services: Services,
    options: RoomRouterOptions,
  ) {
    this.#games = games;
    this.#addresses = addresses;
    this.leaves = leaves;
    this.#forwarder = forwarder;
    this.#services = services;
    this.#options = options;
  }

  /** Other nodes for a client to try, when this one is gone. */
  get fallbackUrls(): readonly string[] {
    return this.#options.isCluster ? this.#services.node.fallbackUrls : [];
  }

  /** Throws a `Refusal`, and leaves it to the caller to pass it on or try another room. */
  async seat(request: JoinRequest, asked: string, mayMake: boolean): Promise<void> {
    const { rooms, hello, handshake } = request;
    const { node } = this.#services;
    // A pasted code may end in a line break.
    checkKey((!mayMake && codeIn(asked)) || asked);
    if (isReturning(hello) && (await followMoves(request, asked, this.#services))) return;
    const { key, found, reservation } = await this.#resolve(request, asked, mayMake);
    if (!found && (hello.spectate || !(reservation || mayMake))) {
      throw new Refusal("no-such-room", "There is no such room: it has ended, or its key is mistyped.");
    }
    const target = found?.owner ?? (rooms.rooms.has(key) ? undefined : await this.#place(rooms, hello));
    if (target && target.id !== node.id) return this.#forwarder.forward(request, key, target);

    const open = async (made?: Creation, isOwnIdea = false): Promise<OwnedRoom | undefined> => {
      handshake.signal.throwIfAborted();
      const room = await rooms.open(key, made, () => {
        checkCapacity(this.#games, this.#services.limits);
        if (isOwnIdea) this.countNewRoom(request);
      });
      // It ended in the meantime; the next try will find that out.
      if (!room) throw new Refusal("unavailable", "This room was just ending.", 0);
      return "owner" in room ? this.#forwarder.forward(request, key, room.owner) : room;
    };
    // Only the room knows its roster and its seats.
    let room = found && (await open());
    if (found && !room) return;
    if (!isSeated(request, room)) {
      if (await this.#followLateMove(request, key, room)) return;
      this.#checkOverruns(request);
      await this.leaves.refresh(request, room ? undefined : key);
    }
    await askPolicy(request, key, room, reservation);
    // Read again, as the planned room may have come and gone while `admit` ran.
    if (reservation)
      room = await open((await readReservation(node.store, { game: rooms.name, key }))?.creation);
    else room ??= await open({ options: await this.optionsFor(request, hello.options) }, true);
    if (!room) return;
    // Its own room may have ended since the look-up, and the next under the key must not get its events again.
    if (room.id !== found?.id) await this.#showEnding(request, key, room.id);

    // Otherwise its old link's goodbye has come in the meantime, and it is a new player after all.
    if (!(await this.#enter(request, room))) return this.seat(request, asked, mayMake);
  }

  /** What a room would be made with, given what a client asks for. */
  optionsFor({ rooms }: JoinRequest, asked: unknown): Promise<unknown> {
    return optionsFor(rooms, asked, this.#services.limits);
  }

  /** Throws if the client's address has made too many rooms of late. */
  countNewRoom({ address }: JoinRequest): void {
    const limit = this.#addresses.makeRoom(address, this.#services.clock.now());
    if (limit)
      throw new Refusal("too-many-rooms", `This address is making rooms too fast (limits.${limit}).`, 500);
  }

  /** A move may have begun since the first look. As a new player, the page would put its own arrival out of the other room. */
  async #followLateMove(request: JoinRequest, key: string, room: OwnedRoom | undefined): Promise<boolean> {
    const { user, hello } = request;
    const { instance, roomId, parting } = hello;
    if (!isReturning(hello) || parting) return false;
    if (room)
      await this.#services.runner.call(room.id, {
        kind: "return",
        player: user.id,
        hello: { instance, roomId },
      });
    return followForward(request, key, user.id, this.#services);
  }

  /** What a key stands for. One that only joins may be a code as somebody typed it. */
  async #resolve(request: JoinRequest, asked: string, mayMake: boolean): Promise<Resolved> {
    const code = codeIn(asked);
    const exact = await this.#lookUp(request, asked);
    const isCode = code !== undefined && (code === asked || !(mayMake || exact.found));
    if (!isCode) return exact;
    const resolved = code === asked ? exact : await this.#lookUp(request, code);
    const { found, reservation } = resolved;
    const { rooms, user, hello, address } = request;
    const { clock, node } = this.#services;
    // Those who were given the code learn nothing by it, so another's guesses do not shut them out.
    const isAllowed =
      (found !== undefined && found.id === hello.roomId) ||
      reservation?.maker === user.id ||
      this.#addresses.tryCode(address, Boolean(found || reservation), clock.now()) ||
      isSeated(request, rooms.rooms.get(code)) ||
      (await holdsCode(node.store, { game: rooms.name, key: code }, user.id));
    if (isAllowed) return resolved;
    throw new Refusal(
      "too-many-guesses",
      "This address has tried too many wrong codes (limits.wrongCodesPerAddressPerMinute). Wait a minute.",
    );
  }

  async #lookUp(request: JoinRequest, key: string): Promise<Resolved> {
    const { rooms } = request;
    // The reservation first: once that is spent, its room is there to be found.
    const reservation = rooms.rooms.has(key)
      ? undefined
      : await readReservation(this.#services.node.store, { game: rooms.name, key });
    const found = await this.#locate(request, key);
    return found ? { key, found } : { key, reservation };
  }

  async #locate(request: JoinRequest, key: string): Promise<Located | undefined> {
    const { rooms } = request;
    const { node, clock } = this.#services;
    if (!node.holdsLease(clock.now())) await node.refresh();
    if (!node.holdsLease(clock.now())) throw unavailable();
    if (rooms.rooms.get(key)?.status.isParting) await rooms.rooms.get(key)?.gone;
    const found = rooms.rooms.get(key) ?? (await node.store.locate({ game: rooms.name, key }));
    await this.#showEnding(request, key, found?.id);
    return found;
  }

  /** Gives a client that was away as its room ended the last state and events, on whichever node it asks. */
  async #showEnding(request: JoinRequest, key: string, currentId: string | undefined): Promise<void> {
    const { rooms, user, hello, handshake } = request;
    const { roomId } = hello;
    if (roomId === undefined || roomId === currentId || !/^\w{1,64}$/.test(roomId)) return;
    if (!(await this.#services.store.hasEnded(roomId, { game: rooms.name, key }))) return;
    if (hello.spectate) await askPolicy(request, key, undefined, undefined);
    else await followForward(request, key, lastForwardId(roomId, user.id), this.#services);
    const location = { game: rooms.name, room: key, roomId };
    const entrant = { guest: { id: user.id, location, account: accountOf(request) }, hello };
    if (!hello.parting)
      await handshake.enter((link) => this.#services.runner.attachToEnded(link, rooms.name, roomId, entrant));
    throw roomEnded();
  }

  async #place(rooms: GameRooms, hello: Hello): Promise<NodeInfo | undefined> {
    const { node, deploys } = this.#services;
    if (!this.#options.isCluster) return undefined;
    await node.refresh();
    return this.#placement.choose(
      eligibleNodes(node.nodes, rooms.name, deploys),
      node.id,
      hello.placed === true,
    );
  }

  #checkOverruns(request: JoinRequest): void {
    const address = request.hello.spectate ? undefined : guestAddressOf(request);
    if (address === undefined || this.#addresses.maySeatGuest(address, this.#services.clock.now())) return;
    const why = "Guests at this address keep making ticks run too long (limits.overrunsPerAddressPerMinute).";
    throw new Refusal("unavailable", why, 5000);
  }

  /** Says whether the handshake is over. */
  #enter(request: JoinRequest, room: OwnedRoom): Promise<boolean> {
    const { rooms, user, hello, handshake } = request;
    const team = room.metadata.teams?.find(({ id }) => id === user.id)?.team;
    const fields = user.data ?? {};
    const data = team !== undefined && isRecord(fields) ? { ...fields, team } : user.data;
    const version = this.#options.clientsFollowCode ? undefined : room.status.code;
    const location = {
      game: rooms.name,
      room: room.name.key,
      roomId: room.id,
      nodes: this.fallbackUrls,
      version,
      ...(version && this.#services.deploys.describe(rooms.name, version)),
    };
    const entrant = {
      guest: {
        id: user.id,
        data,
        account: accountOf(request),
        location,
        guestAddress: guestAddressOf(request),
      },
      hello,
    };
    const mayJoin = !this.leaves.mayBeStale(request);
    return handshake.enter((link) => this.#services.runner.attach(link, room.id, entrant, mayJoin));
  }
}

function accountOf({ user, hello, address }: JoinRequest): Account {
  return { data: user.data, address, instance: hello.instance, via: hello.roomId };
}

function guestAddressOf({ user, guestId, address }: JoinRequest): string | undefined {
  return user.id === guestId ? address : undefined;
}
