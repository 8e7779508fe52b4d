/*
 * Frames as bytes: what the log stores, and what rollback sends. Ticks are consecutive, so none is written.
 *
 *   byte    flags: 1 skipped, 8 slept, and what follows
 *   uint    (flag 8) how many ticks it stands for; nothing follows
 *   string  (flag 32) JSON: the rejected entries
 *   string  (flag 16) JSON: a change of the facts
 *   bytes   (flag 2) a codec update of the list of entries other than held inputs
 *   rest    (flag 4) a codec update of `{ [peer id]: held input }`; under the server's id, `{ [peer id]: behind }`
 *
 * A stream's snapshot has the same layout, with codec snapshots. Format 1 had the flags 1, 2 and 4.
 * Entries and facts name their fields, so more of either leave the layout as it is.
 */

import { ByteReader, malformed, parseJson } from "../codec/byte-reader.ts";
import { ByteWriter } from "../codec/byte-writer.ts";
import { TreeDecoder } from "../codec/tree-decoder.ts";
import { EncoderScratch, TreeEncoder } from "../codec/tree-encoder.ts";
import { TickworkError } from "../errors.ts";
import { applyChange, changeOf, type FactsChange } from "../simulation/facts-change.ts";
import { ENTRY_KINDS, type Entry, type Facts, type Frame, SERVER_ID } from "../simulation/frame.ts";

const SKIPPED = 1;
const HAPPENINGS = 2;
const HELD = 4;
const SLEPT = 8;
const FACTS = 16;
const REJECTED = 32;
const KNOWN_FLAGS = 63;

type HeldInput = Extract<Entry, { kind: "input" }>;

function layOut(
  writer: ByteWriter,
  facts?: FactsChange,
  happenings?: Uint8Array,
  held?: Uint8Array,
): Uint8Array {
  writer.byte((facts ? FACTS : 0) | (happenings ? HAPPENINGS : 0) | (held ? HELD : 0));
  if (facts) writer.string(JSON.stringify(facts));
  if (happenings) writer.bytes(happenings);
  if (held) writer.raw(held);
  return writer.take();
}

/** How many ticks these frames stand for. */
export function countTicks(frames: readonly Uint8Array[]): number {
  let ticks = 0;
  for (const bytes of frames) ticks += bytes[0] & SLEPT ? new ByteReader(bytes.subarray(1)).uint() : 1;
  return ticks;
}

/** A frame's bytes as the journal keeps them. */
export function withRejected(bytes: Uint8Array, { rejected }: Frame): Uint8Array {
  if (!rejected) return bytes;
  const writer = new ByteWriter().byte(bytes[0] | REJECTED).string(JSON.stringify(rejected));
  return writer.raw(bytes.subarray(1)).take();
}

export class FrameEncoder {
  readonly #writer: ByteWriter;
  readonly #happenings: TreeEncoder;
  readonly #held: TreeEncoder;
  #facts: Facts | undefined;
  #lastHeld: readonly HeldInput[] = [];
  /** Kept for as long as the same peers hold inputs: a record with ids for keys is dear to make. */
  #heldById: Record<string, unknown> = {};

  constructor(scratch = new EncoderScratch()) {
    this.#writer = scratch.byteWriter;
    this.#happenings = new TreeEncoder(scratch);
    this.#held = new TreeEncoder(scratch);
    this.#happenings.advance([]);
    this.#held.advance({});
  }

  /** The next frame, for a decoder that has a snapshot and every frame since. */
  encode({ entries, skipped, slept, facts }: Frame): Uint8Array {
    if (skipped) return this.#writer.byte(SKIPPED).take();
    if (slept) return this.#writer.byte(SLEPT).uint(slept).take();
    let firstHeld = entries.length;
    while (firstHeld > 0 && entries[firstHeld - 1].kind === "input") firstHeld--;
    return layOut(
      this.#writer,
      facts === this.#facts ? undefined : this.#advanceFacts(facts),
      firstHeld > 0 ? this.#happenings.advance(entries.slice(0, firstHeld)) : undefined,
      this.#advanceHeld((firstHeld > 0 ? entries.slice(firstHeld) : entries) as readonly HeldInput[]),
    );
  }

