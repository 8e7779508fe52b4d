import { EncoderScratch } from "../../core/codec/tree-encoder.ts";
import { TickworkError } from "../../core/errors.ts";
import { RecordCodec } from "../../core/journal/record.ts";
import type { Link, LinkListener } from "../../core/protocol/link.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import { isStoppage } from "../../host/authority.ts";
import { beingSaved, roomEnded } from "../../host/refusals.ts";
import { delayRestarts } from "../../host/spectator-delay.ts";
import { causeOfOldCode } from "../rooms/metadata.ts";
import { storedBundleOf } from "../rooms/stored-bundle.ts";
import type { RoomName, RoomWrite } from "../store.ts";
import { answerCall } from "./answer-call.ts";
import { BundleCache } from "./bundle-cache.ts";
import { EndedRooms } from "./ended-rooms.ts";
import { HostedRoom } from "./hosted-room.ts";
import type { Measurements } from "./measurements.ts";
import { prepareMigration } from "./reload.ts";
import { resumeRoom } from "./resume-room.ts";
import type { RoomCall } from "./room-call.ts";
import { holdsNothing } from "./room-lifecycle.ts";
import { RoomMonitor } from "./room-monitor.ts";
import type { RoomHolder, RoomParts } from "./room-parts.ts";
import type {
  Collected,
  Entrant,
  GamePolicy,
  OpenedRoom,
  Reclaimed,
  RoomCommand,
  RoomRunner,
  RoomSpec,
  RunnerOwner,
} from "./room-runner.ts";
import { traceOf } from "./room-trace.ts";
import type { RunnerServices, RunnerSetup } from "./runner-services.ts";
import { type Scheduled, Scheduler } from "./scheduler.ts";
import { Slicer } from "./slicer.ts";
import { tellNodes } from "./tell-nodes.ts";

/** A longer turn is felt by the rooms that share the thread. */
const SLOW_MS = 8;
const LOOK_AT_ALL_MS = 700;

/** When a delayed spectator tries again that has come for the end of a room too soon. */
const EARLY_RETRY_MS = 1000;

interface RunGame {
  readonly policy: GamePolicy;
  readonly bundles: BundleCache;
  readonly ended: EndedRooms;
}

/** Runs rooms in this thread. */
export class LocalRunner implements RoomRunner, RoomHolder {
  readonly services: RunnerServices;
  /** By id. */
  readonly rooms = new Map<string, HostedRoom>();
  /** A debugger's. Told of each room that comes into memory, before its first tick. */
  onOpen: ((room: HostedRoom) => void) | undefined;
  readonly #games = new Map<string, RunGame>();
  readonly #onSlowTurn = new WeakMap<Scheduled, (tookMs: number) => void>();
  #collected: HostedRoom[] = [];
  /** The rooms that may have something to write. The others sleep, and are looked at only now and then. */
  readonly #stirring = new Set<HostedRoom>();
  #lookAtAllAtMs = 0;
  /** Whether the node knows that it must collect again. */
  #isExpected = false;

  constructor({ games, ...setup }: RunnerSetup, owner: RunnerOwner) {
    const scheduler = new Scheduler(setup.clock, setup.guard);
    scheduler.isLoopBehind = setup.isLoopBehind;
    scheduler.onTick = (tookMs, lateMs, host) => {
      setup.onTick?.(tookMs, lateMs);
      if (tookMs > SLOW_MS) this.#onSlowTurn.get(host)?.(tookMs);
    };
    const [records, scratch, lease] = [
      new RecordCodec(),
      new EncoderScratch(),
      { untilMs: 0, fallbackUrls: [] },
    ];
    this.services = { ...setup, owner, scheduler, slicer: new Slicer(setup.clock), records, scratch, lease };
    for (const [name, { loaded, policy }] of games) {
      const bundles = new BundleCache(loaded, this.services);
      this.#games.set(name, { policy, bundles, ended: new EndedRooms(bundles, this.services) });
    }
  }

  game(name: string): RunGame {
    return this.#games.get(name) as RunGame;
  }

