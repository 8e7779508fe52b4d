import { ByteReader } from "../../core/codec/byte-reader.ts";
import { ByteWriter } from "../../core/codec/byte-writer.ts";
import { Hasher } from "../../core/math/hash.ts";
import type { Memory } from "../world/memory/memory.ts";
import type { SavedPhysics, WorldPhysics } from "../world/state/physics-port.ts";
import type { WorldState } from "../world/state/world-state.ts";
import type { InjectableClass } from "../world/systems/system.ts";
import { Builder } from "./builder.ts";
import { Contacts } from "./contacts.ts";
import { Motion } from "./motion.ts";
import { rapierModuleName } from "./packages.ts";
import { Parts } from "./parts.ts";
import type { RigidBody, World } from "./rapier.ts";
import { addMissingParts, dropChangedParts } from "./rebuild.ts";
import type { Live, RapierRuntime, WorldSlot } from "./runtime.ts";
import type { PhysicsSettings } from "./settings.ts";
import { Tables } from "./tables.ts";

/** One world's physics. The index of its save holds the name of its Rapier, and each kind of handle by entity. */
export class Scene implements WorldPhysics {
  readonly services = new Map<InjectableClass, unknown>();
  readonly tables: Tables;
  readonly builder: Builder;
  readonly parts: Parts;
  readonly motion: Motion;
  readonly contacts: Contacts;
  /** Whether the running tick has had its step. */
  hasStepped = false;
  readonly #slot: WorldSlot;
  readonly #isPredicted: boolean;
  #saved: SavedPhysics | undefined;
  /** The Rapier world that was last given the settings. */
  #configured: World | undefined;

  constructor(
    readonly runtime: RapierRuntime,
    readonly settings: PhysicsSettings,
    readonly state: WorldState<unknown>,
    isPredicted: boolean,
  ) {
    this.tables = new Tables(state.memory, settings.space.type);
    this.builder = new Builder(runtime.rapier, this.tables, settings);
    this.parts = new Parts(state, this.tables, this.builder);
    this.motion = new Motion(settings.space, this.tables, this.parts.bodies);
    this.contacts = new Contacts(this.parts, this.tables);
    this.#slot = runtime.newWorldSlot(this);
    this.#isPredicted = isPredicted;
  }

  get isLost(): boolean {
    this.runtime.mend();
    return this.#slot.isLost;
  }

