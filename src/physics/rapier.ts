// biome-ignore-all lint/suspicious/noTsIgnore: the package is missing only in a 2D game, where the declarations must still check.

/** @ts-ignore Only a doc comment reaches the declarations. */
import type * as Rapier3d from "@dimforge/rapier3d-deterministic-compat";

/** Either Rapier. The 2D one has the same names, ignores a third axis, and has numbers for rotations. */
export type Rapier = typeof Rapier3d;

/** @ts-ignore As above. */
export type {
  Collider,
  ColliderDesc,
  EventQueue,
  KinematicCharacterController,
  RigidBody,
  Rotation,
  Shape,
  UnitImpulseJoint,
  Vector,
  World,
} from "@dimforge/rapier3d-deterministic-compat";

/** A Rapier package, as imported. */
export interface RapierModule {
  init(): Promise<void>;
  version(): string;
}
