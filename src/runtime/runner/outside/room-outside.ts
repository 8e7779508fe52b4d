import { TickworkError } from "../../../core/errors.ts";
import type { Peer } from "../../../host/peer.ts";
import type { Answer, Request } from "../../../host/pending-requests.ts";
import type { HostedRoom } from "../hosted-room.ts";
import type { RunnerServices } from "../runner-services.ts";
import { RoomProfiles } from "./room-profiles.ts";
import { RoomRevisions } from "./room-revisions.ts";
import { RoomTransfers } from "./room-transfers.ts";

/** Keeps one room's requests, profiles and transfers in step with its commits. A room that has none has no such object. */
export class RoomOutside {
  readonly revisions: RoomRevisions;
  readonly profiles: RoomProfiles;
  readonly transfers: RoomTransfers;
  readonly #room: HostedRoom;
  readonly #services: RunnerServices;

  constructor(room: HostedRoom, profile: string | undefined, services: RunnerServices) {
    this.#room = room;
    this.#services = services;
    this.revisions = new RoomRevisions(services.clock);
    this.profiles = new RoomProfiles(room, profile, this.revisions, services);
    this.transfers = new RoomTransfers(room, this.profiles, this.revisions, services);
  }

  saveProfile(player: string, json: string): void {
    const { roster, tick } = this.#room.host;
    const message =
      'saveProfile saved nothing, as this game has no profile. Name one in its config, or for createMatch: `profile: "hero"`.';
    if (this.profiles.name !== undefined) this.profiles.save(player, json);
    else roster.options.observer.fault({ tick, thrown: new TickworkError("bad-profile", message) });
  }

  /** From the node. For a transfer, an answer with no error says that a place is kept. */
  answer(id: string, answer: Answer): void {
    const { phase, roster } = this.#room.host;
    if (phase === "ended" || phase === "closed") return;
    const transfer = roster.requests.unanswered().find((each) => each.id === id && each.player !== undefined);
    if (transfer && (transfer.departing || answer.error === undefined)) this.transfers.depart(transfer);
    else roster.requests.answer(id, answer);
  }

  /** A tick has taken a player's leave. */
  left(peer: Peer): void {
    const transfer = this.#room.host.roster.requests.transferOf(peer.id);
    if (transfer?.departing) this.transfers.sendOn(transfer, peer);
  }

  /** Call it as a write is made, before the host is flushed. */
  write(): void {
    const { phase, roster } = this.#room.host;
    if (phase === "ended") for (const request of roster.requests.unanswered()) this.#handOver(request);
    else if (phase !== "closed") for (const request of roster.requests.unanswered("new")) this.#send(request);
    this.transfers.write();
    this.profiles.write();
  }

  /** The store has lost data. */
  renew(): void {
    this.revisions.renew();
    this.profiles.renew();
  }

  #send(request: Request): void {
    const { id: roomId, name: room, host, journal } = this.#room;
    const { id, name, data, player } = request;
    const arrival = player === undefined ? undefined : this.transfers.arrivalOf(request);
    if (player !== undefined && !arrival) return;
    host.roster.requests.markSent(id);
    const event = arrival
      ? ({ kind: "transfer", arrival } as const)
      : ({ kind: "request", id, name, data } as const);
    journal.whenDurable(() => this.#services.owner.notify(room, roomId, event));
  }

  /** What a room asked for before it ended is still done, as its reports are still delivered. */
  #handOver(request: Request): void {
    const { host, journal } = this.#room;
    const { roster } = host;
    const { id, name, data, player } = request;
    if (player !== undefined) {
      const peer = roster.inbox.present.find((each) => each.id === player);
      this.transfers.sendOn(request, peer);
      return;
    }
    journal.addOutput({
      kind: "request",
      serial: `${host.tick}-r${roster.requests.size}`,
      data: { id, name, data },
    });
    roster.requests.finish(id);
  }
}
