import { Device } from "../../adapters/simulated/device.ts";
import { type NetworkConditions, Route } from "../../adapters/simulated/route.ts";
import { deriveSeed } from "../../adapters/simulated/seed.ts";
import type { Client } from "../../client/client.ts";
import { admitted, GameClient } from "../../client/game-client.ts";
import { followRoom } from "../../client/timeline/follow-room.ts";
import { followWorld } from "../../client/timeline/follow-world.ts";
import { overridesOf, runGameAhead } from "../../client/timeline/run-ahead.ts";
import type { OpenTimeline } from "../../client/timeline/timeline.ts";
import { TickworkError } from "../../core/errors.ts";
import { KeyedRandom } from "../../core/math/keyed-random.ts";
import { type Limits, resolveLimits } from "../../core/protocol/limits.ts";
import type { ListedRoom } from "../../core/protocol/search.ts";
import type { Setup } from "../../core/protocol/server-packet.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import type { Fault } from "../../host/observer.ts";
import { roomEnded } from "../../host/refusals.ts";
import { peerIdOf } from "../../runtime/admission/peer-id.ts";
import type { RoomHooks, User } from "../../runtime/hooks.ts";
import { type JoinOptions, type Match, type MatchOptions, TickFault } from "./match.ts";
import { MatchServer, type Meter } from "./match-server.ts";
import { StateHistory } from "./state-history.ts";

/** Keeps a tick that is due at the very end of a run from being rounded out of it. */
const EPSILON_MS = 1e-4;
const JOIN_TIMEOUT_MS = 60_000;

interface Player {
  readonly device: Device;
  readonly secret: string;
  readonly client: Pick<GameClient<unknown, never>, "eventsThrough" | "retry">;
}

/**
 * Starts a match of a loaded game. The same seed and script give the same bytes.
 * @example const match = createMatch(game, { seed: 7, network: { latencyMs: 50, loss: 0.02 } });
 */
export function createMatch<State, Cmd, View, Action = unknown>(
  game: LoadedGame<State, Cmd, View, Action>,
  options: MatchOptions = {},
): Match<State, Cmd, View, Action> {
  return new VirtualMatch<State, Cmd, View, Action>(game, options);
}

export type { Meter };

