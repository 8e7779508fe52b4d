/*
 * A replay file is
 *
 *   8 bytes  the signature 89 54 57 52 0D 0A 1A 0A
 *   byte     the file's version
 *   uint     the length of the body
 *   uint     the checksum of the version and the body
 *
 * and then the body: a `Manifest` as JSON (string), and each of the journal's records (bytes). See record.ts.
 */
import { ByteReader } from "../codec/byte-reader.ts";
import { ByteWriter } from "../codec/byte-writer.ts";
import { TickworkError } from "../errors.ts";
import { WordHasher } from "../math/word-hasher.ts";
import type { GameSettings } from "../simulation/game.ts";

/** As in PNG, the high bit and the line endings show up a transfer that took the file for text. */
const SIGNATURE = Uint8Array.of(0x89, 0x54, 0x57, 0x52, 0x0d, 0x0a, 0x1a, 0x0a);
const VERSION = 1;

/** One version of a game, as a journal keeps it. */
export interface RecordedCode {
  readonly bundle: {
    readonly code: string;
    readonly clientCode?: string;
    readonly map: string;
    readonly hash: string;
    /** The entry module's name, without its folders. */
    readonly entry: string;
    readonly engine?: "physics2d" | "physics3d";
  };
  readonly settings: GameSettings;
}

/** Which room a recording is of, as far as whoever exported it said. */
export interface RoomLabel {
  readonly game?: string;
  readonly key?: string;
  readonly roomId?: string;
}

export interface Manifest extends RoomLabel {
  /** Every bundle that a checkpoint names. */
  readonly codes: readonly RecordedCode[];
}

export interface ReplayFile {
  readonly manifest: Manifest;
  readonly records: readonly Uint8Array[];
}

export function encodeReplayFile({ manifest, records }: ReplayFile): Uint8Array<ArrayBuffer> {
  const writer = new ByteWriter().string(JSON.stringify(manifest));
  for (const record of records) writer.bytes(record);
  const body = writer.take();
  return writer.raw(SIGNATURE).byte(VERSION).uint(body.length).uint(checksum(VERSION, body)).raw(body).take();
}

/** Throws `"not-a-replay"`, `"truncated"`, `"damaged"` or `"newer-format"`; or `"malformed"`, for a forgery. */
export function decodeReplayFile(bytes: Uint8Array): ReplayFile {
  const reader = new ByteReader(readBody(bytes));
  const manifest: Manifest = JSON.parse(reader.string());
  const records: Uint8Array[] = [];
  while (!reader.done) records.push(reader.bytes());
  return { manifest, records };
}

export function damaged(what: string, cause?: unknown): TickworkError<"damaged"> {
  return new TickworkError("damaged", `The replay is damaged: ${what}. Export or copy it again.`, { cause });
}

function readBody(bytes: Uint8Array): Uint8Array {
  if (SIGNATURE.some((byte, at) => at < bytes.length && bytes[at] !== byte)) {
    if (String.fromCharCode(...bytes.subarray(0, SIGNATURE.length)).includes("TWR"))
      throw damaged("it was saved or sent as text, and not as binary");
    throw new TickworkError("not-a-replay", "This is not a Tickwork replay. `tickwork export` makes one.");
  }
  const { version, length, stored, body } = readHeader(bytes);
  const isWhole = body.length === length && stored === checksum(version, body);
  // A later version may lay out the rest otherwise, so only ours can tell that this byte alone is damaged.
  if (version > VERSION && stored !== checksum(VERSION, body)) {
    throw new TickworkError(
      "newer-format",
      `The replay has format ${version}, and this Tickwork reads up to ${VERSION}. Upgrade Tickwork.`,
    );
  }
  if (body.length < length) throw truncated(`${length - body.length} bytes are missing`);
  if (!isWhole) throw damaged("it does not match its checksum");
  return body;
}

function readHeader(bytes: Uint8Array): {
  version: number;
  length: number;
  stored: number;
  body: Uint8Array;
} {
  const reader = new ByteReader(bytes.subarray(SIGNATURE.length));
  try {
    return { version: reader.byte(), length: reader.uint(), stored: reader.uint(), body: reader.rest() };
  } catch {
    throw truncated(`it has only ${bytes.length} bytes`);
  }
}

function truncated(what: string): TickworkError<"truncated"> {
  return new TickworkError("truncated", `The replay is cut short: ${what}. Export or copy it again.`);
}

function checksum(version: number, body: Uint8Array): number {
  const words = new Int32Array(Math.ceil(body.length / 4));
  new Uint8Array(words.buffer).set(body);
  return new WordHasher().reset().word(version).word(body.length).words(words, 0, words.length).digest();
}
