import { badGame } from "../../../core/simulation/settings.ts";
import {
  ARRAY_OF_TYPE,
  type FieldSchema,
  type FieldType,
  PLAYER_ID_BYTES,
  type StructSchema,
  type WorldSchema,
} from "../schema/schema.ts";
import { RowWriter } from "./row-writer.ts";

/** Entity rows come into use this many at a time, so that every column's used part is whole words. */
export const ROWS_PER_BLOCK = 64;

/** Offsets into the buffer are worked out in 32-bit integers. */
const MAX_BUFFER_BYTES = 1 << 30;

/** All that decides where a world's state lies. Plain data. */
export interface WorldShape {
  readonly schema: WorldSchema;
  readonly maxEntities: number;
  readonly maxPlayers: number;
}

/** One field's place in the buffer. */
export interface Column {
  /** The author's name for it, such as `Position.x`. The engine's own columns have a space in theirs. */
  readonly path: string;
  /** What each row belongs to. */
  readonly owner: "entity" | "slot" | "world";
  /** The component that it is a field of, or -1. */
  readonly componentId: number;
  readonly field: FieldSchema;
  /** Elements a row. */
  readonly width: number;
  readonly rowBytes: number;
  readonly rows: number;
  readonly byteOffset: number;
}

/** A component, singleton or player resource, with a column for each of its fields. */
export interface StructLayout {
  readonly schema: StructSchema;
  readonly columns: readonly Column[];
  readonly rows: RowWriter;
}

/**
 * Where everything lies in a world's buffer: first the columns of fixed size, then those with a row
 * an entity, then the index. The index is not state: it follows from the generations and the masks.
 */
export class Layout {
  readonly shape: WorldShape;
  /** Equal for layouts whose buffers can be copied to one another. */
  readonly signature: string;
  /** `maxEntities`, rounded up to whole blocks. */
  readonly capacity: number;
  readonly byteLength: number;
  /** The bytes before the first entity column. */
  readonly fixedBytes: number;
  /** The bytes that one entity takes in all columns together. */
  readonly entityBytes: number;
  /** Every column, in the order of the buffer. */
  readonly columns: Column[] = [];
  readonly entityColumns: readonly Column[];
  readonly floatColumns: readonly Column[];
  /** 1 where a player holds the slot. */
  readonly slotTaken: Column;
  /** Who holds each slot, or last did. */
  readonly slotPlayer: Column;
  /** How often each id has been created and removed: odd while the entity lives. */
  readonly generations: Column;
  /** Each entity's components, 32 a column. These columns are adjacent. */
  readonly masks: readonly Column[];
  readonly components: readonly StructLayout[];
  readonly singletons: readonly StructLayout[];
  readonly playerResources: readonly StructLayout[];
  /** For each 32 entities the index has a word a component, then one for those alive: this many. */
  readonly indexStride: number;
  readonly indexOffset: number;
  #end = 0;

  constructor({ schema, maxEntities, maxPlayers }: WorldShape) {
    this.shape = { schema, maxEntities, maxPlayers };
    this.signature = JSON.stringify(this.shape);
    this.capacity = roundUp(maxEntities, ROWS_PER_BLOCK);
    this.slotTaken = this.#placeOwn("slot taken", "slot", "uint8");
    this.slotPlayer = this.#placeOwn("slot player", "slot", "uint8", PLAYER_ID_BYTES);
    this.singletons = schema.singletons.map((struct) => this.#placeStruct(struct, "world"));
    this.playerResources = schema.playerResources.map((struct) => this.#placeStruct(struct, "slot"));
    this.fixedBytes = this.#end;
    this.generations = this.#placeOwn("entity generation", "entity", "int32");
    this.masks = Array.from({ length: Math.ceil(schema.components.length / 32) || 1 }, (_, word) =>
      this.#placeOwn(`entity mask ${word}`, "entity", "int32"),
    );
    this.components = schema.components.map((struct, id) => this.#placeStruct(struct, "entity", id));
    this.entityColumns = this.columns.filter((column) => column.owner === "entity");
    this.floatColumns = this.columns.filter(({ field }) => field.type.startsWith("float"));
    this.entityBytes = (this.#end - this.fixedBytes) / this.capacity;
    this.indexStride = schema.components.length + 1;
    this.indexOffset = this.#end;
    this.byteLength = this.#end + (this.capacity / 8) * this.indexStride;
  }

  #placeStruct(schema: StructSchema, owner: Column["owner"], componentId = -1): StructLayout {
    const columns = schema.fields.map((field) =>
      this.#place(`${schema.name}.${field.name}`, owner, componentId, field),
    );
    return { schema, columns, rows: new RowWriter(schema.name, columns) };
  }

  #placeOwn(name: string, owner: Column["owner"], type: FieldType, length?: number): Column {
    return this.#place(name, owner, -1, { name, type, length });
  }

  #place(path: string, owner: Column["owner"], componentId: number, field: FieldSchema): Column {
    const width = field.length ?? 1;
    const rowBytes = width * ARRAY_OF_TYPE[field.type].BYTES_PER_ELEMENT;
    const rows = { entity: this.capacity, slot: this.shape.maxPlayers, world: 1 }[owner];
    const column = { path, owner, componentId, field, width, rowBytes, rows, byteOffset: this.#end };
    this.columns.push(column);
    this.#end += roundUp(rows * rowBytes, Float64Array.BYTES_PER_ELEMENT);
    return column;
  }
}

/** An element of a column in the author's words, such as "`Position.x` of entity 3". */
export function describeElement({ path, owner, field, width }: Column, element: number): string {
  const name = `\`${path}${field.length === undefined ? "" : `[${element % width}]`}\``;
  return owner === "world" ? name : `${name} of ${owner} ${Math.floor(element / width)}`;
}

/** Refuses a layout whose buffer would take more than `maxBytes`. */
export function checkSize({ byteLength, entityBytes, shape }: Layout, maxBytes = MAX_BUFFER_BYTES): void {
  const limit = Math.min(maxBytes, MAX_BUFFER_BYTES);
  if (byteLength <= limit) return;
  throw badGame(
    `This world takes ${byteLength} bytes (${entityBytes} for each of ${shape.maxEntities} entities), and the limit ` +
      `is ${limit}. Lower \`maxEntities\`${limit < MAX_BUFFER_BYTES ? ", or raise the limit `stateBytes`" : ""}.`,
  );
}

/** The least multiple of `step` that is not below `value`. */
export function roundUp(value: number, step: number): number {
  return Math.ceil(value / step) * step;
}