  /** What a decoder needs to read the frames from here on. */
  snapshot(): Uint8Array {
    return layOut(
      this.#writer,
      changeOf(undefined, this.#facts),
      this.#happenings.snapshot(),
      this.#held.snapshot(),
    );
  }

  #advanceFacts(facts: Facts | undefined): FactsChange | undefined {
    const last = this.#facts;
    this.#facts = facts;
    return changeOf(last, facts);
  }

  #advanceHeld(held: readonly HeldInput[]): Uint8Array | undefined {
    const last = this.#lastHeld;
    this.#lastHeld = held;
    if (held.length !== last.length || held.some(({ id }, at) => id !== last[at].id)) {
      this.#heldById = Object.fromEntries(held.map(({ id, data }) => [id, data]));
    } else {
      const changed = held.filter((entry, at) => entry !== last[at]);
      if (changed.length === 0) return undefined;
      // Each id is an own property already, so even `__proto__` is written as data.
      for (const { id, data } of changed) this.#heldById[id] = data;
    }
    if (SERVER_ID in this.#heldById || held.some(({ behind }) => behind !== undefined)) {
      const stamped = held.filter(({ behind }) => behind !== undefined);
      this.#heldById[SERVER_ID] = Object.fromEntries(stamped.map(({ id, behind }) => [id, behind]));
    }
    return this.#held.advance(this.#heldById);
  }
}

export class FrameDecoder {
  readonly #happenings = new TreeDecoder();
  readonly #held = new TreeDecoder();
  #heldInputs: readonly Entry[] = [];
  #facts: Facts | undefined;
  #tick: number;

  constructor(snapshot: Uint8Array, firstTick: number) {
    this.#tick = firstTick - 2;
    this.decode(snapshot);
  }

  /** Every peer's held input as of the last frame, by id. */
  get heldInputs(): readonly Entry[] {
    return this.#heldInputs;
  }

  get facts(): Facts | undefined {
    return this.#facts;
  }

  /** Passes over ticks that were slept through. */
  sleep(ticks: number): Frame {
    this.#tick += ticks;
    return { tick: this.#tick, entries: this.#heldInputs, skipped: false, facts: this.#facts, slept: ticks };
  }

  decode(bytes: Uint8Array): Frame {
    const reader = new ByteReader(bytes);
    const flags = reader.byte();
    if (flags > KNOWN_FLAGS) throw newerFormat("a section");
    if (flags & SLEPT) return this.sleep(Math.max(1, reader.uint()));
    const tick = ++this.#tick;
    if (flags & SKIPPED) return { tick, entries: [], skipped: true };
    const rejected = flags & REJECTED ? asList(parseJson(reader.string())) : undefined;
    if (flags & FACTS) this.#facts = applyChange(this.#facts, Object(parseJson(reader.string())));
    if (flags & HAPPENINGS) this.#happenings.apply(reader.bytes());
    if (flags & HELD) this.#readHeld(reader.rest());
    const entries = flags & HAPPENINGS ? [...this.#readHappenings(), ...this.#heldInputs] : this.#heldInputs;
    const frame = { tick, entries, skipped: false, facts: this.#facts };
    return rejected ? { ...frame, rejected } : frame;
  }

  #readHappenings(): readonly Entry[] {
    const happenings: readonly Entry[] = asList(this.#happenings.value);
    for (const entry of happenings) {
      if (typeof entry?.kind !== "string") throw malformed("an entry of no kind");
      // Playing on without it would give a wrong state.
      if (!ENTRY_KINDS.includes(entry.kind)) throw newerFormat("a kind of entry");
    }
    return happenings;
  }

  #readHeld(bytes: Uint8Array): void {
    this.#held.apply(bytes);
    const held: Record<string, unknown> = Object(this.#held.value);
    const stamps: Record<string, number> = Object(held[SERVER_ID]);
    this.#heldInputs = Object.keys(held)
      .filter((id) => id !== SERVER_ID)
      .sort()
      .map((id) =>
        Object.hasOwn(stamps, id)
          ? { kind: "input", id, data: held[id], behind: stamps[id] }
          : { kind: "input", id, data: held[id] },
      );
  }
}

function asList(value: unknown): readonly never[] {
  if (Array.isArray(value)) return value as never[];
  throw malformed("a frame whose entries are no list");
}

function newerFormat(what: string): TickworkError {
  return new TickworkError(
    "newer-format",
    `A tick has ${what} that this Tickwork does not know. Upgrade Tickwork.`,
  );
}
