import { Refusal } from "../../../core/protocol/refusal.ts";
import type { TransferOptions } from "../../../core/simulation/request.ts";
import type { Account, Peer } from "../../../host/peer.ts";
import type { Request } from "../../../host/pending-requests.ts";
import {
  type Arrival,
  forwardEntry,
  forwardIn,
  lastForwardId,
  type ReturningHello,
  receiptEntry,
} from "../../transfers/transfer-entries.ts";
import type { HostedRoom } from "../hosted-room.ts";
import type { RunnerServices } from "../runner-services.ts";
import { movedAway, type RoomProfiles } from "./room-profiles.ts";
import type { RoomRevisions } from "./room-revisions.ts";

/** One room's end of the transfers out of it and into it. */
export class RoomTransfers {
  readonly #room: HostedRoom;
  readonly #profiles: RoomProfiles;
  readonly #revisions: RoomRevisions;
  readonly #services: RunnerServices;
  /** By the transfer's id. */
  readonly #arrivals = new Map<string, Promise<void>>();
  /** The same, once they are seated, and until a tick has had the join. */
  readonly #joining = new Map<string, Peer>();
  #departures = 0;

  constructor(room: HostedRoom, profiles: RoomProfiles, revisions: RoomRevisions, services: RunnerServices) {
    this.#room = room;
    this.#profiles = profiles;
    this.#revisions = revisions;
    this.#services = services;
  }

  /** What the other room is to be given. Nothing while the player has not been back since a crash, as its account is unknown. */
  arrivalOf({ id, player = "", data, departing }: Request): Arrival | undefined {
    const { key, game = this.#room.name.game, data: transfer } = data as TransferOptions;
    const account = departing ?? this.#room.host.roster.players.get(player)?.account;
    return account && { id, to: { game, key }, player, account, transfer };
  }

  /** The other room has kept a place, so the player leaves this one. */
  depart(request: Request): void {
    const { roster } = this.#room.host;
    const peer = roster.players.get(request.player as string);
    if (!peer || request.departing) return;
    roster.requests.markDeparting(request, peer.account as Account);
    roster.moveOut(peer.id);
  }

  /** Sends a player on, with the commit of the tick that has just run. */
  sendOn(request: Request, peer: Peer | undefined): void {
    const { id: roomId, name, host, journal } = this.#room;
    const arrival = this.arrivalOf(request);
    host.roster.requests.finish(request.id);
    if (!arrival) return;
    const { to, player, account } = arrival;
    const move = `${host.tick}-m${this.#departures++}`;
    const via = `${roomId}-${move}`;
    const data: Arrival = {
      ...arrival,
      account: { ...account, via },
      isReserved: request.departing !== undefined,
    };
    journal.addOutput({ kind: "arrival", serial: `${move}-0`, data });
    const { instance } = account;
    const settled =
      peer?.acks.instance === instance ? peer.acks.settled : host.roster.acks.settledOf(player, instance);
    const redirect = { game: to.game, room: to.key, roomId: via, moved: { settled } };
    const forward = { instance, roomIds: [roomId, account.via ?? null], redirect };
    this.#revisions.add(forwardEntry(name, player, forward));
    if (host.phase === "ended")
      this.#revisions.add(forwardEntry(name, lastForwardId(roomId, player), forward));
    journal.whenDurable(() => {
      if (peer) peer.redirect = redirect;
    });
    this.#services.owner.expectWrites(true);
  }

  /** Throws for a page that has lost its link as it was moved, and would be taken for a new player. Its next try is sent on. */
  checkReturn(player: string, hello: ReturningHello): void {
    const { roster } = this.#room.host;
    const isLeaving = roster.requests.transferOf(player)?.departing && !roster.inbox.keptLeaves.has(player);
    const forward = this.#revisions.recent(forwardEntry(this.#room.name, player));
    if (isLeaving || forwardIn(forward, hello))
      throw new Refusal("unavailable", "This player is moving to another room.", 0);
  }

  /** Gives the game the join, unless some room has had it. Resolves when that is durable. */
  arrive(arrival: Arrival): Promise<void> {
    const { id } = arrival;
    const arriving = this.#arrivals.get(id) ?? this.#seat(arrival).finally(() => this.#arrivals.delete(id));
    this.#arrivals.set(id, arriving);
    return arriving;
  }

  /** Puts into the next write the receipts of the joins that it holds. One that made its tick throw counts too. */
  write(): void {
    const { host, name } = this.#room;
    for (const [id, peer] of this.#joining) {
      if (!peer.isJoinTaken && host.roster.players.get(peer.id) === peer) continue;
      this.#joining.delete(id);
      if (!peer.isJoinTaken) continue;
      this.#revisions.add(receiptEntry(id));
      this.#revisions.add(forwardEntry(name, peer.id));
    }
  }

  async #seat({ id, player, account, transfer }: Arrival): Promise<void> {
    const { owner, clock } = this.#services;
    const { roster } = this.#room.host;
    const receipt = receiptEntry(id);
    if (this.#revisions.recent(receipt)) return this.#room.untilDurable();
    if ((await owner.readEntries(receipt.namespace, id)).length > 0) return;
    // It has come in by itself meanwhile, and the game is still owed this join.
    roster.moveOut(player, movedAway());
    this.#room.wake();
    const peer = await this.#profiles.enter(player, true, (profile) => {
      this.#room.keepPlace(player);
      if (roster.players.has(player) || roster.inbox.keptLeaves.has(player)) throw notYet();
      const seated = roster.seatArrival(player, { data: account.data, profile, transfer }, clock.now());
      seated.account = account;
      this.#joining.set(id, seated);
      return seated;
    });
    await this.#room.untilDurable(() => !this.#joining.has(id));
    if (!peer.isJoinTaken) throw notYet();
  }
}

function notYet(): Refusal {
  return new Refusal("unavailable", "The room cannot take this player just now.", 0);
}
