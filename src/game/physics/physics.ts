import { badPhysics, checkMembers } from "./arguments.ts";
import { moveCharacter } from "./character.ts";
import { attachCollider, createBody, createJoint, write } from "./creation.ts";
import { castRay, castShape, overlapping, overlapShape } from "./queries.ts";
import type { RigidBody, UnitImpulseJoint } from "./rapier.ts";
import { BODY_SETTINGS, bodyRow, groupsOf, motorRow } from "./rows.ts";
import type { Scene } from "./scene.ts";
import type { Quantity, Space } from "./space.ts";
import { BODY_TYPES, JOINT_FLAGS, JOINT_TYPES } from "./tables.ts";
import type * as Types from "./types.ts";

/** A world's physics, by entity. Systems inject it as `Physics2d` or `Physics3d`. */
export class Physics<D extends Types.Dimension> {
  readonly #scene: Scene;
  readonly #space: Space;

  /** @internal Made by the world: inject it. */
  constructor(scene: Scene) {
    this.#scene = scene;
    this.#space = scene.settings.space;
  }

  /**
   * Gives an entity a body, a transform and `PhysicsRefs`. The body goes with the entity. Returns the entity.
   * @example physics.createBody(entities.createEntity(), { collider: { shape: { type: "ball", radius: 0.5 } } });
   */
  createBody(entity: number, options: Types.BodyOptions<D> = {}): number {
    createBody(this.#scene, entity, options);
    return entity;
  }

  /**
   * Gives a body a collider, and returns its entity: the body's own for the first, and a new one for each further
   * one.
   * @example const reach = physics.createCollider(entity, { shape: { type: "ball", radius: 2 }, sensor: true });
   */
  createCollider(entity: number, options: Types.ColliderOptions<D>): number {
    this.#requireBody(entity);
    return attachCollider(this.#scene, entity, options);
  }

  /**
   * Joins two bodies. Returns a new entity: remove it to part them. It goes with either body.
   * @example const rope = physics.createJoint(entity, target, { type: "rope", length: 3 });
   */
  createJoint(first: number, second: number, joint: D["joint"]): number {
    this.#requireBody(first);
    this.#requireBody(second);
    return createJoint(this.#scene, first, second, joint);
  }

  /**
   * Removes an entity's body and `PhysicsRefs`, and leaves its transform. Does nothing if it has none.
   * @example physics.removeBody(entity);
   */
  removeBody(entity: number): void {
    this.#scene.state.entities.removeComponent(entity, this.#scene.tables.refs.component);
    this.#scene.sweep();
  }

  /** @example if (physics.hasBody(target)) physics.applyImpulse(target, aim); */
  hasBody(entity: number): boolean {
    this.#scene.sweep();
    return this.#scene.parts.bodies.has(entity);
  }

  /**
   * Changes some of a body's settings.
   * @example physics.configureBody(entity, { gravityScale: 0, linearDamping: 2 });
   */
  configureBody(entity: number, settings: Types.BodySettings): void {
    const { tables, builder } = this.#scene;
    this.#requireBody(entity);
    checkMembers(settings, BODY_SETTINGS, "`configureBody`");
    const { type, flags } = tables.body.columns;
    const row = bodyRow(settings, {
      type: type[entity],
      flags: flags[entity],
      tuning: tables.body.row("tuning", entity),
    });
    write(this.#scene, entity, tables.body, row);
    tables.refs.columns.bodyType[entity] = row.type;
    this.#change(entity, (body) => builder.tuneBody(body, entity));
  }

  /**
   * Moves a collider to a layer. It then meets the layers in `collidesWith`, or all.
   * @example physics.setLayer(entity, "ghosts", ["walls"]);
   */
  setLayer(collider: number, layer: string, collidesWith?: readonly string[]): void {
    const { tables, parts, settings } = this.#scene;
    this.#requireCollider(collider);
    const groups = groupsOf(layer, collidesWith, settings);
    tables.collider.columns.groups[collider] = groups;
    if (tables.refs.has(collider)) tables.refs.columns.collisionLayer[collider] = groups >>> 16;
    this.#scene.write(({ world }) =>
      world.getCollider(parts.colliders.of[collider]).setCollisionGroups(groups),
    );
  }

  /**
   * Sets the motor of a revolute or prismatic joint.
   * @example physics.setMotor(hinge, { velocity: 2, damping: 10 });
   */
  setMotor(joint: number, motor: Types.Motor): void {
    const { tables, parts, builder } = this.#scene;
    this.#scene.sweep();
    const type = parts.joints.has(joint) && JOINT_TYPES[tables.joint.columns.type[joint] - 1];
    if (type !== "revolute" && type !== "prismatic")
      throw badPhysics(`Entity ${joint} is not a revolute or prismatic joint, so it can have no motor.`);
    tables.joint.row("motor", joint).set(motorRow(motor));
    tables.joint.columns.flags[joint] |= JOINT_FLAGS.motor;
    this.#scene.write(({ world }) =>
      builder.driveJoint(world.getImpulseJoint(parts.joints.of[joint]) as UnitImpulseJoint, joint),
    );
  }

  /**
   * Puts a body somewhere at once. Its `prev` fields go too, so that it is not drawn on the way.
   * @example physics.teleport(entity, { x: 0, y: 5, z: 0 });
   */
  teleport(entity: number, position: D["vector"], rotation?: D["rotation"]): void {
    const { vector, rotation: turn, axes } = this.#space;
    const { pose, previousPose } = this.#scene.tables;
    const numbers = vector.read(position, "position");
    if (rotation !== undefined) numbers.push(...turn.read(rotation, "rotation"));
    this.#change(entity, (body) => {
      body.setTranslation(vector.from(numbers), true);
      if (rotation !== undefined) body.setRotation(turn.from(numbers, axes), true);
    });
    this.#scene.write(({ world }) => world.propagateModifiedBodyPositionsToColliders());
    for (const [at, number] of numbers.entries()) pose[at][entity] = previousPose[at][entity] = number;
  }

