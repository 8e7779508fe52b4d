// The layout of what is written here is in archetype.ts.
import type { BitWriter } from "../../../../core/codec/bit-writer.ts";
import { ByteArena } from "../../../../core/codec/byte-arena.ts";
import { Arrangement } from "../../../../core/codec/column.ts";
import { encodeMotion, writeNumber } from "../../../../core/codec/column-encoder.ts";
import { RowList, SharedRows } from "../../../../core/codec/rows/shared-rows.ts";
import { readCell } from "../../memory/cells.ts";
import type { Memory } from "../../memory/memory.ts";
import type { FeedContext } from "../feed-context.ts";
import type { FeedPart } from "../feed-format.ts";
import type { PartBytes } from "../part-update.ts";
import { areRowsEqual, NO_ROWS, writeRows } from "../row-lists.ts";
import { type Archetype, Archetypes, arrange } from "./archetype.ts";

const NOTHING = new Uint8Array(1);

/** The rows of one update, but for their cells. */
class Generation {
  readonly archetypes: Archetype[] = [];
  readonly generations: number[] = [];
}

/** What one viewer holds, and what it is to be told. */
class Sight {
  ids = NO_ROWS;
  list = new RowList();
  spare = new RowList();
  leaving: number[] = [];
  described: number[] = [];
  /** For each of those in turn: its generation, its masks and its new cells. */
  numbers: number[] = [];
}

/** Writes the entities that each viewer has in sight. Each is read and encoded once, for all who see it. */
export class SceneWriter {
  /** Holds the deltas of the last update. */
  readonly arena = new ByteArena();
  readonly #memory: Memory;
  readonly #context: FeedContext;
  readonly #archetypes: Archetypes;
  readonly #cells = new SharedRows();
  #current = new Generation();
  #old = new Generation();
  /** By old row: the row that follows it. It is -1 until that is made, and -2 less the row if it is of another shape. */
  #successors = new Int32Array(0);
  /** By row of another shape than its source: the cells that are new. */
  readonly #added = new Map<number, readonly number[]>();
  #sights = new Map<string, Sight>();

  constructor(memory: Memory, context: FeedContext, part: FeedPart) {
    this.#memory = memory;
    this.#context = context;
    this.#archetypes = new Archetypes(memory.layout, part);
  }

