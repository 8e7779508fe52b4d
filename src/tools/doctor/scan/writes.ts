import type { ESTree } from "rolldown/utils";
import type { Cell, Write } from "./memory.ts";
import {
  FALLBACK,
  Global,
  isCertainObject,
  isPrimitive,
  isShared,
  type Key,
  partsOf,
  Thing,
  UNKNOWN,
  union,
  type Values,
} from "./values.ts";
import { changeOf, KEEP_IN_STATE, type Walk } from "./walk.ts";

/**
 * Notes a change to one of `targets`, if all of them are shared; if only some are, the scan cannot tell.
 * Gives what they hold from then on in place of `values`.
 */
export function noteChange(
  walk: Walk,
  site: ESTree.Span,
  targets: Values,
  key: Key,
  kind: Write["kind"],
  values: Values = [],
): Values {
  const objects = targets.filter((value) => !isPrimitive(value) && value !== FALLBACK);
  if (walk.phase === "load" || !objects.some(isShared)) return values;
  const isCertain = !walk.isGuess && objects.every(isShared);
  let kept = values;
  for (const object of objects.filter(isShared)) {
    if (object instanceof Global && isCertain)
      walk.report(site, `${changeOf("object", object.path)} ${KEEP_IN_STATE}`);
    if (!(object instanceof Thing)) continue;
    const cell = walk.memory.cell(object, cellKey(object, key));
    // An object that starts empty is a dictionary, and one entry of it says nothing of the others.
    const isEntry =
      kind === "overwrite" && key === undefined && object.kind === "object" && object.members.size === 0;
    const what = { kind: isEntry ? "put" : kind, name: object.owner, isFallback: targets.includes(FALLBACK) };
    if (isCertain) kept = noteWrite(walk, site, cell, what, kept);
    else if (what.kind === "overwrite") walk.memory.overwrite([cell]);
  }
  return kept;
}

/** Notes a write to a shared cell, and gives what it holds from then on in place of `values`. */
export function noteWrite(
  { memory }: Walk,
  site: ESTree.Span,
  cell: Cell,
  what: Pick<Write, "kind" | "name" | "isFallback">,
  values: Values,
): Values {
  // What is put where the code has just looked is there to stay.
  const lasts = !memory.certain.has(cell) && cell.reads.some(({ certain }) => !certain.has(cell));
  memory.write(cell, site, what);
  if (what.kind === "overwrite") memory.overwrite([cell]);
  if (!lasts) return values;
  cell.kept ??= new Map();
  if (!cell.kept.has(site)) cell.kept.set(site, sharedCopies(values, what.name));
  return union(
    cell.kept.get(site) ?? [],
    values.filter((value) => !(value instanceof Thing) || value.shared),
  );
}

/** Whether what is written to is a part of the state, as far as the scan can tell. */
export function isState(targets: Values): boolean {
  return targets.includes(UNKNOWN) && targets.every((one) => one === UNKNOWN || isPrimitive(one));
}

/** Notes the module-level objects that some values certainly are, or hold, as those are put into state. */
export function noteStored(walk: Walk, values: Values, site?: ESTree.Span, seen = new Set<Thing>()): void {
  const objects = values.filter((value) => !isPrimitive(value));
  if (walk.phase !== "play" || walk.isGuess) return;
  for (const object of objects) {
    // A part of data, or of what a package made, is not told from the whole.
    if (!(object instanceof Thing) || !isCertainObject(object) || seen.has(object)) continue;
    seen.add(object);
    if (!object.shared)
      for (const part of [object.elements, ...object.members.values()])
        noteStored(walk, walk.spend(part), site, seen);
    else if (objects.every(isShared) && !walk.memory.stored.has(object)) walk.memory.stored.set(object, site);
  }
}

/** A collection's entries and its length are one cell. */
export function cellKey({ kind }: Thing, key: Key): Key {
  return kind === "list" || kind === "map" ? undefined : key;
}

/** Notes that code which the scan does not read, such as `structuredClone`, may look at all that is in some values. */
export function noteHandedOver({ memory }: Walk, site: ESTree.Span, values: Values): void {
  for (const value of values) {
    if (!(value instanceof Thing)) continue;
    for (const part of value.shared ? [value] : partsOf(value, ({ shared }) => !shared))
      memory.read(part, undefined, site, "deep");
  }
}

/** Notes that a package may overwrite what it is handed, as in `vec3.add(out, a, b)` and `out.copy(a)`. */
export function noteLent({ memory }: Walk, values: Values): void {
  for (const value of values) {
    if (!(value instanceof Thing && value.shared)) continue;
    const cell = memory.cell(value);
    if (value.kind !== "foreign") memory.signal([cell]);
    else if (!memory.certain.has(cell)) memory.overwrite([cell]);
  }
}

/** Copies, since one `Thing` stands for all the objects that a call makes, and the others are still the tick's own. */
function sharedCopies(values: Values, owner: string | undefined, copies = new Map<Thing, Thing>()): Values {
  return values.map((value) => {
    if (!(value instanceof Thing) || value.shared) return value;
    const known = copies.get(value);
    if (known) return known;
    const { prototype, invoke, construct } = value;
    const copy = Object.assign(new Thing(value.kind, true), { prototype, invoke, construct, owner });
    copies.set(value, copy);
    value.closure?.share();
    copy.elements = sharedCopies(value.elements, owner, copies);
    for (const [key, member] of value.members) copy.members.set(key, sharedCopies(member, owner, copies));
    for (const [key, getter] of value.getters) copy.getters.set(key, getter);
    return copy;
  });
}
