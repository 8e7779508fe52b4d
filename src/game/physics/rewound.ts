/*
 * Queries against bodies as a player saw them. Rapier's world is never moved back, as that would change how it goes
 * on. The bodies that have moved are left out of its query, and each is asked by itself, with the query carried along
 * to where it is now.
 */
import { SeenWorld } from "../world/systems/seen-world.ts";
import { badPhysics } from "./arguments.ts";
import { Pose } from "./pose.ts";
import type { Collider, World } from "./rapier.ts";
import type { Scene } from "./scene.ts";
import { DIMENSIONS } from "./schema.ts";
import { unit } from "./space.ts";

/** A collider that was seen somewhere else. */
export interface MovedCollider {
  readonly collider: Collider;
  /** Where it was seen. */
  readonly seen: Pose;
  /** Takes a place beside it then to the same place beside it now. */
  readonly toNow: Pose;
}

/** How a scene differs from what a player saw. */
export class Rewound {
  readonly #scene: Scene;
  /** By entity, the bodies that have moved, and with no pose those that the player had not seen. */
  readonly #bodies = new Map<number, Pose | undefined>();

  constructor(scene: Scene, seen: unknown) {
    if (!(seen instanceof SeenWorld))
      throw badPhysics("A query's `seen` must be what `match.seenBy(rpc)` returned.");
    const { component } = scene.tables.transform;
    const names: readonly string[] = DIMENSIONS[scene.settings.space.type].pose;
    this.#scene = scene;
    for (const entity of seen.changedSince(component)) {
      const fields = seen.get(entity, component) as Record<string, number> | undefined;
      this.#bodies.set(entity, fields && this.#poseOf(names.map((name) => fields[name])));
    }
  }

  /** Rapier's predicate: whether a collider is where it was seen. */
  readonly isInPlace = ({ handle }: Collider): boolean => {
    const { parts } = this.#scene;
    return !this.#bodies.has(parts.ownerOf(parts.colliders.entityOf(handle)));
  };

  /** The others that `accepts` lets through, in the order of their entities. */
  moved(world: World, accepts: (collider: number) => boolean): MovedCollider[] {
    const { parts, tables, settings, state } = this.#scene;
    const { vector, rotation } = settings.space;
    const found: MovedCollider[] = [];
    for (let entity = 0; entity < state.memory.extent; entity++) {
      const body = parts.colliders.has(entity) && this.#bodies.get(parts.ownerOf(entity));
      if (!body || !accepts(entity)) continue;
      const collider = world.getCollider(parts.colliders.of[entity]);
      const seen = body.times(this.#poseOf([...tables.collider.row("offset", entity)]));
      const now = new Pose(vector.split(collider.translation()), rotation.split(collider.rotation()));
      found.push({ collider, seen, toNow: now.times(seen.inverse) });
    }
    return found;
  }

  #poseOf(numbers: readonly number[]): Pose {
    const { axes, rotation } = this.#scene.settings.space;
    const turn = numbers.slice(axes);
    if (turn.every((part) => part === 0)) return new Pose(numbers.slice(0, axes), rotation.rest);
    // A blend of two quaternions is shorter than either.
    return new Pose(numbers.slice(0, axes), rotation.width > 1 ? unit(turn, "rotation") : turn);
  }
}