  /** Takes each viewer to a scene. Any other viewer starts again from nothing. */
  advance(viewers: readonly string[], sceneOf: (viewer: string) => readonly number[]): PartBytes[] {
    const cells = this.#cells;
    if (this.#successors.length < cells.count) this.#successors = new Int32Array(2 * cells.count);
    this.#successors.fill(-1);
    this.#added.clear();
    cells.turn();
    this.arena.turn();
    [this.#old, this.#current] = [this.#current, this.#old];
    this.#sights = new Map(viewers.map((viewer) => [viewer, this.#sights.get(viewer) ?? new Sight()]));
    for (const [viewer, sight] of this.#sights) this.#plan(sight, sceneOf(viewer));
    cells.encode(this.#archetypes.quantizer, true, this.#areAlike);
    return Array.from(this.#sights.values(), (sight) => {
      const delta = this.#write(sight);
      return { delta, isEmpty: delta === NOTHING, snapshot: () => this.#snapshot(sight) };
    });
  }

  #plan(sight: Sight, ids: readonly number[]): void {
    const { ids: oldIds, list: oldList, spare: list } = sight;
    const oldRows = oldList.rows;
    const successors = this.#successors;
    const leaving: number[] = [];
    sight.described = [];
    sight.numbers = [];
    list.length = 0;
    const rows = list.reserve(ids.length);
    let at = 0;
    for (let index = 0; index < ids.length; index++) {
      const id = ids[index];
      while (at < oldIds.length && oldIds[at] < id) leaving.push(oldIds[at++]);
      if (at === oldIds.length || oldIds[at] !== id) {
        rows[index] = this.#enter(id, sight);
        continue;
      }
      const source = oldRows[at++];
      if (successors[source] === -1) successors[source] = this.#follow(id, source);
      const row = successors[source];
      rows[index] = row >= 0 ? row : -2 - row;
      if (row >= 0) continue;
      const numbers = this.#describe(sight, id, rows[index]);
      for (const number of this.#added.get(rows[index]) ?? []) numbers.push(number);
    }
    while (at < oldIds.length) leaving.push(oldIds[at++]);
    list.length = ids.length;
    sight.ids = ids;
    sight.list = list;
    sight.spare = oldList;
    sight.leaving = leaving;
  }

  #enter(id: number, sight: Sight): number {
    const cells = this.#cells;
    const archetype = this.#archetypeOf(id, this.#current.archetypes[cells.count - 1]);
    const start = this.#read(id, archetype);
    const row = cells.enter(archetype.cells.length, id);
    const numbers = this.#describe(sight, id, row);
    for (let cell = 0; cell < archetype.cells.length; cell++) numbers.push(cells.values[start + cell]);
    return row;
  }

  /** Returns what `#successors` is to hold. */
  #follow(id: number, source: number): number {
    const cells = this.#cells;
    const old = this.#old.archetypes[source];
    const archetype = this.#archetypeOf(id, old);
    const start = this.#read(id, archetype);
    const isSameEntity = this.#old.generations[source] === this.#memory.generations[id];
    if (isSameEntity && archetype === old) return cells.follow(source);
    const moves = new Arrangement();
    arrange(
      moves,
      archetype,
      isSameEntity ? old : undefined,
      cells.oldStart(source),
      (cell) => cells.values[start + cell],
    );
    const row = cells.follow(source, moves);
    this.#added.set(row, moves.added);
    return -2 - row;
  }

  #archetypeOf(id: number, likely: Archetype | undefined): Archetype {
    const { masks, layout } = this.#memory;
    const { sentBits } = this.#archetypes;
    let word = 0;
    while (
      word < sentBits.length &&
      (masks[word * layout.capacity + id] & sentBits[word]) === likely?.masks[word]
    )
      word++;
    if (likely !== undefined && word === sentBits.length) return likely;
    return this.#archetypes.of(sentBits.map((_, at) => masks[at * layout.capacity + id]));
  }

  /** Reads an entity for the next row. Returns where its numbers start. */
  #read(id: number, archetype: Archetype): number {
    const { cells } = archetype;
    const start = this.#cells.reserve(cells.length);
    const { values, count } = this.#cells;
    const { data, generations } = this.#memory;
    for (let at = 0; at < cells.length; at++) {
      const { kind, byteOffset, rowBytes, grid } = cells[at];
      const value = readCell(data, kind, byteOffset + id * rowBytes);
      values[start + at] = grid === undefined ? value : grid.round(value);
    }
    this.#current.archetypes[count] = archetype;
    this.#current.generations[count] = generations[id];
    return start;
  }

  /** Tells a viewer what an entity is. Returns the list that its new cells go in. */
  #describe({ described, numbers }: Sight, id: number, row: number): number[] {
    described.push(id);
    numbers.push(this.#current.generations[row]);
    for (const mask of this.#current.archetypes[row].masks) numbers.push(mask);
    return numbers;
  }

  #write(sight: Sight): Uint8Array {
    const cells = this.#cells;
    if (sight.leaving.length + sight.described.length === 0 && cells.areStill(sight.list)) {
      cells.carry(sight.list, this.#describeCopy);
      return NOTHING;
    }
    const writer = this.#context.writer();
    writer.bits(1, 1);
    this.#writeChanges(writer, sight);
    cells.splice(writer, sight.list);
    return writer.take(this.arena);
  }

  #snapshot({ ids, list }: Sight): Uint8Array {
    const column = this.#cells.gather(list);
    const all = new Sight();
    let cell = 0;
    for (const [index, id] of ids.entries()) {
      const numbers = this.#describe(all, id, list.rows[index]);
      for (const _ of this.#current.archetypes[list.rows[index]].cells) numbers.push(column.last[cell++]);
    }
    const writer = this.#context.writer();
    this.#writeChanges(writer, all);
    encodeMotion(writer, column, this.#archetypes.quantizer);
    return writer.take();
  }

  #writeChanges(writer: BitWriter, { leaving, described, numbers }: Sight): void {
    writeRows(writer, leaving);
    writeRows(writer, described);
    for (const number of numbers) writeNumber(writer, number, this.#archetypes.quantizer);
  }

  readonly #areAlike = (a: number, b: number): boolean => {
    const { archetypes, generations } = this.#current;
    return generations[a] === generations[b] && areRowsEqual(archetypes[a].masks, archetypes[b].masks);
  };

  readonly #describeCopy = (copy: number, row: number): void => {
    const { archetypes, generations } = this.#current;
    archetypes[copy] = archetypes[row];
    generations[copy] = generations[row];
  };
}
