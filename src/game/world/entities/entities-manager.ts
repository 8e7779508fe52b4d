import { TickworkError } from "../../../core/errors.ts";
import { lowestBit } from "../../../core/math/id-sets.ts";
import { suggestName } from "../../../core/simulation/nearest-name.ts";
import type { ChangeLog } from "../memory/change-log.ts";
import type { Memory } from "../memory/memory.ts";
import type { RowValues, RowWriter } from "../memory/row-writer.ts";
import { entityOfRef, packRef } from "./entity-ref.ts";
import type { ComponentClass, Values } from "./structs.ts";

/** What adding and removing need to know of one component. */
interface ComponentEntry {
  readonly id: number;
  readonly name: string;
  /** The class that it was last asked for by. */
  knownAs: ComponentClass | undefined;
  /** Where the column of masks that has its bit starts, in words. */
  readonly maskOffset: number;
  /** Whether gaining it may take an entity out of a filter. */
  readonly isExcluded: boolean;
  readonly rows: RowWriter;
}

/** What a view may ask about entities. */
export type EntitiesView = Pick<EntitiesManager, "isAlive" | "hasComponent" | "ref" | "resolve">;

/** Creates and removes entities, and adds and removes their components. */
export class EntitiesManager {
  // Declared, not defined: a field that starts as `undefined` has its type checked again at every read.
  declare private readonly memory: Memory;
  declare private readonly changes: ChangeLog;
  declare private readonly components: readonly ComponentEntry[];
  // Everything is reached through one array, whose address and length the compiler then loads once.
  declare private readonly words: Int32Array;
  declare private readonly generationsOffset: number;
  declare private readonly masksOffset: number;
  declare private readonly indexOffset: number;
  declare private readonly stride: number;
  declare private readonly capacity: number;
  declare private readonly maxEntities: number;
  #lastEntry: ComponentEntry | undefined;

  /** Made by the world: inject it, or find it on a runner. */
  constructor(memory: Memory, changes: ChangeLog) {
    const { layout } = memory;
    const excluded = new Set(layout.shape.schema.filters.flatMap(({ exclude }) => exclude));
    this.memory = memory;
    this.changes = changes;
    this.components = layout.components.map(({ schema: { name }, rows }, id) => ({
      id,
      name,
      knownAs: undefined,
      maskOffset: layout.masks[id >> 5].byteOffset >> 2,
      isExcluded: excluded.has(name),
      rows,
    }));
    this.words = memory.words;
    this.generationsOffset = layout.generations.byteOffset >> 2;
    this.masksOffset = layout.masks[0].byteOffset >> 2;
    this.indexOffset = layout.indexOffset >> 2;
    this.stride = layout.indexStride;
    this.capacity = layout.capacity;
    this.maxEntities = layout.shape.maxEntities;
  }

  /**
   * A new entity with no components. It takes the lowest free id.
   * @example const bullet = entities.createEntity();
   */
  createEntity(): number {
    const words = this.words;
    const changes = this.changes;
    const word = changes.firstOpenWord;
    const at = (this.indexOffset + Math.imul((word + 1) | 0, this.stride) - 1) | 0;
    const alive = words[at];
    const entity = (word << 5) | (31 - Math.clz32(~alive & (alive + 1)));
    if (alive === -1 || entity >= this.maxEntities || entity >= this.memory.extent)
      return this.#createFurtherOn();
    words[at] = alive | (1 << entity);
    words[(this.generationsOffset + entity) | 0] += 1;
    changes.record(word);
    return entity;
  }

  /**
   * Removes an entity and its components. Does nothing if it is not alive.
   * @example for (const entity of moving) if (position.unsafe.y[entity] < 0) entities.removeEntity(entity);
   */
  removeEntity(entity: number): void {
    if (!this.isAlive(entity)) return;
    const { words, changes, stride } = this;
    const base = (this.indexOffset + Math.imul(entity >> 5, stride)) | 0;
    words[(this.generationsOffset + entity) | 0] += 1;
    words[(base + stride - 1) | 0] ^= 1 << entity;
    changes.recordRemoval(entity);
    this.#strip(entity, base, 0, (this.masksOffset + entity) | 0);
    if (stride > 33) this.#stripHigherWords(entity, base);
  }

  /**
   * Gives an entity a component, at zero. Does nothing if it has it already.
   * @example entities.addComponent(entity, Cloaked);
   */
  addComponent(entity: number, component: ComponentClass): void {
    const { id, maskOffset, isExcluded, rows } = this.#entryOf(component);
    if (!this.isAlive(entity)) throw notAlive(component, entity);
    const words = this.words;
    const mask = words[(maskOffset + entity) | 0];
    if ((mask & (1 << id)) !== 0) return;
    words[(maskOffset + entity) | 0] = mask | (1 << id);
    words[(this.indexOffset + Math.imul(entity >> 5, this.stride) + id) | 0] |= 1 << entity;
    rows.zero(this.memory, words, entity);
    if (isExcluded) this.changes.recordDeparture(entity);
    else this.changes.record(entity >> 5);
  }

  /**
   * Gives an entity a component if it lacks it, and writes some of its fields.
   * @example entities.setComponent(entity, Velocity, { x: 200 });
   */
  setComponent<Cursor>(
    entity: number,
    component: ComponentClass<Cursor>,
    values: Values<NoInfer<Cursor>>,
  ): void {
    this.addComponent(entity, component);
    this.#entryOf(component).rows.write(this.memory.data, entity, values as RowValues);
  }

