import { describeElement } from "../memory/layout.ts";
import type { Memory } from "../memory/memory.ts";

/**
 * The first place where two states with equal layouts differ, in the author's names.
 * `asReplicated` passes over the rows of entities that lack their component.
 */
export function describeDifference(here: Memory, there: Memory, asReplicated: boolean): string | undefined {
  return describeEntities(here, there) ?? describeValues(here, there, asReplicated);
}

function describeEntities(here: Memory, there: Memory): string | undefined {
  const { components } = here.layout;
  const oneSide = (isHere: boolean): string => (isHere ? "here but not there" : "there but not here");
  for (let entity = 0; entity < Math.max(here.extent, there.extent); entity++) {
    const isAlive = here.has(entity, components.length);
    if (isAlive !== there.has(entity, components.length))
      return `entity ${entity} is alive ${oneSide(isAlive)}`;
    const id = components.findIndex((_, id) => here.has(entity, id) !== there.has(entity, id));
    if (id >= 0)
      return `entity ${entity} has \`${components[id].schema.name}\` ${oneSide(here.has(entity, id))}`;
  }
  return undefined;
}

function describeValues(here: Memory, there: Memory, asReplicated: boolean): string | undefined {
  for (const column of here.layout.columns) {
    const rows = Math.max(here.usedRows(column), there.usedRows(column));
    const ours = here.view(column, rows);
    const theirs = there.view(column, rows);
    const counts = (element: number): boolean =>
      !asReplicated ||
      column.componentId < 0 ||
      here.has(Math.floor(element / column.width), column.componentId);
    const at = ours.findIndex((value, element) => !Object.is(value, theirs[element]) && counts(element));
    if (at >= 0)
      return `${describeElement(column, at)} is ${show(ours[at])} here and ${show(theirs[at])} there`;
  }
  return undefined;
}

function show(value: number): string {
  return Object.is(value, -0) ? "-0" : String(value);
}
