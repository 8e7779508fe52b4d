import { messageOf, TickworkError } from "../core/errors.ts";
import { resolveLimits } from "../core/protocol/limits.ts";
import type { LoadedGame } from "../game/loaded-game.ts";
import type { Acceptor } from "./admission/acceptor.ts";
import type { NetworkAcceptor } from "./admission/network-acceptor.ts";
import { Deploys } from "./cluster/deploys.ts";
import { ClusterNode, COMMIT_MS, LEASE_MS, type NodeOwner } from "./cluster/node.ts";
import { OutboxDispatcher } from "./cluster/outbox-dispatcher.ts";
import { eligibleNodes } from "./cluster/placement.ts";
import { RecentPartings } from "./cluster/recent-partings.ts";
import { reclaimRooms } from "./cluster/reclaim.ts";
import { Sweeper } from "./cluster/sweeper.ts";
import { type Config, gamesOf } from "./config.ts";
import { count, refuseStranded, StrandedWatch } from "./maintenance/unserved-games.ts";
import type { Ports } from "./ports.ts";
import { Profiles } from "./profiles/profiles.ts";
import { deliverReport } from "./rooms/deliver-report.ts";
import { checkProfileSync, policyOf } from "./rooms/game-options.ts";
import { GameRooms } from "./rooms/game-rooms.ts";
import { HOOK_MS } from "./rooms/hook-deadlines.ts";
import type { OwnedRoom } from "./rooms/owned-room.ts";
import { readLocks } from "./rooms/restore-locks.ts";
import { RoomCalls } from "./rooms/room-calls.ts";
import { labelOf, unknownGame } from "./rooms/room-key.ts";
import { markingSaves } from "./rooms/seat-entries.ts";
import type { Services } from "./rooms/services.ts";
import { LocalRunner } from "./runner/local-runner.ts";
import type { Reclaimed, RoomRunner, RunnerOwner } from "./runner/room-runner.ts";
import type { RunnerSetup } from "./runner/runner-services.ts";
import { serverHandle } from "./server-handle.ts";
import type { RoomWrite, StoredReport, SweepResult } from "./store.ts";
import { sleep } from "./timers.ts";
import { expireReceipt } from "./transfers/transfers.ts";

/** Process managers commonly kill 10 s after they ask. */
const SAVE_TIMEOUT_MS = 7000;
const REPORTS_TIMEOUT_MS = 2000;

export interface RuntimeOptions extends Config<LoadedGame>, Pick<RunnerSetup, "onTick"> {
  /** Whether rooms are spread over the nodes of the store. */
  readonly isCluster?: boolean;
  /** For development: clients that run the game's code take on new code, and are not told to reload. */
  readonly clientsFollowCode?: boolean;
  /** How often rooms' progress is committed. */
  readonly commitMs?: number;
  /** How long `onReport` and `onMatchEnd` may take. */
  readonly hookMs?: number;
  /** Makes what runs the rooms. Default: they run in this thread. */
  createRunner?(setup: RunnerSetup, owner: RunnerOwner): RoomRunner;
}

type AcceptorClass<Way> = new (...parts: ConstructorParameters<typeof Acceptor>) => Way;

/** One node, with no I/O of its own: the games, their rooms, and the way in for any link. */
export class Runtime<Way extends Acceptor = NetworkAcceptor> {
  readonly games = new Map<string, GameRooms>();
  readonly services: Services;
  readonly acceptor: Way;
  readonly isCluster: boolean;
  #onSetUp: (() => void) | undefined;
  readonly #stranded: StrandedWatch;

  /** The store is the runtime's from here on: it is closed on a stop, or if this throws. */
  static async start<Way extends Acceptor>(
    options: RuntimeOptions,
    ports: Ports,
    Way: AcceptorClass<Way>,
  ): Promise<Runtime<Way>> {
    try {
      await new Sweeper(ports, resolveLimits(options.limits)).makeSpace();
      await refuseStranded(ports, [...gamesOf(options).keys()], options.otherGames);
      const runtime = new Runtime(options, ports, Way);
      const { node } = runtime.services;
      const { publicUrl, privateUrl } = options;
      if (publicUrl !== undefined) await node.announce(publicUrl);
      else if (privateUrl !== undefined)
        await node.announce(privateUrl, { urls: [privateUrl], isHidden: true });
      else await node.sync(true);
      if (node.failure === undefined) return await runtime.#setUp(options.setup);
      runtime.services.calls.nodes.stop();
      await node.stop();
      throw new TickworkError("store-failed", node.failure);
    } catch (error) {
      await ports.store.close().catch(() => {});
      throw error;
    }
  }