  /**
   * Has a `"kinematic"` body move to a place in the next step, pushing what is in its way.
   * @example physics.moveTo(entity, { x: 0, y: 2 + Math.sin(tick / 60), z: 0 });
   */
  moveTo(entity: number, position: D["vector"] | undefined, rotation?: D["rotation"]): void {
    this.#requireKinematic(entity);
    const place = position && this.#space.vector.check(position, "position");
    const turn = rotation === undefined ? undefined : this.#space.rotation.check(rotation, "rotation");
    this.#change(entity, (body) => {
      if (place !== undefined) body.setNextKinematicTranslation(place);
      if (turn !== undefined) body.setNextKinematicRotation(turn);
    });
  }

  /**
   * Has a `"kinematic"` body go as much of `movement` as it can in the next step, sliding along what it meets.
   * @example const { grounded } = physics.moveCharacter(entity, { x: 0.1, y: -0.05, z: 0 }, { stepHeight: 0.3 });
   */
  moveCharacter(
    entity: number,
    movement: D["vector"],
    options: Types.CharacterOptions<D["vector"]> = {},
  ): Types.CharacterMove<D["vector"]> {
    this.#requireKinematic(entity);
    this.#requireCollider(entity);
    return moveCharacter(this.#scene, entity, movement, options);
  }

  /** @example const isFalling = physics.velocity(entity).y < 0; */
  velocity(entity: number): D["vector"] {
    return this.#space.vector.copy(this.#ask(entity, (body) => body.linvel()));
  }

  /** @example const spin = physics.angularVelocity(entity); */
  angularVelocity(entity: number): D["spin"] {
    return this.#space.spin.copy(this.#ask(entity, (body) => body.angvel()));
  }

  /** @example physics.applyImpulse(entity, { x: 0, y: 5 * physics.mass(entity), z: 0 }); */
  mass(entity: number): number {
    return this.#ask(entity, (body) => body.mass());
  }

  /** @example const hasSettled = physics.isSleeping(entity); */
  isSleeping(entity: number): boolean {
    return this.#ask(entity, (body) => body.isSleeping());
  }

  /** @example physics.setVelocity(entity, { ...physics.velocity(entity), y: 5 }); */
  setVelocity(entity: number, velocity: D["vector"]): void {
    const value = this.#space.vector.check(velocity, "velocity");
    this.#change(entity, (body) => body.setLinvel(value, true));
  }

  /** @example physics.setAngularVelocity(entity, { x: 0, y: Math.PI, z: 0 }); */
  setAngularVelocity(entity: number, velocity: D["spin"]): void {
    const value = this.#space.spin.check(velocity, "angularVelocity");
    this.#change(entity, (body) => body.setAngvel(value, true));
  }

  /**
   * Acts at the centre of mass, or at a `point` in the world.
   * @example physics.applyImpulse(entity, { x: 0, y: 5, z: 0 });
   */
  applyImpulse(entity: number, impulse: D["vector"], point?: D["vector"]): void {
    const value = this.#space.vector.check(impulse, "impulse");
    const place = point && this.#space.vector.check(point, "point");
    this.#change(entity, (body) =>
      place ? body.applyImpulseAtPoint(value, place, true) : body.applyImpulse(value, true),
    );
  }

  /** @example physics.applyAngularImpulse(entity, { x: 0, y: 2, z: 0 }); */
  applyAngularImpulse(entity: number, impulse: D["spin"]): void {
    const value = this.#space.spin.check(impulse, "impulse");
    this.#change(entity, (body) => body.applyTorqueImpulse(value, true));
  }

  /**
   * Acts for one tick: call it in each tick that the force lasts.
   * @example physics.applyForce(entity, { x: 20, y: 0, z: 0 });
   */
  applyForce(entity: number, force: D["vector"], point?: D["vector"]): void {
    this.applyImpulse(entity, this.#overOneTick(this.#space.vector, force, "force"), point);
  }

  /**
   * Acts for one tick.
   * @example physics.applyTorque(entity, { x: 0, y: 10, z: 0 });
   */
  applyTorque(entity: number, torque: D["spin"]): void {
    this.applyAngularImpulse(entity, this.#overOneTick(this.#space.spin, torque, "torque"));
  }

  /**
   * What began or ceased to touch in this tick's step: all, or for one body, which is then each one's `entity`.
   * @example for (const { other, started } of physics.collisions(entity)) if (started) entities.removeEntity(other);
   */
  collisions(entity?: number): Iterable<Types.Collision> {
    const scene = this.#scene;
    if (!scene.hasStepped) {
      throw badPhysics(
        "This tick's collisions are not known before its step. List `PhysicsStep` in `systems`, ahead of the system that reads them.",
      );
    }
    scene.sweep();
    return scene.contacts.list(entity, () => scene.sweep());
  }

  /**
   * The bodies inside a sensor at the last step or, for a solid collider, the sensors that it was inside.
   * @example for (const body of physics.overlapping(sensor)) physics.applyForce(body, { x: 0, y: 20, z: 0 });
   */
  overlapping(collider: number): number[] {
    this.#requireCollider(collider);
    return overlapping(this.#scene, collider);
  }

  /**
   * The first body along a ray.
   * @example const hit = physics.castRay(muzzle, aim, 100, { exclude: shooter });
   */
  castRay(
    origin: D["vector"],
    direction: D["vector"],
    maxDistance: number,
    filter: Types.QueryFilter = {},
  ): Types.Hit<D["vector"]> | undefined {
    return castRay(this.#scene, origin, direction, maxDistance, filter);
  }

  /**
   * The first body that a moving shape meets.
   * @example const hit = physics.castShape({ type: "ball", radius: 0.2 }, muzzle, aim, 100, { exclude: shooter });
   */
  castShape(
    shape: D["shape"],
    origin: D["vector"],
    direction: D["vector"],
    maxDistance: number,
    filter: Types.QueryFilter & { readonly rotation?: D["rotation"] } = {},
  ): Types.Hit<D["vector"]> | undefined {
    return castShape(this.#scene, shape, origin, direction, maxDistance, filter);
  }

  /**
   * The bodies that a shape overlaps, in ascending order.
   * @example const caught = physics.overlapShape({ type: "ball", radius: 3 }, { x: 0, y: 1, z: 0 });
   */
  overlapShape(
    shape: D["shape"],
    position: D["vector"],
    filter: Types.QueryFilter & { readonly rotation?: D["rotation"] } = {},
  ): number[] {
    return overlapShape(this.#scene, shape, position, filter);
  }

  #overOneTick<Value>(quantity: Quantity<Value>, value: unknown, name: string): Value {
    return quantity.from(
      quantity.read(value, name).map((number) => number * this.#scene.settings.stepSeconds),
    );
  }

  #ask<Result>(entity: number, work: (body: RigidBody) => Result): Result {
    this.#requireBody(entity);
    return this.#scene.read(({ world }) => work(this.#scene.parts.body(world, entity)));
  }

  #change(entity: number, work: (body: RigidBody) => void): void {
    this.#requireBody(entity);
    this.#scene.write(({ world }) => work(this.#scene.parts.body(world, entity)));
  }

  #requireBody(entity: number): void {
    if (!this.hasBody(entity))
      throw badPhysics(
        `Entity ${entity} has no body. Give it one with \`createBody\`, or check \`hasBody\`.`,
      );
  }

  #requireCollider(entity: number): void {
    this.#scene.sweep();
    if (!this.#scene.parts.colliders.has(entity))
      throw badPhysics(`Entity ${entity} has no collider. Give it one with \`createCollider\`.`);
  }

  #requireKinematic(entity: number): void {
    this.#requireBody(entity);
    const type = BODY_TYPES[this.#scene.tables.body.columns.type[entity] - 1];
    if (type !== "kinematic")
      throw badPhysics(
        `The body of entity ${entity} is \`${type}\`. To move it so, give it \`type: "kinematic"\`.`,
      );
  }
}
