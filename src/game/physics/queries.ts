import { badPhysics, checkMembers, notNegative } from "./arguments.ts";
import { NONE } from "./handles.ts";
import type { Collider, RigidBody, Shape, Vector, World } from "./rapier.ts";
import { shapeRow } from "./rows.ts";
import type { Scene } from "./scene.ts";
import { ALL_LAYERS } from "./settings.ts";
import { unit } from "./space.ts";
import type { Dimension, Hit, QueryFilter } from "./types.ts";

/** The last arguments of each of Rapier's queries. */
type Sieve = [flags: number, groups: number, collider: undefined, body: RigidBody | undefined];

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
  const ray = new scene.runtime.rapier.Ray(vector.from(start), vector.from(heading));
  const hit = scene.read(({ world }) => world.castRayAndGetNormal(ray, reach, true, ...sieve(world)));
  if (!hit) return undefined;
  const point = vector.from(start.map((number, axis) => number + heading[axis] * hit.timeOfImpact));
  return hitOn(scene, hit.collider, hit.timeOfImpact, point, hit.normal);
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
  const start = space.vector.check(origin, "origin");
  const turn = space.rotation.from(space.rotation.readOptional(rotation, "rotation"));
  const heading = space.vector.from(unit(space.vector.read(direction, "direction"), "direction"));
  const reach = readReach(maxDistance);
  const [solid, sieve] = [readShape(scene, shape), readFilter(scene, filter)];
  const hit = scene.read(({ world }) =>
    world.castShape(start, turn, heading, solid, 0, reach, true, ...sieve(world)),
  );
  return hit ? hitOn(scene, hit.collider, hit.time_of_impact, hit.witness1, hit.normal1) : undefined;
}

/** The bodies that a shape overlaps. */
export function overlapShape(
  scene: Scene,
  shape: Dimension["shape"],
  position: unknown,
  { rotation, ...filter }: QueryFilter & { readonly rotation?: unknown },
): number[] {
  const { space } = scene.settings;
  const place = space.vector.check(position, "position");
  const turn = space.rotation.from(space.rotation.readOptional(rotation, "rotation"));
  const [solid, sieve] = [readShape(scene, shape), readFilter(scene, filter)];
  const found: Collider[] = [];
  const keep = (collider: Collider): boolean => found.push(collider) > 0;
  scene.read(({ world }) => world.intersectionsWithShape(place, turn, solid, keep, ...sieve(world)));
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

function hitOn(
  scene: Scene,
  { handle }: Collider,
  distance: number,
  point: Vector,
  normal: Vector,
): Hit<Vector> {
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

function readFilter({ settings, parts, runtime }: Scene, filter: QueryFilter): (world: World) => Sieve {
  checkMembers(filter, ["layers", "exclude", "sensors"], "a query");
  const { layers, exclude = NONE, sensors } = filter;
  const flags = sensors ? 0 : runtime.rapier.QueryFilterFlags.EXCLUDE_SENSORS;
  const groups = ((ALL_LAYERS << 16) | settings.layerBits(layers)) >>> 0;
  return (world) => [
    flags,
    groups,
    undefined,
    parts.bodies.has(exclude) ? parts.body(world, exclude) : undefined,
  ];
}
