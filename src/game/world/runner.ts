import { ByteReader } from "../../core/codec/byte-reader.ts";
import { ByteWriter } from "../../core/codec/byte-writer.ts";
import { TickworkError } from "../../core/errors.ts";
import { KeyedRandom } from "../../core/math/keyed-random.ts";
import type { Emitted } from "../../core/simulation/frame.ts";
import { suggestName } from "../../core/simulation/nearest-name.ts";
import { badGame, refuseUnknownMembers } from "../../core/simulation/settings.ts";
import type { EntitiesManager } from "./entities/entities-manager.ts";
import type { Values } from "./entities/structs.ts";
import type { Delivery } from "./inputs/input-provider.ts";
import { badInput, type InputClass } from "./inputs/input-registry.ts";
import { type ECSConfig, SERVER_SLOT } from "./schema/config.ts";
import { migrate } from "./state/migration.ts";
import { refuseNaN } from "./state/nans.ts";
import type { PhysicsEngine } from "./state/physics-port.ts";
import { readSave, writeSave } from "./state/save-format.ts";
import type { WorldCore } from "./state/world-state.ts";
import { type Blueprint, type GeneratedWorld, readBlueprint, type WorldParts } from "./systems/blueprint.ts";
import type { SignalClass } from "./systems/signal.ts";
import { WorldSimulation } from "./world-simulation.ts";

const SEED_BYTES = 16;
const NO_DELIVERIES: readonly Delivery[] = [];

/** What a runner is made from. */
export interface RunnerOptions extends WorldParts {
  /** A number, or 16 bytes. Default 0. */
  readonly seed?: number | ArrayLike<number>;
  /** For a schema with a `simulationType`: what `startPhysics2d` or `startPhysics3d` gave. */
  readonly engine?: PhysicsEngine;
}

/** One input for `step`. */
export interface RunnerRPC<Data = unknown> {
  /** The generated class, or its name. */
  readonly input: InputClass<Data> | string;
  readonly data?: unknown extends Data ? object : Values<NoInfer<Data>>;
  /** Default 0, or 255 for a server event. */
  readonly playerSlot?: number;
}

/** A world by itself, for single-player games, tests and benchmarks. Codegen writes a typed subclass. */
export abstract class ECSRunner<Core = WorldCore> {
  readonly config: ECSConfig;
  readonly #blueprint: Blueprint;
  readonly #simulation: WorldSimulation<Core>;
  #seed: Uint8Array;
  #tick = 0;
  #versionAfterStep = 0;

  constructor(options: RunnerOptions = {}) {
    const known = ["systems", "signals", "config", "physics", "history", "seed", "engine"];
    refuseUnknownMembers({ ...options }, known, "runner's options");
    this.#blueprint = readBlueprint(new.target as unknown as GeneratedWorld, options, options.engine);
    this.config = this.#blueprint.config;
    this.#seed = readSeed(options.seed ?? 0);
    this.#simulation = new WorldSimulation(this.#blueprint, this.#seed);
  }

  /** The components, singletons, player resources and filters, by name. They may be changed between steps. */
  get Core(): Core {
    // No replay would repeat what the caller now writes.
    this.#simulation.invalidate();
    return this.#simulation.state;
  }

  /** Creates and removes entities between steps. */
  get entities(): EntitiesManager {
    return this.#simulation.world.state.entities;
  }

  /** How many ticks have run, which is also the number of the next. */
  get tick(): number {
    return this.#tick;
  }

  /**
   * This runner's instance of a signal, to subscribe to.
   * @example runner.signal(Scored).Verified.subscribe(({ data }) => console.log(data.points));
   */
  signal<Instance>(type: SignalClass<Instance>): Instance {
    const { signals } = this.#simulation.world;
    if (signals.has(type.name)) return signals.get(type.name) as Instance;
    const advice = suggestName(type.name, [...signals.keys()]);
    throw new TickworkError(
      "unknown-signal",
      `\`${type.name}\` is not in this runner's \`signals\`. ${advice}`,
    );
  }

