import { TickworkError } from "../errors.ts";
import { suggestName } from "../simulation/nearest-name.ts";
import type { ChangeLog } from "./change-log.ts";
import { entityOfRef, packRef } from "./entity-ref.ts";
import type { Column } from "./layout.ts";
import { lowestBit, type Memory } from "./memory.ts";
import type { Component, ComponentClass, Values } from "./structs.ts";

/** What a view may ask about entities. */
export type EntitiesView = Pick<EntitiesManager, "isAlive" | "hasComponent" | "ref" | "resolve">;

/** Creates and removes entities, and adds and removes their components. */
export class EntitiesManager {
  readonly #memory: Memory;
  readonly #changes: ChangeLog;
  readonly #components: readonly Component[];
  readonly #names: readonly string[];
  readonly #columns: readonly (readonly Column[])[];
  readonly #generations: Int32Array;
  readonly #masks: Int32Array;
  readonly #index: Int32Array;
  readonly #capacity: number;
  readonly #stride: number;

  /** Made by the world: inject it, or find it on a runner. */
  constructor(memory: Memory, changes: ChangeLog, components: readonly Component[]) {
    const { layout } = memory;
    this.#memory = memory;
    this.#changes = changes;
    this.#components = components;
    this.#names = layout.components.map(({ schema }) => schema.name);
    this.#columns = layout.components.map(({ columns }) => columns);
    this.#generations = memory.generations;
    this.#masks = memory.masks;
    this.#index = memory.index;
    this.#capacity = layout.capacity;
    this.#stride = layout.indexStride;
  }

  /** A new entity with no components. It takes the lowest free id. */
  createEntity(): number {
    const index = this.#index;
    const stride = this.#stride;
    const changes = this.#changes;
    let word = changes.firstOpenWord;
    let at = word * stride + stride - 1;
    for (; at < index.length && index[at] === -1; at += stride) word++;
    changes.firstOpenWord = word;
    const entity = at < index.length ? (word << 5) + lowestBit(~index[at]) : this.#capacity;
    if (entity >= this.#memory.layout.shape.maxEntities) throw this.#worldFull();
    if (entity >= this.#memory.extent) this.#memory.resize(entity + 1);
    index[at] |= 1 << entity;
    this.#generations[entity]++;
    changes.record(entity);
    changes.createdAt[entity] = changes.version;
    return entity;
  }

  /** Removes an entity and its components. Does nothing if it is not alive. */
  removeEntity(entity: number): void {
    if (!this.isAlive(entity)) return;
    const masks = this.#masks;
    const index = this.#index;
    const changes = this.#changes;
    const base = (entity >> 5) * this.#stride;
    for (let at = entity, firstId = 0; at < masks.length; at += this.#capacity, firstId += 32) {
      for (let bits = masks[at]; bits !== 0; bits &= bits - 1) {
        const id = firstId + lowestBit(bits);
        index[base + id] &= ~(1 << entity);
        this.#memory.zeroRow(this.#columns[id], entity);
      }
      masks[at] = 0;
    }
    index[base + this.#stride - 1] &= ~(1 << entity);
    this.#generations[entity]++;
    if (entity >> 5 < changes.firstOpenWord) changes.firstOpenWord = entity >> 5;
    changes.record(entity);
  }

  /** Gives an entity a component, at zero unless it has it already, and then writes any `values`. */
  addComponent<Cursor>(
    entity: number,
    component: ComponentClass<Cursor>,
    values?: Values<NoInfer<Cursor>>,
  ): void {
    const id = this.#idOf(component);
    if (!this.isAlive(entity)) throw notAlive(`\`${component.schemaName}\` cannot be added to`, entity);
    const at = (id >> 5) * this.#capacity + entity;
    if ((this.#masks[at] & (1 << id)) === 0) {
      this.#masks[at] |= 1 << id;
      this.#index[(entity >> 5) * this.#stride + id] |= 1 << entity;
      this.#memory.zeroRow(this.#columns[id], entity);
      this.#changes.record(entity);
    }
    if (values !== undefined) this.#components[id].set(entity, values as never);
  }

  /** Takes a component from an entity. Does nothing if it has none. */
  removeComponent(entity: number, component: ComponentClass): void {
    const id = this.#idOf(component);
    if (!this.#memory.has(entity, id)) return;
    this.#masks[(id >> 5) * this.#capacity + entity] &= ~(1 << id);
    this.#index[(entity >> 5) * this.#stride + id] &= ~(1 << entity);
    this.#memory.zeroRow(this.#columns[id], entity);
    this.#changes.record(entity);
  }

  /** Whether an entity is alive and has a component. */
  hasComponent(entity: number, component: ComponentClass): boolean {
    return this.#memory.has(entity, this.#idOf(component));
  }

  /** Whether an id is in use. It may be a newer entity's: to tell, keep a `ref`. */
  isAlive(entity: number): boolean {
    return entity >>> 0 === entity && (this.#generations[entity] & 1) === 1;
  }

  /** A number to keep in a `uint32` or `float64` field, that stands for this entity and no later one with its id. */
  ref(entity: number): number {
    return this.isAlive(entity) ? packRef(entity, this.#generations[entity]) : 0;
  }

  /** The entity that a `ref` was made for, or `undefined` if it has been removed. 0 refers to nothing. */
  resolve(ref: number): number | undefined {
    const entity = entityOfRef(ref);
    return this.isAlive(entity) && this.ref(entity) === ref >>> 0 ? entity : undefined;
  }

  #idOf(component: ComponentClass): number {
    const { id, schemaName } = component;
    // A page may hold classes that were generated before the schema was last edited.
    return schemaName !== undefined && this.#names[id] === schemaName ? id : this.#idOfName(schemaName);
  }

  #idOfName(name: string): number {
    const id = this.#names.indexOf(name);
    if (id >= 0) return id;
    const advice = name === undefined ? "Pass a generated component class." : suggestName(name, this.#names);
    throw new TickworkError("unknown-component", `\`${name}\` is not a component of this world. ${advice}`);
  }

  #worldFull(): TickworkError {
    const { maxEntities } = this.#memory.layout.shape;
    return new TickworkError(
      "world-full",
      `The world is full: all ${maxEntities} entities are alive. Remove some, or raise \`maxEntities\` in its config.`,
    );
  }
}

function notAlive(attempt: string, entity: number): TickworkError {
  return new TickworkError(
    "dead-entity",
    `${attempt} entity ${entity}, which is not alive. Check \`isAlive\` first.`,
  );
}
