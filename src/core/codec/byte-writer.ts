const utf8 = new TextEncoder();

/** Appends bytes, LEB128 integers and length-prefixed strings to a buffer that grows. */
export class ByteWriter {
  #buffer: Uint8Array<ArrayBuffer>;
  #length = 0;

  constructor(capacity = 64) {
    this.#buffer = new Uint8Array(capacity);
  }

  get length(): number {
    return this.#length;
  }

  byte(value: number): this {
    this.#reserve(1);
    this.#buffer[this.#length++] = value;
    return this;
  }

  /** Any integer from 0 to 2^53, so that no counter ever wraps. */
  uint(value: number): this {
    let rest = value;
    for (; rest >= 128; rest = Math.floor(rest / 128)) this.byte(128 + (rest % 128));
    return this.byte(rest);
  }

  int(value: number): this {
    return this.uint(value < 0 ? -2 * value - 1 : 2 * value);
  }

  /** The bytes alone, with no length before them. */
  raw(bytes: Uint8Array): this {
    this.#reserve(bytes.length);
    this.#buffer.set(bytes, this.#length);
    this.#length += bytes.length;
    return this;
  }

  bytes(bytes: Uint8Array): this {
    return this.uint(bytes.length).raw(bytes);
  }

  string(text: string): this {
    return this.bytes(utf8.encode(text));
  }

  /** A copy of what has been written so far, from `start` on. */
  peek(start = 0): Uint8Array<ArrayBuffer> {
    return this.#buffer.slice(start, this.#length);
  }

  /** A copy of what has been written; the writer starts again. */
  take(): Uint8Array<ArrayBuffer> {
    const bytes = this.peek();
    this.#length = 0;
    return bytes;
  }

  #reserve(count: number): void {
    if (this.#length + count <= this.#buffer.length) return;
    const grown = new Uint8Array(Math.max(this.#length + count, this.#buffer.length * 2));
    grown.set(this.#buffer);
    this.#buffer = grown;
  }
}
