import { messageOf } from "../../core/errors.ts";
import type { Link, LinkListener } from "../../core/protocol/link.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import { DEFAULT_GRACE_MS, Host, type HostOptions } from "../../host/host.ts";
import { JournalWriter } from "../../host/journal-writer.ts";
import type { Fault, HostObserver } from "../../host/observer.ts";
import type { Peer } from "../../host/peer.ts";
import { beingSaved, roomStopped } from "../../host/refusals.ts";
import { codeIn } from "../matchmaking/keys.ts";
import { CodeHolders } from "../matchmaking/private-room-members.ts";
import type { RoomMetadata } from "../rooms/metadata.ts";
import { reportsOf } from "../rooms/report.ts";
import { savesAccounts } from "../rooms/seat-entries.ts";
import { type Claimed, MAY_FORGET_MS, type RoomName, type RoomWrite } from "../store.ts";
import type { Code } from "./bundle-cache.ts";
import { CommitWaiters } from "./commit-waiters.ts";
import { RoomOutside } from "./outside/room-outside.ts";
import { RoomFacts } from "./room-facts.ts";
import { RoomLifecycle } from "./room-lifecycle.ts";
import { RoomListing } from "./room-listing.ts";
import type { RoomParts } from "./room-parts.ts";
import type { Entrant, GamePolicy, Reclaimed, RoomCommand, RoomEvent, RoomStatus } from "./room-runner.ts";
import { RoomSeats } from "./room-seats.ts";
import type { RunnerServices } from "./runner-services.ts";

/** A room that is between two ticks is looked at this often, and not at every commit. */
const BETWEEN_TICKS_MS = 500;
const ASLEEP_MS = 3000;

/** One room in a runner's memory: its host, and what it has yet to get into the store. */
export class HostedRoom {
  readonly id: string;
  readonly name: RoomName;
  readonly host: Host;
  readonly journal: JournalWriter;
  readonly lifecycle: RoomLifecycle;
  /** Only in a game that saves its accounts' data. */
  readonly seats: RoomSeats | undefined;
  /** Only in a room that is listed. */
  readonly listing: RoomListing | undefined;
  code: Code;
  metadata: RoomMetadata;
  /** A debugger's, which is given what was thrown and not only its text. */
  onFault: ((fault: Fault) => void) | undefined;
  /** What its reports are named after. */
  readonly #firstClaim: Pick<Claimed, "id" | "epoch">;
  readonly #policy: GamePolicy;
  readonly #services: RunnerServices;
  readonly #holder: RoomParts["holder"];
  readonly #waiters = new CommitWaiters();
  #outside: RoomOutside | undefined;
  #epoch: number;
  readonly #facts: RoomFacts;
  /** What the next write gives again to a store that has lost it. */
  #lostReports: Reclaimed["reports"] | undefined;
  #parting: RoomWrite["parting"];
  /** When it writes though it has nothing, to find out whether the store has forgotten its last records. */
  #proveAtMs = Number.POSITIVE_INFINITY;
  /** Only in a private room. */
  #codeHolders: CodeHolders | undefined;
  /** What the node was last told. */
  #told: { readonly status: RoomStatus; readonly peers: Host["peers"] } | undefined;
  /** How it stood at the last look that found nothing to write. Asleep it has no `tick`: only `wake` changes it. */
  #idle:
    | { readonly tick: number | undefined; readonly status: RoomStatus; readonly untilMs: number }
    | undefined;