  constructor(options: RuntimeOptions, ports: Ports, Way: AcceptorClass<Way>) {
    const { isCluster = false, clientsFollowCode = false, deployId, hookMs = HOOK_MS } = options;
    const { clock, guard, logger, store, loadBundle } = ports;
    const limits = resolveLimits(options.limits);
    for (const [name, game] of gamesOf(options)) checkProfileSync(name, game, game.entry.game.settings.sync);
    const games = new Map(
      [...gamesOf(options)].map(([name, game]) => [name, { loaded: game.entry, policy: policyOf(game) }]),
    );
    const allows: RunnerSetup["allows"] = ({ game, key }, tick, ...input) => {
      const { rooms, hooks } = this.game(game);
      return hooks.allows(Object.assign(rooms.get(key) as OwnedRoom, { tick }), ...input);
    };
    const { createRunner = (setup, owner) => new LocalRunner(setup, owner) } = options;
    const runner = createRunner(
      { clock, guard, loadBundle, limits, games, allows, mayForget: isCluster, onTick: options.onTick },
      this.#asOwner(store),
    );
    const owner: NodeOwner = {
      describe: () => ({
        load: this.rooms().filter(({ status }) => status.isActive).length,
        codes: Object.fromEntries([...this.games].map(([name, { bundle }]) => [name, bundle.hash])),
      }),
      syncDeploys: () => deploys.sync(),
      recordDeploys: (self, nodes) => {
        calls.nodes.listen();
        return deploys.record(self, nodes);
      },
      reclaim: (fenced) => this.#reclaim(fenced),
      committed: (write, tick) => this.#committed(write, tick),
      repeatPartings: async () => {
        for (const { game, key } of await this.services.partings.repeat(node.id))
          this.game(game).recover(key);
      },
      deliver: (mail) => this.games.get(mail.game)?.deliver(mail),
      attend: (swept) => this.#attend(swept),
    };
    const node = new ClusterNode(ports, limits, runner, owner, options.commitMs);
    const onLoss = (): void => node.proveRooms();
    const deploys = new Deploys(ports, { isCluster, deployId, recoveryMs: LEASE_MS, onLoss });
    const outbox = new OutboxDispatcher(store, clock, (report, onResolved) =>
      deliverReport(this.game(report.game), report, this.services, hookMs, onResolved),
    );
    const profiles = new Profiles(ports, () => this.services);
    const whenSetUp = new Promise<void>((resolve) => {
      if (options.setup) this.#onSetUp = resolve;
      else resolve();
    });
    const [calls, server] = [new RoomCalls(this, ports, node), serverHandle(this)];
    this.services = {
      ...ports,
      limits,
      node,
      deploys,
      outbox,
      partings: new RecentPartings(ports, outbox),
      runner,
      calls,
      server,
      profiles,
      whenSetUp,
      owned: new Map(),
    };
    for (const [name, game] of gamesOf(options))
      this.games.set(name, new GameRooms(name, game.entry, game, this.services));
    this.#stranded = new StrandedWatch(store, logger, [...this.games.keys()], options.otherGames);
    this.isCluster = isCluster;
    this.acceptor = new Way(this.games, this.services, { isCluster, clientsFollowCode });
  }

  game(name: string): GameRooms {
    const game = this.games.get(name);
    if (game) return game;
    throw unknownGame(name, [...this.games.keys()]);
  }

  /**
   * When a game's code, by default this node's, was last deployed anywhere in the cluster. A restart is no deploy, and
   * a rollback is one. Nothing, for code that is not among the game's last 20 deploys.
   */
  deployedAtMs(game: string, code?: string): number | undefined {
    return this.services.deploys.deployedAtMs(game, code);
  }

  /** Every room in memory. */
  rooms(): OwnedRoom[] {
    return [...this.services.owned.values()];
  }

