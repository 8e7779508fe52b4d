import type { Handles } from "./handles.ts";
import type { RigidBody, World } from "./rapier.ts";
import type { Space } from "./space.ts";
import { BODY_FLAGS, BODY_TYPES, gather, type Tables } from "./tables.ts";

const FIXED = BODY_TYPES.indexOf("fixed") + 1;
const NEVER_SLEEPS = BODY_FLAGS.neverSleeps;

/** Carries poses and velocities between Rapier's bodies and the components. */
export class Motion {
  readonly #space: Space;
  readonly #tables: Tables;
  readonly #bodies: Handles;
  readonly #scratch = new Float32Array(4);

  constructor(space: Space, tables: Tables, bodies: Handles) {
    this.#space = space;
    this.#tables = tables;
    this.#bodies = bodies;
  }

  /** Copies the first `count` transforms to their `prev` fields. */
  agePoses(count: number): void {
    const { pose, previousPose } = this.#tables;
    for (let at = 0; at < pose.length; at++) previousPose[at].set(pose[at].subarray(0, count));
  }

  /** Writes the transforms of the bodies that are awake. It is the one cost that every body adds to every tick. */
  pullPoses({ bodies: { raw } }: World, count: number): void {
    const { pose } = this.#tables;
    const { type, flags } = this.#tables.body.columns;
    const is2d = this.#space.axes === 2;
    const [handles, scratch] = [this.#bodies.of, this.#scratch];
    // In 2D the third column is the angle.
    const [x, y, z] = pose;
    for (let entity = 0; entity < count; entity++) {
      const handle = handles[entity];
      if (handle < 0 || type[entity] === FIXED) continue;
      // Asking each body is several times quicker than having Rapier call back with those that are awake.
      if ((flags[entity] & NEVER_SLEEPS) === 0 && raw.rbIsSleeping(handle)) continue;
      raw.rbTranslation(handle, scratch);
      x[entity] = scratch[0];
      y[entity] = scratch[1];
      if (!is2d) z[entity] = scratch[2];
      const angle: unknown = raw.rbRotation(handle, scratch);
      if (is2d) z[entity] = angle as number;
      else for (let part = 0; part < 4; part++) pose[3 + part][entity] = scratch[part];
    }
  }

  /** A body's linear and then its angular velocity. */
  velocityOf(body: RigidBody): number[] {
    const { vector, spin } = this.#space;
    return [...vector.split(body.linvel()), ...spin.split(body.angvel())];
  }

  /** Writes what a client needs beside the transform to take a body up where it is. */
  pullVelocity(body: RigidBody, entity: number): void {
    const { asleep, velocity } = this.#tables.body.columns;
    const numbers = this.velocityOf(body);
    asleep[entity] = body.isSleeping() ? 1 : 0;
    velocity.set(numbers, entity * numbers.length);
  }

  /** Gives a body the velocity in its row, and the pose in some columns. One that lies there already is left asleep. */
  push(body: RigidBody, entity: number, columns: readonly Float32Array[]): void {
    const { vector, rotation, spin, axes } = this.#space;
    const pose = gather(columns, entity);
    const current = [...vector.split(body.translation()), ...rotation.split(body.rotation())];
    const hasMoved = pose.some((number, at) => number !== current[at]);
    if (hasMoved) {
      body.setTranslation(vector.from(pose), true);
      body.setRotation(rotation.from(pose, axes), true);
    }
    if (body.isFixed() || (!hasMoved && this.#tables.body.columns.asleep[entity] && body.isSleeping()))
      return;
    const velocity = this.#tables.body.row("velocity", entity);
    body.setLinvel(vector.from(velocity), true);
    body.setAngvel(spin.from(velocity, axes), true);
  }
}
