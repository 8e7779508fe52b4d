import type { PhysicsEngine } from "../world/state/physics-port.ts";
import { startEngine } from "./engine.ts";
import type { RapierModule } from "./packages.ts";
import type * as Types from "./types.ts";

export { Physics3d, PhysicsStep } from "./injected.ts";
export { colliderOutlines, type Outline } from "./outlines.ts";
export type { BodySettings, BodyType, Collision, Motor, Quaternion, QueryFilter, Vector3 } from "./types.ts";

/** What `createBody` takes. */
export type BodyOptions = Types.BodyOptions<Types.Dimension3d>;
/** What `createCollider` takes. */
export type ColliderOptions = Types.ColliderOptions<Types.Dimension3d>;
/** What `createJoint` takes. */
export type JointOptions = Types.Dimension3d["joint"];
/** What `moveCharacter` takes. */
export type CharacterOptions = Types.CharacterOptions<Types.Vector3>;
/** The shape of a collider or of a query. */
export type Shape = Types.Dimension3d["shape"];
/** Where a cast met a body. */
export type Hit = Types.Hit<Types.Vector3>;

/**
 * Starts Rapier for a runner that has no server: pass the result as its `engine`. A served game needs no such call.
 * @example const engine = await startPhysics3d(await import("@dimforge/rapier3d-deterministic-compat"));
 */
export function startPhysics3d(rapier: RapierModule): Promise<PhysicsEngine> {
  return startEngine("physics3d", rapier, "shared");
}