  /** Saves every room and hands it over. Throws, once all is shut, if the store would not take them. */
  async stop(): Promise<void> {
    const { node, outbox, runner, clock, calls } = this.services;
    const deadlineMs = clock.now() + SAVE_TIMEOUT_MS;
    node.isDraining = true;
    for (const game of this.games.values()) game.requests.stop();
    await Promise.all([this.acceptor.stop(), ...[...this.games.values()].map((game) => game.settle())]);
    runner.stop();
    for (const room of this.rooms()) room.release();
    // The heartbeat goes first, so that no node sends these rooms' players back here.
    await node.sync(true);
    while (this.rooms().length > 0 && clock.now() < deadlineMs) await sleep(clock, COMMIT_MS);
    const unsaved = this.rooms();
    for (const room of unsaved) room.command({ kind: "drop" });
    await new Promise<void>((resolve) => {
      const cancel = clock.setTimer(REPORTS_TIMEOUT_MS, resolve);
      void outbox.stop().then(cancel).then(resolve);
    });
    calls.nodes.stop();
    await node.stop();
    this.services.profiles.warnings.flush();
    this.acceptor.close();
    for (const game of this.games.values()) {
      game.deadlines.stop();
      game.faults.flush();
    }
    if (unsaved.length > 0) {
      throw new TickworkError(
        "store-failed",
        `${unsaved.length} rooms lost what they did after their last commit. ${node.failure ?? ""}`,
      );
    }
  }

  async #setUp(setup: Config["setup"]): Promise<this> {
    try {
      await setup?.(this.services.server);
      this.#onSetUp?.();
      return this;
    } catch (cause) {
      await this.stop().catch(() => {});
      throw new TickworkError("setup-failed", `The config's setup threw: ${messageOf(cause)}`, { cause });
    }
  }

  #asOwner(store: Ports["store"]): RunnerOwner {
    return {
      notify: (name, id, event) => this.game(name.game).notify(name, id, event),
      expectWrites: (isUrgent) => this.services.node.expectWrites(isUrgent),
      // The node read the deploys after it claimed the room.
      mayMigrate: async (game, fromCode) => this.services.deploys.isNewerThan(game, fromCode),
      holdProfile: (...given) => this.services.profiles.hold(...given),
      readLog: (roomId, last) => store.readLog(roomId, last),
      loadBundle: (hash) => store.loadBundle(hash),
      readEntries: (namespace, id) => store.readEntries(namespace, id),
      compareAndSet: (lists) => store.compareAndSet(lists),
    };
  }

  async #reclaim(fenced: readonly string[]): Promise<Reclaimed[]> {
    const { owned, logger } = this.services;
    const reclaimed = await reclaimRooms(fenced, this.services);
    const epochs = new Map(reclaimed.map(({ id, epoch }) => [id, epoch]));
    for (const room of fenced.flatMap((id) => owned.get(id) ?? [])) {
      room.epoch = epochs.get(room.id) ?? room.epoch;
      if (!epochs.has(room.id))
        logger.warn(
          `${labelOf(room.name)} is on another node now. What it did here since its last commit is dropped.`,
        );
    }
    if (reclaimed.length > 0)
      logger.error(
        `The store has lost data. This node writes ${count(reclaimed.length, "room")} back from memory, whole but for the replay so far.`,
      );
    return reclaimed;
  }

  #committed(write: RoomWrite, tick: number): void {
    const { owned, outbox, store, limits } = this.services;
    const room = owned.get(write.id);
    if (room) {
      room.tick = Math.max(room.tick, tick);
      room.isWritten = true;
    }
    if (write.parting) this.services.partings.add(room?.name, write);
    if (!write.reports) return;
    const markSaves = markingSaves(write, store, limits);
    const onDelivered = (report: StoredReport): void => {
      markSaves(report);
      expireReceipt(report, store);
    };
    for (const report of write.reports) outbox.carry(report, onDelivered);
  }

  async #yieldToRestores(): Promise<void> {
    const locks = await readLocks(this.services.node.store);
    for (const [name, rooms] of this.games)
      rooms.lock(locks.flatMap(({ game, key }) => (game === name ? key : [])));
  }

  #attend({ due, reports }: SweepResult): void {
    const { node, deploys, outbox, limits, clock } = this.services;
    for (const report of reports) outbox.carry(report, () => expireReceipt(report, node.store));
    if (!node.holdsLease(clock.now())) return;
    // The node logs a store that fails, and the next sweep tries again.
    this.#stranded.check(node.nodes).catch(() => {});
    this.#yieldToRestores().catch(() => {});
    for (const game of this.games.values()) game.review();
    for (const { game, key } of due.slice(0, Math.max(0, limits.rooms - this.rooms().length))) {
      const eligible = this.isCluster ? eligibleNodes(node.nodes, game, deploys) : [];
      if (eligible.length === 0 || eligible.some(({ id }) => id === node.id)) this.games.get(game)?.wake(key);
    }
  }
}
