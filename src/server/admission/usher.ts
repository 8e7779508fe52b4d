import { messageOf } from "../../errors.ts";
import type { Hello } from "../../protocol/client-message.ts";
import { decodePayload, encodePayload } from "../../protocol/payload.ts";
import { Refusal } from "../../protocol/refusal.ts";
import { roomEnded } from "../../sync/host/host.ts";
import { Placement } from "../cluster/placement.ts";
import type { User } from "../hooks.ts";
import type { Creation, GameRooms } from "../rooms/game-rooms.ts";
import type { LiveRoom } from "../rooms/live-room.ts";
import { checkKey } from "../rooms/room-key.ts";
import type { Services } from "../rooms/services.ts";
import type { Located, NodeInfo } from "../store/store.ts";
import type { AddressBook } from "./address-book.ts";
import type { Visit } from "./visit.ts";

export interface UsherOptions {
  /** Whether rooms are spread over the store's nodes. Otherwise a node keeps whatever it is asked for. */
  readonly isCluster: boolean;
  /** Whether clients that run the game's code take on new code, as in development, and are not told to reload. */
  readonly clientsFollowCode: boolean;
}

/** A client that is known, and wants a room. */
export interface Applicant {
  readonly rooms: GameRooms;
  readonly user: User;
  readonly hello: Hello;
  readonly visit: Visit;
  readonly address: string;
}

export function unavailable(): Refusal {
  return new Refusal("unavailable", "The server cannot open this room just now.", 250);
}

/** Brings a client to the room of a key: here, on the node that has it, or on the node that should. */
export class Usher {
  readonly #games: ReadonlyMap<string, GameRooms>;
  readonly #addresses: AddressBook;
  readonly #services: Services;
  readonly #options: UsherOptions;
  readonly #placement = new Placement();

  constructor(
    games: ReadonlyMap<string, GameRooms>,
    addresses: AddressBook,
    services: Services,
    options: UsherOptions,
  ) {
    this.#games = games;
    this.#addresses = addresses;
    this.#services = services;
    this.#options = options;
  }

  /** Throws a `Refusal`, and leaves it to the caller to pass it on or try another room. */
  async seat(applicant: Applicant, key: string, creation: Creation = {}): Promise<void> {
    const { rooms, hello, visit } = applicant;
    const { node } = this.#services;
    checkKey(key);
    const found = await this.#locate(applicant, key);
    if (!found && (hello.create === false || hello.spectate)) {
      throw new Refusal("no-such-room", "There is no such room: it has ended, or its key is mistyped.");
    }
    const target = found?.owner ?? (rooms.rooms.has(key) ? undefined : await this.#place(rooms, hello));
    if (target && target.id !== node.id) return this.#redirect(applicant, key, target);

    await this.#askPolicy(applicant, key, !found);
    if (visit.signal.aborted) return;
    const made = found ? undefined : { options: this.optionsFor(applicant, hello.options), ...creation };
    const room = await rooms.open(key, made, () =>
      this.#checkCapacity(found ? undefined : applicant.address),
    );
    // It ended in the meantime; the next try will find that out.
    if (!room) throw new Refusal("unavailable", "This room was just ending.", 0);
    if ("owner" in room) return this.#redirect(applicant, key, room.owner);
    this.#enter(applicant, room);
  }

  /** What a room would be made with, given what a client asks for. */
  optionsFor({ rooms }: Applicant, asked: unknown): unknown {
    const { limits } = this.#services;
    const check = rooms.options.options;
    if (!check && asked === undefined) return undefined;
    if (!check)
      throw new Refusal(
        "bad-options",
        "This game takes no room options. Give its config an `options` check.",
      );
    const plain = (value: unknown): unknown =>
      value === undefined ? value : decodePayload(encodePayload(value), limits);
    try {
      return plain(check(plain(asked)));
    } catch (thrown) {
      throw new Refusal("bad-options", `The room's options were refused: ${messageOf(thrown)}`);
    }
  }

  async #locate({ rooms, hello }: Applicant, key: string): Promise<Located | undefined> {
    const { node, clock } = this.#services;
    if (!node.holdsLease(clock.now())) await node.refresh();
    if (!node.holdsLease(clock.now())) throw unavailable();
    if (rooms.rooms.get(key)?.isParting) await rooms.rooms.get(key)?.gone;
    const found = rooms.rooms.get(key) ?? (await node.store.locate({ game: rooms.name, key }));
    const hasMovedOn =
      hello.roomId !== undefined && hello.roomId !== found?.id && /^\w{1,64}$/.test(hello.roomId);
    if (hasMovedOn && (await node.store.hasEnded(hello.roomId as string))) throw roomEnded();
    return found;
  }

  async #place(rooms: GameRooms, hello: Hello): Promise<NodeInfo | undefined> {
    const { node } = this.#services;
    if (!this.#options.isCluster) return undefined;
    await node.refresh();
    return this.#placement.choose(node.nodes, rooms.name, node.id, hello.placed === true);
  }

  async #askPolicy(
    { rooms, user, address, hello }: Applicant,
    key: string,
    creating: boolean,
  ): Promise<void> {
    const admit = rooms.options.hooks?.admit;
    if (!admit) return;
    try {
      if (
        await admit({ user, address, key, creating, game: rooms.name, spectating: Boolean(hello.spectate) })
      )
        return;
    } catch (thrown) {
      rooms.faults.recordHook(`${rooms.name}: admit threw, so a client was refused`, thrown);
    }
    throw new Refusal("not-admitted", `This player may not ${creating ? "make" : "enter"} this room.`);
  }

  /** `makerAddress` is set if the room is a new one. */
  #checkCapacity(makerAddress: string | undefined): void {
    const { limits, clock } = this.#services;
    const games = [...this.#games.values()];
    if (games.reduce((sum, { roomCount }) => sum + roomCount, 0) >= limits.rooms) {
      // Rooms that nobody is in make way early.
      for (const { rooms } of games) {
        for (const room of rooms.values())
          if (!room.host.isActive && room.host.peerCount === 0) room.release();
      }
      throw new Refusal(
        "too-many-rooms",
        `This server already holds ${limits.rooms} rooms (limits.rooms).`,
        500,
      );
    }
    if (makerAddress !== undefined && !this.#addresses.makeRoom(makerAddress, clock.now())) {
      throw new Refusal(
        "too-many-rooms",
        "This address is making rooms too fast (limits.newRoomsPerAddressPerMinute).",
        500,
      );
    }
  }

  #redirect({ rooms, visit }: Applicant, key: string, { url }: NodeInfo): void {
    if (url === undefined) throw unavailable();
    visit.redirect({ url, game: rooms.name, room: key });
  }

  #enter({ rooms, user, hello, visit }: Applicant, room: LiveRoom): void {
    const { node, scheduler } = this.#services;
    if (room.isParting) throw new Refusal("unavailable", "This room was just being saved.", 0);
    if (hello.code !== undefined && hello.code !== room.host.code && !this.#options.clientsFollowCode) {
      throw new Refusal("outdated", "The game has been updated. Reload the page.");
    }
    const nodes = this.#options.isCluster ? node.spares : [];
    const whereabouts = { game: rooms.name, room: room.name.key, roomId: room.id, nodes };
    visit.enter((nowMs) => room.host.admit(visit.link, { ...user, whereabouts }, hello, nowMs));
    scheduler.wake(room.host);
  }
}
