import * as z from "zod/mini";
import en from "zod/v4/locales/en.js";
import { Refusal } from "../../core/protocol/refusal.ts";
import type { Filter, ListedRoom, RoomQuery, Search } from "../../core/protocol/search.ts";
import { isRecord } from "../is-record.ts";

const MOST_CONDITIONS = 32;
const STATUS = "status.";
const FILTER_RULE = `Expected up to ${MOST_CONDITIONS} options, each with a value, a list of values, or { min, max }`;

const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);
const range = z.partial(z.strictObject({ min: z.number(), max: z.number() }));
const conditions = z
  .array(z.union([scalar, z.array(scalar).check(z.maxLength(64)), range]))
  .check(z.maxLength(MOST_CONDITIONS));
// Not z.record, which would drop a condition on `__proto__` and so widen the filter.
const filter = z.custom<Filter>(
  (value) => isRecord(value) && conditions.safeParse(Object.values(value)).success,
  FILTER_RULE,
);
const party = z.strictObject({
  key: z.string().check(z.minLength(8), z.maxLength(128)),
  size: z.int().check(z.minimum(1)),
});
const search = z.discriminatedUnion(
  "kind",
  [
    z.strictObject({ kind: z.enum(["private", "listed"]) }),
    z.strictObject({ kind: z.literal("quick"), where: z.optional(filter) }),
    z.strictObject({ kind: z.literal("queue"), party: z.optional(party) }),
  ],
  'Expected { kind: "private" | "listed" | "quick" | "queue" }',
);
const query = z.partial(
  z.strictObject({ where: filter, open: z.boolean(), limit: z.int().check(z.minimum(1), z.maximum(500)) }),
);

export function readSearch(sent: unknown): Search {
  return read(search, sent, "find");
}

export function readQuery(sent: unknown): RoomQuery {
  return read(query, sent, "query");
}

export function badSearch(message: string): Refusal {
  return new Refusal("bad-search", message);
}

export type RoomTest = (room: Pick<ListedRoom, "options" | "status">) => boolean;

/** Whether a room meets every condition, or every one on a `part` of it. What the room lacks counts as `null`. */
export function testFor(where: Filter, part?: "options" | "status"): RoomTest {
  const conditions = Object.entries(where)
    .map(([name, wanted]) => ({
      path: name.startsWith(STATUS) ? name.split(".") : ["options", name],
      wanted,
    }))
    .filter(({ path }) => path[0] === (part ?? path[0]));
  return (room) => conditions.every(({ path, wanted }) => meets(valueAt(room, path), wanted));
}

function valueAt(root: unknown, path: readonly string[]): unknown {
  let value = root;
  for (const name of path) {
    if (!isRecord(value) || !Object.hasOwn(value, name)) return null;
    value = value[name];
  }
  return value;
}

function meets(value: unknown, wanted: Filter[string]): boolean {
  if (Array.isArray(wanted)) return wanted.includes(value);
  if (!isRecord(wanted)) return value === wanted;
  const { min = -Infinity, max = Infinity } = wanted as { min?: number; max?: number };
  return typeof value === "number" && value >= min && value <= max;
}

/** The same text for equal options, in whatever order their keys were written. */
export function poolOf(options: unknown): string {
  return JSON.stringify(options ?? null, (_, value) =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
}

function read<Value>(schema: z.ZodMiniType<Value>, sent: unknown, label: string): Value {
  const result = schema.safeParse(sent, { error: en().localeError });
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  throw badSearch(`${[label, ...path].join(".")}: ${message.slice(0, 200)}.`);
}
