/* Every part is made the same way: its options are checked, written to its components, and built from those. */
import { badPhysics, checkMembers } from "./arguments.ts";
import { BODY_SETTINGS, bodyRow, colliderRow, DEFAULT_BODY, jointRow } from "./rows.ts";
import type { Scene } from "./scene.ts";
import { BODY_FLAGS, gather, type Table } from "./tables.ts";
import type { BodyOptions, ColliderOptions, Dimension } from "./types.ts";

const BODY_OPTIONS = [
  ...BODY_SETTINGS,
  ...["position", "rotation", "velocity", "angularVelocity", "canSleep", "collider"],
];

/** Gives a living entity a body, and its first collider if the options have one. */
export function createBody(scene: Scene, entity: number, options: BodyOptions<Dimension>): void {
  const { tables, parts, settings, state } = scene;
  const { vector, rotation, spin, axes } = settings.space;
  scene.sweep();
  if (!state.entities.isAlive(entity))
    throw badPhysics(
      `Entity ${entity} is not alive, so it can have no body. Pass one from \`createEntity\`.`,
    );
  if (parts.kinds.some((handles) => handles.has(entity)))
    throw badPhysics(`Entity ${entity} already has a body, or is a collider or a joint. Use another entity.`);
  checkMembers(options, BODY_OPTIONS, "a body");
  const flags = options.canSleep === false ? BODY_FLAGS.neverSleeps : 0;
  const row = bodyRow(options, { ...DEFAULT_BODY, flags });
  const held = tables.transform.has(entity)
    ? gather(tables.pose, entity)
    : [...vector.rest, ...rotation.rest];
  // A new transform's quaternion is all zeros.
  const heldRotation = held.slice(axes).some((number) => number !== 0)
    ? rotation.from(held, axes)
    : undefined;
  const pose = [
    ...vector.read(options.position ?? vector.from(held), "position"),
    ...rotation.readOptional(options.rotation ?? heldRotation, "rotation"),
  ];
  const velocity = options.velocity && vector.check(options.velocity, "velocity");
  const angular = options.angularVelocity
    ? spin.check(options.angularVelocity, "angularVelocity")
    : undefined;
  const collider = options.collider && colliderRow(options.collider, settings);

  state.entities.addComponent(entity, tables.transform.component);
  for (const [at, number] of pose.entries())
    tables.pose[at][entity] = tables.previousPose[at][entity] = number;
  write(scene, entity, tables.body, row);
  write(scene, entity, tables.refs, { bodyType: row.type });
  scene.write(({ world }) => {
    const body = parts.addBody(world, entity);
    if (velocity) body.setLinvel(velocity, true);
    if (angular) body.setAngvel(angular, true);
    tables.refs.columns.bodyHandle[entity] = body.handle;
  });
  if (collider) addCollider(scene, entity, collider);
}

/** Returns the collider's entity. */
export function attachCollider(scene: Scene, body: number, options: ColliderOptions<Dimension>): number {
  return addCollider(scene, body, colliderRow(options, scene.settings));
}

/** Returns the joint's entity. */
export function createJoint(scene: Scene, first: number, second: number, joint: Dimension["joint"]): number {
  const { entities } = scene.state;
  if (first === second) throw badPhysics(`A joint needs two bodies, and both are entity ${first}.`);
  const row = {
    ...jointRow(joint, scene.settings.space),
    bodies: [entities.ref(first), entities.ref(second)],
  };
  const entity = entities.createEntity();
  write(scene, entity, scene.tables.joint, row);
  scene.write(({ world }) => scene.parts.addJoint(world, entity));
  return entity;
}

/** Gives an entity one of the physics components, and writes some of its fields. */
export function write(scene: Scene, entity: number, table: Table<string>, row: object): void {
  scene.state.entities.setComponent(entity, table.component, row as never);
}

function addCollider(scene: Scene, body: number, row: object): number {
  const { tables, parts, state } = scene;
  const entity = tables.collider.has(body) ? state.entities.createEntity() : body;
  write(scene, entity, tables.collider, { ...row, body: state.entities.ref(body) });
  scene.write(({ world }) => parts.addCollider(world, entity));
  if (entity === body) {
    tables.refs.columns.colliderHandle[body] = parts.colliders.of[body];
    tables.refs.columns.collisionLayer[body] = tables.collider.columns.groups[body] >>> 16;
  }
  return entity;
}
