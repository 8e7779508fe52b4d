import { askFollowRule, type FollowRule } from "../../core/simulation/follow-rule.ts";
import {
  type Emitted,
  type Entry,
  type Frame,
  hasJoinData,
  type JoinParts,
  SERVER_ID,
} from "../../core/simulation/frame.ts";
import type { GameSettings, Seed } from "../../core/simulation/game.ts";
import { listingJson } from "../../core/simulation/listing.ts";
import { requestNumber, TRANSFER } from "../../core/simulation/request.ts";
import type {
  RewindListener,
  Simulation,
  StateFeed,
  StateSource,
  Vet,
} from "../../core/simulation/simulation.ts";
import { History } from "../history/history.ts";
import type { FeedOpener } from "./feed/feed-plan.ts";
import type { Delivery } from "./inputs/input-provider.ts";
import type { InputFields } from "./inputs/input-registry.ts";
import type { Memory } from "./memory/memory.ts";
import { SERVER_SLOT } from "./schema/config.ts";
import { PLAYER_JOINED, PLAYER_LEFT, ROOM_CLOSING, TRANSFER_FAILED } from "./schema/schema.ts";
import type { HistoryPlan, Rows } from "./state/component-history.ts";
import { describeDifference } from "./state/difference.ts";
import { refuseNaN } from "./state/nans.ts";
import type { WorldPhysics } from "./state/physics-port.ts";
import { PlayerSlots } from "./state/player-slots.ts";
import { Recovery } from "./state/recovery.ts";
import { type SavedWorld, writeSave } from "./state/save-format.ts";
import { memoryOf, type WorldSource } from "./state/world-source.ts";
import { WorldState } from "./state/world-state.ts";
import type { Blueprint } from "./systems/blueprint.ts";
import { SeenWorld } from "./systems/seen-world.ts";
import { plainOf } from "./systems/signal.ts";
import type { IECSSystem } from "./systems/system.ts";
import { readTimerName } from "./systems/timer-name.ts";
import { World } from "./systems/world.ts";

/** A failed tick replays up to this many. On a server it must still finish within the limit for one. */
const CHECKPOINT_TICKS = { served: 30, alone: 240 };
const LEAVE_REASONS = { left: 0, timeout: 1, moved: 2 };

/** How a world is served. A runner's is not. */
export interface ServeOptions extends GameSettings {
  readonly openFeed: FeedOpener;
  readonly listing?: (core: unknown) => unknown;
  readonly mayFollow?: FollowRule<unknown, number>;
}

/** What one tick is given. A runner has no peers, and gives inputs by slot. */
type Inputs = Frame | readonly Delivery[];

/** What `PlayerJoined` takes its fields from. */
function factsOf({ data, profile, transfer }: JoinParts): Record<string, unknown> {
  return { ...Object(data), ...Object(profile), ...Object(transfer) };
}

function stampOf({ behind }: { readonly behind?: number }): Delivery["more"] {
  return behind === undefined ? undefined : { behind };
}

/** A world that runs tick by tick, and undoes a tick that fails. */
export class WorldSimulation<Core> implements Simulation<Core>, WorldSource<Core> {
  readonly state: Core;
  readonly memory: Memory;
  /** Every system is handed the tick, so none is known not to have read it. */
  readonly isAtRest = false;
  readonly world: World<Core>;
  readonly listing: Simulation["listing"];
  readonly openFollowRule: Simulation["openFollowRule"];
  readonly #blueprint: Blueprint;
  readonly #openFeed: FeedOpener | undefined;
  readonly #seedText: string;
  /** Whether this state is to be compared with replicas of it. */
  readonly #isReplicated: boolean;
  readonly #slots: PlayerSlots;
  readonly #recovery: Recovery<Inputs>;
  /** Still set after a tick that a watchdog cut off, since that runs no `catch` or `finally`. */
  #isMidTick = false;
  /** The first tick that has not succeeded. */
  #tick = 0;
  #copy: WorldState | undefined;

