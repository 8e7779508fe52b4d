/*
 * Frames as bytes: what the log stores, and what rollback sends. Ticks are consecutive, so none is written.
 *
 *   byte    flags: 1 skipped, 2 has joins, leaves or events, 4 the held inputs changed
 *   bytes   (flag 2) a codec update of the list of those entries
 *   rest    (flag 4) a codec update of `{ [peer id]: held input }`
 *
 * A stream's snapshot has the same layout, with codec snapshots.
 */
import { ByteReader, malformed } from "../codec/byte-reader.ts";
import { ByteWriter } from "../codec/byte-writer.ts";
import { TreeDecoder } from "../codec/tree-decoder.ts";
import { EncoderScratch, TreeEncoder } from "../codec/tree-encoder.ts";
import type { Entry, Frame } from "../simulation/frame.ts";

const SKIPPED = 1;
const HAPPENINGS = 2;
const HELD = 4;

type HeldInput = Extract<Entry, { kind: "input" }>;

function layOut(
  writer: ByteWriter,
  skipped: boolean,
  happenings?: Uint8Array,
  held?: Uint8Array,
): Uint8Array {
  writer.byte((skipped ? SKIPPED : 0) | (happenings ? HAPPENINGS : 0) | (held ? HELD : 0));
  if (happenings) writer.bytes(happenings);
  if (held) writer.raw(held);
  return writer.take();
}

export class FrameEncoder {
  readonly #writer = new ByteWriter();
  readonly #happenings: TreeEncoder;
  readonly #held: TreeEncoder;
  #lastHeld: readonly HeldInput[] = [];
  /** Kept for as long as the same peers hold inputs: a record with ids for keys is dear to make. */
  #heldById: Record<string, unknown> = {};

  constructor(scratch = new EncoderScratch()) {
    this.#happenings = new TreeEncoder(scratch);
    this.#held = new TreeEncoder(scratch);
    this.#happenings.advance([]);
    this.#held.advance({});
  }

  /** The next frame, for a decoder that has a snapshot and every frame since. */
  encode({ entries, skipped }: Frame): Uint8Array {
    if (skipped) return layOut(this.#writer, true);
    let firstHeld = entries.length;
    while (firstHeld > 0 && entries[firstHeld - 1].kind === "input") firstHeld--;
    return layOut(
      this.#writer,
      false,
      firstHeld > 0 ? this.#happenings.advance(entries.slice(0, firstHeld)) : undefined,
      this.#advanceHeld((firstHeld > 0 ? entries.slice(firstHeld) : entries) as readonly HeldInput[]),
    );
  }

  /** What a decoder needs to read the frames from here on. */
  snapshot(): Uint8Array {
    return layOut(this.#writer, false, this.#happenings.snapshot(), this.#held.snapshot());
  }

  #advanceHeld(held: readonly HeldInput[]): Uint8Array | undefined {
    const last = this.#lastHeld;
    this.#lastHeld = held;
    if (held.length !== last.length || held.some(({ id }, at) => id !== last[at].id)) {
      this.#heldById = Object.fromEntries(held.map(({ id, data }) => [id, data]));
      return this.#held.advance(this.#heldById);
    }
    const changed = held.filter((entry, at) => entry !== last[at]);
    // Each id is an own property already, so even `__proto__` is written as data.
    for (const { id, data } of changed) this.#heldById[id] = data;
    return changed.length > 0 ? this.#held.advance(this.#heldById) : undefined;
  }
}

export class FrameDecoder {
  readonly #happenings = new TreeDecoder();
  readonly #held = new TreeDecoder();
  #heldInputs: readonly Entry[] = [];
  #nextTick: number;

  constructor(snapshot: Uint8Array, firstTick: number) {
    this.#nextTick = firstTick - 1;
    this.decode(snapshot);
  }

  /** Every peer's held input as of the last frame, by id. */
  get heldInputs(): readonly Entry[] {
    return this.#heldInputs;
  }

  decode(bytes: Uint8Array): Frame {
    const reader = new ByteReader(bytes);
    const flags = reader.byte();
    const tick = this.#nextTick++;
    if (flags & SKIPPED) return { tick, entries: [], skipped: true };
    if (flags & HAPPENINGS) this.#happenings.apply(reader.bytes());
    if (flags & HELD) {
      this.#held.apply(reader.rest());
      const held: Record<string, unknown> = Object(this.#held.value);
      this.#heldInputs = Object.keys(held)
        .sort()
        .map((id) => ({ kind: "input", id, data: held[id] }));
    }
    if (!(flags & HAPPENINGS)) return { tick, entries: this.#heldInputs, skipped: false };
    const happenings = this.#happenings.value;
    if (!Array.isArray(happenings)) throw malformed("a frame whose entries are no list");
    return { tick, entries: [...happenings, ...this.#heldInputs], skipped: false };
  }
}
