import { badPhysics, checkMembers, notNegative } from "./arguments.ts";
import { NONE } from "./handles.ts";
import { Pose } from "./pose.ts";
import type { Collider, Ray, RigidBody, Rotation, Shape, Vector, World } from "./rapier.ts";
import { type MovedCollider, Rewound } from "./rewound.ts";
import { shapeRow } from "./rows.ts";
import type { Scene } from "./scene.ts";
import { ALL_LAYERS } from "./settings.ts";
import { type Space, unit } from "./space.ts";
import type { Dimension, Hit, QueryFilter } from "./types.ts";

/** A query's filter, for Rapier and for the colliders that are asked one by one. */
interface Sieve {
  /** The last arguments of each of Rapier's queries. */
  readonly rest: [number, number, undefined, RigidBody | undefined, Rewound["isInPlace"] | undefined];
  readonly moved: readonly MovedCollider[];
}

/** A hit, in Rapier's terms. */
interface Found {
  readonly collider: Collider;
  readonly distance: number;
  readonly normal: Vector;
}

/** The first body along a ray. */
export function castRay(
  scene: Scene,
  origin: unknown,
  direction: unknown,
  maxDistance: number,
  filter: QueryFilter,
): Hit<Vector> | undefined {
  const { vector } = scene.settings.space;
  const start = vector.read(origin, "origin");
  const heading = unit(vector.read(direction, "direction"), "direction");
  const reach = readReach(maxDistance);
  const sieve = readFilter(scene, filter);
  const rayOf = (from: number[], along: number[]): Ray =>
    new scene.runtime.rapier.Ray(vector.from(from), vector.from(along));
  const found = scene.read(({ world }) => {
    const { rest, moved } = sieve(world);
    const hit = world.castRayAndGetNormal(rayOf(start, heading), reach, true, ...rest);
    let first: Found | null = hit && {
      collider: hit.collider,
      distance: hit.timeOfImpact,
      normal: hit.normal,
    };
    for (const { collider, toNow } of moved) {
      const met = collider.castRayAndGetNormal(rayOf(toNow.place(start), toNow.turn(heading)), reach, true);
      if (!met || (first && first.distance <= met.timeOfImpact)) continue;
      const normal = vector.from(toNow.inverse.turn(vector.split(met.normal)));
      first = { collider, distance: met.timeOfImpact, normal };
    }
    return first;
  });
  if (!found) return undefined;
  return hitOn(
    scene,
    found,
    vector.from(start.map((number, axis) => number + heading[axis] * found.distance)),
  );
}

/** The first body that a moving shape meets. */
export function castShape(
  scene: Scene,
  shape: Dimension["shape"],
  origin: unknown,
  direction: unknown,
  maxDistance: number,
  { rotation, ...filter }: QueryFilter & { readonly rotation?: unknown },
): Hit<Vector> | undefined {
  const { space } = scene.settings;
  const { vector } = space;
  const start = new Pose(vector.read(origin, "origin"), space.rotation.readOptional(rotation, "rotation"));
  const heading = unit(vector.read(direction, "direction"), "direction");
  const reach = readReach(maxDistance);
  const [solid, sieve] = [readShape(scene, shape), readFilter(scene, filter)];
  const found = scene.read(({ world }) => {
    const { rest, moved } = sieve(world);
    const hit = world.castShape(
      ...partsOf(start, space),
      vector.from(heading),
      solid,
      0,
      reach,
      true,
      ...rest,
    );
    let first: (Found & { readonly point: Vector }) | null = hit && {
      collider: hit.collider,
      distance: hit.time_of_impact,
      point: hit.witness1,
      normal: hit.normal1,
    };
    for (const { collider, seen, toNow } of moved) {
      const [from, along] = [partsOf(toNow.times(start), space), vector.from(toNow.turn(heading))];
      const met = collider.castShape(vector.from(vector.rest), solid, ...from, along, 0, reach, true);
      if (!met || (first && first.distance <= met.time_of_impact)) continue;
      // These two are relative to the collider.
      const point = vector.from(seen.place(vector.split(met.witness1)));
      const normal = vector.from(seen.turn(vector.split(met.normal1)));
      first = { collider, distance: met.time_of_impact, point, normal };
    }
    return first;
  });
  return found ? hitOn(scene, found, found.point) : undefined;
}

