import type { EntitiesManager } from "./entities-manager.ts";
import type { ComponentClass, Values } from "./structs.ts";

/** A recipe for an entity: `Prefab.create(entities).with(Position, { x: 1 }).with(Enemy).build()`. */
export class Prefab {
  readonly #entities: EntitiesManager;
  readonly #parts: { component: ComponentClass; values: Values<unknown> | undefined }[] = [];

  private constructor(entities: EntitiesManager) {
    this.#entities = entities;
  }

  /**
   * An empty recipe.
   * @example const ship = Prefab.create(entities).with(Position).build();
   */
  static create(entities: EntitiesManager): Prefab {
    return new Prefab(entities);
  }

  /**
   * Adds a component. Fields that are left out start at zero; naming a component again writes over it.
   * @example Prefab.create(entities).with(Position, { x: 100 }).with(Velocity).build();
   */
  with<Cursor>(component: ComponentClass<Cursor>, values?: Values<NoInfer<Cursor>>): this {
    this.#parts.push({ component, values: values as Values<unknown> | undefined });
    return this;
  }

  /**
   * Makes an entity and returns it. Each call makes another.
   * @example
   * const rock = Prefab.create(entities).with(Position);
   * for (let x = 0; x < 10; x++) position.set(rock.build(), { x });
   */
  build(): number {
    const entity = this.#entities.createEntity();
    for (let at = 0; at < this.#parts.length; at++) {
      const { component, values } = this.#parts[at];
      if (values === undefined) this.#entities.addComponent(entity, component);
      else this.#entities.setComponent(entity, component, values);
    }
    return entity;
  }
}
