import type { SeenWorld } from "../world/systems/seen-world.ts";

/** A point or a direction in the plane. */
export interface Vector2 {
  readonly x: number;
  readonly y: number;
}

/** A point or a direction in space. */
export interface Vector3 extends Vector2 {
  readonly z: number;
}

/** A rotation in space. */
export interface Quaternion extends Vector3 {
  readonly w: number;
}

/** The types of a physics world. */
export interface Dimension {
  readonly vector: Vector2;
  readonly rotation: unknown;
  /** An angular velocity, a torque or an angular impulse. */
  readonly spin: unknown;
  /** The shapes and joints that the other dimension lacks. */
  readonly shape: Shape<Vector2> | Shape3d;
  readonly joint: JointBase<Vector2> & { readonly type: string };
}

/** In 2D a rotation is an angle in radians. */
export interface Dimension2d extends Dimension {
  readonly vector: Vector2;
  readonly rotation: number;
  readonly spin: number;
  readonly shape: Shape<Vector2>;
  readonly joint: Joint<Vector2> | (AxisJoint<Vector2> & { readonly type: "revolute" });
}

/** In 3D a rotation is a quaternion. */
export interface Dimension3d extends Dimension {
  readonly vector: Vector3;
  readonly rotation: Quaternion;
  readonly spin: Vector3;
  readonly shape: Shape<Vector3> | Shape3d;
  readonly joint:
    | Joint<Vector3>
    | (AxisJoint<Vector3> & { readonly type: "revolute"; readonly axis: Vector3 })
    | (JointBase<Vector3> & { readonly type: "spherical" });
}

/** A capsule stands along y, and its `halfHeight` leaves out the caps. A mesh is one of `physics.meshes`. */
export type Shape<Vector> =
  | { readonly type: "ball"; readonly radius: number }
  | { readonly type: "box"; readonly halfExtents: Vector }
  | { readonly type: "capsule"; readonly radius: number; readonly halfHeight: number }
  | { readonly type: "mesh"; readonly name: string };

/** These stand along y. */
export interface Shape3d {
  readonly type: "cylinder" | "cone";
  readonly radius: number;
  readonly halfHeight: number;
}

/** `"kinematic"` goes where `moveTo` or `moveCharacter` puts it, and `"kinematicVelocity"` at its velocity. */
export type BodyType = "dynamic" | "fixed" | "kinematic" | "kinematicVelocity";

/** What can be changed on a body. */
export interface BodySettings {
  /** Default `"dynamic"`. */
  readonly type?: BodyType;
  readonly linearDamping?: number;
  readonly angularDamping?: number;
  /** Default 1. */
  readonly gravityScale?: number;
  readonly lockRotation?: boolean;
  /** Continuous collision detection, for a fast body that must not pass through moving ones. */
  readonly ccd?: boolean;
}

/** What a body is made with. Its position and rotation default to those of the entity's transform. */
export interface BodyOptions<D extends Dimension> extends BodySettings {
  readonly position?: D["vector"];
  readonly rotation?: D["rotation"];
  readonly velocity?: D["vector"];
  readonly angularVelocity?: D["spin"];
  /** Default true. */
  readonly canSleep?: boolean;
  /** Its first collider. */
  readonly collider?: ColliderOptions<D>;
}

/** What a collider is made with. */
export interface ColliderOptions<D extends Dimension> {
  readonly shape: D["shape"];
  /** Relative to the body. */
  readonly offset?: D["vector"];
  readonly rotation?: D["rotation"];
  /** Default 1. */
  readonly density?: number;
  /** Default 0.5. */
  readonly friction?: number;
  /** Default 0. */
  readonly restitution?: number;
  /** A sensor reports what overlaps it, and stops nothing. */
  readonly sensor?: boolean;
  /** Default `"default"`. */
  readonly layer?: string;
  /** Default: every layer. Two colliders meet only if each lists the other's layer. */
  readonly collidesWith?: readonly string[];
}

/** What every joint has. Anchors are in their own body's frame, and default to its origin. */
export interface JointBase<Vector> {
  readonly anchorA?: Vector;
  readonly anchorB?: Vector;
  /** Whether the two bodies collide with each other. Default false. */
  readonly collide?: boolean;
}

/** A joint that leaves one axis free. */
export interface AxisJoint<Vector> extends JointBase<Vector> {
  readonly limits?: readonly [min: number, max: number];
  readonly motor?: Motor;
}

/** The joints of both dimensions. */
export type Joint<Vector> =
  | (JointBase<Vector> & { readonly type: "fixed" })
  | (AxisJoint<Vector> & { readonly type: "prismatic"; readonly axis: Vector })
  | (JointBase<Vector> & { readonly type: "rope"; readonly length: number })
  | (JointBase<Vector> & {
      readonly type: "spring";
      readonly length: number;
      readonly stiffness: number;
      readonly damping?: number;
    });

/** Drives a joint towards `position` by its `stiffness`, and towards `velocity` by its `damping`. All default to 0. */
export interface Motor {
  readonly position?: number;
  readonly velocity?: number;
  readonly stiffness?: number;
  readonly damping?: number;
}

/** Two colliders that began or ceased to touch. */
export interface Collision {
  /** The entities of the two bodies. */
  readonly entity: number;
  readonly other: number;
  /** The entities of the two colliders: the same, but for a body's further colliders. */
  readonly collider: number;
  readonly otherCollider: number;
  readonly started: boolean;
  /** Whether either is a sensor. */
  readonly sensor: boolean;
}

/** What a query may find. */
export interface QueryFilter {
  /** Default: every layer. */
  readonly layers?: readonly string[];
  /** An entity whose body is passed over. */
  readonly exclude?: number;
  /** Default false. */
  readonly sensors?: boolean;
  /** `match.seenBy(rpc)`: bodies are met where that player saw them. The world's `history` must list the transform. */
  readonly seen?: SeenWorld;
}

/** Where a cast met a body. */
export interface Hit<Vector> {
  readonly entity: number;
  readonly collider: number;
  readonly distance: number;
  readonly point: Vector;
  /** Points out of what was hit. */
  readonly normal: Vector;
}

/** How a character moves. Lengths are in the game's units, and angles in radians. */
export interface CharacterOptions<Vector> {
  /** Default: positive y. */
  readonly up?: Vector;
  /** The gap kept around it. Default: a centimetre. */
  readonly offset?: number;
  /** The highest step that it walks up. Default 0. */
  readonly stepHeight?: number;
  /** How far it follows ground that falls away. Default 0. */
  readonly snapDistance?: number;
  /** It climbs nothing steeper, and slides down what is. Default: 45 degrees. */
  readonly maxSlope?: number;
  /** With a mass, it pushes the dynamic bodies that it walks into. */
  readonly mass?: number;
}

/** What came of a character's move. */
export interface CharacterMove<Vector> {
  /** How far it goes in this tick's step. */
  readonly movement: Vector;
  readonly grounded: boolean;
  readonly hits: readonly { readonly entity: number; readonly point: Vector; readonly normal: Vector }[];
}
