import type {
  FieldSchema,
  FieldType,
  FilterSchema,
  SimulationType,
  StructSchema,
} from "../world/schema/schema.ts";

/** What `simulationType` adds to a schema. */
export interface PhysicsSchema {
  /** For games to read. They go ahead of the declared components. */
  readonly leading: readonly StructSchema[];
  /** The engine's record of every body, collider and joint, from which it can build them again. They go last. */
  readonly trailing: readonly StructSchema[];
  readonly filter: FilterSchema;
}

/** The numbers that make a vector, a rotation and an angular velocity, and the fields of the transform. */
export const DIMENSIONS = {
  physics2d: {
    axes: 2,
    rotationWidth: 1,
    spinWidth: 1,
    transform: "Transform2d",
    pose: ["positionX", "positionY", "rotation"],
  },
  physics3d: {
    axes: 3,
    rotationWidth: 4,
    spinWidth: 3,
    transform: "Transform3d",
    pose: ["positionX", "positionY", "positionZ", "rotationX", "rotationY", "rotationZ", "rotationW"],
  },
} as const;

/** The field that holds what another held a tick ago. */
export function previousName(field: string): string {
  return `prev${field[0].toUpperCase()}${field.slice(1)}`;
}

/** The components and the filter of a simulation type. */
export function physicsSchema(type: SimulationType): PhysicsSchema {
  const { axes, spinWidth, transform, pose } = DIMENSIONS[type];
  const one = (name: string, type: FieldType = "float32"): FieldSchema => ({ name, type });
  const many = (name: string, length: number, type: FieldType = "float32"): FieldSchema => ({
    name,
    type,
    length,
  });
  return {
    leading: [
      { name: transform, fields: [...pose, ...pose.map(previousName)].map((name) => one(name)) },
      {
        name: "PhysicsRefs",
        fields: [
          one("bodyHandle", "float64"),
          one("colliderHandle", "float64"),
          one("bodyType", "uint8"),
          one("collisionLayer", "uint16"),
        ],
      },
    ],
    trailing: [
      {
        name: "PhysicsBody",
        fields: [
          one("type", "uint8"),
          one("flags", "uint8"),
          many("tuning", 3),
          one("asleep", "uint8"),
          many("velocity", axes + spinWidth),
        ],
      },
      {
        name: "PhysicsCollider",
        fields: [
          one("body", "uint32"),
          one("shape", "uint8"),
          one("mesh", "uint32"),
          one("sensor", "uint8"),
          one("groups", "uint32"),
          many("size", axes),
          many("offset", pose.length),
          many("material", 3),
        ],
      },
      {
        name: "PhysicsJoint",
        fields: [
          one("type", "uint8"),
          one("flags", "uint8"),
          many("bodies", 2, "uint32"),
          many("frame", 3 * axes),
          many("tuning", 3),
          many("motor", 4),
        ],
      },
    ],
    filter: { name: "PhysicsRefsFilter", include: ["PhysicsRefs", transform], exclude: [] },
  };
}
