import { type Column, describeElement, type Layout } from "../memory/layout.ts";
import type { Memory } from "../memory/memory.ts";
import { ARRAY_OF_TYPE } from "../schema/schema.ts";
import { correspond, isDropped } from "./renames.ts";

/** Data that has no place in the new layout. */
interface Loss {
  readonly name: string;
  readonly fact: string;
  /** What it may have been renamed to. Absent if it is still there, but narrower. */
  readonly heir?: string;
}

/** The data that `migrate` would lose without the schema's leave, and what to write there. */
export function describeLoss(old: Memory, layout: Layout): string | undefined {
  if (old.layout === layout) return undefined;
  const losses = [...findLosses(old, layout)].filter(({ name }) => !isDropped(name, layout));
  if (losses.length === 0) return undefined;
  const renames = losses.flatMap(({ name, heir }) => (heir === undefined ? [] : `${name}: ${heir}`));
  return [
    `The new schema would lose data: ${losses.map(({ fact }) => fact).join("; ")}.`,
    renames.length > 0 ? `To keep it, write \`renamed: { ${renames.join(", ")} }\` in ecs.yaml.` : "",
    renames.length < losses.length ? "Give a field that does not fit a larger type." : "",
    `To let it go, write \`dropped: [${losses.map(({ name }) => name).join(", ")}]\`.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function* findLosses(old: Memory, layout: Layout): Generator<Loss> {
  const { components, columns } = correspond(old.layout, layout);
  const takenIds = new Set(components.values());
  for (const [id, { schema }] of old.layout.components.entries()) {
    const holder = components.has(id) ? -1 : old.generations.findIndex((_, entity) => old.has(entity, id));
    if (holder < 0) continue;
    const heirs = layout.components
      .filter((_, other) => !takenIds.has(other))
      .map(({ schema }) => schema.name);
    const heir = heirs.length === 1 ? heirs[0] : "NewName";
    yield { name: schema.name, fact: `entity ${holder} has \`${schema.name}\``, heir };
  }
  const taken = new Set(columns.values());
  const structs = [...old.layout.components, ...old.layout.singletons, ...old.layout.playerResources];
  for (const source of structs.flatMap((struct) => struct.columns)) {
    if (source.componentId >= 0 && !components.has(source.componentId)) continue;
    const target = columns.get(source);
    if (target && isDropped(target.path, layout)) continue;
    const at = findMisfit(old, source, target);
    if (at < 0) continue;
    const fact = `${describeElement(source, at)} is ${old.view(source)[at]}`;
    if (target) {
      const { type, length } = target.field;
      yield {
        name: target.path,
        fact: `${fact}, which \`${type}${length ? `[${length}]` : ""}\` cannot hold`,
      };
      continue;
    }
    const home = components.get(source.componentId) ?? -1;
    const heirs = layout.columns.filter(
      (column) =>
        !taken.has(column) &&
        !layout.masks.includes(column) &&
        column.owner === source.owner &&
        column.componentId === home,
    );
    const heir = heirs.length === 1 ? heirs[0].path : source.path.replace(/\..*/, ".newName");
    yield { name: source.path, fact, heir };
  }
}

/** The first element that is not zero and that `target` cannot hold, or -1. Rounding is no loss. */
function findMisfit(old: Memory, source: Column, target: Column | undefined): number {
  if (target && target.field.type === source.field.type && target.width >= source.width) return -1;
  const cell = new ARRAY_OF_TYPE[target?.field.type ?? "uint8"](1);
  const isFloat = target?.field.type.startsWith("float");
  return old.view(source, old.usedRows(source)).findIndex((value, at) => {
    if (value === 0) return false;
    if (source.componentId >= 0 && !old.has(Math.floor(at / source.width), source.componentId)) return false;
    if (!target || at % source.width >= target.width) return true;
    cell[0] = value;
    // A whole number may be a count or an entity's reference, and must come through exactly.
    if (isFloat && source.field.type.startsWith("float"))
      return Number.isFinite(value) && !Number.isFinite(cell[0]);
    return cell[0] !== Math.trunc(value);
  });
}