export class VirtualMatch<State, Cmd, View, Action> implements Match<State, Cmd, View, Action> {
  readonly faults: TickFault[] = [];
  readonly reports: unknown[] = [];
  end: { readonly result: unknown } | undefined;
  readonly #options: MatchOptions;
  readonly #limits: Limits;
  readonly #server: MatchServer;
  readonly #history: StateHistory;
  readonly #players = new Map<Client<unknown, never>, Player>();
  /** By secret. */
  readonly #guests = new Map<string, User>();
  readonly #codes = new Map<string, LoadedGame>();
  readonly #thrownOutside: unknown[] = [];
  /** The end of the last call that lets time pass. Each waits for the one before. */
  #passing: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  constructor(loaded: LoadedGame, options: MatchOptions, meter?: Meter) {
    this.#options = options;
    this.#limits = resolveLimits(options.limits);
    const { onPlayerJoin, onPlayerLeave, onInput } = options.hooks ?? {};
    const hooks: RoomHooks = {
      onPlayerJoin: this.#reporting(onPlayerJoin),
      onPlayerLeave: this.#reporting(onPlayerLeave),
      onInput,
      onReport: ({ data }) => this.reports.push(data),
      onMatchEnd: ({ result, game, key }) =>
        game === this.#server.game && key === this.#server.key && Object.assign(this, { end: { result } }),
    };
    for (const other of Object.values(options.games ?? {})) this.#codes.set(other.bundle.hash, other);
    this.#server = new MatchServer(this.#overridden(loaded), options, hooks, meter);
    this.#server.room.watch((fault) => this.#record(fault));
    this.#history = new StateHistory(this.#server.room);
  }

  get tick(): number {
    return this.#server.room.tick;
  }

  get state(): State {
    return this.#server.room.simulation.state as State;
  }

  get server(): Match["server"] {
    return this.#server.handle;
  }

  get listing(): ListedRoom {
    return this.#server.room.listing as ListedRoom;
  }

  join(options?: JoinOptions): Promise<Client<View, Cmd, Action>> {
    return this.#inTurn(() => this.#join(options));
  }

  async #join({
    as: earlier,
    id,
    data,
    spectate,
    network,
    clockRate = 1,
    classes,
  }: JoinOptions = {}): Promise<Client<View, Cmd, Action>> {
    if (this.end) throw roomEnded();
    const { clock, game, key } = this.#server;
    const number = this.#players.size;
    const draws = new KeyedRandom(deriveSeed(this.#options.seed ?? 1, `player ${number}`));
    const random = (): number => draws.next();
    const conditions = checkNetwork(network ?? this.#options.network ?? {});
    const device = new Device({
      clock,
      route: new Route(
        clock,
        conditions,
        random,
        (link) => this.#server.accept(link, this.#guests.get(secret) as User),
        this.#limits,
      ),
      clockRate,
      random,
      load: (setup) => this.#load(setup, classes),
      report: (thrown) => void this.#thrownOutside.push(thrown),
    });
    const before = earlier && this.#playerOf(earlier);
    const secret: string = before?.secret ?? `simulated player ${number} of ${this.#options.seed ?? 1}`;
    const known = this.#guests.get(secret);
    this.#guests.set(secret, {
      id: id ?? known?.id ?? peerIdOf(secret),
      data: data ?? known?.data,
    });
    const eventsThrough = before?.client.eventsThrough ?? -1;
    const client = new GameClient<View, Cmd>(device, {
      game,
      room: key,
      create: false,
      secret,
      spectate,
      instance: `${number}`,
      eventsThrough,
    });
    // Time passes only in `run`, so a test that waited for the server's answer would never go on.
    const { leave, follow } = client;
    Object.assign(client, {
      leave: async () => void leave(),
      follow: (player?: string | number) => this.#inTurn(() => this.#awaitAnswer(follow(player))),
    });
    this.#players.set(client, { device, secret, client });
    const admission = admitted<Client<View, Cmd, Action>>(client);
    const delayMs = spectate ? (this.#server.room.settings.spectatorDelayMs ?? 0) : 0;
    const isAnswered = (): boolean => client.status !== "connecting";
    // It is answered while time passes, before anyone listens.
    admission.catch(() => {});
    await this.#server.runUntil(clock.now() + JOIN_TIMEOUT_MS + delayMs, isAnswered);
    if (!isAnswered()) client.leave();
    return admission.catch((refusal: TickworkError) => {
      throw this.#explained(refusal, this.#guests.get(secret)?.id);
    });
  }

  /** Lets time pass until the server has answered, or would have. */
  async #awaitAnswer(answer: Promise<boolean>): Promise<boolean> {
    const { clock, room } = this.#server;
    const untilMs = clock.now() + JOIN_TIMEOUT_MS;
    let isAnswered = false;
    const note = (): void => {
      isAnswered = true;
    };
    answer.then(note, note);
    while (!isAnswered && clock.now() < untilMs)
      await this.#server.runUntil(clock.now() + Math.min(50, 1000 / room.settings.tickRate));
    return isAnswered && answer;
  }

  async run(ticks = 1): Promise<void> {
    if (!(Number.isInteger(ticks) && ticks >= 0)) {
      throw new TickworkError("bad-ticks", `match.run takes a whole number of ticks; it got ${ticks}.`);
    }
    await this.#inTurn(() => {
      const { clock, room } = this.#server;
      const tickMs = 1000 / room.settings.tickRate;
      // Each tick's time ends with whatever a perfect network delivers at that very instant.
      return this.#server.runUntil(
        (Math.floor((clock.now() + EPSILON_MS) / tickMs) + ticks) * tickMs + EPSILON_MS,
      );
    });
    // So that a fault in the game's `listing` shows now, and not at the next commit.
    void this.listing;
    if (this.#thrownOutside.length > 0) throw this.#thrownOutside.splice(0)[0];
  }

  send(event: unknown): void {
    if (this.end) throw roomEnded();
    this.#server.room.send(event);
  }

  async skip(ms: number): Promise<void> {
    if (!(Number.isFinite(ms) && ms >= 0))
      throw new TickworkError("bad-ticks", `match.skip takes milliseconds, 0 or more; it got ${ms}.`);
    await this.#inTurn(() => this.#server.skip(ms));
    // To the end of a tick, so that a timer that is due at the very end has fired.
    await this.run(Math.sign(ms));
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
    this.#server.reload(this.#overridden(loaded));
  }

  close(): void {
    for (const client of this.#players.keys()) client.leave();
    this.#isClosed = true;
    this.#history.dispose();
    this.#server.close();
  }

  /** The game with the match's choice of sync in place of its own. */
  #overridden(loaded: LoadedGame): LoadedGame {
    const { sync, predict } = this.#options;
    this.#codes.set(loaded.bundle.hash, loaded);
    const settings = { ...loaded.game.settings, sync: sync ?? loaded.game.settings.sync };
    return {
      ...loaded,
      game: { ...loaded.game, settings },
      open: (overrides) => loaded.open({ ...overrides, sync, predict }),
    };
  }

  /** A hook whose failure fails the test. */
  #reporting<Given extends unknown[]>(hook?: (...given: Given) => void | Promise<void>): typeof hook {
    return (
      hook &&
      ((...given) => (async () => hook(...given))().catch((thrown) => void this.#thrownOutside.push(thrown)))
    );
  }

  #inTurn<Result>(pass: () => Promise<Result>): Promise<Result> {
    const result = this.#passing.then(() => {
      if (this.#isClosed) throw new TickworkError("match-closed", "This match is closed.");
      return pass();
    });
    this.#passing = result.catch(() => {});
    return result;
  }

  #load(setup: Setup, classes: JoinOptions["classes"]): OpenTimeline {
    const loaded = this.#codes.get(setup.code ?? "");
    // Each client has a realm of its own, as each browser would.
    if (loaded) return runGameAhead(loaded.open({ ...overridesOf(setup), isClient: true }), setup);
    return setup.settings.kind === "room" ? (port) => followRoom(port, classes) : followWorld;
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
    this.faults.push(new TickFault(this.#server.room.loaded.describe(thrown), thrown, tick, sender));
  }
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
