import { TickworkError } from "../errors.ts";

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** What every decoder throws for bytes that no encoder of ours wrote. Those in every page seldom give a cause: nobody could act on it. */
export function malformed(cause = "it breaks the format"): TickworkError<"malformed"> {
  return new TickworkError("malformed", `Malformed data: ${cause}.`);
}

/** Reads what a `ByteWriter` wrote, and never past the end. */
export class ByteReader {
  readonly #bytes: Uint8Array;
  #offset = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  get done(): boolean {
    return this.#offset >= this.#bytes.length;
  }

  byte(): number {
    if (this.done) throw malformed("it ends too soon");
    return this.#bytes[this.#offset++];
  }

  uint(): number {
    let value = 0;
    for (let scale = 1; scale <= Number.MAX_SAFE_INTEGER; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128 && value <= Number.MAX_SAFE_INTEGER) return value;
    }
    throw malformed();
  }

  int(): number {
    const folded = this.uint();
    return folded % 2 === 0 ? folded / 2 : -(folded + 1) / 2;
  }

  /** A view, not a copy. */
  raw(length: number): Uint8Array {
    if (length > this.#bytes.length - this.#offset) throw malformed("it ends too soon");
    this.#offset += length;
    return this.#bytes.subarray(this.#offset - length, this.#offset);
  }

  bytes(): Uint8Array {
    return this.raw(this.uint());
  }

  rest(): Uint8Array {
    return this.raw(this.#bytes.length - this.#offset);
  }

  string(): string {
    return utf8.decode(this.bytes());
  }
}

/** `JSON.parse` with the error that every decoder throws. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw malformed("text that is not JSON");
  }
}
