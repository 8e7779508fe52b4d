// A 2D game does not install this package, so no public declaration may lead here.
import type * as Rapier3d from "@dimforge/rapier3d-deterministic-compat";

/** Either Rapier. The 2D one has the same names, ignores a third axis, and has numbers for rotations. */
export type Rapier = typeof Rapier3d;

export type {
  Collider,
  ColliderDesc,
  EventQueue,
  KinematicCharacterController,
  Ray,
  RigidBody,
  Rotation,
  Shape,
  UnitImpulseJoint,
  Vector,
  World,
} from "@dimforge/rapier3d-deterministic-compat";