  /**
   * Takes a component from an entity. Does nothing if it has none.
   * @example entities.removeComponent(entity, Cloaked);
   */
  removeComponent(entity: number, component: ComponentClass): void {
    const { id, maskOffset, rows } = this.#entryOf(component);
    if (!this.#isId(entity)) return;
    const words = this.words;
    const mask = words[(maskOffset + entity) | 0];
    if ((mask & (1 << id)) === 0) return;
    words[(maskOffset + entity) | 0] = mask ^ (1 << id);
    words[(this.indexOffset + Math.imul(entity >> 5, this.stride) + id) | 0] ^= 1 << entity;
    rows.zero(this.memory, words, entity);
    this.changes.recordDeparture(entity);
  }

  /**
   * Whether an entity is alive and has a component.
   * @example const isCloaked = entities.hasComponent(entity, Cloaked);
   */
  hasComponent(entity: number, component: ComponentClass): boolean {
    return this.memory.has(entity, this.#entryOf(component).id);
  }

  /**
   * Whether an id is in use. It may be a newer entity's: to tell, keep a `ref`.
   * @example if (entities.isAlive(target)) entities.addComponent(target, Cloaked);
   */
  isAlive(entity: number): boolean {
    return this.#isId(entity) && (this.words[(this.generationsOffset + entity) | 0] & 1) === 1;
  }

  /**
   * A number to keep in a `uint32` or `float64` field, that stands for this entity and no later one with its id.
   * @example player.ship[slot] = entities.ref(entity);
   */
  ref(entity: number): number {
    return this.isAlive(entity) ? packRef(entity, this.memory.generations[entity]) : 0;
  }

  /**
   * The entity that a `ref` was made for, or `undefined` if it has been removed. 0 refers to nothing.
   * @example
   * const ship = entities.resolve(player.ship[slot]);
   * if (ship !== undefined) entities.removeEntity(ship);
   */
  resolve(ref: number): number | undefined {
    const entity = entityOfRef(ref);
    return this.isAlive(entity) && this.ref(entity) === ref >>> 0 ? entity : undefined;
  }

  /** Finds a word with a free id and makes it usable, or throws. */
  #createFurtherOn(): number {
    const { index } = this.memory;
    let word = this.changes.firstOpenWord;
    let at = (word + 1) * this.stride - 1;
    for (; at < index.length && index[at] === -1; at += this.stride) word++;
    const entity = at < index.length ? (word << 5) + lowestBit(~index[at]) : this.capacity;
    if (entity >= this.maxEntities) throw this.#worldFull();
    if (entity >= this.memory.extent) this.memory.resize(entity + 1);
    this.changes.firstOpenWord = word;
    return this.createEntity();
  }

  /** Removes the components in the word of an entity's mask that is at `at`. */
  #strip(entity: number, indexBase: number, firstId: number, at: number): void {
    const { words, components } = this;
    let bits = words[at];
    if (bits === 0) return;
    words[at] = 0;
    do {
      const id = (firstId + 31 - Math.clz32(bits)) | 0;
      words[(indexBase + id) | 0] ^= 1 << entity;
      components[id].rows.zero(this.memory, words, entity);
      bits ^= 1 << id;
    } while (bits !== 0);
  }

  #stripHigherWords(entity: number, indexBase: number): void {
    for (let id = 32; id < this.components.length; id += 32) {
      this.#strip(entity, indexBase, id, this.components[id].maskOffset + entity);
    }
  }

  #isId(entity: number): boolean {
    return (entity | 0) === entity && entity >>> 0 < this.capacity;
  }

  #entryOf(component: ComponentClass): ComponentEntry {
    // Reading a member of ever different classes is slow, and loops tend to ask for the same one.
    const last = this.#lastEntry;
    return last !== undefined && last.knownAs === component ? last : this.#findEntry(component);
  }

  #findEntry(component: ComponentClass): ComponentEntry {
    let entry: ComponentEntry | undefined = this.components[component.id];
    if (entry === undefined || entry.knownAs !== component) {
      // A page may hold classes that were generated before the schema was last edited.
      entry = this.components.find(({ name }) => name === component.schemaName);
      if (entry === undefined) throw this.#unknownComponent(component);
      entry.knownAs = component;
    }
    this.#lastEntry = entry;
    return entry;
  }

  #unknownComponent({ schemaName }: ComponentClass): TickworkError {
    const names = this.components.map(({ name }) => name);
    const message =
      schemaName === undefined
        ? "That is not a component. Pass a class that codegen wrote, not an instance of it."
        : `\`${schemaName}\` is not a component of this world. ${suggestName(schemaName, names)}`;
    return new TickworkError("unknown-component", message);
  }

  #worldFull(): TickworkError {
    return new TickworkError(
      "world-full",
      `The world is full: all ${this.maxEntities} entities are alive. Remove some, or raise \`maxEntities\` in its config.`,
    );
  }
}

function notAlive({ schemaName }: ComponentClass, entity: number): TickworkError {
  return new TickworkError(
    "dead-entity",
    `\`${schemaName}\` cannot be added to entity ${entity}, which is not alive. Check \`isAlive\` first.`,
  );
}
