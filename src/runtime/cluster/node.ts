import { messageOf } from "../../core/errors.ts";
import type { Limits } from "../../core/protocol/limits.ts";
import type { Clock } from "../clock.ts";
import type { Logger } from "../logger.ts";
import type { Ports } from "../ports.ts";
import { randomId } from "../random.ts";
import type { RelayInfo } from "../relay/wire.ts";
import { MOST_DUE } from "../retention.ts";
import type { Reclaimed, RoomRunner } from "../runner/room-runner.ts";
import type { Mail, NodeInfo, RoomWrite, Store, SweepResult } from "../store.ts";
import { sleep } from "../timers.ts";
import { Sweeper } from "./sweeper.ts";

export const COMMIT_MS = 50;
export const LEASE_MS = 3000;
const HEARTBEAT_MS = 750;
/** The lease is given up this much before the store would let a rival have it, for clocks that run apart. */
const LEASE_MARGIN_MS = 250;
/** The least time between two commits, when somebody waits for them. */
const URGENT_MS = 10;
const RETRY_MS = 200;
const SWEEP_MS = 1000;
/** While sweeps find full pages of rooms to take up. */
const BUSY_SWEEP_MS = 200;
const FALLBACK_NODES = 4;

/** What a node needs of the server around it. */
export interface NodeOwner {
  describe(): Pick<NodeInfo, "load" | "codes">;
  /** Each of these is part of a heartbeat: the first beside the call, and the second after it. */
  syncDeploys(): Promise<void>;
  recordDeploys(self: NodeInfo, nodes: readonly NodeInfo[]): Promise<void>;
  /** Takes back those of the fenced rooms that no other node has. */
  reclaim(fenced: readonly string[]): Promise<Reclaimed[]>;
  /** `tick` is the last that its room had run. */
  committed(write: RoomWrite, tick: number): void;
  /** Called after each heartbeat. */
  repeatPartings(): Promise<void>;
  deliver(mail: Mail): void;
  attend(swept: SweepResult): void;
}

/** This process as the store knows it: keeps its lease, and commits all of its rooms together. */
export class ClusterNode {
  readonly id: string;
  readonly store: Store;
  /** What another node must know to relay a player here. */
  readonly relayKey: string;
  isDraining = false;
  /** The live nodes as of the last heartbeat, this one included. */
  nodes: readonly NodeInfo[] = [];
  /** Told how long each commit took. */
  onCommit: ((tookMs: number) => void) | undefined;

  readonly #clock: Clock;
  readonly #logger: Logger;
  readonly #owner: NodeOwner;
  readonly #sweeper: Sweeper;
  readonly #startedAtMs: number;
  readonly #runner: RoomRunner;
  readonly #commitMs: number;
  readonly #unsavedBundles = new Map<string, string>();
  #url: string | undefined;
  #relay: RelayInfo | undefined;
  #isUrlNew = false;
  #leaseUntilMs = 0;
  #heartbeatAtMs = 0;
  #sweptAtMs = 0;
  #hasMoreDue = false;
  #failure: string | undefined;
  #loggedDamage: string | undefined;
  #running: Promise<void> | undefined;
  #queued: Promise<void> | undefined;
  #wantsHeartbeat = false;
  #expectsWrites = false;
  #isUrgent = false;
  #committedAtMs = 0;
  #proofsAsked = 0;
  /** How many times the rooms' writes have been collected, and the last of those that is durable in every worker. */
  #collections = 0;
  #durableCollection = 0;
  #cancelTimer: (() => void) | undefined;
  #isStopped = false;

  constructor(ports: Ports, limits: Limits, runner: RoomRunner, owner: NodeOwner, commitMs = COMMIT_MS) {
    const { store, clock, logger, random } = ports;
    this.#runner = runner;
    this.#commitMs = commitMs;
    this.id = randomId(random);
    this.relayKey = randomId(random) + randomId(random);
    this.store = store;
    this.#clock = clock;
    this.#logger = logger;
    this.#owner = owner;
    this.#sweeper = new Sweeper(ports, limits);
    this.#startedAtMs = clock.now();
  }

  get url(): string | undefined {
    return this.#url;
  }

  /** Why the store cannot be written, while it cannot. */
  get failure(): string | undefined {
    return this.#failure;
  }

  /** Its store is closed, or about to be. */
  get isStopped(): boolean {
    return this.#isStopped;
  }

