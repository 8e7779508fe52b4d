import { Hasher } from "../../core/math/hash.ts";
import { type Members, readInteger } from "../../core/simulation/settings.ts";
import type { PhysicsMesh, PhysicsOptions } from "../world/state/physics-port.ts";
import { badPhysics, checkMembers, choose, finite, positive } from "./arguments.ts";
import type { Vector } from "./rapier.ts";
import type { Space } from "./space.ts";

/** Rapier's groups have this many bits. */
const MAX_LAYERS = 16;
/** A bit for each layer. */
export const ALL_LAYERS = 0xffff;
const MESH_TYPES = ["convexHull", "polyline", "triangles"] as const;

/** A checked mesh. */
export interface Mesh {
  readonly type: PhysicsMesh["type"];
  readonly points: Float32Array;
  readonly indices: Uint32Array;
}

/** A game's checked `physics` member. It is code, not state: a hot reload takes the new one. */
export class PhysicsSettings {
  readonly gravity: Vector;
  readonly lengthUnit: number;
  readonly solverIterations: number;
  /** By a hash of the name, which a component has room for and which outlives other meshes' coming and going. */
  readonly meshes = new Map<number, Mesh>();
  readonly #meshIds = new Map<string, number>();
  readonly #layers: readonly string[];

  constructor(
    readonly space: Space,
    readonly stepSeconds: number,
    readonly revision: number,
    options: PhysicsOptions = {},
  ) {
    checkMembers(options, ["gravity", "layers", "meshes", "lengthUnit", "solverIterations"], "`physics`");
    const { gravity = { x: 0, y: -9.81, z: 0 }, layers = [], meshes = {}, lengthUnit = 1 } = options;
    this.gravity = space.vector.check(gravity, "physics.gravity");
    this.lengthUnit = positive(lengthUnit, "physics.lengthUnit");
    this.solverIterations = readInteger(options as Members, "solverIterations", 1, 64) ?? 4;
    if (!Array.isArray(layers) || layers.some((layer) => typeof layer !== "string"))
      throw badPhysics('`physics.layers` must be a list of names, such as `["wall", "ball"]`.');
    this.#layers = [...new Set(["default", ...layers])];
    if (this.#layers.length > MAX_LAYERS)
      throw badPhysics(`\`physics.layers\` has more than ${MAX_LAYERS - 1} names. Merge some.`);
    for (const [name, mesh] of Object.entries(meshes)) {
      const id = meshIdOf(name);
      if (this.meshes.has(id)) throw badPhysics(`The mesh \`${name}\` hashes like another. Rename it.`);
      this.#meshIds.set(name, id);
      this.meshes.set(id, readMesh(mesh, `physics.meshes.${name}`, space.axes));
    }
  }

  /** One bit for each of some layers, or for all. */
  layerBits(names: readonly string[] | undefined): number {
    if (names === undefined) return ALL_LAYERS;
    if (!Array.isArray(names)) throw badPhysics(`Layers go in a list: \`["${String(names)}"]\`.`);
    return names.reduce((bits, name) => bits | (1 << choose(name, this.#layers, "in `physics.layers`")), 0);
  }

  meshId(name: string): number {
    return this.#meshIds.get(name) ?? choose(name, [...this.#meshIds.keys()], "in `physics.meshes`");
  }
}

/** What stands for a mesh in a component. */
export function meshIdOf(name: string): number {
  return new Hasher().string(name).digest();
}

function readMesh(mesh: PhysicsMesh, name: string, axes: number): Mesh {
  checkMembers(mesh, ["type", "points", "indices"], `\`${name}\``);
  const type = MESH_TYPES[choose(mesh.type, MESH_TYPES, "a type of mesh")];
  const points = Float32Array.from(mesh.points ?? [], (value, at) => finite(value, `${name}.points[${at}]`));
  const count = points.length / axes;
  const least = { convexHull: axes + 1, polyline: 2, triangles: 3 }[type];
  if (!Number.isInteger(count) || count < least)
    throw badPhysics(`\`${name}.points\` needs ${axes} numbers for each of at least ${least} points.`);
  const indices = mesh.type === "triangles" ? Array.from(mesh.indices ?? []) : [];
  const isPoint = (index: number): boolean => Number.isInteger(index) && index >= 0 && index < count;
  if (type === "triangles" && (indices.length === 0 || indices.length % 3 !== 0 || !indices.every(isPoint)))
    throw badPhysics(`\`${name}.indices\` needs three of the ${count} points' indices for each triangle.`);
  return { type, points, indices: Uint32Array.from(indices) };
}
