import type { Played } from "../../core/journal/replay-cursor.ts";
import { type Entry, SERVER_ID } from "../../core/simulation/frame.ts";
import type { StateSource } from "../../core/simulation/simulation.ts";
import type { Memory } from "../../game/world/memory/memory.ts";
import { type PlainStructs, WorldReader } from "../../game/world/state/plain-world.ts";
import { worldMemoryOf } from "../../game/world/state/world-source.ts";
import type { EntityCell, EntityTable, Happening, StateQuery, StateView } from "./api.ts";
import { areEqual, roughly, textOf, treeRows } from "./state-tree.ts";

const PAGE_SIZE = 50;
const MOST_HAPPENINGS = 100;

/** The part of a state that the page is looking at. With `recorded`, it is marked where the two differ. */
export function viewState(
  source: StateSource,
  query: StateQuery,
  recorded?: StateSource,
): Pick<StateView, "tree" | "entities"> {
  const plainOf = (from: StateSource): unknown => {
    const memory = worldMemoryOf(from);
    return memory ? new WorldReader(memory).globals() : from.state;
  };
  const tree = treeRows(plainOf(source), new Map(query.shown), recorded && { value: plainOf(recorded) });
  const memory = worldMemoryOf(source);
  return { tree, entities: memory && entityTable(memory, query, recorded && worldMemoryOf(recorded)) };
}

export function happeningsOf({ frame, emitted }: Played): Happening[] {
  if (frame.skipped) return [{ kind: "skipped", id: SERVER_ID, text: "This tick threw, and was not run." }];
  const entries = frame.entries.map(
    (entry): Happening => ({ kind: entry.kind, id: entry.id, text: detailOf(entry) }),
  );
  for (const { entry, error } of frame.rejected ?? [])
    entries.push({ kind: "rejected", id: entry.id, text: `${entry.kind} ${detailOf(entry)}: ${error}` });
  const events = emitted
    .slice(0, MOST_HAPPENINGS)
    .map(
      ({ json, to = "everyone" }): Happening => ({ kind: "emit", id: to, text: textOf(JSON.parse(json)) }),
    );
  return [...entries.slice(0, MOST_HAPPENINGS), ...events];
}

function detailOf(entry: Entry): string {
  if (entry.kind === "leave") return entry.reason;
  if (entry.kind === "timer") return entry.name;
  if (entry.kind === "reply") return `${entry.name} ${entry.error ?? textOf(entry.data)}`;
  return "data" in entry ? textOf(entry.data) : "";
}

function entityTable(
  memory: Memory,
  { component, firstEntity = 0 }: StateQuery,
  recorded?: Memory,
): EntityTable {
  const reader = new WorldReader(memory);
  const schemas = memory.layout.components.map(({ schema }) => schema);
  const alive = reader.entityIds();
  const holders = (componentId: number): number[] => alive.filter((id) => memory.has(id, componentId));
  const chosen = schemas.findIndex(({ name }) => name === component);
  const matches = chosen < 0 ? alive : holders(chosen);
  const lastPage = Math.max(0, Math.ceil(matches.length / PAGE_SIZE) - 1) * PAGE_SIZE;
  const first = Math.min(firstEntity, lastPage);
  const entities = matches.slice(first, first + PAGE_SIZE).map((id) => ({ id, values: reader.entity(id) }));
  const columns = schemas
    .filter(({ name }) => entities.some(({ values }) => Object.hasOwn(values, name)))
    .sort((a, b) => Number(b.name === component) - Number(a.name === component))
    .map(({ name, fields }) => ({
      component: name,
      fields: fields.length > 0 ? fields.map((field) => field.name) : [""],
    }));
  const rows = entities.map(({ id, values }) => {
    const before = recorded && new WorldReader(recorded).entity(id);
    return {
      id,
      cells: columns.flatMap((column) =>
        column.fields.map((field) => cellOf(values, before, column.component, field)),
      ),
    };
  });
  return {
    components: schemas.map(({ name }, componentId) => ({ name, count: holders(componentId).length })),
    aliveCount: alive.length,
    matchCount: matches.length,
    first,
    pageSize: PAGE_SIZE,
    columns,
    rows,
  };
}

function cellOf(
  values: PlainStructs,
  before: PlainStructs | undefined,
  component: string,
  field: string,
): EntityCell | null {
  const valueIn = (structs: PlainStructs): unknown =>
    Object.hasOwn(structs, component) ? field === "" || structs[component][field] : undefined;
  const show = (value: unknown): string =>
    value === true ? "✓" : typeof value === "number" ? roughly(value) : textOf(value);
  const value = valueIn(values);
  if (before && !areEqual(value, valueIn(before)))
    return { text: show(value), recorded: show(valueIn(before)) };
  return value === undefined ? null : { text: show(value) };
}