  /**
   * Runs one tick with these inputs, and then fires its signals. If a system throws, the tick is undone.
   * @example runner.step([{ input: Shoot, data: { angle: 1.5 }, playerSlot: 0 }]);
   */
  step<const Data extends readonly unknown[]>(
    rpcs?: { readonly [At in keyof Data]: RunnerRPC<Data[At]> },
  ): void {
    const deliveries = rpcs === undefined ? NO_DELIVERIES : this.#readAll(rpcs as readonly RunnerRPC[]);
    const { changes } = this.#simulation.world.state;
    if (changes.version !== this.#versionAfterStep) this.#simulation.invalidate();
    const emitted = this.#simulation.advance(this.#tick, deliveries);
    this.#versionAfterStep = changes.observe();
    this.#tick++;
    if (emitted.length > 0) this.#publish(emitted, this.#tick - 1);
  }

  /**
   * The state, the tick and the seed, as bytes that can be kept anywhere.
   * @example const saved = runner.snapshot();
   */
  snapshot(): Uint8Array {
    return writeSave(this.#simulation.world.state, new ByteWriter().uint(this.#tick).raw(this.#seed).take());
  }

  /**
   * Goes to a snapshot. One from another version of the schema is carried over by field name.
   * @example
   * const saved = runner.snapshot();
   * runner.step();
   * runner.restore(saved);
   */
  restore(snapshot: Uint8Array): void {
    const { layout } = this.#blueprint;
    const reader = new ByteReader(snapshot);
    const tick = reader.uint();
    const seed = Uint8Array.from(reader.raw(SEED_BYTES));
    const { memory, physics } = migrate(readSave(reader.rest(), layout), layout);
    this.#simulation.world.state.copyFrom(memory, physics);
    this.#simulation.world.random = new KeyedRandom(seed);
    this.#seed = seed;
    this.#tick = tick;
  }

  /**
   * 32 unsigned bits, equal for equal states on every engine. Throws, naming the place, if the state holds a NaN.
   * @example console.log(runner.tick, runner.hash());
   */
  hash(): number {
    refuseNaN(this.#simulation.world.state.memory);
    return this.#simulation.world.state.hash();
  }

  /**
   * Frees the WebAssembly memory of a world with physics. Call it when you are done with the runner.
   * @example runner.dispose();
   */
  dispose(): void {
    this.#simulation.dispose();
  }

  #readAll(rpcs: readonly RunnerRPC[]): Delivery[] {
    const { registry, config } = this.#blueprint;
    return rpcs.map((rpc) => {
      const input = registry.get(rpc.input);
      const { playerSlot = input.lane === "server" ? SERVER_SLOT : 0 } = rpc;
      const isPlayer = Number.isInteger(playerSlot) && playerSlot >= 0 && playerSlot < config.maxPlayers;
      if (playerSlot !== SERVER_SLOT && (!isPlayer || input.lane === "server")) {
        const allowed = input.lane === "server" ? "" : `below \`maxPlayers\` (${config.maxPlayers}), or `;
        throw badInput(
          `The \`playerSlot\` of \`${input.name}\` is ${playerSlot}; it must be ${allowed}255 for the server.`,
        );
      }
      return { input, playerSlot, fields: registry.round(input.name, rpc.data) };
    });
  }

  #publish(emitted: readonly Emitted[], tick: number): void {
    for (const { json } of emitted) {
      const { signal: name, data } = JSON.parse(json);
      const signal = this.#simulation.world.signals.get(name);
      signal?.Predicted.publish({ tick, data });
      signal?.Verified.publish({ tick, data });
    }
  }
}

function readSeed(seed: number | ArrayLike<number>): Uint8Array {
  if (typeof seed === "number" && Number.isFinite(seed))
    return new Uint8Array(Float64Array.of(seed, 0).buffer);
  if (typeof seed === "object" && seed.length === SEED_BYTES) return Uint8Array.from(seed);
  throw badGame(`\`seed\` must be a finite number, or ${SEED_BYTES} bytes.`);
}
