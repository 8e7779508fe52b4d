import { builtIn, builtInOf } from "../../core/codec/kinds.ts";
import { copyState, setField } from "../../core/codec/plain.ts";
import type { Span } from "./history.ts";
import { blendList, blendVector, type Samples, vectorOf } from "./motion.ts";

type Fields = Record<string, unknown>;

/** Data as a screen showed it: what `from` holds, with each number on its way to `to`. Nothing else holds the result. */
export function blendPlain({ before, from, to, after, share }: Span<unknown>): unknown {
  return blend(before, from, to, after, share);
}

function blend(before: unknown, from: unknown, to: unknown, after: unknown, share: number): unknown {
  if (from === to || share === 0) return copyState(from);
  if (typeof from === "number") return blendVector([samplesOf(before, from, to, after)], share)[0];
  if (!isHolder(from) || !isHolder(to) || idOf(from) !== idOf(to)) return copyState(from);
  const name = builtInOf(from);
  if (name !== undefined) return blendBuiltIn(name, [before, from, to, after], share);
  if (Array.isArray(from)) {
    const [earlier, next, later] = [before, to, after].map(finderIn);
    const steps = from.map((item, at) => [earlier(item, at), item, next(item, at), later(item, at)] as const);
    if (!from.every((item) => typeof item === "number")) return steps.map((step) => blend(...step, share));
    return blendList(
      steps.map((step) => samplesOf(...step)),
      share,
    );
  }
  const blended = {};
  const vectors = new Map<string, string[]>();
  for (const [key, value] of Object.entries(from)) {
    if (typeof value === "number") {
      const name = vectorOf(key);
      vectors.set(name, [...(vectors.get(name) ?? []), key]);
      setField(blended, key, value);
    } else {
      setField(blended, key, blend(at(before, key), value, at(to, key), at(after, key), share));
    }
  }
  for (const keys of vectors.values()) {
    const parts = keys.map((key) =>
      samplesOf(at(before, key), from[key] as number, at(to, key), at(after, key)),
    );
    for (const [part, value] of blendVector(parts, share).entries()) setField(blended, keys[part], value);
  }
  return Object.setPrototypeOf(blended, Object.getPrototypeOf(from));
}

/** A Map's values are paired by key, and a Set's members as a list's are. What cannot hold a fraction stays as it was. */
function blendBuiltIn(name: string, moments: readonly unknown[], share: number): unknown {
  const alike = moments.map((value) =>
    builtInOf(value) === name ? (value as Map<unknown, unknown>) : undefined,
  );
  const [before, from, to, after] = alike;
  if (name === "Map") {
    const blendAt = (key: unknown): unknown =>
      blend(before?.get(key), from?.get(key), to?.get(key), after?.get(key), share);
    return new Map(Array.from(from?.keys() ?? [], (key) => [key, blendAt(key)]));
  }
  const lists = alike.map((value) => (name === "Date" ? [] : value && [...value]));
  const mayBlend = name === "Set" ? lists[1]?.every(isHolder) : name.startsWith("Float");
  return mayBlend ? builtIn(name, blend(lists[0], lists[1], lists[2], lists[3], share)) : copyState(from);
}

/** Where a number is absent, it stood still. */
function samplesOf(before: unknown, from: number, to: unknown, after: unknown): Samples {
  const next = typeof to === "number" ? to : from;
  return [typeof before === "number" ? before : from, from, next, typeof after === "number" ? after : next];
}

/** Finds an item's counterpart in a list: by its `id` if it has one, and otherwise by its place. */
function finderIn(list: unknown): (item: unknown, index: number) => unknown {
  if (!Array.isArray(list)) return () => undefined;
  let byId: Map<unknown, unknown> | undefined;
  return (item, index) => {
    const id = idOf(item);
    if (id === undefined || idOf(list[index]) === id) return list[index];
    byId ??= new Map(list.map((other) => [idOf(other), other]));
    return byId.get(id);
  };
}

function idOf(item: unknown): unknown {
  const id = at(item, "id");
  return isHolder(id) ? undefined : id;
}

function at(holder: unknown, key: string): unknown {
  return isHolder(holder) && Object.hasOwn(holder, key) ? holder[key] : undefined;
}

function isHolder(value: unknown): value is Fields {
  return typeof value === "object" && value !== null;
}
