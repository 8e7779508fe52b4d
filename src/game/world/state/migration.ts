import { TickworkError } from "../../../core/errors.ts";
import type { Column, Layout } from "../memory/layout.ts";
import { Memory } from "../memory/memory.ts";
import { correspond } from "./renames.ts";
import type { SavedWorld } from "./save-format.ts";

/**
 * A state under another layout, carried over by name and by the schema's `renamed`. What is new starts at zero,
 * what is gone is dropped, and a field of another type is converted as an assignment would convert it.
 */
export function migrate(saved: SavedWorld, layout: Layout): SavedWorld {
  const old = saved.memory;
  // Other code may remember other components, so the history starts again.
  if (old.layout === layout) return { memory: old, physics: saved.physics };
  checkFit(old, layout);
  const memory = new Memory(layout);
  const rows =
    old.generations.findLastIndex((generation, id) => generation !== 0 && id < layout.shape.maxEntities) + 1;
  memory.resize(rows);
  const { components, columns } = correspond(old.layout, layout);
  for (const [source, column] of columns) copyColumn(old, source, memory, column);
  memory.generations.fill(0, rows);
  for (const [oldId, id] of components) {
    for (let entity = 0; entity < rows; entity++) {
      if (old.has(entity, oldId)) memory.masks[(id >> 5) * layout.capacity + entity] |= 1 << id;
    }
  }
  memory.reindex();
  return { memory, physics: saved.physics };
}

function checkFit(old: Memory, { shape }: Layout): void {
  const [from, to] = [old.layout.shape.schema.simulationType, shape.schema.simulationType];
  if (from && to && from !== to)
    throw new TickworkError(
      "cannot-migrate",
      `A running \`${from}\` world cannot become \`${to}\`. Start a new room.`,
    );
  const lastEntity = old.generations.findLastIndex((generation) => (generation & 1) === 1);
  const lastSlot = old.view(old.layout.slotTaken).lastIndexOf(1);
  if (lastEntity >= shape.maxEntities)
    throw doesNotFit(`Entity ${lastEntity} is alive`, "maxEntities", lastEntity);
  if (lastSlot >= shape.maxPlayers)
    throw doesNotFit(`A player holds slot ${lastSlot}`, "maxPlayers", lastSlot);
}

function doesNotFit(fact: string, setting: string, last: number): TickworkError {
  return new TickworkError(
    "cannot-migrate",
    `${fact}, so the running world does not fit the new \`${setting}\`. Make it at least ${last + 1}, or start a new room.`,
  );
}

function copyColumn(old: Memory, source: Column, memory: Memory, column: Column): void {
  const rows = Math.min(old.usedRows(source), memory.usedRows(column));
  const from = old.view(source, rows);
  const to = memory.view(column);
  if (source.width === column.width) {
    to.set(from);
    return;
  }
  const width = Math.min(source.width, column.width);
  for (let row = 0; row < rows; row++) {
    to.set(from.subarray(row * source.width, row * source.width + width), row * column.width);
  }
}
