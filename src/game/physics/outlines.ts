import type { PhysicsMesh, PhysicsOptions } from "../world/state/physics-port.ts";
import type { WorldCore } from "../world/state/world-state.ts";
import { badPhysics } from "./arguments.ts";
import { DIMENSIONS } from "./schema.ts";
import { meshIdOf } from "./settings.ts";
import { BODY_TYPES, SHAPES } from "./tables.ts";
import type { BodyType } from "./types.ts";

const SEGMENTS_PER_TURN = 24;

/** One collider's edges, where its body's transform has them. */
export interface Outline {
  /** The entity of its body. */
  readonly entity: number;
  readonly bodyType: BodyType;
  readonly sensor: boolean;
  /** Separate lines, each as two points: x and y, and z in 3D. */
  readonly lines: Float32Array;
}

type Point = readonly number[];
/** Points that are joined one to the next. */
type Path = readonly Point[];
type Columns = { has(entity: number): boolean; readonly unsafe: Record<string, number[] & Float32Array[]> };

/**
 * The outline of every collider in a world's state, for any renderer to draw. It reads only components, so it
 * needs no Rapier. Meshes are in the game's code: to have theirs too, pass the game's `physics` member.
 * @example for (const { lines } of colliderOutlines(runner.Core)) drawSegments(lines);
 */
export function colliderOutlines(core: WorldCore, physics: PhysicsOptions = {}): Outline[] {
  const members = core as unknown as Record<string, Columns | undefined>;
  const { axes, transform, pose } = DIMENSIONS[members.Transform3d ? "physics3d" : "physics2d"];
  const { PhysicsCollider: colliders, PhysicsBody: bodies, [transform]: transforms } = members;
  if (!colliders || !bodies || !transforms)
    throw badPhysics("This world has no physics. Give its schema a `simulationType`.");
  const meshes = new Map(Object.entries(physics.meshes ?? {}).map(([name, mesh]) => [meshIdOf(name), mesh]));
  const { body, shape, mesh, size, offset, sensor } = colliders.unsafe;
  const outlines: Outline[] = [];
  for (let collider = 0; collider < size.length; collider++) {
    const entity = colliders.has(collider) ? core.entities.resolve(body[collider]) : undefined;
    if (entity === undefined) continue;
    const name = SHAPES[shape[collider] - 1];
    const paths =
      name === "mesh" ? meshPaths(meshes.get(mesh[collider]), axes) : shapePaths(name, size[collider]);
    const place = pose.map((field) => transforms.unsafe[field][entity]);
    const lines = paths.flatMap((path) => {
      const points = path.map((point) => moved(moved(point, offset[collider]), place));
      return points.slice(1).flatMap((point, at) => [...points[at], ...point]);
    });
    const bodyType = BODY_TYPES[bodies.unsafe.type[entity] - 1];
    outlines.push({ entity, bodyType, sensor: sensor[collider] !== 0, lines: Float32Array.from(lines) });
  }
  return outlines;
}

function shapePaths(name: (typeof SHAPES)[number], size: Float32Array): Path[] {
  const [x, y, z] = size;
  if (name === "box") {
    const face = (depth: number): Path =>
      [0, 1, 3, 2, 0].map((at) => [at & 1 ? x : -x, at & 2 ? y : -y, depth]);
    if (z === undefined) return [face(0)];
    return [
      face(z),
      face(-z),
      ...face(z)
        .slice(1)
        .map((corner) => [corner, corner.with(2, -z)]),
    ];
  }
  // The other shapes are round about y: a profile in two planes, and a ring or two.
  const [radius, half] = size;
  const profiles: Record<string, Path> = {
    cylinder: [
      [radius, half],
      [-radius, half],
      [-radius, -half],
      [radius, -half],
      [radius, half],
    ],
    cone: [
      [0, half],
      [-radius, -half],
      [radius, -half],
      [0, half],
    ],
  };
  const profile = profiles[name] ?? [...arc(radius, 0, half), ...arc(radius, Math.PI, -half), [radius, half]];
  // A spoke shows a ball's turning.
  if (z === undefined) return name === "ball" ? [[[0, 0], ...profile]] : [profile];
  const circle = [...arc(radius, 0, 0), ...arc(radius, Math.PI, 0)];
  const heights = name === "ball" || name === "cone" ? [-half] : [-half, half];
  return [
    profile.map(([across, up]) => [across, up, 0]),
    profile.map(([across, up]) => [0, up, across]),
    ...heights.map((height) => circle.map(([across, along]) => [across, height, along])),
  ];
}

/** Half a circle, raised by `height`. */
function arc(radius: number, startAngle: number, height: number): Point[] {
  return Array.from({ length: SEGMENTS_PER_TURN / 2 + 1 }, (_, at) => {
    const angle = startAngle + (2 * Math.PI * at) / SEGMENTS_PER_TURN;
    return [radius * Math.cos(angle), height + radius * Math.sin(angle)];
  });
}

function meshPaths(mesh: PhysicsMesh | undefined, axes: number): Path[] {
  if (!mesh) return [];
  const numbers = Array.from(mesh.points);
  const points = Array.from({ length: numbers.length / axes }, (_, at) =>
    numbers.slice(at * axes, (at + 1) * axes),
  );
  if (mesh.type === "triangles") {
    const triangle = (first: number): Path =>
      [0, 1, 2, 0].map((corner) => points[mesh.indices[first + corner]]);
    return Array.from({ length: mesh.indices.length / 3 }, (_, at) => triangle(3 * at));
  }
  // Every edge of a hull is among the lines between its points.
  return mesh.type === "polyline"
    ? [points]
    : points.flatMap((from, at) => points.slice(at + 1).map((to) => [from, to]));
}

/** A point, turned and then shifted by a pose. */
function moved([x, y, z]: Point, pose: ArrayLike<number>): Point {
  if (pose.length === 3) {
    const [cos, sin] = [Math.cos(pose[2]), Math.sin(pose[2])];
    return [pose[0] + x * cos - y * sin, pose[1] + x * sin + y * cos];
  }
  const [i, j, k, w] = [pose[3], pose[4], pose[5], pose[6]];
  const [a, b, c] = [2 * (j * z - k * y), 2 * (k * x - i * z), 2 * (i * y - j * x)];
  return [
    pose[0] + x + w * a + j * c - k * b,
    pose[1] + y + w * b + k * a - i * c,
    pose[2] + z + w * c + i * b - j * a,
  ];
}
