import { Hasher } from "../math/hash.ts";
import { ChangeLog } from "./change-log.ts";
import { EntitiesManager, type EntitiesView } from "./entities-manager.ts";
import { Filter } from "./filter.ts";
import { FloatColumns } from "./float-columns.ts";
import type { Column, Layout } from "./layout.ts";
import { lowestBit, Memory } from "./memory.ts";
import { Component, PlayerResource, Singleton } from "./structs.ts";

/** What every `Core` has beside its schema's components, singletons, player resources and filters. */
export interface WorldCore {
  readonly entities: EntitiesView;
}

/** Generated classes, by their names in the schema. */
export type CoreClasses = Readonly<Record<string, abstract new (...parts: never[]) => object>>;

/** A world's memory and the objects through which it is read and written. It needs no game code. */
export class WorldState<Core = WorldCore> {
  readonly memory: Memory;
  readonly changes: ChangeLog;
  readonly entities: EntitiesManager;
  readonly floats: FloatColumns;
  readonly core: Core;
  readonly #hasher = new Hasher();

  /** Without `classes`, the members of `core` are of the base classes, which work alike but slower. */
  constructor(layout: Layout, classes?: CoreClasses) {
    const memory = new Memory(layout);
    const changes = new ChangeLog(layout.capacity);
    const members: [string, object][] = [];
    const make = <Parts extends unknown[], Member extends object>(
      name: string,
      Base: new (...parts: Parts) => Member,
      ...parts: Parts
    ): Member => {
      const member = new ((classes?.[name] as typeof Base | undefined) ?? Base)(...parts);
      members.push([name, member]);
      return member;
    };
    const components = layout.components.map((struct, id) =>
      make(struct.schema.name, Component, struct, memory, id),
    );
    for (const struct of layout.singletons) make(struct.schema.name, Singleton, struct, memory);
    for (const struct of layout.playerResources) make(struct.schema.name, PlayerResource, struct, memory);
    for (const filter of layout.shape.schema.filters) make(filter.name, Filter, filter, memory, changes);
    this.memory = memory;
    this.changes = changes;
    this.entities = new EntitiesManager(memory, changes, components as Component[]);
    this.floats = new FloatColumns(memory);
    this.core = Object.freeze(Object.fromEntries([...members, ["entities", this.entities]])) as Core;
  }

  /** Takes on the state of a memory with an equal layout. */
  copyFrom(source: Memory): void {
    this.memory.copyFrom(source);
    this.changes.recordAll();
  }

  /** Brings the index and the filters up to date, after the generations or masks were written directly. */
  reindex(): void {
    this.memory.reindex();
    this.changes.recordAll();
  }

  /**
   * 32 unsigned bits that are equal for equal states, on every engine. With `asReplicated`, values in the
   * rows of entities that lack their component count as zero, as they are in a replica.
   */
  hash(asReplicated = false): number {
    const { words, layout, extent } = this.memory;
    this.floats.unifyNaNs();
    const hasher = this.#hasher.reset().words(words, 0, layout.fixedBytes >> 2);
    for (const column of layout.entityColumns) {
      const { byteOffset, rowBytes, componentId } = column;
      if (asReplicated && componentId >= 0) hasher.words(ownedValues(this.memory, column));
      else hasher.words(words, byteOffset >> 2, (byteOffset + extent * rowBytes) >> 2);
    }
    return hasher.digest();
  }
}

/** A copy of a component's column, zero in the rows of entities that lack the component. */
function ownedValues(
  { bytes, index, layout, extent }: Memory,
  { byteOffset, rowBytes, componentId }: Column,
): Int32Array {
  const copy = bytes.slice(byteOffset, byteOffset + extent * rowBytes);
  for (let first = 0; first < extent; first += 32) {
    const others = ~index[(first >> 5) * layout.indexStride + componentId];
    if (others === -1) copy.fill(0, first * rowBytes, (first + 32) * rowBytes);
    for (let bits = others === -1 ? 0 : others; bits !== 0; bits &= bits - 1) {
      const start = (first + lowestBit(bits)) * rowBytes;
      for (let byte = start; byte < start + rowBytes; byte++) copy[byte] = 0;
    }
  }
  return new Int32Array(copy.buffer);
}
