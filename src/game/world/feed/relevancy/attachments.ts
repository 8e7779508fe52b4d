import { countBelow } from "../../../../core/math/id-sets.ts";
import { entityOfRef } from "../../entities/entity-ref.ts";
import type { Column } from "../../memory/layout.ts";
import type { Memory } from "../../memory/memory.ts";

/** The fields in which physics keeps refs to the bodies of a collider and of a joint. */
const BODY_FIELDS = ["PhysicsCollider.body", "PhysicsJoint.bodies"];

/**
 * Joints and further colliders are entities that the engine makes. They have no position and none of the
 * game's components, so neither `interest` nor `visible` would hide them with their bodies.
 */
export class Attachments {
  readonly #memory: Memory;
  readonly #fields: readonly { readonly column: Column; readonly refs: ArrayLike<number> }[];

  constructor(memory: Memory) {
    this.#memory = memory;
    this.#fields = memory.layout.columns
      .filter(({ path }) => BODY_FIELDS.includes(path))
      .map((column) => ({ column, refs: memory.view(column) }));
  }

  /** Some ascending entities, without those that are attached to a body which is not among them. */
  dropLoose(scene: readonly number[]): readonly number[] {
    return scene.filter((entity) => !this.#isLoose(entity, scene));
  }

  #isLoose(entity: number, scene: readonly number[]): boolean {
    for (const { column, refs } of this.#fields) {
      if (!this.#memory.has(entity, column.componentId)) continue;
      for (let at = entity * column.width; at < (entity + 1) * column.width; at++) {
        const body = entityOfRef(refs[at]);
        if (body !== entity && scene[countBelow(scene, body)] !== body) return true;
      }
    }
    return false;
  }
}
