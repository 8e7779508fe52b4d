import { createGuard } from "../../adapters/node/tick-guard.ts";
import { deriveSeed } from "../../adapters/simulated/seed.ts";
import { VirtualClock } from "../../adapters/simulated/virtual-clock.ts";
import { createMemoryStore } from "../../adapters/stores/memory/memory-store.ts";
import { TickworkError } from "../../core/errors.ts";
import { KeyedRandom } from "../../core/math/keyed-random.ts";
import type { Link, LinkListener } from "../../core/protocol/link.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import { type Guard, isStoppage } from "../../host/authority.ts";
import { NetworkAcceptor } from "../../runtime/admission/network-acceptor.ts";
import { Debugger } from "../../runtime/debugger.ts";
import type { RoomHooks, User } from "../../runtime/hooks.ts";
import { LocalRunner } from "../../runtime/runner/local-runner.ts";
import type { RoomDebugger } from "../../runtime/runner/room-debugger.ts";
import { Runtime, type RuntimeOptions } from "../../runtime/runtime.ts";
import type { ServerHandle } from "../../runtime/server-handle.ts";
import type { MatchOptions } from "./match.ts";
import { HISTORY_TICKS } from "./state-history.ts";

/** One watchdog covers this much real time's worth of ticks, as one for each would cost more than the tick. */
const SLICE_MS = 50;
/** Far above a server's limit, since clients and the test's own listeners run under the same watchdog. */
const DEFAULT_STUCK_MS = 2000;
/** Each commit ends a slice, and nothing here can crash. What somebody waits for is committed at once. */
const COMMIT_MS = 1000;
/** Fixed, so that a seed gives the same bytes on any day. */
const START_DATE_MS = Date.UTC(2030, 0, 1);
/** A skip starts with this much ordinary time, in which a stalled link is found out. */
const SKIP_START_MS = 10_000;
/** It ends with this much, in which clients catch up. */
const SKIP_END_MS = 1000;
/** For this long after a hello, any timer may wake a promise: a page that is moved polls for its arrival. */
const JOINING_MS = 250;
const SILENT = { info() {}, warn() {}, error() {} };

/** Stands in for real time, so that a seed can decide which ticks overrun and how long blame takes. */
export interface Meter {
  readonly guard: Guard;
  /** Called as each turn starts. The result says whether blame may take another step in it. */
  startTurn(): () => boolean;
}

/** A runtime with one room, on a virtual clock and a store in memory. */
export class MatchServer {
  readonly clock = new VirtualClock(START_DATE_MS);
  readonly game: string;
  readonly key: string;
  readonly room: RoomDebugger;
  readonly #runtime: Runtime;
  readonly #debugger: Debugger;
  readonly #stuckMs: number;
  readonly #watchdog: Guard;
  #isInSlice = false;
  /** Whether a promise is under way, which cannot go on until the slice ends. */
  #mustYield = true;
  #joiningUntilMs = 0;

