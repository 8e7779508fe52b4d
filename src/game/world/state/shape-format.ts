import { type ByteReader, malformed } from "../../../core/codec/byte-reader.ts";
import { checkSize, Layout, type WorldShape } from "../memory/layout.ts";
import { MAX_ENTITIES, SERVER_SLOT } from "../schema/config.ts";
import { MAX_COMPONENTS } from "../schema/schema.ts";

/** Reads a layout's signature. Gives back `known` itself if the signature is its own. */
export function readLayout(reader: ByteReader, known?: Layout): Layout {
  const signature = reader.string();
  if (signature === known?.signature) return known;
  try {
    const shape: WorldShape = JSON.parse(signature);
    const { components, filters } = shape.schema;
    const layout = new Layout(shape);
    const names = new Set(components.map(({ name }) => name));
    checkSize(layout);
    const isSound =
      isCount(shape.maxEntities, MAX_ENTITIES) &&
      isCount(shape.maxPlayers, SERVER_SLOT) &&
      components.length <= MAX_COMPONENTS &&
      layout.columns.every(({ width }) => isCount(width, layout.byteLength)) &&
      filters.every(({ include, exclude }) => [...include, ...exclude].every((name) => names.has(name)));
    if (isSound) return layout;
  } catch {
    // Whatever was wrong with it, no encoder of ours wrote it.
  }
  throw malformed("it does not describe a world");
}

function isCount(value: number, max: number): boolean {
  return Number.isInteger(value) && value >= 1 && value <= max;
}
