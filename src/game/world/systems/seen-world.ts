import { TickworkError } from "../../../core/errors.ts";
import type { Span } from "../../history/history.ts";
import { blendList, blendVector, type Samples } from "../../history/motion.ts";
import type { ComponentClass } from "../entities/structs.ts";
import type { Column } from "../memory/layout.ts";
import type { Memory } from "../memory/memory.ts";
import type { FieldArray } from "../schema/schema.ts";
import type { HistoryPlan, Rows } from "../state/component-history.ts";

/** A component's fields for one entity, as they were seen. */
export type SeenFields<Cursor> = {
  readonly [Name in keyof Cursor]: Cursor[Name] extends number ? number : readonly number[];
};

/** A column in each of a span's four updates. */
type Views = readonly FieldArray[];

const FROM = 1;

/** The components in a world's `history`, as one player's screen showed them. `match.seenBy(rpc)` gives it. */
export class SeenWorld {
  readonly #plan: HistoryPlan;
  readonly #span: Span<Rows>;
  readonly #memory: Memory;
  readonly #views = new Map<Column, Views>();

  /** @internal */
  constructor(plan: HistoryPlan, span: Span<Rows>, memory: Memory) {
    this.#plan = plan;
    this.#span = span;
    this.#memory = memory;
  }

  /**
   * The entities that had a component, in ascending order. One that has since been removed is left out.
   * @example for (const entity of seen.entities(Position)) hitTest(seen.get(entity, Position));
   */
  entities(component: ComponentClass): number[] {
    const id = this.#idOf(component);
    const found: number[] = [];
    for (let entity = 0; entity < this.#memory.extent; entity++)
      if (this.#had(FROM, entity, id)) found.push(entity);
    return found;
  }

  /**
   * An entity's fields, or `undefined` if it is not among `entities(component)`.
   * @example const x = seen.get(target, Position)?.x;
   */
  get<Cursor>(entity: number, component: ComponentClass<Cursor>): SeenFields<Cursor> | undefined {
    const id = this.#idOf(component);
    if (!this.#had(FROM, entity, id)) return undefined;
    // Where an entity is absent, it stood still.
    const before = this.#had(0, entity, id) ? 0 : FROM;
    const to = this.#had(2, entity, id) ? 2 : FROM;
    const after = this.#had(3, entity, id) ? 3 : to;
    const samplesOf = (column: Column, element = 0): Samples => {
      const views = this.#viewsOf(column);
      const cell = entity * column.width + element;
      return [views[before][cell], views[FROM][cell], views[to][cell], views[after][cell]];
    };
    const { share } = this.#span;
    const fields: Record<string, number | number[]> = {};
    const { columns } = this.#memory.layout.components[id];
    for (const column of columns) {
      const { name, length } = column.field;
      if (length !== undefined) {
        fields[name] = blendList(
          Array.from({ length }, (_, element) => samplesOf(column, element)),
          share,
        );
      } else if (!Object.hasOwn(fields, name)) {
        const parts = this.#plan.vectorOf(column);
        const values = blendVector(
          parts.map((part) => samplesOf(part)),
          share,
        );
        for (const [at, part] of parts.entries()) fields[part.field.name] = values[at];
      }
    }
    return fields as SeenFields<Cursor>;
  }

  /** @internal All of it: for each entity its `id`, and its components by name. */
  toPlain(): object[] {
    const entities = new Map<number, object>();
    for (const id of this.#plan.componentIds) {
      const { name } = this.#memory.layout.components[id].schema;
      const component = { id } as ComponentClass;
      for (const entity of this.entities(component))
        entities.set(entity, { ...entities.get(entity), id: entity, [name]: this.get(entity, component) });
    }
    return [...entities.values()];
  }

  /** @internal The entities that have a component now, and were seen otherwise or not at all. */
  changedSince(component: ComponentClass): number[] {
    const id = this.#idOf(component);
    const memory = this.#memory;
    const isChanged = new Uint8Array(memory.extent);
    for (const column of memory.layout.components[id].columns) {
      const [now, [, from, to]] = [memory.view(column, memory.extent), this.#viewsOf(column)];
      for (let cell = 0; cell < now.length; cell++)
        if (now[cell] !== from[cell] || now[cell] !== to[cell])
          isChanged[Math.floor(cell / column.width)] = 1;
    }
    const found: number[] = [];
    for (let entity = 0; entity < memory.extent; entity++)
      if (memory.has(entity, id) && (isChanged[entity] || !this.#had(FROM, entity, id))) found.push(entity);
    return found;
  }

  /** Whether the entity that now has this id had the component in one of the span's updates. */
  #had(update: number, entity: number, id: number): boolean {
    const { layout, generations } = this.#memory;
    const generation = this.#viewsOf(layout.generations)[update][entity];
    if (generation !== generations[entity] || !(generation & 1)) return false;
    return (this.#viewsOf(layout.masks[id >> 5])[update][entity] & (1 << (id & 31))) !== 0;
  }

  #viewsOf(column: Column): Views {
    let views = this.#views.get(column);
    if (!views) {
      const { before, from, to, after } = this.#span;
      views = [before, from, to, after].map((rows) => this.#plan.view(rows, column));
      this.#views.set(column, views);
    }
    return views;
  }

  #idOf(component: ComponentClass): number {
    if (this.#plan.componentIds.includes(component?.id)) return component.id;
    const name = component?.schemaName ?? String(component);
    throw new TickworkError(
      "no-history",
      `The world does not remember \`${name}\`. Add its class to \`history\`.`,
    );
  }
}
