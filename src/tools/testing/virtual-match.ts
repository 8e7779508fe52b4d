import { createGuard } from "../../adapters/node/tick-guard.ts";
import { Device } from "../../adapters/simulated/device.ts";
import { type NetworkConditions, Route } from "../../adapters/simulated/route.ts";
import { deriveSeed } from "../../adapters/simulated/seed.ts";
import { VirtualClock } from "../../adapters/simulated/virtual-clock.ts";
import type { Client } from "../../client/client.ts";
import { admitted, GameClient } from "../../client/game-client.ts";
import { followRoom } from "../../client/timeline/follow-room.ts";
import { followWorld } from "../../client/timeline/follow-world.ts";
import { overridesOf, runGameAhead } from "../../client/timeline/run-ahead.ts";
import type { OpenTimeline } from "../../client/timeline/timeline.ts";
import { TickworkError } from "../../core/errors.ts";
import { KeyedRandom } from "../../core/math/keyed-random.ts";
import { type Limits, resolveLimits } from "../../core/protocol/limits.ts";
import type { Link, LinkListener } from "../../core/protocol/link.ts";
import type { Setup } from "../../core/protocol/server-packet.ts";
import { DEFAULT_OPENING, type Game } from "../../core/simulation/game.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import { type Guard, isStoppage, type Workload } from "../../host/authority.ts";
import { DEFAULT_GRACE_MS, Host } from "../../host/host.ts";
import type { Fault } from "../../host/observer.ts";
import type { ClientIdentity } from "../../host/roster.ts";
import { Handshake } from "../../runtime/admission/handshake.ts";
import { peerIdOf } from "../../runtime/admission/peer-id.ts";
import { observeWithHooks } from "../../runtime/hook-observer.ts";
import { type JoinOptions, type Match, type MatchOptions, TickFault } from "./match.ts";
import { HISTORY_TICKS, StateHistory } from "./state-history.ts";

/** One guard covers this much real time's worth of ticks, as a guard for each would cost more than the tick. */
const SLICE_MS = 50;
/** Far above a server's limit, since clients and the test's own listeners run under the same guard. */
const DEFAULT_STUCK_MS = 2000;
const JOIN_TIMEOUT_MS = 60_000;

interface Player {
  readonly device: Device;
  readonly secret: string;
  readonly client: Pick<GameClient<unknown, never>, "eventsThrough" | "retry">;
}

/** Starts a match of a loaded game. The same seed and script give the same bytes. */
export function createMatch<State, Cmd, View, Action = unknown>(
  game: LoadedGame<State, Cmd, View, Action>,
  options: MatchOptions = {},
): Match<State, Cmd, View, Action> {
  return new VirtualMatch<State, Cmd, View, Action>(game, options);
}

/** Stands in for real time, so that a seed can decide which ticks overrun and how long blame takes. */
export interface Meter {
  readonly guard: Guard;
  /** Called as each turn starts. The result says whether blame may take another step in it. */
  startTurn(): () => boolean;
}

export class VirtualMatch<State, Cmd, View, Action> implements Match<State, Cmd, View, Action> {
  readonly faults: TickFault[] = [];
  readonly reports: unknown[] = [];
  end: { readonly result: unknown } | undefined;
  readonly #options: MatchOptions;
  readonly #limits: Limits;
  readonly #clock = new VirtualClock();
  readonly #stuckMs: number;
  readonly #guard: Guard;
  readonly #meter: Meter | undefined;
  readonly #host: Host;
  readonly #history: StateHistory;
  readonly #players = new Map<Client<unknown, never>, Player>();
  /** By secret. */
  readonly #guests = new Map<string, ClientIdentity>();
  readonly #codes = new Map<string, LoadedGame>();
  readonly #thrownOutside: unknown[] = [];
  #loaded: LoadedGame;
  #nextTickAtMs = 0;
  #isTicking = false;
  #isClosed = false;

  constructor(loaded: LoadedGame, options: MatchOptions, meter?: Meter) {
    this.#meter = meter;
    this.#options = options;
    this.#limits = resolveLimits(options.limits);
    this.#loaded = loaded;
    this.#stuckMs = options.stuckMs ?? DEFAULT_STUCK_MS;
    this.#guard = guardFor(this.#stuckMs);
    const report = (thrown: unknown): void => void this.#thrownOutside.push(thrown);
    const hostOptions = {
      game: this.#open(loaded),
      code: loaded.bundle.hash,
      start: {
        seed: deriveSeed(options.seed ?? 1, "room"),
        opening: { ...DEFAULT_OPENING, ...options.opening },
      },
      historyTicks: HISTORY_TICKS,
      limits: this.#limits,
      graceMs: options.graceMs ?? DEFAULT_GRACE_MS,
      guard: <Result>(run: () => Result, workload?: Workload): Result =>
        this.#isTicking ? this.#metered(run, workload) : this.#guard(run, workload),
      observer: {
        fault: (fault: Fault) => this.#record(fault),
        stopped: (thrown: Error) => this.#record({ tick: this.tick, thrown }),
        desync: () => {},
        ...observeWithHooks(options.hooks ?? {}, {
          key: "main",
          host: () => this.#host,
          send: (event) => this.#host.sendServerEvent(event),
          report,
        }),
      },
    };
    this.#host = new Host(hostOptions, 0);
    this.#history = new StateHistory(this.#host);
    this.#nextTickAtMs = this.#tickMs;
  }

