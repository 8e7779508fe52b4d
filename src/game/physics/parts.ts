import { entityOfRef } from "../world/entities/entity-ref.ts";
import type { WorldState } from "../world/state/world-state.ts";
import type { Builder } from "./builder.ts";
import { Handles, NONE } from "./handles.ts";
import type { RigidBody, World } from "./rapier.ts";
import type { Tables } from "./tables.ts";

/** The bodies, colliders and joints that exist in Rapier, by entity. It keeps them and the entities in step. */
export class Parts {
  readonly bodies: Handles;
  readonly colliders: Handles;
  readonly joints: Handles;
  readonly #state: WorldState<unknown>;
  readonly #tables: Tables;
  readonly #builder: Builder;
  /** Of each entity when it got its parts, to notice an id that has been reused. */
  readonly #generations: Int32Array;
  #seenVersion = 0;

  constructor(state: WorldState<unknown>, tables: Tables, builder: Builder) {
    const { capacity } = state.memory.layout;
    this.bodies = new Handles(capacity);
    this.colliders = new Handles(capacity);
    this.joints = new Handles(capacity);
    this.#state = state;
    this.#tables = tables;
    this.#builder = builder;
    this.#generations = new Int32Array(capacity);
  }

  get kinds(): readonly Handles[] {
    return [this.bodies, this.colliders, this.joints];
  }

  /** Whether entities have changed since the last `sweep`. */
  get isBehind(): boolean {
    return this.#state.changes.version !== this.#seenVersion;
  }

  body(world: World, entity: number): RigidBody {
    return world.getRigidBody(this.bodies.of[entity]);
  }

  /** The entity of a collider's body. */
  ownerOf(collider: number): number {
    return entityOfRef(this.#tables.collider.columns.body[collider]);
  }

  addBody(world: World, entity: number): RigidBody {
    const body = this.#builder.body(world, entity);
    this.#bind(this.bodies, entity, body.handle);
    return body;
  }

  /** Does nothing if its body is missing, as it may be from a player's share of the state. */
  addCollider(world: World, entity: number): void {
    const owner = this.#resolveBody(this.#tables.collider.columns.body[entity]);
    const handle =
      owner === NONE ? undefined : this.#builder.collider(world, entity, this.body(world, owner));
    if (handle !== undefined) this.#bind(this.colliders, entity, handle);
  }

  /** Does nothing if either body is missing. */
  addJoint(world: World, entity: number): void {
    const [first, second] = Array.from(this.#tables.joint.row("bodies", entity), (ref) =>
      this.#resolveBody(ref),
    );
    if (first === NONE || second === NONE) return;
    const handle = this.#builder.joint(world, entity, this.body(world, first), this.body(world, second));
    this.#bind(this.joints, entity, handle);
  }

  /** Takes a body out of Rapier, with its colliders and joints. Returns the entities of those. */
  dropBody(world: World, entity: number): number[] {
    const handle = this.bodies.of[entity];
    const { bodies, islands, colliders, impulseJoints, multibodyJoints } = world;
    const attached: number[] = [];
    const release = (handles: Handles, part: number): void => {
      const owner = handles.entityOf(part);
      handles.unbind(owner);
      attached.push(owner);
    };
    for (let at = 0; at < bodies.raw.rbNumColliders(handle); at++)
      release(this.colliders, bodies.raw.rbCollider(handle, at));
    impulseJoints.forEachJointHandleAttachedToRigidBody(handle, (joint) => release(this.joints, joint));
    // In 3D, `removeRigidBody` goes over every collider in the world. 2D has no soft bodies.
    const sets = [islands, colliders, world.softBodies, impulseJoints, multibodyJoints];
    Reflect.apply(bodies.raw.remove, bodies.raw, [handle, ...sets.flatMap((set) => set?.raw ?? [])]);
    this.bodies.unbind(entity);
    return attached;
  }

  dropCollider(world: World, entity: number): void {
    world.removeCollider(world.getCollider(this.colliders.of[entity]), true);
    this.colliders.unbind(entity);
  }

  dropJoint(world: World, entity: number): void {
    world.impulseJoints.remove(this.joints.of[entity], true);
    this.joints.unbind(entity);
  }

  /** The entities that have parts in Rapier which their components no longer call for, in ascending order. */
  findStale(): number[] {
    const { changes, memory } = this.#state;
    const wordCount = memory.extent >> 5;
    const words = new Set<number>();
    const missed = changes.version - this.#seenVersion;
    for (let at = 0; at < Math.min(missed, wordCount); at++)
      words.add(missed >= wordCount ? at : changes.wordAt(this.#seenVersion + at));
    this.#seenVersion = changes.observe();
    const stale: number[] = [];
    for (const word of words) {
      for (let entity = word << 5; entity < (word + 1) << 5; entity++)
        if (this.#isStale(entity)) stale.push(entity);
    }
    // Rapier reuses slots in the order of removal, which must not depend on how the change log stood.
    return stale.sort((a, b) => a - b);
  }

  /** Removes stale entities' parts, and the entities of the further colliders and joints that go with a body. */
  remove(world: World, stale: readonly number[]): void {
    const { entities, memory } = this.#state;
    const { body, collider } = this.#tables;
    const isUnchanged = (entity: number): boolean => memory.generations[entity] === this.#generations[entity];
    for (const entity of stale) {
      if (this.joints.has(entity)) this.dropJoint(world, entity);
      else if (this.bodies.has(entity)) {
        for (const part of this.dropBody(world, entity))
          if (part !== entity && isUnchanged(part)) entities.removeEntity(part);
      } else if (this.colliders.has(entity)) this.dropCollider(world, entity);
      for (const { component } of [body, collider]) entities.removeComponent(entity, component);
    }
  }

  /** Takes the entities as they now are to be the ones that the parts belong to. */
  accept(): void {
    const { memory, changes } = this.#state;
    this.#generations.set(memory.generations.subarray(0, memory.extent));
    this.#seenVersion = changes.observe();
  }

  #isStale(entity: number): boolean {
    const hasBody = this.bodies.has(entity);
    if (!hasBody && !this.colliders.has(entity) && !this.joints.has(entity)) return false;
    if (this.#state.memory.generations[entity] !== this.#generations[entity]) return true;
    const { refs, transform } = this.#tables;
    // A `PhysicsRefs` that was removed and added again is all zeros.
    return hasBody && !(refs.has(entity) && refs.columns.bodyType[entity] !== 0 && transform.has(entity));
  }

  #bind(handles: Handles, entity: number, handle: number): void {
    handles.bind(entity, handle);
    this.#generations[entity] = this.#state.memory.generations[entity];
  }

  #resolveBody(ref: number): number {
    const entity = entityOfRef(ref);
    return this.bodies.has(entity) ? entity : NONE;
  }
}
