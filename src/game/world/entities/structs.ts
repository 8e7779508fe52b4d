import type { Column, StructLayout } from "../memory/layout.ts";
import type { Memory } from "../memory/memory.ts";
import type { RowValues, RowWriter } from "../memory/row-writer.ts";
import type { FieldArray, SchemaNamed } from "../schema/schema.ts";

/** The storage of some fields: a typed array for a number, and a view for each row for an array field. */
export type FieldArrays = Record<string, FieldArray | FieldArray[]>;

/** Any of some fields. An array field takes any list of numbers, and is padded with zeros. */
export type Values<Fields, Scalar = number> = [keyof Fields] extends [never]
  ? Readonly<Record<string, never>>
  : { readonly [Name in keyof Fields]?: Fields[Name] extends number ? Scalar : ArrayLike<number> };

/** A generated component class. */
export interface ComponentClass<Cursor = unknown> extends SchemaNamed {
  /** 0, 1, 2… in order of declaration. */
  readonly id: number;
  readonly prototype: { getCursor(entity: number): Cursor };
}

/** What `set` and prefabs take for a component: `ValuesOf<typeof Position>`. */
export type ValuesOf<Class extends ComponentClass> = Values<ReturnType<Class["prototype"]["getCursor"]>>;

/** One component of every entity. Codegen writes a typed subclass for each. */
export class Component<Arrays = FieldArrays, Cursor = Record<string, number | FieldArray>> {
  /** The raw arrays, by field and then by entity. Nothing checks that the entity has the component. */
  readonly unsafe: Arrays;
  private readonly $id: number;
  private readonly $memory: Memory;
  private readonly $rows: RowWriter;

  /** Made by the world: inject a component, or find it on `Core`. */
  constructor(struct: StructLayout, memory: Memory, id: number) {
    this.unsafe = arraysOf(struct, memory) as Arrays;
    this.$id = id;
    this.$memory = memory;
    this.$rows = struct.rows;
  }

  /**
   * Whether an entity has this component.
   * @example if (position.has(target)) position.unsafe.x[target] += 10;
   */
  has(entity: number): boolean {
    return this.$memory.has(entity, this.$id);
  }

  /**
   * One entity's fields as properties, to read and write. It stays on that entity.
   * @example position.getCursor(entity).x += 10;
   */
  getCursor(entity: number): Cursor {
    return defineRow({}, this.unsafe as FieldArrays, entity) as Cursor;
  }

  /**
   * Writes some of an entity's fields, and leaves the rest.
   * @example position.set(entity, { x: 0, y: 100 });
   */
  set(entity: number, values: Values<Cursor>): void {
    this.$rows.write(this.$memory.data, entity, values as RowValues);
  }
}

/** Fields that exist once, as properties. Codegen writes a typed subclass for each. */
export class Singleton<Arrays = FieldArrays> {
  /** One row of storage. No field can have this name. */
  protected readonly $arrays: Arrays;

  /** Made by the world: inject a singleton, or find it on `Core`. */
  constructor(struct: StructLayout, memory: Memory) {
    const arrays = arraysOf(struct, memory);
    this.$arrays = arrays as Arrays;
    // Generated subclasses bring accessors of their own, which the compiler can inline.
    if (new.target === Singleton) defineRow(this, arrays, 0);
  }
}

/** Fields that exist once a player, as arrays by slot. Codegen writes a typed subclass for each. */
export class PlayerResource {
  /** Made by the world: inject a player resource, or find it on `Core`. */
  constructor(struct: StructLayout, memory: Memory) {
    Object.assign(this, arraysOf(struct, memory));
  }
}

function arraysOf({ columns }: StructLayout, memory: Memory): FieldArrays {
  const storage = (column: Column): FieldArray | FieldArray[] =>
    column.field.length === undefined
      ? memory.view(column, column.owner === "entity" ? memory.layout.shape.maxEntities : column.rows)
      : memory.rowViews(column);
  return Object.freeze(Object.fromEntries(columns.map((column) => [column.field.name, storage(column)])));
}

function defineRow(target: object, arrays: FieldArrays, row: number): object {
  for (const [name, array] of Object.entries(arrays)) {
    const set = (value: number): void => {
      array[row] = value;
    };
    Object.defineProperty(target, name, {
      get: () => array[row],
      ...(!Array.isArray(array) && { set }),
      enumerable: true,
    });
  }
  return target;
}
