import type { ComponentClass } from "../world/entities/structs.ts";
import type { Memory } from "../world/memory/memory.ts";
import type { FieldArray, SimulationType } from "../world/schema/schema.ts";
import { DIMENSIONS, previousName } from "./schema.ts";

/** The codes in `type` and `shape` fields are places in these lists, from 1. */
export const BODY_TYPES = ["dynamic", "fixed", "kinematic", "kinematicVelocity"] as const;
export const SHAPES = ["ball", "box", "capsule", "mesh", "cylinder", "cone"] as const;
export const JOINT_TYPES = ["fixed", "revolute", "prismatic", "rope", "spring", "spherical"] as const;

/** The bits of the `flags` fields. */
export const BODY_FLAGS = { lockRotation: 1, ccd: 2, neverSleeps: 4 };
export const JOINT_FLAGS = { collide: 1, limits: 2, motor: 4 };

/** One component, as flat columns. */
export class Table<Field extends string> {
  /** What `EntitiesManager` takes for it. */
  readonly component: ComponentClass;
  readonly columns = {} as Record<Field, FieldArray>;
  readonly #widths = {} as Record<Field, number>;
  readonly #memory: Memory;

  constructor(memory: Memory, name: string) {
    const id = memory.layout.components.findIndex(({ schema }) => schema.name === name);
    this.component = { schemaName: name, id } as ComponentClass;
    this.#memory = memory;
    for (const column of memory.layout.components[id].columns) {
      this.columns[column.field.name as Field] = memory.view(column);
      this.#widths[column.field.name as Field] = column.width;
    }
  }

  has(entity: number): boolean {
    return this.#memory.has(entity, this.component.id);
  }

  /** An entity's elements of an array field. */
  row(field: Field, entity: number): FieldArray {
    const width = this.#widths[field];
    return this.columns[field].subarray(entity * width, (entity + 1) * width);
  }

  /** Whether an entity has the component in another memory too, with the same values in some fields. */
  isSameIn(other: Table<Field>, entity: number, fields = Object.keys(this.columns) as Field[]): boolean {
    if (!other.has(entity)) return false;
    for (const field of fields) {
      const [ours, theirs, width] = [this.columns[field], other.columns[field], this.#widths[field]];
      for (let at = entity * width; at < (entity + 1) * width; at++)
        if (ours[at] !== theirs[at]) return false;
    }
    return true;
  }
}

/** The physics components of one memory. See `schema.ts`. */
export class Tables {
  readonly transform: Table<string>;
  readonly refs: Table<"bodyHandle" | "colliderHandle" | "bodyType" | "collisionLayer">;
  /** `tuning`: linear damping, angular damping, gravity scale. `asleep` and `velocity` are kept only for prediction. */
  readonly body: Table<"type" | "flags" | "tuning" | "asleep" | "velocity">;
  /** `material`: density, friction, restitution. `size`: the half extents, or the radius and the half height. */
  readonly collider: Table<"body" | "shape" | "mesh" | "sensor" | "groups" | "size" | "offset" | "material">;
  /** `frame`: both anchors and the axis. `tuning`: the limits, or the length, stiffness and damping. */
  readonly joint: Table<"type" | "flags" | "bodies" | "frame" | "tuning" | "motor">;
  /** The transform's columns: the position, then the rotation. */
  readonly pose: readonly Float32Array[];
  readonly previousPose: readonly Float32Array[];

  constructor(memory: Memory, type: SimulationType) {
    const { transform, pose } = DIMENSIONS[type];
    this.transform = new Table(memory, transform);
    this.refs = new Table(memory, "PhysicsRefs");
    this.body = new Table(memory, "PhysicsBody");
    this.collider = new Table(memory, "PhysicsCollider");
    this.joint = new Table(memory, "PhysicsJoint");
    this.pose = pose.map((name) => this.transform.columns[name] as Float32Array);
    this.previousPose = pose.map((name) => this.transform.columns[previousName(name)] as Float32Array);
  }
}

/** An entity's values in some columns. */
export function gather(columns: readonly Float32Array[], entity: number): number[] {
  return columns.map((column) => column[entity]);
}
