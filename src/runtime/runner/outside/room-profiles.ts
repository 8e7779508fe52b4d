import { Refusal } from "../../../core/protocol/refusal.ts";
import { roomStopped } from "../../../host/refusals.ts";
import {
  type Force,
  type Holder,
  type ProfileKey,
  type ProfileRecord,
  profileEntry,
  readProfile,
  recordIn,
} from "../../profiles/profile-entry.ts";
import { MAY_FORGET_MS } from "../../store.ts";
import type { HostedRoom } from "../hosted-room.ts";
import type { RunnerServices } from "../runner-services.ts";
import type { RoomRevisions } from "./room-revisions.ts";

/** By then the store can no longer forget a new hold, and a room whose own it had forgotten has written that back. */
const CHECK_AFTER_MS = 2 * MAY_FORGET_MS;

interface Hold extends ProfileKey {
  readonly version: number;
  json: string | undefined;
  /** It has changed since it was last written. */
  isChanged?: boolean;
  /** A write gives it up. It is forgotten when that is durable, and only then may the room take it again. */
  isReleased?: boolean;
  /** When to see whether the store still has it. Another room may have taken it after a loss that fenced no write. */
  checkAtMs?: number;
}

/** The profiles that one room holds: from before a player's join, until the commit that has its leave. */
export class RoomProfiles {
  readonly #room: HostedRoom;
  /** Absent in a game that has none, whose rooms may yet hold some from before a deploy. */
  readonly #name: string | undefined;
  readonly #holder: Holder;
  readonly #revisions: RoomRevisions;
  readonly #services: RunnerServices;
  readonly #holds = new Map<string, Hold>();
  /** By player: work on its hold that waits for the store. */
  readonly #busy = new Map<string, Promise<unknown>>();

  constructor(
    room: HostedRoom,
    name: string | undefined,
    revisions: RoomRevisions,
    services: RunnerServices,
  ) {
    this.#room = room;
    this.#name = name;
    this.#holder = { ...room.name, roomId: room.id };
    this.#revisions = revisions;
    this.#services = services;
  }

  /** A room that plays on under rollback, with code from before the config had profiles, would send them to every page. */
  get name(): string | undefined {
    return this.#room.host.settings.sync === "rollback" ? undefined : this.#name;
  }

