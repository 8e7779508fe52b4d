import type { Collider, RigidBody, Rotation, Shape, Vector, World } from "./rapier.ts";
import type { Scene } from "./scene.ts";
import type { Quantity } from "./space.ts";
import { add, dot, type Numbers, scale } from "./vectors.ts";

/** Where a character meets a collider. The normal points at the character. */
export interface Contact {
  readonly collider: Collider;
  readonly point: Numbers;
  readonly normal: Numbers;
}

/** Rapier's queries for one character's collider, and what it does to the bodies that it meets. */
export class CharacterProbe {
  readonly start: Numbers;
  readonly #scene: Scene;
  readonly #world: World;
  readonly #vector: Quantity<Vector>;
  readonly #own: Collider;
  readonly #shape: Shape;
  readonly #rotation: Rotation;
  readonly #sieve: [flags: number, groups: number, collider: undefined, body: RigidBody];

  constructor(scene: Scene, world: World, entity: number) {
    const { parts, builder, tables, runtime, settings } = scene;
    this.#scene = scene;
    this.#world = world;
    this.#vector = settings.space.vector;
    this.#own = world.getCollider(parts.colliders.of[entity]);
    // Not the collider's own: after a restore Rapier gives a hull's points in another order.
    this.#shape = builder.shapeOf(entity)?.shape as Shape;
    this.#rotation = this.#own.rotation();
    this.start = this.#vector.split(this.#own.translation());
    const flags = runtime.rapier.QueryFilterFlags.EXCLUDE_SENSORS;
    this.#sieve = [flags, tables.collider.columns.groups[entity], undefined, parts.body(world, entity)];
  }

  /** The first thing in its way from a place, along a unit vector. */
  cast(from: Numbers, heading: Numbers, reach: number, ignored?: Collider): [Contact, number] | undefined {
    const vector = this.#vector;
    const [flags, groups, , body] = this.#sieve;
    const [place, way] = [vector.from(from), vector.from(heading)];
    const hit = this.#world.castShape(
      place,
      this.#rotation,
      way,
      this.#shape,
      0,
      reach,
      false,
      flags,
      groups,
      ignored,
      body,
    );
    if (!hit) return undefined;
    const contact = {
      collider: hit.collider,
      point: vector.split(hit.witness1),
      normal: vector.split(hit.normal1),
    };
    return [contact, hit.time_of_impact];
  }

  /** What it is inside at a place, and how deep. The step pushes dynamic bodies out by itself. */
  overlaps(place: Numbers): [normal: Numbers, depth: number][] {
    const at = this.#vector.from(place);
    const found: Collider[] = [];
    const keep = (collider: Collider): boolean => found.push(collider) > 0;
    this.#world.intersectionsWithShape(at, this.#rotation, this.#shape, keep, ...this.#sieve);
    return found.flatMap((collider) => {
      const contact = isDynamic(collider) ? null : collider.contactShape(this.#shape, at, this.#rotation, 0);
      return contact && contact.distance < 0
        ? [[this.#vector.split(contact.normal1), -contact.distance]]
        : [];
    });
  }

  /** The normal of a collider's top, just under a point. At an edge, a contact's normal tells only of the character's shape. */
  surfaceUnder(collider: Collider, point: Numbers, up: Numbers, reach: number): Numbers | undefined {
    const ray = new this.#scene.runtime.rapier.Ray(
      this.#vector.from(point),
      this.#vector.from(scale(up, -1)),
    );
    const hit = collider.castRayAndGetNormal(ray, reach, true);
    return hit ? this.#vector.split(hit.normal) : undefined;
  }

  /** How far its lowest point is under its place. */
  depthOfFeet(up: Numbers): number {
    const farBelow = add(this.start, up, -100 * this.#scene.settings.lengthUnit);
    const lowest = this.#own.projectPoint(this.#vector.from(farBelow), true);
    return lowest ? dot(add(this.start, this.#vector.split(lowest.point), -1), up) : 0;
  }

  /** How far a body has already been told to go in the next step. */
  plannedMove({ collider }: Contact): Numbers | undefined {
    const body = collider.parent();
    if (!body?.isKinematic()) return undefined;
    const move = add(this.#vector.split(body.nextTranslation()), this.#vector.split(body.translation()), -1);
    return dot(move, move) > 0 ? move : undefined;
  }

  /** How far a kinematic body will take a point of it along: as planned, or else as in the last step. */
  carry(ground: Contact): Numbers | undefined {
    const body = ground.collider.parent();
    if (!body?.isKinematic()) return undefined;
    const { stepSeconds } = this.#scene.settings;
    const last = scale(this.#velocityAt(body, ground.point), stepSeconds);
    const planned = this.plannedMove(ground);
    return planned ? add(add(last, planned), this.#vector.split(body.linvel()), -stepSeconds) : last;
  }

  /** Hits a dynamic body as a mass that moves so far in a step would, with no bounce. */
  push({ collider, point, normal }: Contact, motion: Numbers, mass: number): void {
    const body = collider.parent();
    if (!body?.isDynamic()) return;
    const closing =
      dot(this.#velocityAt(body, point), normal) - dot(motion, normal) / this.#scene.settings.stepSeconds;
    if (closing <= 0) return;
    const impulse = scale(normal, (-closing * mass * body.mass()) / (mass + body.mass()));
    body.applyImpulseAtPoint(this.#vector.from(impulse), this.#vector.from(point), true);
  }

  #velocityAt(body: RigidBody, point: Numbers): Numbers {
    return this.#vector.split(body.velocityAtPoint(this.#vector.from(point)));
  }
}

export function isDynamic(collider: Collider): boolean {
  return collider.parent()?.isDynamic() === true;
}