  async open(spec: RoomSpec): Promise<OpenedRoom> {
    try {
      return spec.creation ? this.create(spec, spec.creation) : await this.#resume(spec);
    } catch (thrown) {
      if (thrown instanceof TickworkError && thrown.code === "store-failed") throw thrown;
      if (isInterruption(thrown)) throw new Refusal("unavailable", "This server is overloaded.", 250);
      throw new TickworkError(
        "open-failed",
        this.game(spec.name.game).bundles.current.loaded.describe(thrown),
      );
    }
  }

  /** `open` for a new room, at once. It throws what `init` throws. */
  create(spec: RoomSpec, { metadata, isKept, ...start }: NonNullable<RoomSpec["creation"]>): OpenedRoom {
    const room = this.#host(spec, { code: this.game(spec.name.game).bundles.current, start, metadata });
    if (!isKept) room.metadata = { ...metadata, initHash: room.host.simulation.hash() };
    return this.#add(room);
  }

  async attach(
    link: Link,
    roomId: string,
    entrant: Entrant,
    mayJoin: boolean,
  ): Promise<LinkListener | undefined> {
    const room = this.rooms.get(roomId);
    if (!room) throw beingSaved();
    return room.attach(link, entrant, mayJoin);
  }

  async attachToEnded(
    link: Link,
    game: string,
    roomId: string,
    { guest, hello }: Entrant,
  ): Promise<LinkListener> {
    const host = await this.game(game).ended.open(roomId);
    try {
      if (!host || (hello.code ?? host.code) !== host.code) throw roomEnded();
      const { clock } = this.services;
      const { spectatorDelayMs } = host.settings;
      if (
        hello.spectate &&
        spectatorDelayMs &&
        (clock.date?.() ?? clock.now()) < host.lastTickAtMs + spectatorDelayMs
      )
        throw delayRestarts(EARLY_RETRY_MS);
      return host.admit(link, guest, hello, clock.now());
    } finally {
      host?.dispose();
    }
  }

  command(name: RoomName, roomId: string, command: RoomCommand): void {
    const room = this.rooms.get(roomId);
    if (room) room.obey(command);
    else if (command.kind === "event")
      this.services.owner.notify(name, roomId, { ...command, kind: "undelivered" });
  }