  /** By player, the JSON of each profile that it holds. A new player has none yet. */
  get held(): Map<string, string | undefined> {
    const holds = [...this.#holds.values()].filter(({ profile }) => profile === this.name);
    return new Map(holds.map(({ player, json }) => [player, json]));
  }

  /**
   * Takes a player's profile, and calls `seat` with it. With `force` another room that has the player lets it go.
   * If this room has the player by then, `seat` is given nothing.
   */
  async enter<Seated>(player: string, force: Force, seat: (profile: unknown) => Seated): Promise<Seated> {
    const { name: profile } = this;
    if (profile === undefined) return seat(undefined);
    const { roster } = this.#room.host;
    const key = { profile, player };
    for (;;) {
      const [busy, earlier] = [this.#busy.get(player), this.#holds.get(idOf(key))];
      if (busy) await busy;
      else if (this.#isSeated(player)) return seat(undefined);
      else if (!earlier) break;
      else await this.#room.untilDurable(() => Boolean(earlier.isReleased) || this.#isSeated(player));
    }
    // Nobody is taken out of one room for another that has no place.
    this.#room.keepPlace(player);
    return this.#exclusively(player, async () => {
      try {
        const { owner, clock, mayForget } = this.#services;
        const { version, json } = await owner.holdProfile(key, this.#holder, force, this.#written(key));
        // The join's commit has the hold again, so that no store keeps the join without it.
        const doubt = mayForget && { isChanged: true, checkAtMs: clock.now() + CHECK_AFTER_MS };
        this.#holds.set(idOf(key), { ...key, version, json, ...doubt });
        return seat(json === undefined ? json : JSON.parse(json));
      } finally {
        roster.places.free(player);
      }
    });
  }

  /** A player whose profile it has lost is on the way out, and what is saved for it is dropped. */
  save(player: string, json: string): void {
    const hold = this.#holds.get(idOf({ profile: this.name ?? "", player }));
    if (hold && hold.json !== json) Object.assign(hold, { json, isChanged: true });
  }

  /** Gives a profile up, unless its player is here and there is no `force`. Says whether that is so. */
  async release(key: ProfileKey, version: number, force: Force): Promise<boolean> {
    const { player } = key;
    if (this.#busy.has(player)) return false;
    // A crash, or an answer that was lost, can leave the store naming a room that never had the join.
    if (!this.#holds.has(idOf(key))) await this.#exclusively(player, () => this.#load(key));
    const hold = this.#holds.get(idOf(key));
    if (hold?.version !== version) return false;
    const { host } = this.#room;
    if (key.profile === this.name && this.#isSeated(player)) {
      if (!force || (force !== true && host.roster.players.get(player)?.hasOutlived(force))) return true;
      if (host.roster.inbox.keptLeaves.has(player)) return false;
      host.roster.moveOut(player, movedAway());
    }
    if (host.phase === "stopped" && this.#isPresent(hold)) throw roomStopped();
    await this.#room.untilDurable(() => Boolean(hold.isReleased) || this.#isSeated(player));
    return false;
  }

  /**
   * Finds out which of its players' profiles the store has down as this room's. Any other player is made to leave, and
   * its page joins again: the config had no profiles when it joined, or a restore or a loss of data has come between.
   */
  async reconcile(restoredToMs?: number): Promise<void> {
    const { name: profile } = this;
    if (profile === undefined) return;
    const { roster } = this.#room.host;
    const check = async (player: string): Promise<void> => {
      if (restoredToMs !== undefined) await this.#releaseIfTakenAfter({ profile, player }, restoredToMs);
      await this.#check({ profile, player });
    };
    const players = roster.inbox.presentIds().filter((player) => !this.#busy.has(player));
    await Promise.all(players.map((player) => this.#exclusively(player, () => check(player))));
  }

  /** Puts into the next write what has changed, and gives up the profiles of those who have gone. */
  write(): void {
    const hasEnded = this.#room.host.phase === "ended";
    for (const [id, hold] of this.#holds) {
      const { version, json, isReleased } = hold;
      if (isReleased) continue;
      if (hasEnded || !(this.#busy.has(hold.player) || this.#isPresent(hold))) {
        hold.isReleased = true;
        this.#revisions.add(profileEntry(hold, { version: version + 1, json }));
        this.#room.journal.whenDurable(() => this.#holds.get(id) === hold && this.#holds.delete(id));
      } else if (hold.isChanged)
        this.#revisions.add(profileEntry(hold, { version, json, holder: this.#holder }));
      hold.isChanged = false;
      if (hold.checkAtMs !== undefined && !hold.isReleased) this.#checkIfDue(hold);
    }
  }

  /** The store has lost data, so the next write has them all. */
  renew(): void {
    for (const hold of this.#holds.values()) hold.isChanged = true;
    // If the store fails now, the room's writes are fenced again or were never lost.
    if (this.#holds.size > 0) this.#room.journal.whenDurable(() => void this.reconcile().catch(() => {}));
  }

  /** A player who has been away since a backup has a newer profile than the restored state knows of. */
  async #releaseIfTakenAfter(key: ProfileKey, atMs: number): Promise<void> {
    const { owner } = this.#services;
    const { version, holder, json, was } = await readProfile(owner, key);
    // A hold's version is the time at which it was taken.
    if (holder?.roomId === this.#holder.roomId && version > atMs)
      await owner.compareAndSet([[{ ...profileEntry(key, { version: version + 1, json }), was }]]);
  }

  #checkIfDue(hold: Hold): void {
    const nowMs = this.#services.clock.now();
    const { player, checkAtMs = Infinity } = hold;
    if (nowMs < checkAtMs || this.#busy.has(player) || this.#room.host.phase !== "running") return;
    hold.checkAtMs = undefined;
    this.#exclusively(player, () => this.#check(hold)).catch(() => (hold.checkAtMs = nowMs + CHECK_AFTER_MS));
  }

  /** Has a player leave whose profile is not this room's. */
  async #check({ profile, player }: ProfileKey): Promise<void> {
    if (await this.#load({ profile, player })) return;
    const again = new Refusal("unavailable", "This player's profile is being loaded again.", 0);
    this.#room.host.roster.moveOut(player, again);
  }

  /** What this room last wrote of a profile, if that was recent. */
  #written(key: ProfileKey): ProfileRecord {
    return recordIn(this.#revisions.recent(profileEntry(key, { version: 0 })));
  }

  /** Says whether the profile is this room's. A store that is behind what the room knows is written to, not believed. */
  async #load(key: ProfileKey): Promise<boolean> {
    const { version, holder, json } = await readProfile(this.#services.owner, key);
    const known = this.#holds.get(idOf(key));
    if (version < (known ?? this.#written(key)).version) this.#room.outside.renew();
    else if (holder?.roomId !== this.#holder.roomId) this.#holds.delete(idOf(key));
    else if (known?.version !== version) this.#holds.set(idOf(key), { ...key, version, json });
    return this.#holds.has(idOf(key));
  }

  #exclusively<Result>(player: string, work: () => Promise<Result>): Promise<Result> {
    const done = work().finally(() => {
      this.#busy.delete(player);
      this.#room.expectWrite();
    });
    this.#busy.set(
      player,
      done.catch(() => {}),
    );
    return done;
  }

  /** Whether a link of the player's would find it here, with no new join. */
  #isSeated(player: string): boolean {
    const { players, inbox } = this.#room.host.roster;
    return players.has(player) || inbox.keptLeaves.has(player);
  }

  #isPresent({ profile, player }: Hold): boolean {
    const { inbox } = this.#room.host.roster;
    return profile === this.name && (this.#isSeated(player) || inbox.hasPlayer(player));
  }
}

export function movedAway(): Refusal {
  return new Refusal("moved", "This player has joined another room, on another page or device.");
}

function idOf({ profile, player }: ProfileKey): string {
  return `${profile} ${player}`;
}