  constructor(
    { name, claimed, code, start, metadata, policy, trace, holder }: RoomParts,
    services: RunnerServices,
  ) {
    const { clock, limits, lease, records, scratch, historyTicks } = services;
    this.id = claimed.id;
    this.name = name;
    this.code = code;
    this.metadata = metadata;
    this.#epoch = claimed.epoch;
    this.#firstClaim = { id: claimed.id, epoch: claimed.epoch };
    this.#policy = policy;
    this.#services = services;
    this.#holder = holder;
    this.#facts = new RoomFacts({ wakeAtMs: claimed.wakeAtMs, mailTaken: 0 });
    const { seq, bytes } = metadata.half ?? { seq: 0, bytes: 0 };
    const half = { seq, bytes: claimed.records.reduce((sum, record) => sum + record.length, bytes) };
    this.journal = new JournalWriter(records, { nextSeq: claimed.nextSeq, half, maxBytes: limits.logBytes });
    const options: HostOptions = {
      game: code.game,
      code: code.loaded.bundle.hash,
      start,
      epoch: claimed.epoch,
      graceMs: policy.graceMs ?? DEFAULT_GRACE_MS,
      observer: this.#observer(),
      journal: this.journal,
      mayTick: (nowMs) => nowMs < lease.untilMs,
      pacer: this,
      clock,
      scratch,
      historyTicks,
      ...trace,
      limits,
    };
    this.host = new Host(options, clock.now());
    this.lifecycle = new RoomLifecycle(this, policy.emptyTimeoutMs, claimed.wakeAtMs, services);
    if (savesAccounts(policy)) {
      const present = "snapshot" in start ? [...start.snapshot.present, ...this.host.keptLeavers] : [];
      this.seats = new RoomSeats(this.id, name, this.host, present, services);
    }
    if (metadata.isListed)
      this.listing = new RoomListing(this.host, metadata.options, services.guard, (fault) =>
        this.#fault(fault),
      );
    this.#codeHolders = codeIn(name.key) === name.key ? new CodeHolders() : undefined;
  }

  get outside(): RoomOutside {
    this.#outside ??= new RoomOutside(this, this.#policy.profile, this.#services);
    return this.#outside;
  }

  /** Whether it will have nothing to write until it is woken. */
  get isDormant(): boolean {
    return this.#idle !== undefined && this.#idle.tick === undefined && !this.seats && !this.#outside;
  }