  constructor(loaded: LoadedGame, options: MatchOptions, hooks: RoomHooks, meter?: Meter) {
    const { seed = 1, graceMs, limits, opening: { key = "main", ...creation } = {} } = options;
    const { clock } = this;
    const { games = {}, requests, profile } = options;
    const game = Object.keys(games).find((name) => games[name].bundle === loaded.bundle) ?? "match";
    this.game = game;
    this.key = key;
    this.#stuckMs = options.stuckMs ?? DEFAULT_STUCK_MS;
    this.#watchdog = watchdogFor(this.#stuckMs);
    const guard: Guard = (run, workload) =>
      !this.#isInSlice ? this.#watchdog(run, workload) : meter ? meter.guard(run, workload) : run();
    // Each call of the store asks the time.
    const store = createMemoryStore({
      now: () => {
        this.#mustYield = true;
        return clock.now();
      },
    });
    const draws = new KeyedRandom(deriveSeed(seed, "ids"));
    const random = (count: number): Uint8Array =>
      Uint8Array.from({ length: count }, () => draws.next() * 256);
    const config: RuntimeOptions = {
      games: { ...games, [game]: loaded },
      requests,
      profile,
      graceMs,
      // Its players have no address to share.
      limits: { overrunsPerAddressPerMinute: Number.MAX_SAFE_INTEGER, ...limits },
      hooks,
      clientsFollowCode: true,
      commitMs: COMMIT_MS,
      createRunner: (setup, owner) => new LocalRunner({ ...setup, historyTicks: HISTORY_TICKS }, owner),
    };
    const loadBundle = (): Promise<LoadedGame> => Promise.reject(new Error("A match never leaves memory."));
    this.#runtime = new Runtime(
      config,
      { clock, random, store, guard, logger: SILENT, loadBundle },
      NetworkAcceptor,
    );
    this.#debugger = new Debugger(this.#runtime);
    const { scheduler } = this.#debugger;
    if (meter) scheduler.startRound = () => meter.startTurn();
    if (meter) scheduler.leastRestMs = 1000 / loaded.game.settings.tickRate;
    this.room = this.#debugger.create(
      { game, key },
      { ...creation, isListed: true },
      deriveSeed(seed, "room"),
    );
    void this.#runtime.services.node.sync(true);
  }

  get handle(): ServerHandle {
    return this.#runtime.services.server;
  }

  accept(link: Link, user: User): LinkListener {
    const listener = this.#runtime.acceptor.accept(link, { address: user.id, path: "", headers: {}, user });
    let isHello = true;
    return {
      receive: (packet, nowMs) => {
        this.#mustYield ||= isHello;
        if (isHello) this.#joiningUntilMs = this.clock.now() + JOINING_MS;
        isHello = false;
        listener.receive(packet, nowMs);
      },
      closed: (nowMs) => listener.closed(nowMs),
    };
  }

  reload(loaded: LoadedGame): void {
    this.#debugger.prepareReload(this.game, loaded)();
  }

  /** Lets time pass until `untilMs`, or until `isDone`. */
  async runUntil(untilMs: number, isDone?: () => boolean): Promise<void> {
    const { node } = this.#runtime.services;
    const mustYield = (): boolean => this.#mustYield || node.isSyncing || this.room.awaitsCommit;
    for (let hasArrived = false; ; ) {
      if (this.room.awaitsCommit) void node.sync();
      if (mustYield()) await settle();
      this.#mustYield = false;
      if (hasArrived || isDone?.()) return;
      const endMs = performance.now() + SLICE_MS;
      const startMs = this.clock.now();
      let isCut = false;
      let timers = 0;
      const cuts = (): boolean => {
        const nowMs = this.clock.now();
        this.#mustYield ||= nowMs < this.#joiningUntilMs && nowMs > startMs;
        isCut = mustYield() || Boolean(isDone?.()) || (++timers % 8 === 0 && performance.now() > endMs);
        return isCut;
      };
      hasArrived = this.#slice(() => this.clock.runUntil(untilMs, cuts)) && !isCut && !mustYield();
    }
  }

  /** Lets time pass. Where nothing is due only the wall clock is moved, so that no link or lease times out. */
  async skip(ms: number): Promise<void> {
    const { clock, room } = this;
    const endMs = clock.date() + ms;
    for (let runMs = SKIP_START_MS; endMs - clock.date() >= 1; runMs = 3000 / room.settings.tickRate) {
      await this.runUntil(clock.now() + Math.min(runMs, endMs - clock.date()));
      const jumpMs = room.measureJump(endMs - clock.date() - SKIP_END_MS);
      clock.dateOffsetMs += jumpMs;
      if (jumpMs > 0) room.jump(jumpMs);
    }
  }

  close(): void {
    for (const room of this.#runtime.rooms()) room.command({ kind: "drop" });
    this.room.simulation.dispose();
  }

  /** Says whether it ran to its end. */
  #slice(run: () => void): boolean {
    this.#isInSlice = true;
    try {
      this.#watchdog(run);
      return true;
    } catch (thrown) {
      if (!isStoppage(thrown)) throw thrown;
      if (this.#debugger.scheduler.recover(thrown)) return false;
      const advice = "Look for an endless loop there or in the game's `listing`, or raise stuckMs.";
      throw new TickworkError("stuck", `A client or a listener ran for over ${this.#stuckMs} ms. ${advice}`);
    } finally {
      this.#isInSlice = false;
    }
  }
}

/** Resolves once every promise that can go on has. A test's fake timers leave it alone. */
async function settle(): Promise<void> {
  // Node empties the queue of promises before it calls what one of them has asked for.
  await undefined;
  await new Promise((resolve) => process.nextTick(resolve));
}

function watchdogFor(stuckMs: number): Guard {
  if (stuckMs === Infinity) return (run) => run();
  if (stuckMs >= 2 * SLICE_MS) return createGuard(stuckMs / 4, (stuckMs * 3) / 4);
  throw new TickworkError("bad-config", `stuckMs is ${2 * SLICE_MS} or more; it got ${stuckMs}.`);
}