  async collect(isProof: boolean): Promise<Collected> {
    const nowMs = this.services.clock.now();
    const writes: RoomWrite[] = [];
    let idleUntilMs = Number.POSITIVE_INFINITY;
    const looksAtAll = isProof || nowMs >= this.#lookAtAllAtMs;
    if (looksAtAll) this.#lookAtAllAtMs = nowMs + LOOK_AT_ALL_MS;
    this.#collected = [];
    this.#isExpected = false;
    for (const room of looksAtAll ? this.rooms.values() : this.#stirring) {
      const write = room.takeWrite(nowMs, isProof);
      idleUntilMs = Math.min(idleUntilMs, room.lifecycle.idleUntilMs);
      if (room.isDormant) this.#stirring.delete(room);
      else if (looksAtAll && this.rooms.has(room.id)) this.#stirring.add(room);
      if (!write) continue;
      writes.push(write);
      this.#collected.push(room);
    }
    // Where some rooms have written, others are likely to, and need not each say so.
    if (writes.length > 0) idleUntilMs = 0;
    this.#isExpected ||= idleUntilMs === 0;
    const isPatient = this.#collected.every((room) => room.isPatient);
    return { writes, ticks: this.#collected.map(({ host }) => host.tick), idleUntilMs, isPatient };
  }

  confirm(fenced: readonly string[], reclaimed: readonly Reclaimed[]): void {
    for (const room of this.#collected.splice(0)) {
      if (this.rooms.get(room.id) !== room) continue;
      const claim = reclaimed.find(({ id }) => id === room.id);
      if (claim) room.rewrite(claim);
      else if (fenced.includes(room.id)) room.drop();
      else room.confirm();
    }
  }

  async readBundle(roomId: string): Promise<string | undefined> {
    const room = this.rooms.get(roomId);
    return room && JSON.stringify(storedBundleOf(room.code.loaded));
  }

  extendLease(untilMs: number, fallbackUrls: readonly string[]): void {
    if (String(fallbackUrls) !== String(this.services.lease.fallbackUrls))
      tellNodes(this.rooms.values(), fallbackUrls);
    Object.assign(this.services.lease, { untilMs, fallbackUrls });
  }

  async call(roomId: string, call: RoomCall): Promise<unknown> {
    const room = this.rooms.get(roomId);
    if (!room || room.lifecycle.isParting) throw beingSaved();
    return answerCall(room, call, this.services.clock.now());
  }

  async measure(roomId: string, afterTick: number): Promise<Measurements | undefined> {
    const room = this.rooms.get(roomId);
    return room && RoomMonitor.read(room.host, this.services.clock, afterTick);
  }

  stop(): void {
    this.services.scheduler.stop();
    for (const { host } of this.rooms.values()) host.roster.delay?.close();
  }

  stir(room: HostedRoom): void {
    // One that is still being opened must write nothing.
    if (this.rooms.get(room.id) !== room) return;
    this.#stirring.add(room);
    if (!this.#isExpected) this.services.owner.expectWrites();
    this.#isExpected = true;
  }

  remove(room: HostedRoom): void {
    this.rooms.delete(room.id);
    this.#stirring.delete(room);
  }

  async #resume(spec: RoomSpec): Promise<OpenedRoom> {
    const { name, claimed } = spec;
    const { bundles, policy } = this.game(name.game);
    const { code, resumption, next, ...resumed } = await resumeRoom(name, claimed, bundles, policy, {
      ...this.services,
      guard: traceOf(spec, this.services).guard,
    });
    const { restoredToMs, ...metadata } = resumed.metadata;
    if (resumption.divergedTick !== undefined) {
      const text = `came out otherwise by tick ${resumption.divergedTick} when it was resumed. The game is not deterministic: run \`tickwork doctor\`.`;
      this.services.owner.notify(name, claimed.id, { kind: "error", text });
    }
    const room = this.#host(spec, { code, start: resumption, metadata });
    const { host } = room;
    const wasUnused = next !== undefined && holdsNothing(metadata, host.simulation);
    // A migration that throws gives the host up. Otherwise its first tick takes the memory back.
    host.dispose();
    if (next) {
      prepareMigration(host, name, next)(this.services.clock.now());
      room.code = next;
      room.metadata = { ...metadata, initHash: wasUnused ? host.simulation.hash() : undefined };
    }
    if (policy.profile !== undefined) await room.outside.profiles.reconcile(restoredToMs);
    const { current } = bundles;
    const migration = next
      ? "migrated"
      : code === current
        ? undefined
        : causeOfOldCode(metadata, current.loaded.bundle.hash);
    return { ...this.#add(room), migration };
  }

  #host(spec: RoomSpec, parts: Pick<RoomParts, "code" | "start" | "metadata">): HostedRoom {
    const { name, claimed } = spec;
    const { id } = claimed;
    const trace = traceOf(spec, this.services);
    const room = new HostedRoom(
      { name, claimed, ...parts, trace, policy: this.game(name.game).policy, holder: this },
      this.services,
    );
    this.#onSlowTurn.set(room.host, (turnMs) => {
      const tookMs = trace.workIn?.(turnMs) ?? 0;
      if (tookMs > SLOW_MS) this.services.owner.notify(name, id, { kind: "slow", tookMs });
    });
    return room;
  }

  #add(room: HostedRoom): OpenedRoom {
    this.rooms.set(room.id, room);
    this.onOpen?.(room);
    // A pool does not ask a worker that has no rooms.
    this.#isExpected = false;
    room.wake();
    return { status: room.updateStatus(), metadata: room.metadata };
  }
}

/** A stall of the machine says nothing about the room or its code. */
function isInterruption(thrown: unknown): boolean {
  if (isStoppage(thrown)) return thrown.code === "interrupted";
  return thrown instanceof TickworkError && isInterruption(thrown.cause);
}