  /** Starts from `saved`, if given, or else from whatever the systems' constructors set up. */
  constructor(blueprint: Blueprint, seed: Seed, served?: ServeOptions, saved?: SavedWorld) {
    const { sync, predict = false, openFeed, listing, mayFollow } = served ?? {};
    this.#openFeed = openFeed;
    this.#blueprint = blueprint;
    this.#seedText = seed.join();
    this.#isReplicated = sync === "state";
    this.world = new World(blueprint, seed, sync === "state" && predict);
    this.world.runsEverywhere = sync === "rollback";
    this.state = this.world.state.core;
    this.memory = this.world.state.memory;
    this.listing = listing && (() => listingJson(listing(this.#copyOfCore()), plainOf));
    if (mayFollow) {
      this.openFollowRule = () => {
        const core = this.#copyOfCore();
        return (spectator, id) => askFollowRule(mayFollow, core, spectator, this.slotOf(id) as number);
      };
    }
    this.#slots = new PlayerSlots(this.memory);
    this.world.surroundings.slotOf = (id) => this.#slots.slotOf(id);
    if (blueprint.history) {
      const { tickRate } = blueprint.config;
      this.world.state.history = new History(
        served ?? { sync: "rollback", tickRate, sendRate: tickRate },
        saved?.moments,
      );
    }
    const ticks = served ? CHECKPOINT_TICKS.served : CHECKPOINT_TICKS.alone;
    this.#recovery = new Recovery(this.world.state, blueprint.spare, ticks, (inputs, stepsAgo) =>
      this.#run("tick" in inputs ? inputs.tick : this.#tick - stepsAgo, inputs),
    );
    if (saved !== undefined) this.world.state.copyFrom(saved.memory, saved.physics);
  }

  /** The state has been changed by something other than a step. */
  invalidate(): void {
    this.#recovery.invalidate();
  }

  get readsOnline(): boolean {
    return this.world.surroundings.readsOnline;
  }

  step(frame: Frame, isUnproven = false, vet?: Vet): readonly Emitted[] {
    return frame.skipped ? [] : this.advance(frame.tick, frame, undefined, isUnproven, vet);
  }

  advance(
    tick: number,
    inputs: Inputs,
    afterEach?: (system: IECSSystem) => void,
    isUnproven = false,
    vet?: Vet,
  ): readonly Emitted[] {
    this.#beginTick();
    this.#tick = tick;
    try {
      const emitted = this.#run(tick, inputs, afterEach);
      if (isUnproven) refuseNaN(this.memory);
      if (emitted.length > 0) vet?.(inputs as Frame, emitted);
      this.#recovery.record(inputs);
      this.#tick++;
      this.#isMidTick = false;
      return emitted;
    } finally {
      this.#undoUnfinishedTick();
    }
  }

  rehearse(frame: Frame, vet?: Vet): void {
    if (frame.skipped) return;
    this.#beginTick();
    try {
      const emitted = this.#run(frame.tick, frame);
      refuseNaN(this.memory);
      vet?.(frame, emitted);
    } finally {
      this.#undoUnfinishedTick();
    }
  }

  redactJoins(frame: Frame): Frame {
    const redact = (entry: Entry): Entry => {
      if (!hasJoinData(entry)) return entry;
      const facts = { ...factsOf(entry), slot: undefined, playerId: undefined };
      const { slot, playerId, ...data } = this.#blueprint.registry.fromFacts(PLAYER_JOINED, facts) ?? {};
      return { kind: "join", id: entry.id, data };
    };
    return { ...frame, entries: frame.entries.map(redact) };
  }

  hash(): number {
    this.#undoUnfinishedTick();
    return this.world.state.hash(this.#isReplicated);
  }

  save(): Uint8Array {
    this.#undoUnfinishedTick();
    return writeSave(this.world.state);
  }

  overwrite(source: StateSource<Core>): void {
    this.world.state.copyFrom(
      memoryOf(source, this.memory.layout),
      WorldSimulation.#physicsOf(source)?.save(),
    );
    this.#isMidTick = false;
    // A replica has no history, so a prediction keeps its own, of the confirmed states that it has started from.
    if (#slots in source) this.world.state.history = source.world.state.history;
    const isTwin =
      #slots in source && source.#blueprint === this.#blueprint && source.#seedText === this.#seedText;
    if (isTwin) this.#recovery.follow(source.#recovery);
    else this.#recovery.invalidate();
  }

  openFeed(): StateFeed {
    return (this.#openFeed as FeedOpener)(this.world.state);
  }

  watchRewinds(listener: RewindListener): void {
    this.world.surroundings.onRewind = listener;
  }

  recall(tick: number, behind: number): unknown {
    if (this.#blueprint.history) this.#remember(this.#blueprint.history, tick);
    return this.world.surroundings.seenAt?.(behind).toPlain();
  }

  slotOf(id: string): number | undefined {
    return this.#slots.slotOf(id);
  }

  describeDifference(other: StateSource<Core>): string | undefined {
    const shown = describeDifference(this.memory, memoryOf(other, this.memory.layout), this.#isReplicated);
    const physics = WorldSimulation.#physicsOf(other);
    return shown ?? (physics && this.world.state.physics?.describeDifference(physics));
  }

  dispose(): void {
    this.world.state.physics?.dispose();
  }

  /** Steps, and gives the state's hash after each system: where two runs' traces part is the system to blame. */
  traceStep(frame: Frame): { system: string; hash: number }[] {
    const trace: { system: string; hash: number }[] = [];
    if (!frame.skipped)
      this.advance(frame.tick, frame, (system) =>
        trace.push({ system: system.constructor.name, hash: this.world.state.hash() }),
      );
    return trace;
  }

  /** Starts or stops the timing of systems. */
  timeSystems(stopwatch: World<Core>["stopwatch"]): void {
    this.world.stopwatch = stopwatch;
  }

  /** What systems hold in fields of their own, other than what was injected, by `System.field`. */
  systemFields(): Map<string, unknown> {
    const { systems, injected } = this.world;
    return new Map(
      systems.flatMap((system) =>
        Object.entries(system)
          .filter(([, value]) => !injected.includes(value))
          .map(([field, value]): [string, unknown] => [`${system.constructor.name}.${field}`, value]),
      ),
    );
  }

  /** A replica has none. */
  static #physicsOf(source: object): WorldPhysics | undefined {
    return #slots in source ? source.world.state.physics : undefined;
  }

  /** A typed array cannot be frozen, so code that may only read is given a copy. */
  #copyOfCore(): unknown {
    this.#undoUnfinishedTick();
    this.#copy ??= new WorldState(this.memory.layout, this.#blueprint.classes);
    this.#copy.copyFrom(this.memory);
    return this.#copy.core;
  }

  #beginTick(): void {
    this.#undoUnfinishedTick();
    this.#recovery.prepare();
    this.#isMidTick = true;
  }

  #undoUnfinishedTick(): void {
    if (!this.#isMidTick && !this.world.state.physics?.isLost) return;
    this.#recovery.undo();
    this.#isMidTick = false;
  }

  #run(tick: number, inputs: Inputs, afterEach?: (system: IECSSystem) => void): readonly Emitted[] {
    if (this.#blueprint.history) this.#remember(this.#blueprint.history, tick);
    this.world.inputs.begin(tick);
    this.world.surroundings.frame = "tick" in inputs ? inputs : undefined;
    if ("tick" in inputs) this.#enterAll(inputs.entries);
    else for (let at = 0; at < inputs.length; at++) this.world.inputs.deliver(inputs[at]);
    return this.world.run(tick, afterEach);
  }

  /** Takes what a tick starts from for the result of the one before. */
  #remember(plan: HistoryPlan, tick: number): void {
    const { state, surroundings } = this.world;
    const history = plan.record(state.history as History<Rows>, tick - 1, this.memory);
    state.history = history;
    surroundings.seenAt = (behind) => new SeenWorld(plan, history.spanAt(tick, behind), this.memory);
  }

  #enterAll(entries: readonly Entry[]): void {
    for (let at = 0; at < entries.length; at++) this.#enter(entries[at]);
    // Slots are freed last, since a leaver's final events follow its leave in the frame.
    for (let at = 0; at < entries.length; at++) {
      const slot = entries[at].kind === "leave" ? this.#slots.slotOf(entries[at].id) : undefined;
      if (slot !== undefined) this.#slots.leave(slot);
    }
  }

  #enter(entry: Entry): void {
    if (entry.kind === "join") {
      const slot = this.#slots.join(entry.id);
      this.#announce(PLAYER_JOINED, {
        ...factsOf(entry),
        slot,
        playerId: this.#slots.playerId(entry.id),
      });
      return;
    }
    if (entry.kind === "closing") {
      this.#announce(ROOM_CLOSING, {});
      return;
    }
    if (entry.kind === "timer") {
      this.#announce(...readTimerName(entry.name));
      return;
    }
    if (entry.kind === "reply") {
      const { request, name, data, error } = entry;
      const facts = { ...Object(data), id: requestNumber(request), failed: error !== undefined, error };
      this.#announce(name === TRANSFER ? TRANSFER_FAILED : name, facts);
      return;
    }
    const slot = entry.id === SERVER_ID ? SERVER_SLOT : this.#slots.slotOf(entry.id);
    // A prediction may still hold the input of a player who has left.
    if (slot === undefined) return;
    if (entry.kind === "leave") {
      if (entry.isSilent) return;
      const playerId = this.#slots.playerId(entry.id);
      this.#announce(PLAYER_LEFT, { slot, playerId, reason: LEAVE_REASONS[entry.reason] });
    } else if (entry.kind === "event") {
      const [name, fields] = entry.data as [string, InputFields];
      this.#deliver(name, slot, fields, stampOf(entry));
    } else if (entry.data === null) {
      const { registry } = this.#blueprint;
      for (const { name, lane } of registry.inputs)
        if (lane === "held") this.#deliver(name, slot, registry.round(name, {}), { isStopped: true });
    } else {
      const held = entry.data as Record<string, InputFields>;
      for (const name in held) this.#deliver(name, slot, held[name], stampOf(entry));
    }
  }

  /** Emits a server event if the schema declares it, with whichever of the facts it has fields for. */
  #announce(name: string, facts: Record<string, unknown>): void {
    const fields = this.#blueprint.registry.fromFacts(name, facts);
    if (fields !== undefined) this.#deliver(name, SERVER_SLOT, fields);
  }

  #deliver(name: string, playerSlot: number, fields: InputFields, more?: Delivery["more"]): void {
    this.world.inputs.deliver({ input: this.#blueprint.registry.get(name), playerSlot, fields, more });
  }
}
