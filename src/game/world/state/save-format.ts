/*
 * A saved world:
 *
 *   byte    the format's version
 *   string  the layout's signature: its schema and sizes, as JSON
 *   uint    the extent
 *   then, for the columns of fixed size together and for each entity column's used rows, until all are covered:
 *     uint   bytes to leave zero
 *     bytes  bytes to copy
 *   bytes, bytes   the index and the snapshot of its physics, if the schema has any
 *   int, bytes     to the end: the tick and the rows of each moment of its history, if it keeps one
 */
import { ByteReader, malformed } from "../../../core/codec/byte-reader.ts";
import { ByteWriter } from "../../../core/codec/byte-writer.ts";
import type { Moment } from "../../history/history.ts";
import type { Layout } from "../memory/layout.ts";
import { Memory } from "../memory/memory.ts";
import type { Rows } from "./component-history.ts";
import { unifyNaNs } from "./nans.ts";
import type { SavedPhysics } from "./physics-port.ts";
import { readLayout } from "./shape-format.ts";
import type { WorldState } from "./world-state.ts";

const VERSION = 1;
/** Zeros are left out in runs of this many words, so that a busy column is passed over quickly. */
const RUN_WORDS = 16;

/** A saved state, read. */
export interface SavedWorld {
  readonly memory: Memory;
  readonly physics?: SavedPhysics;
  readonly moments?: readonly Moment<Rows>[];
}

/** A whole state, after any `header`, with what is needed to read it under another schema. */
export function writeSave(
  { memory, physics, history }: WorldState<unknown>,
  header: Uint8Array = new Uint8Array(),
): Uint8Array {
  const savedPhysics = physics?.save();
  unifyNaNs(memory);
  const writer = new ByteWriter(
    memory.usedBytes + 2 * memory.layout.signature.length + (savedPhysics?.snapshot.length ?? 0),
  );
  writer.raw(header).byte(VERSION).string(memory.layout.signature).uint(memory.extent);
  for (const [start, end] of spansOf(memory)) {
    for (let at = start; at < end; ) {
      const from = skipRuns(memory.words, at, end, true);
      const to = skipRuns(memory.words, from, end, false);
      writer.uint(from - at).bytes(memory.bytes.subarray(from, to));
      at = to;
    }
  }
  if (savedPhysics) writer.bytes(savedPhysics.index).bytes(savedPhysics.snapshot);
  for (const { tick, value } of history?.moments ?? []) writer.int(tick).bytes(value);
  return writer.take();
}

/** The state that was saved, in a memory of its own. That has the layout `likely` itself, if it is equal. */
export function readSave(saved: Uint8Array, likely: Layout): SavedWorld {
  const reader = new ByteReader(saved);
  if (reader.byte() !== VERSION) throw malformed("it is not a saved world");
  const memory = new Memory(readLayout(reader, likely));
  const extent = reader.uint();
  if (extent > memory.layout.capacity) throw malformed("it has more entities than its world holds");
  memory.resize(extent);
  for (const [start, end] of spansOf(memory)) {
    for (let at = start; at < end; ) {
      const from = at + reader.uint();
      const bytes = reader.bytes();
      at = from + bytes.length;
      if (at > end) throw malformed("a saved column is too long");
      memory.bytes.set(bytes, from);
    }
  }
  const physics = memory.layout.shape.schema.simulationType && {
    index: new Uint8Array(reader.bytes()),
    snapshot: new Uint8Array(reader.bytes()),
  };
  const moments: Moment<Rows>[] = [];
  while (!reader.done) moments.push({ tick: reader.int(), value: new Uint8Array(reader.bytes()) });
  memory.reindex();
  return { memory, physics, moments };
}

function spansOf({ layout, extent }: Memory): [start: number, end: number][] {
  return [
    [0, layout.fixedBytes],
    ...layout.entityColumns.map(({ byteOffset, rowBytes }): [number, number] => [
      byteOffset,
      byteOffset + extent * rowBytes,
    ]),
  ];
}

/** The byte at which the runs from `start` stop being all zero, or stop being not so. */
function skipRuns(words: Int32Array, start: number, end: number, zero: boolean): number {
  for (let run = start >> 2; run < end >> 2; run += RUN_WORDS) {
    const runEnd = Math.min(run + RUN_WORDS, end >> 2);
    let at = run;
    while (at < runEnd && words[at] === 0) at++;
    if ((at === runEnd) !== zero) return run << 2;
  }
  return end;
}