  /** Calls Rapier to read, under the rules of `RapierRuntime.use`. */
  read<Result>(work: (live: Live) => Result): Result {
    this.sweep();
    return this.runtime.use(this.#slot, work);
  }

  /** Calls Rapier to make a change. */
  write<Result>(work: (live: Live) => Result): Result {
    this.sweep();
    return this.#change(work);
  }

  /** Takes out of Rapier what has been removed from the world. It comes before every use, so that nothing meets a ghost. */
  sweep(): void {
    if (!this.parts.isBehind) return;
    const stale = this.parts.findStale();
    if (stale.length > 0) this.#change(({ world }) => this.parts.remove(world, stale));
  }

  beginTick(): void {
    this.hasStepped = false;
    this.motion.agePoses(this.state.memory.extent);
  }

  /** Steps Rapier, unless this tick already has. */
  step(): void {
    if (this.hasStepped) return;
    this.write((live) => {
      this.advance(live);
      this.contacts.collect(live.events);
      this.motion.pullPoses(live.world, this.state.memory.extent);
    });
    this.hasStepped = true;
  }

  /** Rapier's step, and nothing else. */
  advance({ world, events }: Live): void {
    // In 3D, `World.step` goes on to look over every body for torn soft ones.
    const { integrationParameters, islands, broadPhase, narrowPhase, bodies, colliders, softBodies } = world;
    const sets: unknown[] = [this.settings.gravity, integrationParameters, islands, broadPhase, narrowPhase];
    sets.push(bodies, colliders);
    if (softBodies) sets.push(softBodies);
    sets.push(world.impulseJoints, world.multibodyJoints, world.ccdSolver, events);
    Reflect.apply(world.physicsPipeline.step, world.physicsPipeline, sets);
  }

  endTick(): void {
    this.step();
    this.read(({ world }) => {
      if (this.#isPredicted) this.#eachBody(world, (body, entity) => this.motion.pullVelocity(body, entity));
    });
    this.hasStepped = false;
  }

  save(): SavedPhysics {
    this.sweep();
    if (this.#saved) return this.#saved;
    const { extent } = this.state.memory;
    const snapshot = this.read(({ world }) => world.takeSnapshot());
    const writer = new ByteWriter(24 * extent + 64);
    writer.string(rapierModuleName(this.settings.space.type));
    for (const handles of this.parts.kinds) writer.bytes(handles.bytes(extent));
    this.#saved = { index: writer.take(), snapshot };
    return this.#saved;
  }

  load(saved: SavedPhysics): void {
    const reader = new ByteReader(saved.index);
    if (reader.string() !== rapierModuleName(this.settings.space.type)) {
      // Another version of Rapier wrote it. The components tell all but how fast things moved.
      this.#clear();
      this.#change((live) => addMissingParts(this, live));
      return;
    }
    for (const handles of this.parts.kinds) handles.load(reader.bytes());
    this.runtime.park(this.#slot, saved.snapshot);
    this.parts.accept();
    this.#saved = saved;
  }

  follow(source: Memory, copy: () => void): void {
    if (this.isLost) this.#clear();
    const wanted = new Tables(source, this.settings.space.type);
    this.write(({ world }) => dropChangedParts(this, world, wanted));
    copy();
    this.#change((live) => addMissingParts(this, live));
  }

  hash(): number {
    const hasher = new Hasher();
    for (const numbers of this.#hiddenMotion().values()) for (const number of numbers) hasher.number(number);
    return hasher.digest();
  }

  describeDifference(other: WorldPhysics): string | undefined {
    const theirs = (other as Scene).#hiddenMotion();
    const show = ([asleep, ...velocity]: number[]): string =>
      `(${velocity.join(", ")})${asleep ? ", asleep," : ""}`;
    for (const [entity, here] of this.#hiddenMotion()) {
      const there = theirs.get(entity) ?? [];
      if (here.some((number, at) => !Object.is(number, there[at])))
        return `the velocity of entity ${entity}'s body is ${show(here)} here and ${show(there)} there`;
    }
    return undefined;
  }

  dispose(): void {
    if (!this.isLost && this.#slot.live) this.load(this.save());
  }

  #change<Result>(work: (live: Live) => Result): Result {
    this.#saved = undefined;
    return this.runtime.use(this.#slot, (live) => {
      if (live.world !== this.#configured) this.#configure(live.world);
      return work(live);
    });
  }

  #configure(world: World): void {
    world.timestep = this.settings.stepSeconds;
    world.lengthUnit = this.settings.lengthUnit;
    world.numSolverIterations = this.settings.solverIterations;
    this.#configured = world;
  }

  #clear(): void {
    this.runtime.park(this.#slot, undefined);
    for (const handles of this.parts.kinds) handles.load(new Uint8Array());
    this.#saved = undefined;
  }

  /** Whether each body sleeps, and its velocity. */
  #hiddenMotion(): Map<number, number[]> {
    const found = new Map<number, number[]>();
    this.read(({ world }) =>
      this.#eachBody(world, (body, entity) =>
        found.set(entity, [Number(body.isSleeping()), ...this.motion.velocityOf(body)]),
      ),
    );
    return found;
  }

  #eachBody(world: World, visit: (body: RigidBody, entity: number) => void): void {
    for (let entity = 0; entity < this.state.memory.extent; entity++)
      if (this.parts.bodies.has(entity)) visit(this.parts.body(world, entity), entity);
  }
}
