import { builtInOf } from "../../core/codec/kinds.ts";
import { plainJsonOf } from "../../core/codec/plain-json.ts";

/** The three operations of RFC 6902 that a difference needs. */
export type Operation =
  | { readonly op: "add" | "replace"; readonly path: string; readonly value: unknown }
  | { readonly op: "remove"; readonly path: string };

const OPERATION_CHARS = 45;
const NUMBER_CHARS = 15;

type Members = Readonly<Record<string, unknown>>;

/** The JSON Patch from one state to another, as `plainJsonOf` gives them. A part that both share is not walked. */
export function patchBetween(before: unknown, after: unknown): Operation[] {
  const ops: Operation[] = [];
  diff(before, after, "", ops);
  return ops;
}

function diff(earlier: unknown, later: unknown, path: string, ops: Operation[]): void {
  const [before, after] = [outerJsonOf(earlier), outerJsonOf(later)];
  if (Object.is(before, after)) return;
  if (Array.isArray(before) && Array.isArray(after)) diffArrays(before, after, path, ops);
  else if (isMembers(before) && isMembers(after) && !(path && isMostlyNew(before, after)))
    diffMembers(before, after, path, ops);
  else ops.push({ op: "replace", path, value: plainJsonOf(after) });
}

/** A Map's values are left as they are, so that those which are shared can still be passed over. */
function outerJsonOf(value: unknown): unknown {
  if (value instanceof Map)
    return Object.fromEntries(Array.from(value, ([key, item]) => [String(key), item ?? null]));
  return typeof value === "object" && value !== null && builtInOf(value) ? plainJsonOf(value) : value;
}

function isMembers(value: unknown): value is Members {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether a flat object, such as an entity that moves, is shorter whole than as an operation for each change. */
function isMostlyNew(before: Members, after: Members): boolean {
  let savedChars = -OPERATION_CHARS;
  for (const key in after) {
    const value = after[key];
    if (typeof value === "object" && value !== null) return false;
    if (before[key] !== value) savedChars += OPERATION_CHARS;
    else savedChars -= key.length + (typeof value === "string" ? value.length : NUMBER_CHARS);
  }
  return savedChars > 0;
}

function diffMembers(before: Members, after: Members, path: string, ops: Operation[]): void {
  const pathOf = (key: string): string => `${path}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;
  for (const key in before) if (!Object.hasOwn(after, key)) ops.push({ op: "remove", path: pathOf(key) });
  for (const key in after) {
    if (!Object.hasOwn(before, key))
      ops.push({ op: "add", path: pathOf(key), value: plainJsonOf(after[key]) });
    else if (before[key] !== after[key]) diff(before[key], after[key], pathOf(key), ops);
  }
}

function diffArrays(before: unknown[], after: unknown[], path: string, ops: Operation[]): void {
  let from = 0;
  for (let at = 0; at < after.length || from < before.length; ) {
    const surplus = before.length - from - (after.length - at);
    const isSame = surplus === 0 || isSameItem(before[from], after[at]);
    if (surplus > 0 && !isSame) {
      ops.push({ op: "remove", path: `${path}/${at}` });
      from++;
      continue;
    }
    if (!isSame) ops.push({ op: "add", path: `${path}/${at}`, value: plainJsonOf(after[at]) });
    else if (before[from++] !== after[at]) diff(before[from - 1], after[at], `${path}/${at}`, ops);
    at++;
  }
}

/** A guess, which decides only how short the patch is. */
function isSameItem(before: unknown, after: unknown): boolean {
  return before === after || (isMembers(before) && isMembers(after) && before.id === after.id);
}