  get tick(): number {
    return this.#host.tick;
  }

  get state(): State {
    return this.#host.simulation.state as State;
  }

  get #tickMs(): number {
    return 1000 / this.#host.settings.tickRate;
  }

  async join({
    as: earlier,
    id,
    data,
    spectate,
    network,
    clockRate = 1,
  }: JoinOptions = {}): Promise<Client<View, Cmd, Action>> {
    const number = this.#players.size;
    const draws = new KeyedRandom(deriveSeed(this.#options.seed ?? 1, `player ${number}`));
    const random = (): number => draws.next();
    const conditions = checkNetwork(network ?? this.#options.network ?? {});
    const device = new Device({
      clock: this.#clock,
      route: new Route(this.#clock, conditions, random, (link) => this.#accept(link), this.#limits),
      clockRate,
      random,
      load: (setup) => this.#load(setup),
      report: (thrown) => void this.#thrownOutside.push(thrown),
    });
    const before = earlier && this.#playerOf(earlier);
    const secret = before?.secret ?? `simulated player ${number} of ${this.#options.seed ?? 1}`;
    const known = this.#guests.get(secret);
    this.#guests.set(secret, {
      id: id ?? known?.id ?? peerIdOf(secret),
      data: data ?? known?.data,
      location: { room: "main" },
    });
    const eventsThrough = before?.client.eventsThrough ?? -1;
    const client = new GameClient<View, Cmd>(device, {
      room: "main",
      secret,
      spectate,
      instance: `${number}`,
      eventsThrough,
    });
    // Time passes only in `run`, so a test that waited for the server's answer would never go on.
    const { leave } = client;
    Object.assign(client, { leave: async () => void leave() });
    this.#players.set(client, { device, secret, client });
    const admission = admitted<Client<View, Cmd, Action>>(client);
    const isAnswered = (): boolean => client.status !== "connecting";
    this.#pass(Math.ceil(JOIN_TIMEOUT_MS / this.#tickMs), isAnswered);
    if (!isAnswered()) client.leave();
    return admission.catch((refusal: TickworkError) => {
      throw this.#explained(refusal, this.#guests.get(secret)?.id);
    });
  }

  async run(ticks = 1): Promise<void> {
    if (!(Number.isInteger(ticks) && ticks >= 0)) {
      throw new TickworkError("bad-ticks", `match.run takes a whole number of ticks; it got ${ticks}.`);
    }
    this.#pass(ticks);
    // A hook's failure comes through a promise.
    await undefined;
    if (this.#thrownOutside.length > 0) throw this.#thrownOutside.splice(0)[0];
  }

  stateAt(tick: number): State {
    return this.#history.stateAt(tick) as State;
  }

  hashAt(tick: number): number {
    return this.#history.at(tick).hash();
  }

  received(client: Client<unknown, never>): Uint8Array[] {
    return [...this.#playerOf(client).device.route.received];
  }

  drop(client: Client<unknown, never>): void {
    this.#playerOf(client).device.route.drop();
  }

  stall(client: Client<unknown, never>): void {
    this.#playerOf(client).device.route.stall();
  }

  hide(client: Client<unknown, never>, timerIntervalMs = 60_000): void {
    this.#playerOf(client).device.hide(timerIntervalMs);
  }

  restore(client: Client<unknown, never>, network?: NetworkConditions): void {
    const player = this.#playerOf(client);
    if (network) player.device.route.conditions = checkNetwork(network);
    player.device.route.restore();
    player.device.show();
    player.client.retry();
  }

  reload(loaded: LoadedGame): void {
    this.#host.prepareReload(this.#open(loaded), loaded.bundle.hash)(this.#clock.now());
    this.#loaded = loaded;
  }

  close(): void {
    for (const client of this.#players.keys()) client.leave();
    this.#isClosed = true;
    this.#history.dispose();
    this.#host.dispose();
  }

  #open(loaded: LoadedGame): Game {
    const { sync, predict } = this.#options;
    this.#codes.set(loaded.bundle.hash, loaded);
    return loaded.open({ sync, predict, limits: this.#limits });
  }

  #load(setup: Setup): OpenTimeline {
    const loaded = this.#codes.get(setup.code ?? "");
    // Each client has a realm of its own, as each browser would.
    if (loaded) return runGameAhead(loaded.open(overridesOf(setup)), setup);
    return setup.settings.kind === "room" ? followRoom : followWorld;
  }

  #accept(link: Link): LinkListener {
    return new Handshake(link, this.#clock, this.#limits.handshakeMs, (hello, handshake) =>
      handshake.enter((nowMs) =>
        this.#host.admit(link, this.#guests.get(hello.secret) as ClientIdentity, hello, nowMs),
      ),
    );
  }

  #playerOf(client: Client<unknown, never>): Player {
    const player = this.#players.get(client);
    if (!player)
      throw new TickworkError("unknown-client", "That client did not come from this match's join().");
    return player;
  }

  /** These refusals send a player to the server's log, and a match has none. */
  #explained(refusal: TickworkError, id: string | undefined): TickworkError {
    if (refusal.code !== "join-failed" && refusal.code !== "room-stopped") return refusal;
    const fault =
      this.faults.findLast(({ sender, code }) =>
        refusal.code === "join-failed" ? sender === id : sender === undefined && code !== "room-stopped",
      ) ?? this.faults.at(-1);
    if (!fault) return refusal;
    const message = `The join was refused, as the game's code failed: ${fault.message}`;
    return new TickworkError(refusal.code, message, { cause: fault });
  }

  #record({ tick, thrown, sender }: Fault): void {
    this.faults.push(new TickFault(this.#loaded.describe(thrown), thrown, tick, sender));
  }

  /** Each tick's time ends with whatever a perfect network delivers at that very instant. */
  #pass(ticks: number, isDone?: () => boolean): void {
    if (this.#isClosed) throw new TickworkError("match-closed", "This match is closed.");
    let left = ticks;
    const passSlice = (): void => {
      for (
        const endMs = performance.now() + SLICE_MS;
        left > 0 && !isDone?.() && performance.now() < endMs;
      ) {
        const atMs = this.#nextTickAtMs;
        this.#clock.runUntil(atMs, isDone);
        if (isDone?.()) return;
        left--;
        this.#nextTickAtMs += this.#tickMs;
        this.#runTick(atMs);
        this.#clock.runUntil(atMs, isDone);
      }
    };
    while (left > 0 && !isDone?.()) {
      try {
        this.#guard(passSlice);
      } catch (thrown) {
        if (!isStoppage(thrown)) throw thrown;
        if (!this.#isTicking)
          throw new TickworkError(
            "stuck",
            `A client or a listener ran for over ${this.#stuckMs} ms. Look for an endless loop, or raise stuckMs.`,
          );
        this.#isTicking = false;
        this.#host.abort(thrown, this.#clock.now());
      }
    }
  }

  #metered<Result>(run: () => Result, workload?: Workload): Result {
    return this.#meter ? this.#meter.guard(run, workload) : run();
  }

  #runTick(nowMs: number): void {
    if (!this.#host.isActive) return;
    this.#isTicking = true;
    this.#host.prepare(nowMs);
    const hasTime = this.#meter?.startTurn();
    try {
      this.#metered(() => this.#host.simulate());
    } catch (thrown) {
      if (!isStoppage(thrown)) throw thrown;
      this.#host.abort(thrown, nowMs);
    }
    this.#host.publish(nowMs, hasTime);
    this.#isTicking = false;
    // With no store, each tick is as durable as it will ever be.
    const { outputs, confirm } = this.#host.cut();
    confirm?.();
    for (const { kind, data } of outputs) {
      if (kind === "report") this.reports.push(data);
      else this.end = { result: data };
    }
    if (this.end) this.#host.disconnect(nowMs);
  }
}

function guardFor(stuckMs: number): Guard {
  if (stuckMs === Infinity) return (run) => run();
  if (stuckMs >= 2 * SLICE_MS) return createGuard(stuckMs / 4, (stuckMs * 3) / 4);
  throw new TickworkError("bad-config", `stuckMs is ${2 * SLICE_MS} or more; it got ${stuckMs}.`);
}

function checkNetwork(network: NetworkConditions): NetworkConditions {
  const { latencyMs = 0, jitterMs = 0, loss = 0, duplication = 0, reordering = 0 } = network;
  const areShares = [loss, duplication, reordering].every((share) => share >= 0 && share < 1);
  if (latencyMs >= 0 && jitterMs >= 0 && areShares) return network;
  throw new TickworkError(
    "bad-network",
    "latencyMs and jitterMs are 0 or more, and loss, duplication and reordering are from 0 to below 1.",
  );
}
