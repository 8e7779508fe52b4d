import { TickworkError } from "../../../core/errors.ts";
import { KeyedRandom } from "../../../core/math/keyed-random.ts";
import type { Emitted } from "../../../core/simulation/frame.ts";
import type { Seed } from "../../../core/simulation/game.ts";
import { RequestMaker } from "../../../core/simulation/request.ts";
import { badGame } from "../../../core/simulation/settings.ts";
import { slotAddress } from "../../../core/simulation/slot-address.ts";
import { EntitiesManager } from "../entities/entities-manager.ts";
import { AbstractInputProvider, InputProvider } from "../inputs/input-provider.ts";
import { ECSConfig } from "../schema/config.ts";
import type { SchemaNamed } from "../schema/schema.ts";
import { refuseNaN } from "../state/nans.ts";
import { WorldState } from "../state/world-state.ts";
import type { Blueprint } from "./blueprint.ts";
import { Match } from "./match.ts";
import { PRNG } from "./prng.ts";
import { SIGNAL_OUTLET, type Signal, type SignalClass, signalJson } from "./signal.ts";
import { Surroundings } from "./surroundings.ts";
import { type IECSSystem, type InjectableClass, injectionsOf } from "./system.ts";

const NOTHING: readonly Emitted[] = Object.freeze([]);
const BEFORE_FIRST_TICK = -1;

/** A state and the systems that run on it. Runners and simulations add inputs and recovery from failure. */
export class World<Core> {
  readonly state: WorldState<Core>;
  readonly inputs: InputProvider;
  readonly signals: ReadonlyMap<string, Signal<unknown>>;
  readonly systems: readonly IECSSystem[];
  /** Everything that systems were given. */
  readonly injected: readonly unknown[];
  readonly surroundings = new Surroundings();
  random: KeyedRandom;
  /** Whether every client runs it on every input, so that nothing in it is private. */
  runsEverywhere = false;
  /** Called before the first system, and then after each with its name. */
  stopwatch: ((system?: string) => void) | undefined;
  readonly #ticksPerNaNCheck: number;
  readonly #seed: Seed;
  readonly #blueprint: Blueprint;
  readonly #requests: RequestMaker;
  #emitted: Emitted[] | undefined;
  #running = false;

  /** `isPredicted`: whether clients run it ahead from its components alone. */
  constructor(blueprint: Blueprint, seed: Seed, isPredicted = false) {
    this.state = new WorldState(blueprint.layout, blueprint.classes);
    this.state.physics = blueprint.attachPhysics?.(this.state, isPredicted);
    this.inputs = new InputProvider(blueprint.registry);
    this.#seed = seed;
    this.#blueprint = blueprint;
    this.#requests = new RequestMaker(seed);
    this.random = new KeyedRandom(seed);
    this.random.seek(BEFORE_FIRST_TICK);
    this.#ticksPerNaNCheck = Math.ceil(blueprint.config.tickRate);
    this.signals = new Map(blueprint.signals.map((type) => [type.name, this.#makeSignal(type)]));
    const injections = this.#findInjections(blueprint);
    this.injected = injections.flat();
    const makeSystems = (): IECSSystem[] =>
      blueprint.systems.map((System, at) => {
        const system = new System(...(injections[at] as never[]));
        if (typeof system.update !== "function")
          throw badGame(`The system \`${System.name}\` has no \`update(tick)\`.`);
        return system;
      });
    // Each replica makes the systems at a time of its own, so for them the clock stands at zero.
    this.systems = blueprint.packages?.during(seed, BEFORE_FIRST_TICK, () => 0, makeSystems) ?? makeSystems();
  }

  /** Runs the systems on the inputs that have been delivered. If it throws, the tick is half done. */
  run(tick: number, afterEach?: (system: IECSSystem) => void): readonly Emitted[] {
    const { systems, stopwatch } = this;
    const { physics } = this.state;
    const { packages, config } = this.#blueprint;
    this.random.seek(tick);
    this.#requests.beginTick(tick);
    this.#emitted = undefined;
    this.#running = true;
    packages?.enter(this.#seed, tick, this.surroundings.frame, config.tickRate);
    try {
      physics?.beginTick();
      stopwatch?.();
      for (let at = 0; at < systems.length; at++) {
        systems[at].update(tick);
        stopwatch?.(systems[at].constructor.name);
        afterEach?.(systems[at]);
      }
      physics?.endTick();
    } finally {
      this.#running = false;
      packages?.leave();
    }
    if ((tick + 1) % this.#ticksPerNaNCheck === 0) refuseNaN(this.state.memory);
    return this.#emitted ?? NOTHING;
  }

  /** The arguments of each system's constructor. */
  #findInjections({ systems, signals, config, registry }: Blueprint): unknown[][] {
    const services = new Map<InjectableClass, unknown>([
      [EntitiesManager, this.state.entities],
      [PRNG, new PRNG(this)],
      [ECSConfig, config],
      [AbstractInputProvider, this.inputs],
      [Match, new Match(this.#emit.bind(this, "Match"), this.surroundings, this.#requests, registry)],
      ...(this.state.physics?.services ?? []),
    ]);
    for (const type of signals) services.set(type, this.signals.get(type.name));
    const members = this.state.core as Record<string, unknown>;
    const find = (type: InjectableClass & Partial<SchemaNamed>): unknown =>
      type.schemaName === undefined ? services.get(type) : members[type.schemaName];
    return systems.map((system) => injectionsOf(system, find));
  }

  #makeSignal(SignalType: SignalClass): Signal<unknown> {
    const signal = new SignalType() as Signal<unknown>;
    signal[SIGNAL_OUTLET] = (data, recipient) => {
      const json = signalJson(SignalType.name, data, this.#blueprint.revision);
      const to = recipient && this.#addressOf(recipient.slot, SignalType.name);
      this.#emit(SignalType.name, to === undefined ? { json } : { json, to });
    };
    return signal;
  }

  #addressOf(slot: number, signal: string): string {
    const { maxPlayers } = this.state.memory.layout.shape;
    if (this.runsEverywhere) {
      throw new TickworkError(
        "bad-emit",
        `\`${signal}.emitTo\` cannot keep a signal private under rollback, where every client runs the tick. ` +
          'Set `sync: "state"`, or use `emit`.',
      );
    }
    if (Number.isInteger(slot) && slot >= 0 && slot < maxPlayers) return slotAddress(slot);
    throw new TickworkError(
      "bad-emit",
      `\`${signal}.emitTo(slot, tick, data)\` needs a slot below \`maxPlayers\` (${maxPlayers}) first; it got ${slot}.`,
    );
  }

  #emit(name: string, emitted: Emitted): void {
    if (!this.#running) {
      throw new TickworkError(
        "outside-tick",
        `\`${name}\` was emitted outside a tick. Emit it from a system's \`update\`.`,
      );
    }
    this.#emitted ??= [];
    this.#emitted.push(emitted);
  }
}
