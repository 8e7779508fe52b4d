import { messageOf } from "../../errors.ts";
import type { Hello } from "../../protocol/client-message.ts";
import { asPayload } from "../../protocol/payload.ts";
import { Refusal } from "../../protocol/refusal.ts";
import { roomEnded } from "../../sync/host/host.ts";
import { Placement } from "../cluster/placement.ts";
import type { User } from "../hooks.ts";
import { holdsCode } from "../matchmaking/code-holders.ts";
import { codeIn } from "../matchmaking/keys.ts";
import { type Plan, readPlan } from "../matchmaking/plan.ts";
import { isRecord } from "../matchmaking/search.ts";
import { checkCapacity } from "../rooms/capacity.ts";
import type { Creation, GameRooms } from "../rooms/game-rooms.ts";
import type { LiveRoom } from "../rooms/live-room.ts";
import { checkKey } from "../rooms/room-key.ts";
import type { Services } from "../rooms/services.ts";
import type { Located, NodeInfo } from "../store/store.ts";
import type { AddressBook } from "./address-book.ts";
import type { EarlierLeaves } from "./earlier-leaves.ts";
import { askPolicy, isSeated } from "./policy.ts";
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
  user: User;
  /** Whether `user` is known to be no older than its account's earlier leaves. */
  isCurrent?: boolean;
  /** Asks `authenticate` again. */
  identify(): Promise<User>;
  readonly hello: Hello;
  readonly visit: Visit;
  readonly address: string;
}

/** A key, with its room or else its plan, if it has either. */
interface Resolved {
  readonly key: string;
  readonly found?: Located;
  readonly plan?: Plan;
}

export function unavailable(): Refusal {
  return new Refusal("unavailable", "The server cannot open this room just now.", 250);
}

/** Brings a client to the room of a key: here, on the node that has it, or on the node that should. */
export class Usher {
  readonly leaves: EarlierLeaves;
  readonly #games: ReadonlyMap<string, GameRooms>;
  readonly #addresses: AddressBook;
  readonly #services: Services;
  readonly #options: UsherOptions;
  readonly #placement = new Placement();

  constructor(
    games: ReadonlyMap<string, GameRooms>,
    addresses: AddressBook,
    leaves: EarlierLeaves,
    services: Services,
    options: UsherOptions,
  ) {
    this.#games = games;
    this.#addresses = addresses;
    this.leaves = leaves;
    this.#services = services;
    this.#options = options;
  }

  /** Other nodes for a client to try, when this one is gone. */
  get spares(): readonly string[] {
    return this.#options.isCluster ? this.#services.node.spares : [];
  }

