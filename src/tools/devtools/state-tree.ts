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
    const names = [...new Set([...Object.keys(branch), ...(isBranch(other) ? Object.keys(other) : [])])];
    for (const name of names.slice(0, count))
      if (rows.length < MOST_ROWS) addRow(childOf(branch, name), childOf(other, name), [...keys, name]);
    if (names.length <= count) return;
    const text = `${names.length - count} more`;
    rows.push({ path: JSON.stringify(keys), depth: keys.length, key: "", type: "more", text, shown: count });
  };
  const addRow = (value: unknown, other: unknown, keys: readonly string[]): void => {
    const place = { path: JSON.stringify(keys), depth: keys.length - 1, key: keys[keys.length - 1] };
    const recorded = compared && !areEqual(value, other) ? textOf(other) : undefined;
    const size = isBranch(value) ? Object.keys(value).length : 0;
    if (size === 0) {
      const type = typeof value === "string" ? "string" : typeof value === "number" ? "number" : "constant";
      rows.push({ ...place, type, text: textOf(value), recorded });
      return;
    }
    const count = shown.get(place.path) ?? (keys.length === 1 && size <= SMALL_BRANCH ? SMALL_BRANCH * 4 : 0);
    const text = count === 0 ? textOf(value) : Array.isArray(value) ? `[${size}]` : `{${size}}`;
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
  if (!isBranch(value)) return value === undefined ? "absent" : String(value);
  return `${Array.isArray(value) && value.length > 0 ? `(${value.length}) ` : ""}${preview(value, PREVIEW_LENGTH)}`;
}

/** Enough digits to watch a number by. */
export function roughly(value: number): string {
  return String(
    Number.isInteger(value) || Math.abs(value) >= 1e5 ? Math.round(value) : Number(value.toPrecision(5)),
  );
}

export function isBranch(value: unknown): value is Branch {
  return typeof value === "object" && value !== null;
}

export function areEqual(a: unknown, b: unknown): boolean {
  if (!isBranch(a) || !isBranch(b)) return Object.is(a, b);
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => areEqual(a[key], childOf(b, key)));
}

function childOf(value: unknown, key: string): unknown {
  return isBranch(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

function preview(value: unknown, room: number): string {
  if (typeof value === "number") return roughly(value);
  if (typeof value === "string") return quoted(value, Math.max(room, 12));
  if (!isBranch(value)) return String(value);
  const isList = Array.isArray(value);
  const parts: string[] = [];
  let left = room;
  for (const key of isList ? value.keys() : Object.keys(value)) {
    const label = isList ? "" : `${String(key).slice(0, PREVIEW_LENGTH)}: `;
    const part = left > 0 ? label + preview((value as Branch)[key], left - label.length - 4) : "…";
    parts.push(part);
    if (left <= 0) break;
    left -= part.length + 2;
  }
  return isList ? `[${parts.join(", ")}]` : `{${parts.join(", ")}}`;
}

function quoted(text: string, length: number): string {
  return JSON.stringify(text.slice(0, length)) + (text.length > length ? "…" : "");
}
