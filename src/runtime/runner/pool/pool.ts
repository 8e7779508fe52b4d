import { TickworkError } from "../../../core/errors.ts";
import { beingSaved } from "../../../host/refusals.ts";
import type { Logger } from "../../logger.ts";
import { labelOf } from "../../rooms/room-key.ts";
import type { RoomName } from "../../store.ts";
import { LocalRunner } from "../local-runner.ts";
import type { RoomEvent, RunnerOwner } from "../room-runner.ts";
import type { RunnerSetup } from "../runner-services.ts";
import { excessRooms, FULL, leastLoaded, misplacedRooms } from "./balance.ts";
import { type MemberKind, type PlacedRoom, PoolMember } from "./pool-member.ts";
import { RoomHistory } from "./room-history.ts";
import type { StartWorker, WorkerDeath } from "./worker.ts";

/** A worker that is not needed is closed after this many reports with no room. */
const IDLE_REPORTS = 30;

export interface PoolOptions {
  readonly start: StartWorker;
  /** The bounds of the count of workers for light rooms. Heavy rooms may have `most` more, and suspects one. */
  readonly least: number;
  readonly most: number;
  readonly logger: Logger;
}

/**
 * Starts workers and closes them, keeps heavy and suspect rooms apart, and gives back the rooms of a worker that dies.
 * A room is moved by releasing it: it is opened again, wherever it then belongs, as its players come back.
 */
export class Pool {
  readonly members = new Set<PoolMember>();
  /** By the id of each room. */
  readonly homes = new Map<string, PoolMember>();
  readonly history: RoomHistory;
  /** How many commits there have been. */
  round = 0;
  lease: Parameters<PoolMember["extendLease"]> = [0, []];
  deaths = 0;
  moves = 0;
  isStopped = false;
  readonly #setup: RunnerSetup;
  readonly #owner: RunnerOwner;
  readonly #options: PoolOptions;