  /** Throws a `Refusal`, and leaves it to the caller to pass it on or try another room. */
  async seat(applicant: Applicant, asked: string, mayMake: boolean): Promise<void> {
    const { rooms, hello, visit } = applicant;
    const { node } = this.#services;
    // A pasted code may end in a line break.
    checkKey((!mayMake && codeIn(asked)) || asked);
    const { key, found, plan } = await this.#resolve(applicant, asked, mayMake);
    if (!found && (hello.spectate || !(plan || mayMake))) {
      throw new Refusal("no-such-room", "There is no such room: it has ended, or its key is mistyped.");
    }
    const target = found?.owner ?? (rooms.rooms.has(key) ? undefined : await this.#place(rooms, hello));
    if (target && target.id !== node.id) return this.#redirect(applicant, key, target);

    const open = async (made?: Creation, isOwnIdea = false): Promise<LiveRoom | undefined> => {
      visit.signal.throwIfAborted();
      const room = await rooms.open(key, made, () => {
        checkCapacity(this.#games, this.#services.limits);
        if (isOwnIdea) this.countNewRoom(applicant);
      });
      // It ended in the meantime; the next try will find that out.
      if (!room) throw new Refusal("unavailable", "This room was just ending.", 0);
      return "owner" in room ? void this.#redirect(applicant, key, room.owner) : room;
    };
    // Only the room knows its roster and its seats.
    let room = found && (await open());
    if (found && !room) return;
    if (!isSeated(applicant, room)) await this.leaves.refresh(applicant);
    await askPolicy(applicant, key, room, plan);
    // Read again, as the planned room may have come and gone while `admit` ran.
    if (plan) room = await open((await readPlan(node.store, { game: rooms.name, key }))?.creation);
    else room ??= await open({ options: await this.optionsFor(applicant, hello.options) }, true);
    if (!room) return;

    const enter = this.#enter.bind(this, applicant, room);
    if (hello.spectate || isSeated(applicant, room)) return enter();
    // Its old link's goodbye has come in the meantime.
    if (this.leaves.mayBeStale(applicant)) return this.seat(applicant, asked, mayMake);
    return room.seats ? room.seats.announce(applicant.user.id, enter) : enter();
  }

  /** What a room would be made with, given what a client asks for. */
  async optionsFor({ rooms }: Applicant, asked: unknown): Promise<unknown> {
    const { limits } = this.#services;
    const check = rooms.options.options;
    if (!check && asked === undefined) return undefined;
    if (!check)
      throw new Refusal(
        "bad-options",
        "This game takes no room options. Give its config an `options` check.",
      );
    const plain = (value: unknown): unknown => (value === undefined ? value : asPayload(value, limits));
    try {
      return plain(await check(plain(asked)));
    } catch (thrown) {
      throw new Refusal("bad-options", `The room's options were refused: ${messageOf(thrown)}`);
    }
  }

  /** Throws if the applicant's address has made too many rooms of late. */
  countNewRoom({ address }: Applicant): void {
    if (this.#addresses.makeRoom(address, this.#services.clock.now())) return;
    throw new Refusal(
      "too-many-rooms",
      "This address is making rooms too fast (limits.newRoomsPerAddressPerMinute).",
      500,
    );
  }

  /** What a key stands for. One that only joins may be a code as somebody typed it. */
  async #resolve(applicant: Applicant, asked: string, mayMake: boolean): Promise<Resolved> {
    const code = codeIn(asked);
    const exact = await this.#lookUp(applicant, asked);
    const isCode = code !== undefined && (code === asked || !(mayMake || exact.found));
    if (!isCode) return exact;
    const resolved = code === asked ? exact : await this.#lookUp(applicant, code);
    const { found, plan } = resolved;
    const { rooms, user, hello, address } = applicant;
    const { clock, node } = this.#services;
    // Those who were given the code learn nothing by it, so another's guesses do not shut them out.
    const isAllowed =
      (found !== undefined && found.id === hello.roomId) ||
      plan?.maker === user.id ||
      this.#addresses.tryCode(address, Boolean(found || plan), clock.now()) ||
      isSeated(applicant, rooms.rooms.get(code)) ||
      (await holdsCode(node.store, { game: rooms.name, key: code }, user.id));
    if (isAllowed) return resolved;
    throw new Refusal(
      "too-many-guesses",
      "This address has tried too many wrong codes (limits.wrongCodesPerAddressPerMinute). Wait a minute.",
    );
  }

  async #lookUp(applicant: Applicant, key: string): Promise<Resolved> {
    const { rooms } = applicant;
    // The plan first: once that is spent, its room is there to be found.
    const plan = rooms.rooms.has(key)
      ? undefined
      : await readPlan(this.#services.node.store, { game: rooms.name, key });
    const found = await this.#locate(applicant, key);
    return found ? { key, found } : { key, plan };
  }

  async #locate(applicant: Applicant, key: string): Promise<Located | undefined> {
    const { rooms, hello } = applicant;
    const { node, clock } = this.#services;
    if (!node.holdsLease(clock.now())) await node.refresh();
    if (!node.holdsLease(clock.now())) throw unavailable();
    if (rooms.rooms.get(key)?.isParting) await rooms.rooms.get(key)?.gone;
    const found = rooms.rooms.get(key) ?? (await node.store.locate({ game: rooms.name, key }));
    const hasMovedOn =
      hello.roomId !== undefined && hello.roomId !== found?.id && /^\w{1,64}$/.test(hello.roomId);
    if (hasMovedOn && (await node.store.hasEnded(hello.roomId as string, { game: rooms.name, key })))
      await this.#showEnding(applicant, key);
    return found;
  }

  /** Gives a client that was away as its room ended the last state and events, on whichever node it asks. */
  async #showEnding(applicant: Applicant, key: string): Promise<never> {
    const { rooms, user, hello, visit } = applicant;
    const roomId = hello.roomId as string;
    if (hello.spectate) await askPolicy(applicant, key, undefined, undefined);
    const host = hello.parting ? undefined : await rooms.ended.open(roomId);
    const whereabouts = { game: rooms.name, room: key, roomId };
    if (host && (hello.code ?? host.code) === host.code)
      visit.enter((nowMs) => host.admit(visit.link, { id: user.id, whereabouts }, hello, nowMs));
    host?.dispose();
    throw roomEnded();
  }

  async #place(rooms: GameRooms, hello: Hello): Promise<NodeInfo | undefined> {
    const { node } = this.#services;
    if (!this.#options.isCluster) return undefined;
    await node.refresh();
    return this.#placement.choose(node.nodes, rooms.name, node.id, hello.placed === true);
  }

  #redirect({ rooms, visit }: Applicant, key: string, { url }: NodeInfo): void {
    if (url === undefined) throw unavailable();
    visit.redirect({ url, game: rooms.name, room: key });
  }

  #enter({ rooms, user, hello, visit }: Applicant, room: LiveRoom): void {
    const { scheduler } = this.#services;
    if (room.isParting) throw new Refusal("unavailable", "This room was just being saved.", 0);
    if (hello.code !== undefined && hello.code !== room.host.code && !this.#options.clientsFollowCode) {
      throw new Refusal("outdated", "The game has been updated. Reload the page.");
    }
    const team = room.memo.teams?.find(({ id }) => id === user.id)?.team;
    const fields = user.data ?? {};
    const data = team !== undefined && isRecord(fields) ? { ...fields, team } : user.data;
    const version = this.#options.clientsFollowCode ? undefined : room.host.code;
    const whereabouts = {
      game: rooms.name,
      room: room.name.key,
      roomId: room.id,
      nodes: this.spares,
      version,
    };
    visit.enter((nowMs) => room.host.admit(visit.link, { id: user.id, data, whereabouts }, hello, nowMs));
    scheduler.wake(room.host);
  }
}
