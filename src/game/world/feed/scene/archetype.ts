/*
 * The public components of the entities in sight, in a world with `interest`. One update, in bits:
 *
 *   0   if nothing has changed. Otherwise 1, and:
 *   `writeRows` of the entities that leave
 *   `writeRows` of those that enter, or whose generation or components have changed
 *   for each of those: `writeNumber` of its generation, its masks, and each cell of the components that the reader lacks
 *   `encodeColumn` of all the cells, entity by entity
 *
 * A snapshot is the two lists and the numbers of an update from nothing, and then `encodeMotion`.
 */
import type { Arrangement } from "../../../../core/codec/column.ts";
import { Grid, Quantizer } from "../../../../core/codec/quantizer.ts";
import { kindOf } from "../../memory/cells.ts";
import type { Layout } from "../../memory/layout.ts";
import type { FeedPart } from "../feed-format.ts";

const MOST_REMEMBERED = 1024;

/** Where one number of an entity lies in memory. */
interface Cell {
  readonly kind: number;
  readonly byteOffset: number;
  readonly rowBytes: number;
  readonly grid: Grid | undefined;
}

/** A set of components, and the cells that an entity with them is sent as. */
export interface Archetype {
  readonly masks: readonly number[];
  readonly cells: readonly Cell[];
  /** By id, in order: where each component's cells start and end. */
  readonly spans: ReadonlyMap<number, readonly [start: number, end: number]>;
}

/** The archetypes of one part of a world. */
export class Archetypes {
  readonly quantizer: Quantizer;
  /** The bits of the part's components, in each word of a mask. */
  readonly sentBits: readonly number[];
  readonly #cells: ReadonlyMap<number, readonly Cell[]>;
  readonly #known = new Map<string, Archetype>();

  constructor({ components, masks }: Layout, { componentIds, steps }: FeedPart) {
    const cellsOf = (id: number): Cell[] =>
      components[id].columns.flatMap(({ field, byteOffset, rowBytes, width, path }) =>
        Array.from({ length: width }, (_, element) => ({
          kind: kindOf(field.type),
          byteOffset: byteOffset + (element * rowBytes) / width,
          rowBytes,
          grid: steps[path] === undefined ? undefined : new Grid(steps[path]),
        })),
      );
    this.#cells = new Map(componentIds.map((id) => [id, cellsOf(id)]));
    this.quantizer = new Quantizer([...this.#cells.values()].flat().flatMap(({ grid }) => grid?.step ?? []));
    this.sentBits = masks.map((_, word) =>
      componentIds.reduce((bits, id) => (id >> 5 === word ? bits | (1 << id) : bits), 0),
    );
  }

  /** Of the part's components that are in some masks. */
  of(allMasks: readonly number[]): Archetype {
    const masks = allMasks.map((bits, word) => bits & this.sentBits[word]);
    const known = this.#known.get(masks.join());
    if (known !== undefined) return known;
    const cells: Cell[] = [];
    const spans = new Map<number, [number, number]>();
    for (const [id, own] of this.#cells) {
      if ((masks[id >> 5] & (1 << id)) === 0) continue;
      spans.set(id, [cells.length, cells.length + own.length]);
      for (const cell of own) cells.push(cell);
    }
    if (this.#known.size === MOST_REMEMBERED) this.#known.clear();
    const archetype = { masks, cells, spans };
    this.#known.set(masks.join(), archetype);
    return archetype;
  }
}

/** Lists the cells of an entity: those that it keeps from `old`, which start at `oldCell`, and a value for each other. */
export function arrange(
  moves: Arrangement,
  { spans }: Archetype,
  old: Archetype | undefined,
  oldCell: number,
  valueAt: (cell: number) => number,
): void {
  for (const [id, [start, end]] of spans) {
    const kept = old?.spans.get(id);
    if (kept !== undefined) moves.keep(oldCell + kept[0], end - start);
    else for (let cell = start; cell < end; cell++) moves.add(valueAt(cell));
  }
}
