import { checkMembers, notNegative, positive } from "./arguments.ts";
import type { Vector } from "./rapier.ts";
import type { Scene } from "./scene.ts";
import { unit } from "./space.ts";
import type { CharacterMove, CharacterOptions } from "./types.ts";

const OPTIONS = ["up", "offset", "stepHeight", "snapDistance", "maxSlope", "mass"];
const DEFAULT_OFFSET_METRES = 0.01;

/** Runs Rapier's character controller. A snapshot does not hold one, so it is told everything at each call. */
export function moveCharacter(
  scene: Scene,
  entity: number,
  desired: unknown,
  options: CharacterOptions<unknown>,
): CharacterMove<Vector> {
  checkMembers(options, OPTIONS, "a character");
  const { parts, settings } = scene;
  const { vector } = settings.space;
  const wish = vector.check(desired, "movement");
  const up = vector.from(unit(vector.read(options.up ?? { x: 0, y: 1, z: 0 }, "up"), "up"));
  const offset = positive(options.offset ?? DEFAULT_OFFSET_METRES * settings.lengthUnit, "offset");
  const stepHeight = notNegative(options.stepHeight ?? 0, "stepHeight");
  const snapDistance = notNegative(options.snapDistance ?? 0, "snapDistance");
  const maxSlope = notNegative(options.maxSlope ?? Math.PI / 4, "maxSlope");
  const mass = options.mass === undefined ? null : positive(options.mass, "mass");

  return scene.write((live) => {
    const { world } = live;
    live.character ??= world.createCharacterController(offset);
    const { character } = live;
    // Rapier's own `setUp` leaks the vector.
    const rawUp = scene.runtime.rapier.VectorOps.intoRaw(up);
    Reflect.get(character, "raw").setUp(rawUp);
    rawUp.free();
    character.setOffset(offset);
    character.setMaxSlopeClimbAngle(maxSlope);
    character.setMinSlopeSlideAngle(maxSlope);
    character.setCharacterMass(mass);
    character.setApplyImpulsesToDynamicBodies(mass !== null);
    if (stepHeight > 0) character.enableAutostep(stepHeight, stepHeight / 2, false);
    else character.disableAutostep();
    if (snapDistance > 0) character.enableSnapToGround(snapDistance);
    else character.disableSnapToGround();

    const body = parts.body(world, entity);
    character.computeColliderMovement(
      world.getCollider(parts.colliders.of[entity]),
      wish,
      scene.runtime.rapier.QueryFilterFlags.EXCLUDE_SENSORS,
      scene.tables.collider.columns.groups[entity],
      // Its own further colliders would be in its way.
      body.numColliders() > 1 ? (other) => other.parent()?.handle !== body.handle : undefined,
    );
    const movement = vector.split(character.computedMovement());
    const target = vector.split(body.translation()).map((number, axis) => number + movement[axis]);
    body.setNextKinematicTranslation(vector.from(target));
    const hits = Array.from({ length: character.numComputedCollisions() }, (_, at) =>
      character.computedCollision(at),
    ).flatMap((hit) => {
      if (!hit?.collider) return [];
      const other = parts.ownerOf(parts.colliders.entityOf(hit.collider.handle));
      return { entity: other, point: vector.copy(hit.witness1), normal: vector.copy(hit.normal1) };
    });
    return { movement: vector.from(movement), grounded: character.computedGrounded(), hits };
  });
}
