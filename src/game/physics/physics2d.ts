import type { PhysicsEngine } from "../world/state/physics-port.ts";
import { startEngine } from "./engine.ts";
import type { RapierModule } from "./packages.ts";
import type * as Types from "./types.ts";

export { Physics2d, PhysicsStep } from "./injected.ts";
export { colliderOutlines, type Outline } from "./outlines.ts";
export type { BodySettings, BodyType, Collision, Motor, QueryFilter, Vector2 } from "./types.ts";

/** What `createBody` takes. */
export type BodyOptions = Types.BodyOptions<Types.Dimension2d>;
/** What `createCollider` takes. */
export type ColliderOptions = Types.ColliderOptions<Types.Dimension2d>;
/** What `createJoint` takes. */
export type JointOptions = Types.Dimension2d["joint"];
/** What `moveCharacter` takes. */
export type CharacterOptions = Types.CharacterOptions<Types.Vector2>;
/** The shape of a collider or of a query. */
export type Shape = Types.Dimension2d["shape"];
/** Where a cast met a body. */
export type Hit = Types.Hit<Types.Vector2>;

/**
 * Starts Rapier for a runner that has no server: pass the result as its `engine`. A served game needs no such call.
 * @example const engine = await startPhysics2d(await import("@dimforge/rapier2d-deterministic-compat"));
 */
export function startPhysics2d(rapier: RapierModule): Promise<PhysicsEngine> {
  return startEngine("physics2d", rapier, "shared");
}
