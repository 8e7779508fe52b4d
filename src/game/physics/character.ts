import { checkMembers, notNegative, positive } from "./arguments.ts";
import { CharacterMover } from "./character-mover.ts";
import { CharacterProbe } from "./character-probe.ts";
import type { Vector } from "./rapier.ts";
import { runRapierController } from "./rapier-controller.ts";
import type { Scene } from "./scene.ts";
import { unit } from "./space.ts";
import type { CharacterMove, CharacterOptions } from "./types.ts";
import { add } from "./vectors.ts";

const OPTIONS = ["up", "offset", "stepHeight", "snapDistance", "maxSlope", "mass"];
const DEFAULT_OFFSET_METRES = 0.01;

/** A character's checked options. */
export interface CharacterRules {
  readonly up: readonly number[];
  readonly offset: number;
  readonly stepHeight: number;
  readonly snapDistance: number;
  readonly maxSlope: number;
  readonly mass: number | undefined;
}

/** Works out how far a character can go, and has its body go there in the next step. */
export function moveCharacter(
  scene: Scene,
  entity: number,
  desired: unknown,
  options: CharacterOptions<unknown>,
): CharacterMove<Vector> {
  checkMembers(options, OPTIONS, "a character");
  const { parts, settings } = scene;
  const { vector } = settings.space;
  const wish = vector.read(desired, "movement");
  const rules: CharacterRules = {
    up: unit(vector.read(options.up ?? { x: 0, y: 1, z: 0 }, "up"), "up"),
    offset: positive(options.offset ?? DEFAULT_OFFSET_METRES * settings.lengthUnit, "offset"),
    stepHeight: notNegative(options.stepHeight ?? 0, "stepHeight"),
    snapDistance: notNegative(options.snapDistance ?? 0, "snapDistance"),
    maxSlope: notNegative(options.maxSlope ?? Math.PI / 4, "maxSlope"),
    mass: options.mass === undefined ? undefined : positive(options.mass, "mass"),
  };

  return scene.write((live) => {
    const { movement, grounded, contacts } =
      settings.revision === 1
        ? runRapierController(scene, live, entity, wish, rules)
        : new CharacterMover(new CharacterProbe(scene, live.world, entity), rules).move(wish);
    const body = parts.body(live.world, entity);
    body.setNextKinematicTranslation(vector.from(add(vector.split(body.translation()), movement)));
    const hits = contacts.map(({ collider, point, normal }) => ({
      entity: parts.ownerOf(parts.colliders.entityOf(collider.handle)),
      point: vector.from(point),
      normal: vector.from(normal),
    }));
    return { movement: vector.from(movement), grounded, hits };
  });
}
