import type { Column, StructLayout } from "../memory/layout.ts";
import type { Memory } from "../memory/memory.ts";

/** Field values by name, for each component, singleton or player resource by name. */
export type PlainStructs = Record<string, Record<string, number | number[]>>;

/** A world's state as plain data, for people and tools to read. */
export interface PlainWorld {
  readonly singletons: PlainStructs;
  /** By slot, for those that are taken or hold anything: a game may keep its bots in free ones. */
  readonly players: Record<number, PlainStructs>;
  /** By id. */
  readonly entities: Record<number, PlainStructs>;
}

/** Reads a world's memory by the author's names. */
export class WorldReader {
  readonly #memory: Memory;

  constructor(memory: Memory) {
    this.#memory = memory;
  }

  /** The ids of the entities that are alive, and have the component with this id if one is given. */
  entityIds(componentId: number = this.#memory.layout.components.length): number[] {
    const memory = this.#memory;
    return Array.from({ length: memory.extent }, (_, id) => id).filter((id) => memory.has(id, componentId));
  }

  entity(id: number): PlainStructs {
    const memory = this.#memory;
    return this.#row(
      memory.layout.components.filter((_, componentId) => memory.has(id, componentId)),
      id,
    );
  }

  /** All but the entities. */
  globals(): Omit<PlainWorld, "entities"> {
    const { singletons, playerResources, slotTaken } = this.#memory.layout;
    const isUsed = (slot: number): boolean =>
      [slotTaken, ...playerResources.flatMap(({ columns }) => columns)].some((column) =>
        [this.#cell(column, slot)].flat().some((value) => value !== 0),
      );
    const slots = Array.from({ length: slotTaken.rows }, (_, slot) => slot).filter(isUsed);
    return {
      singletons: this.#row(singletons, 0),
      players: Object.fromEntries(slots.map((slot) => [slot, this.#row(playerResources, slot)])),
    };
  }

  whole(): PlainWorld {
    return {
      ...this.globals(),
      entities: Object.fromEntries(this.entityIds().map((id) => [id, this.entity(id)])),
    };
  }

  #row(structs: readonly StructLayout[], row: number): PlainStructs {
    return Object.fromEntries(
      structs.map(({ schema, columns }) => [
        schema.name,
        Object.fromEntries(columns.map((column) => [column.field.name, this.#cell(column, row)])),
      ]),
    );
  }

  #cell(column: Column, row: number): number | number[] {
    const values = this.#memory.view(column, row + 1).subarray(row * column.width);
    return column.field.length === undefined ? values[0] : [...values];
  }
}