/** The bodies that a shape overlaps. */
export function overlapShape(
  scene: Scene,
  shape: Dimension["shape"],
  position: unknown,
  { rotation, ...filter }: QueryFilter & { readonly rotation?: unknown },
): number[] {
  const { space } = scene.settings;
  const pose = new Pose(
    space.vector.read(position, "position"),
    space.rotation.readOptional(rotation, "rotation"),
  );
  const [solid, sieve] = [readShape(scene, shape), readFilter(scene, filter)];
  const found: Collider[] = [];
  const keep = (collider: Collider): boolean => found.push(collider) > 0;
  scene.read(({ world }) => {
    const { rest, moved } = sieve(world);
    world.intersectionsWithShape(...partsOf(pose, space), solid, keep, ...rest);
    for (const { collider, toNow } of moved)
      if (collider.intersectsShape(solid, ...partsOf(toNow.times(pose), space))) keep(collider);
  });
  return bodiesOf(scene, found);
}

/** The bodies that were inside a sensor at the last step or, for a solid collider, the sensors that it was inside. */
export function overlapping(scene: Scene, entity: number): number[] {
  return scene.read(({ world }) => {
    const own = world.getCollider(scene.parts.colliders.of[entity]);
    const near: Collider[] = [];
    // Until the next step Rapier may list a collider that has been removed.
    world.narrowPhase.intersectionPairsWith(own.handle, (handle) => {
      if (scene.parts.colliders.entityOf(handle) !== NONE) near.push(world.getCollider(handle));
    });
    const inside = near.filter((other) => world.intersectionPair(own, other));
    return bodiesOf(scene, inside);
  });
}

function bodiesOf({ parts }: Scene, colliders: readonly Collider[]): number[] {
  const bodies = colliders.map(({ handle }) => parts.ownerOf(parts.colliders.entityOf(handle)));
  return [...new Set(bodies)].sort((a, b) => a - b);
}

function partsOf({ position, rotation }: Pose, space: Space): [Vector, Rotation] {
  return [space.vector.from(position), space.rotation.from(rotation)];
}

function hitOn(scene: Scene, { collider: { handle }, distance, normal }: Found, point: Vector): Hit<Vector> {
  const { vector } = scene.settings.space;
  const collider = scene.parts.colliders.entityOf(handle);
  const entity = scene.parts.ownerOf(collider);
  return { entity, collider, distance, point: vector.copy(point), normal: vector.copy(normal) };
}

function readReach(maxDistance: number): number {
  return maxDistance === Number.POSITIVE_INFINITY ? 1e30 : notNegative(maxDistance, "maxDistance");
}

function readShape({ builder, settings }: Scene, shape: Dimension["shape"]): Shape {
  const description = builder.shape(shapeRow(shape, settings));
  if (!description) throw badPhysics("Rapier cannot make this shape. Check its mesh.");
  return description.shape;
}

function readFilter(scene: Scene, filter: QueryFilter): (world: World) => Sieve {
  checkMembers(filter, ["layers", "exclude", "sensors", "seen"], "a query");
  const { settings, parts, runtime, tables } = scene;
  const { layers, exclude = NONE, sensors, seen } = filter;
  const flags = sensors ? 0 : runtime.rapier.QueryFilterFlags.EXCLUDE_SENSORS;
  const layerBits = settings.layerBits(layers);
  const rewound = seen === undefined ? undefined : new Rewound(scene, seen);
  const { groups, sensor } = tables.collider.columns;
  // As Rapier has it, a collider that meets no layer meets no query.
  const accepts = (collider: number): boolean =>
    ((groups[collider] >>> 16) & layerBits) !== 0 &&
    (groups[collider] & ALL_LAYERS) !== 0 &&
    (sensors || !sensor[collider]) &&
    parts.ownerOf(collider) !== exclude;
  return (world) => ({
    rest: [
      flags,
      ((ALL_LAYERS << 16) | layerBits) >>> 0,
      undefined,
      parts.bodies.has(exclude) ? parts.body(world, exclude) : undefined,
      rewound?.isInPlace,
    ],
    moved: rewound?.moved(world, accepts) ?? [],
  });
}
