import type { ColliderDesc, Rapier, RigidBody, UnitImpulseJoint, Vector, World } from "./rapier.ts";
import type { ShapeRow } from "./rows.ts";
import type { PhysicsSettings } from "./settings.ts";
import { BODY_FLAGS, BODY_TYPES, gather, JOINT_FLAGS, JOINT_TYPES, SHAPES, type Tables } from "./tables.ts";

/** Makes Rapier's bodies, colliders and joints from an entity's components, and from nothing else. */
export class Builder {
  readonly #rapier: Rapier;
  readonly #tables: Tables;
  readonly #settings: PhysicsSettings;

  constructor(rapier: Rapier, tables: Tables, settings: PhysicsSettings) {
    this.#rapier = rapier;
    this.#tables = tables;
    this.#settings = settings;
  }

  body(world: World, entity: number): RigidBody {
    const { vector, rotation, axes } = this.#settings.space;
    const pose = gather(this.#tables.pose, entity);
    const description = new this.#rapier.RigidBodyDesc(this.#bodyType(entity));
    description.translation = vector.from(pose);
    description.rotation = rotation.from(pose, axes);
    description.canSleep = (this.#tables.body.columns.flags[entity] & BODY_FLAGS.neverSleeps) === 0;
    const body = world.createRigidBody(description);
    this.tuneBody(body, entity);
    return body;
  }

  /** Gives a body the settings in its row. */
  tuneBody(body: RigidBody, entity: number): void {
    const table = this.#tables.body;
    const flags = table.columns.flags[entity];
    const [linearDamping, angularDamping, gravityScale] = table.row("tuning", entity);
    body.setBodyType(this.#bodyType(entity), true);
    body.setLinearDamping(linearDamping);
    body.setAngularDamping(angularDamping);
    body.setGravityScale(gravityScale, true);
    body.lockRotations((flags & BODY_FLAGS.lockRotation) !== 0, true);
    body.enableCcd((flags & BODY_FLAGS.ccd) !== 0);
  }

  /** Returns its handle, or `undefined` if its mesh is no longer in the game's code. */
  collider(world: World, entity: number, body: RigidBody): number | undefined {
    const { ActiveEvents, ActiveCollisionTypes } = this.#rapier;
    const { vector, rotation, axes } = this.#settings.space;
    const table = this.#tables.collider;
    const { sensor, groups } = table.columns;
    const description = this.shapeOf(entity);
    if (!description) return undefined;
    const offset = table.row("offset", entity);
    const [density, friction, restitution] = table.row("material", entity);
    description.translation = vector.from(offset);
    description.rotation = rotation.from(offset, axes);
    description.setDensity(density).setFriction(friction).setRestitution(restitution);
    description.setCollisionGroups(groups[entity]).setActiveEvents(ActiveEvents.COLLISION_EVENTS);
    if (sensor[entity]) {
      // By default a fixed sensor would not notice a character.
      const { DEFAULT, KINEMATIC_FIXED, KINEMATIC_KINEMATIC } = ActiveCollisionTypes;
      description.setSensor(true).setActiveCollisionTypes(DEFAULT | KINEMATIC_FIXED | KINEMATIC_KINEMATIC);
    }
    return world.createCollider(description, body).handle;
  }

  /** The shape in a collider's row. */
  shapeOf(entity: number): ColliderDesc | null {
    const table = this.#tables.collider;
    const { shape, mesh } = table.columns;
    return this.shape({
      shape: shape[entity],
      mesh: mesh[entity],
      size: table.row("size", entity),
    });
  }

  shape({ shape, mesh, size }: ShapeRow): ColliderDesc | null {
    const { ColliderDesc, TriMeshFlags } = this.#rapier;
    const name = SHAPES[shape - 1];
    if (name === "ball") return ColliderDesc.ball(size[0]);
    if (name === "box") return ColliderDesc.cuboid(size[0], size[1], size[2]);
    if (name !== "mesh") return ColliderDesc[name](size[1], size[0]);
    const found = this.#settings.meshes.get(mesh);
    // Otherwise bodies catch on the seams between triangles. 2D has no such flag.
    const flags = TriMeshFlags.FIX_INTERNAL_EDGES_TWO_SIDED;
    if (found?.type === "triangles") return ColliderDesc.trimesh(found.points, found.indices, flags);
    return found ? ColliderDesc[found.type](found.points) : null;
  }

  /** Returns its handle. */
  joint(world: World, entity: number, first: RigidBody, second: RigidBody): number {
    const { JointData } = this.#rapier;
    const { vector, rotation, axes } = this.#settings.space;
    const table = this.#tables.joint;
    const flags = table.columns.flags[entity];
    const tuning = table.row("tuning", entity);
    const [a, b, axis]: Vector[] = [0, 1, 2].map((at) => vector.from(table.row("frame", entity), at * axes));
    const aligned = rotation.from(rotation.rest);
    const data = {
      fixed: () => JointData.fixed(a, aligned, b, aligned),
      revolute: () => JointData.revolute(a, b, axis),
      prismatic: () => JointData.prismatic(a, b, axis),
      rope: () => JointData.rope(tuning[0], a, b),
      spring: () => JointData.spring(tuning[0], tuning[1], tuning[2], a, b),
      spherical: () => JointData.spherical(a, b),
    }[JOINT_TYPES[table.columns.type[entity] - 1]]();
    const joint = world.createImpulseJoint(data, first, second, true) as UnitImpulseJoint;
    joint.setContactsEnabled((flags & JOINT_FLAGS.collide) !== 0);
    if (flags & JOINT_FLAGS.limits) joint.setLimits(tuning[0], tuning[1]);
    if (flags & JOINT_FLAGS.motor) this.driveJoint(joint, entity);
    return joint.handle;
  }

  /** Gives a joint the motor in its row. */
  driveJoint(joint: UnitImpulseJoint, entity: number): void {
    const [position, velocity, stiffness, damping] = this.#tables.joint.row("motor", entity);
    joint.configureMotor(position, velocity, stiffness, damping);
    joint.body1().wakeUp();
    joint.body2().wakeUp();
  }

  #bodyType(entity: number): number {
    const { Dynamic, Fixed, KinematicPositionBased, KinematicVelocityBased } = this.#rapier.RigidBodyType;
    return {
      dynamic: Dynamic,
      fixed: Fixed,
      kinematic: KinematicPositionBased,
      kinematicVelocity: KinematicVelocityBased,
    }[BODY_TYPES[this.#tables.body.columns.type[entity] - 1]];
  }
}