  constructor(setup: RunnerSetup, owner: RunnerOwner, options: PoolOptions) {
    this.#setup = setup;
    this.#owner = owner;
    this.#options = options;
    this.history = new RoomHistory(setup.clock);
    if ([...setup.games.keys()].some((game) => !this.#isLocal(game))) this.#topUp();
  }

  memberFor(game: string, wanted: MemberKind): PoolMember {
    const kind = this.#isLocal(game) ? "local" : wanted;
    const member = leastLoaded(this.#able(kind));
    if (member && kind === "light" && this.#cede(member)) return this.memberFor(game, kind);
    if (member) return member;
    if (this.isStopped) throw beingSaved();
    return this.#start(kind);
  }

  forget(member: PoolMember, id: string): void {
    member.remove(id);
    if (this.homes.get(id) === member) this.homes.delete(id);
  }

  /** Resolves when every worker is gone. */
  async close(): Promise<void> {
    this.isStopped = true;
    await Promise.all([...this.members].map((member) => this.#dismiss(member)));
  }

  /** `onInput` answers at once, so its game's rooms run beside it. */
  #isLocal(game: string): boolean {
    return this.#setup.games.get(game)?.policy.hooks.includes("onInput") === true;
  }

  /** Those that take rooms. One that was started for a stall which has passed is beyond the bound, and takes none. */
  #able(kind: MemberKind): PoolMember[] {
    const able = [...this.members].filter((member) => member.kind === kind && !member.isStalled);
    return able.slice(0, this.#options.most);
  }

  /** Leaves a worker to its rooms if all are heavy, so that they need not move. */
  #cede(member: PoolMember): boolean {
    if (member.rooms.size === 0 || this.#able("heavy").length >= this.#options.most) return false;
    for (const room of member.rooms.values()) if (this.history.kindOf(room) !== "heavy") return false;
    member.kind = "heavy";
    return true;
  }

  #topUp(): void {
    while (!this.isStopped && this.#able("light").length < this.#options.least) this.#start("light");
  }

  #start(kind: MemberKind): PoolMember {
    const owner: RunnerOwner = {
      ...this.#owner,
      notify: (name, id, event) => this.#notify(member, name, id, event),
    };
    const worker =
      kind === "local"
        ? { runner: new LocalRunner(this.#setup, owner), close: async () => {} }
        : this.#options.start(owner, {
            loaded: (busy) => this.#balance(member, busy),
            stalled: () => {
              // Heavy rooms often are, and suspects wait their turn.
              member.isStalled = member.kind === "light";
              this.#topUp();
            },
            died: (death) => this.#bury(member, death),
          });
    const member: PoolMember = new PoolMember(kind, worker, this.round);
    this.members.add(member);
    member.extendLease(...this.lease);
    return member;
  }

  #notify(member: PoolMember, name: RoomName, id: string, event: RoomEvent): void {
    const room = member.rooms.get(id);
    if (room?.status && event.kind === "status") room.status = event.status;
    if (room && event.kind === "slow" && this.history.charge(room, event.tookMs)) this.#separate(member);
    if (event.kind === "gone") this.forget(member, id);
    this.#owner.notify(name, id, event);
  }

  #balance(member: PoolMember, busy: number): void {
    if (this.isStopped || !this.members.has(member)) return;
    const { kind, rooms } = member;
    member.busy = busy;
    member.isStalled = false;
    member.idleReports = rooms.size > 0 ? 0 : member.idleReports + 1;
    this.#topUp();
    const others = this.#able(kind).filter((other) => other !== member);
    const mayGrow = others.length < this.#options.most && others.every((other) => other.busy > FULL);
    const isNeeded =
      (kind === "light" && others.length < this.#options.least) || (others.length > 0 && mayGrow);
    if (member.idleReports >= IDLE_REPORTS && !isNeeded) void this.#dismiss(member);
    if (this.#separate(member) || kind === "suspect") return;
    const alternative = leastLoaded(others);
    if (alternative) this.#move(member, excessRooms(member, alternative));
    if (busy > FULL && mayGrow && others.length + 1 < this.#options.most) this.#start(kind);
  }

  /** Says whether any room had to go. */
  #separate(member: PoolMember): boolean {
    if (member.kind === "local") return false;
    const misplaced = misplacedRooms(member, (room) => this.history.kindOf(room));
    this.#move(member, misplaced);
    return misplaced.length > 0;
  }

  #move({ worker }: PoolMember, rooms: readonly PlacedRoom[]): void {
    this.moves += rooms.length;
    for (const { name, id } of rooms) worker.runner.command(name, id, { kind: "release" });
  }

  #dismiss(member: PoolMember): Promise<void> {
    this.members.delete(member);
    return member.worker.close();
  }

  #bury(member: PoolMember, death: WorkerDeath): void {
    if (!this.members.delete(member)) return;
    this.deaths++;
    const rooms = [...member.rooms.values()];
    const culprit = rooms.find(({ serial }) => serial === death.serial);
    const during = culprit ? ` while it ran ${labelOf(culprit.name)}` : "";
    const fate = rooms.length > 0 ? ` Its rooms (${rooms.length}) go on from the journal.` : "";
    this.#options.logger.error(`A worker ended${during}: ${death.cause}.${fate}`);
    if (culprit) this.history.accuse(culprit, death);
    else for (const room of rooms) this.history.trace(room);
    // A kill from outside may strike a room as it is made, but hardly twice.
    if (culprit?.isNew && (death.isProven || member.kind === "suspect"))
      culprit.failure = new TickworkError("open-failed", `It ended its worker: ${death.cause}.`);
    // One that never got as far as a report is replaced only on demand, or it might be without end.
    if (rooms.length > 0 || member.idleReports > 0) this.#topUp();
    for (const { name, id, status } of rooms) {
      this.forget(member, id);
      if (status) this.#owner.notify(name, id, { kind: "gone", hasEnded: false, isLost: true });
    }
  }
}
