/* Turns what game code passes in into the rows of the physics components. Nothing is written until all is checked. */
import { badPhysics, checkMembers, choose, finite, notNegative, positive } from "./arguments.ts";
import type { PhysicsSettings } from "./settings.ts";
import { type Space, unit } from "./space.ts";
import { BODY_FLAGS, BODY_TYPES, JOINT_FLAGS, JOINT_TYPES, SHAPES } from "./tables.ts";
import type { BodySettings, ColliderOptions, Dimension, Dimension3d, Motor } from "./types.ts";

/** The members of `BodySettings`. */
export const BODY_SETTINGS = [
  "type",
  "linearDamping",
  "angularDamping",
  "gravityScale",
  "lockRotation",
  "ccd",
];
const COLLIDER_OPTIONS = [
  ...["shape", "offset", "rotation", "density", "friction", "restitution"],
  ...["sensor", "layer", "collidesWith"],
];
const JOINT_OPTIONS = {
  fixed: [],
  revolute: ["axis", "limits", "motor"],
  prismatic: ["axis", "limits", "motor"],
  rope: ["length"],
  spring: ["length", "stiffness", "damping"],
  spherical: [],
};

interface BodyRow {
  readonly type: number;
  readonly flags: number;
  readonly tuning: ArrayLike<number>;
}

/** The fields of a collider's row that give its shape. */
export interface ShapeRow {
  readonly shape: number;
  readonly mesh: number;
  readonly size: ArrayLike<number>;
}

/** The row of a body for which nothing is set. */
export const DEFAULT_BODY: BodyRow = { type: 1, flags: 0, tuning: [0, 0, 1] };

/** A body's row, with some settings changed. */
export function bodyRow(settings: BodySettings, { type, flags, tuning }: BodyRow): BodyRow {
  const flag = (isSet: boolean | undefined, bit: number): number => ((isSet ?? flags & bit) ? bit : 0);
  return {
    type: settings.type === undefined ? type : choose(settings.type, BODY_TYPES, "a type of body") + 1,
    flags:
      flag(settings.lockRotation, BODY_FLAGS.lockRotation) |
      flag(settings.ccd, BODY_FLAGS.ccd) |
      (flags & BODY_FLAGS.neverSleeps),
    tuning: [
      notNegative(settings.linearDamping ?? tuning[0], "linearDamping"),
      notNegative(settings.angularDamping ?? tuning[1], "angularDamping"),
      finite(settings.gravityScale ?? tuning[2], "gravityScale"),
    ],
  };
}

/** The shape of a collider or of a query. */
export function shapeRow(given: Dimension["shape"], settings: PhysicsSettings): ShapeRow {
  const { axes, vector } = settings.space;
  const shape = choose(given?.type, axes === 3 ? SHAPES : SHAPES.slice(0, 4), "a shape") + 1;
  if (given.type === "mesh") return { shape, mesh: settings.meshId(given.name), size: [] };
  if (given.type === "box") {
    const size = vector.read(given.halfExtents, "halfExtents").map((half) => positive(half, "halfExtents"));
    return { shape, mesh: 0, size };
  }
  const radius = positive(given.radius, "radius");
  return {
    shape,
    mesh: 0,
    size: [radius, given.type === "ball" ? 0 : positive(given.halfHeight, "halfHeight")],
  };
}

/** All of a collider's row but its body. */
export function colliderRow(options: ColliderOptions<Dimension>, settings: PhysicsSettings): object {
  checkMembers(options, COLLIDER_OPTIONS, "a collider");
  const { vector, rotation } = settings.space;
  return {
    ...shapeRow(options.shape, settings),
    sensor: options.sensor ? 1 : 0,
    groups: groupsOf(options.layer ?? "default", options.collidesWith, settings),
    offset: [
      ...vector.readOptional(options.offset, "offset"),
      ...rotation.readOptional(options.rotation, "rotation"),
    ],
    material: [
      notNegative(options.density ?? 1, "density"),
      notNegative(options.friction ?? 0.5, "friction"),
      notNegative(options.restitution ?? 0, "restitution"),
    ],
  };
}

/** Rapier's form: what it is in the high half, and what it meets in the low. */
export function groupsOf(
  layer: string,
  collidesWith: readonly string[] | undefined,
  settings: PhysicsSettings,
): number {
  return ((settings.layerBits([layer]) << 16) | settings.layerBits(collidesWith)) >>> 0;
}

/** All of a joint's row but its bodies. */
export function jointRow(given: Dimension["joint"], { axes, vector }: Space): object {
  const type = choose(given?.type, axes === 3 ? JOINT_TYPES : JOINT_TYPES.slice(0, 5), "a type of joint") + 1;
  const joint = given as Dimension3d["joint"];
  const known = ["type", "anchorA", "anchorB", "collide", ...JOINT_OPTIONS[joint.type]];
  checkMembers(joint, known, `a ${joint.type} joint`);
  let flags = joint.collide ? JOINT_FLAGS.collide : 0;
  let axis = vector.rest;
  let tuning: number[] = [];
  let motor: number[] = [];
  if (joint.type === "revolute" || joint.type === "prismatic") {
    if (axes === 3 || joint.type === "prismatic") axis = unit(vector.read(joint.axis, "axis"), "axis");
    if (joint.limits) {
      flags |= JOINT_FLAGS.limits;
      tuning = [finite(joint.limits[0], "limits[0]"), finite(joint.limits[1], "limits[1]")];
      if (tuning[0] > tuning[1]) throw badPhysics("A joint's `limits` are the least and then the most.");
    }
    if (joint.motor) {
      flags |= JOINT_FLAGS.motor;
      motor = motorRow(joint.motor);
    }
  } else if (joint.type === "rope") {
    tuning = [positive(joint.length, "length")];
  } else if (joint.type === "spring") {
    const { length, stiffness, damping = 0 } = joint;
    tuning = [
      notNegative(length, "length"),
      positive(stiffness, "stiffness"),
      notNegative(damping, "damping"),
    ];
  }
  const anchors = [
    vector.readOptional(joint.anchorA, "anchorA"),
    vector.readOptional(joint.anchorB, "anchorB"),
  ];
  return { type, flags, frame: [...anchors.flat(), ...axis], tuning, motor };
}

/** The `motor` field of a joint's row. */
export function motorRow(motor: Motor): number[] {
  checkMembers(motor, ["position", "velocity", "stiffness", "damping"], "a motor");
  const { position = 0, velocity = 0, stiffness = 0, damping = 0 } = motor;
  return [
    finite(position, "position"),
    finite(velocity, "velocity"),
    notNegative(stiffness, "stiffness"),
    notNegative(damping, "damping"),
  ];
}
