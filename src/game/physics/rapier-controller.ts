import type { CharacterRules } from "./character.ts";
import type { MoveResult } from "./character-mover.ts";
import type { Live } from "./runtime.ts";
import type { Scene } from "./scene.ts";
import type { Numbers } from "./vectors.ts";

/**
 * Moves the characters of journals and replays of revision 1. Rapier's controller stalls on flat ground, so newer
 * code does not get it. A snapshot does not hold one, so it is told everything at each call.
 */
export function runRapierController(
  { parts, runtime: { rapier }, settings, tables }: Scene,
  live: Live,
  entity: number,
  wish: Numbers,
  { up, offset, stepHeight, snapDistance, maxSlope, mass }: CharacterRules,
): MoveResult {
  const { vector } = settings.space;
  const { world } = live;
  live.character ??= world.createCharacterController(offset);
  const { character } = live;
  // Rapier's own `setUp` leaks the vector.
  const rawUp = rapier.VectorOps.intoRaw(vector.from(up));
  Reflect.get(character, "raw").setUp(rawUp);
  rawUp.free();
  character.setOffset(offset);
  character.setMaxSlopeClimbAngle(maxSlope);
  character.setMinSlopeSlideAngle(maxSlope);
  character.setCharacterMass(mass ?? null);
  character.setApplyImpulsesToDynamicBodies(mass !== undefined);
  if (stepHeight > 0) character.enableAutostep(stepHeight, stepHeight / 2, false);
  else character.disableAutostep();
  if (snapDistance > 0) character.enableSnapToGround(snapDistance);
  else character.disableSnapToGround();

  const body = parts.body(world, entity);
  character.computeColliderMovement(
    world.getCollider(parts.colliders.of[entity]),
    vector.from(wish),
    rapier.QueryFilterFlags.EXCLUDE_SENSORS,
    tables.collider.columns.groups[entity],
    // Its own further colliders would be in its way.
    body.numColliders() > 1 ? (other) => other.parent()?.handle !== body.handle : undefined,
  );
  const contacts = Array.from({ length: character.numComputedCollisions() }, (_, at) =>
    character.computedCollision(at),
  ).flatMap((hit) =>
    hit?.collider
      ? { collider: hit.collider, point: vector.split(hit.witness1), normal: vector.split(hit.normal1) }
      : [],
  );
  return {
    movement: vector.split(character.computedMovement()),
    grounded: character.computedGrounded(),
    contacts,
  };
}
