/* All that a world knows of physics. The engines are in src/game/physics, which a game without physics never loads. */

import type { Memory } from "../memory/memory.ts";
import type { ECSConfig } from "../schema/config.ts";
import type { SimulationType } from "../schema/schema.ts";
import type { InjectableClass } from "../systems/system.ts";
import type { WorldState } from "./world-state.ts";

/** A shape that is too large for a component. `points` holds x and y, and z in 3D, for each point in turn. */
export type PhysicsMesh =
  | { readonly type: "convexHull" | "polyline"; readonly points: ArrayLike<number> }
  | { readonly type: "triangles"; readonly points: ArrayLike<number>; readonly indices: ArrayLike<number> };

/** A world's `physics` member. */
export interface PhysicsOptions {
  /** Default: 9.81 towards negative y. */
  readonly gravity?: { readonly x: number; readonly y: number; readonly z?: number };
  /** The names of up to 15 collision layers, beside `"default"`. */
  readonly layers?: readonly string[];
  /** Shapes that colliders refer to by name. */
  readonly meshes?: Readonly<Record<string, PhysicsMesh>>;
  /** How many of the game's units make a metre. It scales Rapier's tolerances. Default 1. */
  readonly lengthUnit?: number;
  /** More make stacks and joints stiffer, and steps slower. Default 4. */
  readonly solverIterations?: number;
}

/** A started Rapier, in two or three dimensions. */
export interface PhysicsEngine {
  readonly type: SimulationType;
  /** What game code imports from `tickwork/<type>`. */
  readonly exports: object;
  /** @internal Checks a game's options. */
  configure(options: PhysicsOptions | undefined, config: ECSConfig, revision: number): AttachPhysics;
}

/** Gives a state its physics. With `isPredicted`, components also hold all the motion that a client needs to predict. */
export type AttachPhysics = (state: WorldState<unknown>, isPredicted: boolean) => WorldPhysics;

/** In two parts, so that a rollback need not copy the large one. */
export interface SavedPhysics {
  /** What ties the snapshot to the entities. */
  readonly index: Uint8Array;
  /** The engine's own. */
  readonly snapshot: Uint8Array;
}

/** The part of a world's state that lies outside its memory. */
export interface WorldPhysics {
  /** What systems may inject. */
  readonly services: ReadonlyMap<InjectableClass, unknown>;
  /** Whether a fault in the engine has destroyed it, until the next `load`. */
  readonly isLost: boolean;
  beginTick(): void;
  endTick(): void;
  /** Its state, which must not be changed. Calling again before the next change costs nothing. */
  save(): SavedPhysics;
  /** Takes on what was saved together with the state that the memory now holds. */
  load(saved: SavedPhysics): void;
  /** Copies `source` into the memory by calling `copy`, and brings the bodies in line with its components. */
  follow(source: Memory, copy: () => void): void;
  /** A hash of what the components do not show. */
  hash(): number;
  /** Where that differs from another's. */
  describeDifference(other: WorldPhysics): string | undefined;
  /** Moves its state out of WebAssembly memory, to where the garbage collector can free it. */
  dispose(): void;
}
