/*
 * Under state sync a client is sent components and no Rapier snapshot. Its predicted world keeps the parts
 * whose rows are as they were, builds the others from their rows, and puts every body where the server has it.
 */
import type { World } from "./rapier.ts";
import type { Live } from "./runtime.ts";
import type { Scene } from "./scene.ts";
import type { Tables } from "./tables.ts";

/** Before the memory takes on another state: removes the parts that are not described alike there. */
export function dropChangedParts({ parts, tables, state }: Scene, world: World, wanted: Tables): void {
  for (let entity = 0; entity < state.memory.extent; entity++) {
    if (parts.joints.has(entity) && !tables.joint.isSameIn(wanted.joint, entity))
      parts.dropJoint(world, entity);
    if (parts.bodies.has(entity) && !tables.body.isSameIn(wanted.body, entity, ["type", "flags", "tuning"]))
      parts.dropBody(world, entity);
    if (parts.colliders.has(entity) && !tables.collider.isSameIn(wanted.collider, entity))
      parts.dropCollider(world, entity);
  }
}

/** Afterwards: makes the parts that Rapier lacks, and gives every body its place and speed. */
export function addMissingParts(scene: Scene, live: Live): void {
  const { parts, tables, motion } = scene;
  const { world } = live;
  const ids = Array.from({ length: scene.state.memory.extent }, (_, entity) => entity);
  const bodies = ids.filter((entity) => tables.body.has(entity));
  for (const entity of bodies) if (!parts.bodies.has(entity)) parts.addBody(world, entity);
  for (const entity of ids) {
    if (tables.collider.has(entity) && !parts.colliders.has(entity)) parts.addCollider(world, entity);
    if (tables.joint.has(entity) && !parts.joints.has(entity)) parts.addJoint(world, entity);
  }
  parts.accept();
  // Rapier finds contacts as a step begins. Running the server's last step again, from the `prev` poses, leaves
  // it knowing the contacts that the server knew: the next step then reports the collisions that the server's will.
  for (const entity of bodies) motion.push(parts.body(world, entity), entity, tables.previousPose);
  scene.advance(live);
  for (const entity of bodies) motion.push(parts.body(world, entity), entity, tables.pose);
  world.propagateModifiedBodyPositionsToColliders();
}