  /** Whether only its players' receipts wait for its last write. They go with a later packet anyway. */
  get isPatient(): boolean {
    const { host } = this;
    if (this.#parting || this.#outside || this.seats || !this.#waiters.isEmpty) return false;
    return host.roster.draining.size === 0 && !host.peers.some(({ channel }) => channel?.hasRejections);
  }

  /** Nothing in a room that has never had any. */
  get transfers(): RoomOutside["transfers"] | undefined {
    return this.#outside || this.host.roster.requests.size > 0 ? this.outside.transfers : undefined;
  }

  /** As it stands. If that is news, the node is told. */
  updateStatus(): RoomStatus {
    const { host } = this;
    const { tick, peers, isActive, code, settings } = host;
    const { isParting } = this.lifecycle;
    const state = host.phase === "stopped" ? "stopped" : host.isPlaying ? "playing" : "paused";
    const told = this.#told?.peers === peers ? this.#told.status : undefined;
    if (
      told?.state === state &&
      told.isActive === isActive &&
      told.isParting === isParting &&
      told.code === code
    )
      return told;
    const ids = (isSpectator: boolean): string[] =>
      peers.flatMap((peer) => (peer.isSpectator === isSpectator ? peer.id : []));
    const who = { players: ids(false), spectators: ids(true), keptLeavers: host.keptLeavers };
    const status: RoomStatus = { tick, state, isActive, isParting, code, settings, ...who };
    if (this.#told) this.#notify({ kind: "status", status });
    this.#told = { status, peers };
    return status;
  }

  async attach(link: Link, { guest, hello }: Entrant, mayJoin: boolean): Promise<LinkListener | undefined> {
    const { host, seats } = this;
    const isNew =
      !hello.spectate &&
      !this.updateStatus().players.includes(guest.id) &&
      !host.keptLeavers.includes(guest.id);
    if (isNew && !mayJoin) return undefined;
    if (isNew) this.transfers?.checkReturn(guest.id, hello);
    const admit = (profile?: unknown): LinkListener => {
      if (this.lifecycle.isParting) throw beingSaved();
      if (hello.code !== undefined && hello.code !== host.code && guest.location.version !== undefined)
        throw new Refusal("outdated", "The game has been updated. Reload the page.");
      const listener = host.admit(link, { ...guest, profile }, hello, this.#services.clock.now());
      this.wake();
      return listener;
    };
    if (!isNew || hello.parting || this.#policy.profile === undefined)
      return isNew && seats ? seats.announce(guest.id, admit) : admit();
    host.roster.bans.check(guest.id, this.#services.clock.now());
    // A page that only comes back by itself takes the player from no other.
    const { roomId, instance, attempt } = hello;
    return this.outside.profiles.enter(guest.id, roomId === undefined && { instance, attempt }, admit);
  }

  /** Keeps a place for a player who is on its way, or throws why there is none. */
  keepPlace(player: string): void {
    const { roster, phase } = this.host;
    if (this.lifecycle.isParting) throw beingSaved();
    if (phase === "stopped") throw roomStopped();
    roster.checkPlace(player, this.#services.clock.now());
    roster.places.keep([player], this.#services.clock.now());
  }

  obey(command: RoomCommand): void {
    const { host, lifecycle } = this;
    if (command.kind === "mail" && !lifecycle.isParting)
      host.deliverMail(command.serial, JSON.parse(command.json));
    if (command.kind === "event") this.#takeEvent(command.event);
    if (command.kind === "answer") this.outside.answer(command.id, command.answer);
    if (command.kind === "release") lifecycle.release();
    if (command.kind === "end") lifecycle.end();
    if (command.kind === "touch") lifecycle.touch();
    if (command.kind === "drop") this.drop();
    else this.wake();
  }

  /** Has a sleeping room's `tick` and log come up to the present. */
  catchUp(): void {
    this.#services.scheduler.catchUp(this.host);
  }

  date(): number {
    const { clock } = this.#services;
    return clock.date?.() ?? clock.now();
  }

  /** Call it after anything that may have given the room something to do. */
  wake(isUrgent = false): void {
    this.#idle = undefined;
    // It has left memory, or is still being opened: a tick would then save profiles that it does not yet hold.
    if (this.#holder.rooms.get(this.id) !== this) return;
    this.#services.scheduler.wake(this.host, isUrgent);
    this.#holder.stir(this);
    this.updateStatus();
  }

  /** It has something to write, though it may not have ticked. */
  expectWrite(): void {
    this.wake();
  }

  /** Resolves once all is durable that it had done when `isReady` said yes. Rejects if it leaves memory first. */
  untilDurable(isReady = (): boolean => true): Promise<void> {
    this.expectWrite();
    if (isReady()) this.#services.owner.expectWrites(true);
    return this.#waiters.add(isReady);
  }

  /** Resolves once the store is known to have all that it wrote. A room that sleeps would find a loss out only later. */
  async prove(): Promise<void> {
    if (this.#proveAtMs === Number.POSITIVE_INFINITY) return;
    await this.untilDurable();
  }

  /** All of it that is not yet durable. Only `confirm` or another call may follow. */
  takeWrite(nowMs: number, isProof: boolean): RoomWrite | undefined {
    const { host, journal, lifecycle, seats } = this;
    isProof ||= nowMs >= this.#proveAtMs;
    if (!isProof && this.#isIdle(nowMs)) return undefined;
    try {
      if (journal.needsCheckpoint) host.checkpoint(nowMs);
      lifecycle.maintain(nowMs);
      if (this.#outside || host.roster.requests.size > 0) this.outside.write();
      host.flush();
      journal.whenDurable(this.#waiters.take());
    } catch (thrown) {
      // Going on would leave a gap in its journal, and throwing would hold up every room's commit.
      this.#notify({
        kind: "error",
        text: `could not be saved, and goes back to its last commit: ${messageOf(thrown)}`,
      });
      this.drop();
      return undefined;
    }
    const status = this.updateStatus();
    const { firstSeq, records, outputs, half, keepFromSeq } = journal.takeBatch();
    const reports =
      outputs.length > 0
        ? [
            ...(this.#lostReports ?? []),
            ...reportsOf(outputs, this.name, this.#firstClaim, this.#policy.hooks),
          ]
        : this.#lostReports;
    if (half) this.#facts.note("metadata", JSON.stringify({ ...this.metadata, half }));
    this.#facts.note("wakeAtMs", lifecycle.wakeAtMs);
    this.#facts.note("mailTaken", host.mailTaken);
    if (this.listing && host.phase === "running") this.#facts.note("listing", this.listing.read(nowMs));
    if (seats) this.#facts.noteEntries(seats.takeEntryWrites(reports ?? []));
    if (this.#codeHolders) this.#facts.noteEntries(this.#codeHolders.takeEntryWrites(this.name, host));
    if (this.#outside) this.#facts.note("revisions", this.#outside.revisions.take());
    const parting = lifecycle.parting;
    this.#parting = parting;
    if (journal.isClean && !this.#facts.unsaved && !parting && !isProof) {
      const untilMs =
        nowMs + (host.sleep.isAsleep && !seats && !this.#outside ? ASLEEP_MS : BETWEEN_TICKS_MS);
      if (host.peerCount > 0)
        this.#idle = { tick: host.sleep.isAsleep ? undefined : host.tick, status, untilMs };
      return undefined;
    }
    const write = { id: this.id, epoch: this.#epoch, firstSeq, records };
    return reports || parting || this.#facts.unsaved
      ? { ...write, ...this.#facts.unsaved, keepFromSeq, reports, parting }
      : write;
  }

  /** The last write taken is durable. */
  confirm(): void {
    this.#outside?.revisions.confirm();
    this.#facts.confirm();
    this.#lostReports = undefined;
    const hadRecords = this.journal.confirm() > 0;
    const nowMs = this.#services.clock.now();
    if (hadRecords && this.#services.mayForget) this.#proveAtMs = nowMs + MAY_FORGET_MS;
    else if (nowMs >= this.#proveAtMs) this.#proveAtMs = Number.POSITIVE_INFINITY;
    if (this.#parting) this.drop(this.#parting === "end");
  }

  /** The store has lost some or all of it, so its next write is the whole room. */
  rewrite({ epoch, nextSeq, reports }: Reclaimed): void {
    this.#epoch = epoch;
    this.#lostReports = reports;
    this.#facts.forget();
    this.#idle = undefined;
    this.#codeHolders &&= new CodeHolders();
    this.seats?.renew();
    this.#outside?.renew();
    this.journal.restartAt(nextSeq);
    this.wake();
  }

  /** Drops it from memory, saved or not. Unless it has ended, its players are told to come again. */
  drop(hasEnded = false): void {
    const { clock, lease } = this.#services;
    const moved = new Refusal(
      "shutting-down",
      "This room is moving to another process.",
      0,
      lease.fallbackUrls,
    );
    this.host.disconnect(clock.now(), hasEnded ? undefined : moved);
    this.#services.scheduler.forget(this.host);
    this.#holder.remove(this);
    this.#waiters.fail(beingSaved());
    this.#notify({ kind: "gone", hasEnded });
    this.host.dispose();
  }

  /** Thousands of slow rooms would otherwise fill the thread with finding that they have nothing to write. */
  #isIdle(nowMs: number): boolean {
    const idle = this.#idle;
    if (!idle || nowMs >= idle.untilMs || this.host.phase !== "running" || this.seats?.hasChanges)
      return false;
    return idle.tick === undefined || (this.host.tick === idle.tick && this.updateStatus() === idle.status);
  }

  #takeEvent(event: unknown): void {
    const { host } = this;
    if (host.phase === "closed") this.#notify({ kind: "undelivered", event });
    if (host.phase === "closed" || host.phase === "ended") return;
    try {
      host.sendServerEvent(event);
    } catch (thrown) {
      this.#fault({ tick: host.tick + 1, thrown });
    }
  }

  #observer(): HostObserver {
    const { allows, owner } = this.#services;
    return {
      fault: (fault) => this.#fault(fault),
      stopped: (thrown) => {
        this.onFault?.({ tick: this.host.tick, thrown });
        this.#notify({ kind: "stopped", tick: this.host.tick, text: thrown.message });
        this.updateStatus();
      },
      desync: (sender, text) => this.#notify({ kind: "desync", tick: this.host.tick, sender, text }),
      expelled: (sender, text) => this.#notify({ kind: "expelled", tick: this.host.tick, sender, text }),
      overran: (address) => this.#notify({ kind: "overran", address }),
      joined: ({ id, slot }) => {
        this.seats?.joined(id);
        if (!this.#waiters.isEmpty) owner.expectWrites(true);
        this.#notify({ kind: "joined", tick: this.host.tick, player: { id, slot } });
      },
      requested: () => owner.expectWrites(true),
      savedProfile: (id, json) => this.outside.saveProfile(id, json),
      left: (peer, reason) => {
        const { id, slot } = peer;
        if (reason === "moved") this.outside.left(peer as Peer);
        if (!this.#waiters.isEmpty) owner.expectWrites(true);
        this.seats?.left(id);
        this.#notify({ kind: "left", tick: this.host.tick, player: { id, slot }, reason });
      },
      allows:
        allows && this.#policy.hooks.includes("onInput")
          ? ({ id, slot }, lane, data) => allows(this.name, this.host.tick, { id, slot }, lane, data)
          : undefined,
    };
  }

  #fault(fault: Fault): void {
    this.onFault?.(fault);
    const { tick, sender, thrown } = fault;
    this.#notify({ kind: "fault", tick, sender, text: this.code.loaded.describe(thrown) });
  }

  #notify(event: RoomEvent): void {
    this.#services.owner.notify(this.name, this.id, event);
  }
}