  /** A few other nodes, for clients to try when this one is gone. */
  get fallbackUrls(): string[] {
    const others = this.nodes.filter(({ id, isDraining }) => id !== this.id && !isDraining);
    return others.flatMap(({ url, relay }) => (url && !relay?.isHidden ? url : [])).slice(0, FALLBACK_NODES);
  }

  /** The names of the games that it or another live node runs. */
  get games(): string[] {
    return [...new Set([this.#owner.describe(), ...this.nodes].flatMap(({ codes }) => Object.keys(codes)))];
  }

  /** Whether a round of heartbeat, commit and sweep is under way. */
  get isSyncing(): boolean {
    return this.#running !== undefined;
  }

  holdsLease(nowMs: number): boolean {
    return nowMs < this.#leaseUntilMs;
  }

  /** Whoever had this address before is gone, so their rooms need not wait for a lease to run out. */
  announce(url: string, relay?: Omit<RelayInfo, "key">): Promise<void> {
    this.#url = url;
    this.#relay = relay && { ...relay, key: this.relayKey };
    this.#isUrlNew = true;
    return this.sync(true);
  }

  /** It is saved before any checkpoint that names it. */
  saveBundle(hash: string, json: string): void {
    this.#unsavedBundles.set(hash, json);
  }

  /** A room has something to do. While none has, the node only renews its lease. */
  expectWrites(isUrgent = false): void {
    if (this.#expectsWrites && (this.#isUrgent || !isUrgent)) return;
    this.#expectsWrites = true;
    this.#isUrgent ||= isUrgent;
    if (!this.#running) this.#scheduleAfter(this.#clock.now());
  }

  /** Has each room write in the next commit, even an idle one, to find out whether the store still has it. */
  proveRooms(): void {
    this.#proofsAsked++;
    this.expectWrites();
  }

  /** Brings `nodes` up to date, unless it is only moments old. */
  async refresh(): Promise<void> {
    const nowMs = this.#clock.now();
    if (nowMs - this.#heartbeatAtMs > COMMIT_MS || !this.holdsLease(nowMs)) await this.sync(true);
  }

  /** Commits now. It resolves after a round that began after the call, whether or not the store answered. */
  sync(withHeartbeat = false): Promise<void> {
    this.#wantsHeartbeat ||= withHeartbeat;
    if (this.#running) {
      this.#queued ??= this.#running.then(() => {
        this.#queued = undefined;
        return this.sync();
      });
      return this.#queued;
    }
    if (this.#isStopped) return Promise.resolve();
    const startedAtMs = this.#clock.now();
    this.#running = this.#round(startedAtMs)
      .then(
        () => this.#noteFailure(undefined),
        (error) => this.#noteFailure(messageOf(error)),
      )
      .then(() => {
        this.#running = undefined;
        this.#scheduleAfter(startedAtMs);
      });
    return this.#running;
  }

  /** Resolves when all that rooms did before the call is durable, in a slow worker too; or when the store fails. */
  async flush(): Promise<void> {
    const earlier = this.#collections;
    await this.sync();
    while (this.#durableCollection <= earlier && !this.#failure && !this.#isStopped)
      await sleep(this.#clock, this.#commitMs).then(() => this.sync());
  }

  /** Gives up the lease, and closes the store. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#cancelTimer?.();
    await this.#running;
    this.#leaseUntilMs = 0;
    // If this fails the lease runs out by itself.
    await this.store.retire(this.id).catch(() => {});
    await this.store.close().catch((error) => this.#noteFailure(messageOf(error)));
  }

  async #round(startedAtMs: number): Promise<void> {
    const isHeartbeatDue =
      this.#wantsHeartbeat ||
      this.#failure !== undefined ||
      startedAtMs - this.#heartbeatAtMs >= HEARTBEAT_MS - 5;
    try {
      if (isHeartbeatDue) await this.#heartbeat();
      for (const [hash, json] of this.#unsavedBundles) {
        await this.store.saveBundle(hash, json);
        this.#unsavedBundles.delete(hash);
      }
      // While the lease was out any room may have been taken, so each must pass its fence before it goes on.
      await this.#commit(isHeartbeatDue && !this.holdsLease(this.#clock.now()), isHeartbeatDue);
    } catch (failure) {
      // A full store refuses all of the above, and only a sweep can mend that.
      await this.#sweep(startedAtMs, failure).catch(() => {});
      throw failure;
    }
    if (!isHeartbeatDue) return this.#hasMoreDue && !this.isDraining ? this.#sweep(startedAtMs) : undefined;
    this.#heartbeatAtMs = startedAtMs;
    this.#leaseUntilMs = startedAtMs + LEASE_MS - LEASE_MARGIN_MS;
    this.#runner.extendLease(this.#leaseUntilMs, this.fallbackUrls);
    await this.#owner.repeatPartings();
    if (!this.isDraining) await this.#sweep(startedAtMs);
  }

  async #sweep(nowMs: number, failure?: unknown): Promise<void> {
    if (nowMs - this.#sweptAtMs < (this.#hasMoreDue ? BUSY_SWEEP_MS : SWEEP_MS)) return;
    this.#sweptAtMs = nowMs;
    this.#hasMoreDue = false;
    const swept = await this.#sweeper.sweep(this.id, Object.keys(this.#owner.describe().codes), failure);
    this.#hasMoreDue = swept.due.length >= MOST_DUE;
    this.#owner.attend(swept);
  }

  async #heartbeat(): Promise<void> {
    this.#wantsHeartbeat = false;
    const succeeds = this.#isUrlNew;
    const { id, url, isDraining } = this;
    const info = {
      id,
      url,
      relay: this.#relay,
      isDraining,
      startedAtMs: this.#startedAtMs,
      ...this.#owner.describe(),
    };
    [this.nodes] = await Promise.all([
      this.store.heartbeat(info, LEASE_MS, succeeds),
      this.#owner.syncDeploys(),
    ]);
    this.#runner.extendLease(this.#leaseUntilMs, this.fallbackUrls);
    if (succeeds) this.#isUrlNew = false;
    await this.#owner.recordDeploys(info, this.nodes);
  }

  async #commit(isLeaseOut: boolean, wantsMail: boolean): Promise<void> {
    const startedAtMs = this.#clock.now();
    const proofsAsked = this.#proofsAsked;
    this.#expectsWrites = this.#isUrgent = false;
    this.#committedAtMs = startedAtMs;
    const collection = ++this.#collections;
    const { writes, ticks, idleUntilMs, lag = 0 } = await this.#runner.collect(isLeaseOut || proofsAsked > 0);
    this.#expectsWrites ||= idleUntilMs <= startedAtMs + HEARTBEAT_MS;
    if (writes.length === 0) this.#durableCollection = collection - lag;
    if (writes.length === 0 && !wantsMail) return;
    const { fenced, mail } = await this.store.commit(this.id, writes);
    this.onCommit?.(this.#clock.now() - startedAtMs);
    // The store may have lost this node's lease, and the deploys, too. If anything here fails, all is written again.
    if (fenced.length > 0) await this.#heartbeat();
    const reclaimed = fenced.length > 0 ? await this.#owner.reclaim(fenced) : [];
    this.#proofsAsked -= proofsAsked;
    for (const [index, write] of writes.entries()) {
      if (fenced.includes(write.id)) continue;
      this.#owner.committed(write, ticks[index]);
    }
    this.#runner.confirm(fenced, reclaimed);
    this.#durableCollection = collection - lag;
    for (const letter of mail) this.#owner.deliver(letter);
  }

  #noteFailure(failure: string | undefined): void {
    if (failure && !this.#failure)
      this.#logger.error(`${failure} Rooms pause, and lose nothing, until it works again.`);
    if (!failure && this.#failure) this.#logger.info("The store works again.");
    this.#failure = failure;
    const { damage } = this.store;
    if (damage && damage !== this.#loggedDamage && damage !== failure) this.#logger.error(damage);
    this.#loggedDamage = damage;
  }

  #scheduleAfter(lastAtMs: number): void {
    // Ticks lie on a grid too, so a commit just behind one shares its wake-up, and has its frame.
    const gridAtMs = (Math.floor(lastAtMs / this.#commitMs) + 1) * this.#commitMs + 1;
    const commitAtMs = this.#isUrgent ? Math.min(gridAtMs, this.#committedAtMs + URGENT_MS) : gridAtMs;
    const atMs = this.#failure
      ? lastAtMs + RETRY_MS
      : this.#expectsWrites
        ? commitAtMs
        : this.#heartbeatAtMs + HEARTBEAT_MS;
    this.#cancelTimer?.();
    if (!this.#isStopped)
      this.#cancelTimer = this.#clock.setTimer(atMs - this.#clock.now(), () => void this.sync());
  }
}
