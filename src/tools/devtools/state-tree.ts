import { builtInOf } from "../../core/codec/kinds.ts";
import { isPlainObject } from "../../core/codec/plain-rules.ts";
import type { TreeRow } from "./api.ts";

const PREVIEW_LENGTH = 100;
const MAX_STRING_LENGTH = 500;
const MOST_ROWS = 2000;
/** A top-level branch with no more children than this starts open. */
const SMALL_BRANCH = 8;
const TOP_LEVEL_ROWS = 100;

type Branch = Readonly<Record<string, unknown>>;

/** A value as the lines of a tree. Only what is unfolded is sent, so the page can follow a large state. */
export function treeRows(
  root: unknown,
  shown: ReadonlyMap<string, number>,
  compared?: { readonly value: unknown },
): TreeRow[] {
  const rows: TreeRow[] = [];
  const addChildren = (branch: Branch, other: unknown, keys: readonly string[], count: number): void => {
    // What only the recording has is shown too, as absent.
    const [children, others] = [branch, other].map((value) => new Map(entriesOf(value)));
    const names = [...new Set([...children.keys(), ...others.keys()])];
    for (const name of names.slice(0, count))
      if (rows.length < MOST_ROWS) addRow(children.get(name), others.get(name), [...keys, name]);
    if (names.length <= count) return;
    const text = `${names.length - count} more`;
    rows.push({ path: JSON.stringify(keys), depth: keys.length, key: "", type: "more", text, shown: count });
  };
  const addRow = (value: unknown, other: unknown, keys: readonly string[]): void => {
    const place = { path: JSON.stringify(keys), depth: keys.length - 1, key: keys[keys.length - 1] };
    const recorded = compared && !areEqual(value, other) ? textOf(other) : undefined;
    const size = sizeOf(value);
    if (size === 0) {
      const type = typeof value === "string" ? "string" : typeof value === "number" ? "number" : "constant";
      rows.push({ ...place, type, text: textOf(value), recorded });
      return;
    }
    const count = shown.get(place.path) ?? (keys.length === 1 && size <= SMALL_BRANCH ? SMALL_BRANCH * 4 : 0);
    const text =
      count === 0 ? textOf(value) : labelOf(value as Branch) + (isList(value) ? `[${size}]` : `{${size}}`);
    rows.push({ ...place, type: "branch", text, shown: count, recorded: count === 0 ? recorded : undefined });
    if (count > 0) addChildren(value as Branch, other, keys, count);
  };
  if (isBranch(root)) addChildren(root, compared?.value, [], shown.get("[]") ?? TOP_LEVEL_ROWS);
  else addRow(root, compared?.value, ["state"]);
  return rows;
}

/** A value in one line: a number exactly, and anything larger cut short. */
export function textOf(value: unknown): string {
  if (typeof value === "string") return quoted(value, MAX_STRING_LENGTH);
  if (!isBranch(value)) return value === undefined ? "absent" : leafText(value);
  return `${isList(value) && sizeOf(value) > 0 ? `(${sizeOf(value)}) ` : ""}${preview(value, PREVIEW_LENGTH)}`;
}

/** Enough digits to watch a number by. */
export function roughly(value: number): string {
  return String(
    Number.isInteger(value) || Math.abs(value) >= 1e5 ? Math.round(value) : Number(value.toPrecision(5)),
  );
}

export function isBranch(value: unknown): value is Branch {
  return typeof value === "object" && value !== null && builtInOf(value) !== "Date";
}

export function areEqual(a: unknown, b: unknown): boolean {
  if (builtInOf(a) !== builtInOf(b)) return false;
  if (!isBranch(a) || !isBranch(b))
    return builtInOf(a) === "Date" ? Number(a) === Number(b) : Object.is(a, b);
  const others = new Map(entriesOf(b));
  return (
    sizeOf(a) === others.size && [...entriesOf(a)].every(([key, value]) => areEqual(value, others.get(key)))
  );
}

function isList(value: unknown): boolean {
  return Array.isArray(value) || ArrayBuffer.isView(value) || builtInOf(value) === "Set";
}

function sizeOf(value: unknown): number {
  if (!isBranch(value)) return 0;
  return Array.isArray(value) || builtInOf(value)
    ? Number(value.length ?? value.size)
    : Object.keys(value).length;
}

/** A Map's keys are shown as they would be typed, so that 1 and "1" differ. */
function* entriesOf(value: unknown): Generator<[string, unknown]> {
  if (isList(value)) {
    let index = 0;
    for (const item of value as Iterable<unknown>) yield [String(index++), item];
  } else if (builtInOf(value) === "Map") {
    for (const [key, item] of value as Map<unknown, unknown>)
      yield [typeof key === "string" ? JSON.stringify(key) : leafText(key), item];
  } else if (isBranch(value)) yield* Object.entries(value);
}

/** The name of a value's kind or class and a space, unless it is plain. */
function labelOf(value: Branch): string {
  return Array.isArray(value) || isPlainObject(value)
    ? ""
    : `${Object.getPrototypeOf(value).constructor.name} `;
}

function leafText(value: unknown): string {
  if (builtInOf(value) === "Date") return (value as Date).toISOString();
  return typeof value === "bigint" ? `${value}n` : String(value);
}

function preview(value: unknown, room: number): string {
  if (typeof value === "number") return roughly(value);
  if (typeof value === "string") return quoted(value, Math.max(room, 12));
  if (!isBranch(value)) return leafText(value);
  const parts: string[] = [];
  let left = room;
  for (const [key, item] of entriesOf(value)) {
    const label = isList(value) ? "" : `${key.slice(0, PREVIEW_LENGTH)}: `;
    const part = left > 0 ? label + preview(item, left - label.length - 4) : "…";
    parts.push(part);
    if (left <= 0) break;
    left -= part.length + 2;
  }
  return labelOf(value) + (isList(value) ? `[${parts.join(", ")}]` : `{${parts.join(", ")}}`);
}

function quoted(text: string, length: number): string {
  return JSON.stringify(text.slice(0, length)) + (text.length > length ? "…" : "");
}
