import { textOfKey } from "../../../core/codec/kind-table.ts";
import { builtInOf } from "../../../core/codec/kinds.ts";
import { isPlainArray, isPlainObject } from "../../../core/codec/plain-rules.ts";
import { Shape } from "../../../core/codec/shape.ts";
import type { SentTable } from "./row-chain.ts";

type Fields = Readonly<Record<string, unknown>>;

/** Fewer rows cost less to encode for each viewer than to share. */
const MIN_ROWS = 32;
const RECORD = new Shape([]);
const MAP = new Shape([], undefined, { tag: "Map" });

/** An array or an object, as values that are known by their keys from one update to the next. */
export class Table {
  constructor(
    /** Any shape of the object's kind. Absent for an array, whose keys are not sent. */
    readonly kind: Shape | undefined,
    readonly keys: readonly unknown[],
    /** None is `undefined`. */
    readonly values: readonly unknown[],
    /** Whether any of the values may be a `Table`. Those hold none. */
    readonly holdsTables = false,
  ) {}
}

/**
 * A view as a table, if it is or holds a long record or Map, or a long array of things with ids. What was sent as a table
 * stays one, however short. Only the view's values decide, and not which objects they are in.
 */
export function tableOfView(view: unknown, sent: SentTable | undefined): Table | undefined {
  if (typeof view !== "object" || view === null) return undefined;
  if (Array.isArray(view)) return tableOf(view, sent !== undefined && sent.kind === undefined);
  if (!isPlainObject(view)) return tableOf(view, sent?.kind === MAP);
  const { keys, values } = tableOfRecord(view as Fields, Object.keys(view));
  if (keys.length >= MIN_ROWS || (sent?.kind && !sent.parts)) return new Table(RECORD, keys, values);
  const parts = values.map(
    (value, index) =>
      tableOf(value, typeof sent?.parts?.[sent.keys.indexOf(keys[index])] === "object") ?? value,
  );
  return sent || parts.some((part) => part instanceof Table)
    ? new Table(RECORD, keys, parts, true)
    : undefined;
}

/** The keys of the things in a view's table. */
export function thingKeysOf({ keys, values, holdsTables }: Table): readonly unknown[] {
  if (!holdsTables) return keys;
  return ([] as unknown[]).concat(...values.map((value) => (value instanceof Table ? value.keys : [])));
}

function tableOf(value: unknown, wasTable: boolean): Table | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  const least = wasTable ? 0 : MIN_ROWS;
  if (Array.isArray(value)) {
    const ids = value.length >= least && isPlainArray(value) ? idsOf(value) : undefined;
    return ids && new Table(undefined, ids, value);
  }
  const table = isPlainObject(value) ? tableOfRecord(value as Fields, Object.keys(value)) : tableOfMap(value);
  return table && table.keys.length >= least ? table : undefined;
}

/** Nothing, unless it is a Map that a capture would take. */
function tableOfMap(value: object): Table | undefined {
  if (Object.getPrototypeOf(value).constructor?.name !== "Map" || builtInOf(value) !== "Map")
    return undefined;
  const map = value as Map<unknown, unknown>;
  const [keys, values] = [Array.from(map.keys(), textOfKey), [...map.values()]];
  const isSound = !keys.includes(undefined) && !values.includes(undefined) && Object.keys(map).length === 0;
  return isSound ? new Table(MAP, keys, values) : undefined;
}

function tableOfRecord(record: Fields, keys: readonly string[]): Table {
  const values = keys.map((key) => record[key]);
  if (!values.includes(undefined)) return new Table(RECORD, keys, values);
  return tableOfRecord(
    record,
    keys.filter((_, index) => values[index] !== undefined),
  );
}

function idsOf(items: readonly unknown[]): unknown[] | undefined {
  const ids = new Array<unknown>(items.length);
  for (let index = 0; index < items.length; index++) {
    const id = (items[index] as Fields | null | undefined)?.id;
    if (typeof id !== "number" && typeof id !== "string") return undefined;
    ids[index] = id;
  }
  return ids;
}
