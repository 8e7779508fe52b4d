/*
 * A stick or a pointer sends the same JSON again and again, but for its numbers. So after a small input, a link
 * may send the next as numbers alone, which is a quarter of the bytes and needs no parsing.
 */
import { malformed } from "../codec/byte-reader.ts";
import type { InputNumbers, PayloadMessage } from "./client-message.ts";
import type { SendLimits } from "./limits.ts";
import { decodePayload } from "./payload.ts";

/** A few bytes must not be able to stand for a large input. */
const MOST_PATTERN_BYTES = 256;

/** The client's end, for one link. */
export class InputPacker {
  /** The last input that went as JSON, with 0 for each number. */
  #pattern: string | undefined;

  /** `data` is what `json` decodes to. */
  pack(tick: number, json: Uint8Array, data: unknown): PayloadMessage | InputNumbers {
    const numbers: number[] = [];
    const collect = (_key: string, part: unknown): unknown => {
      if (typeof part !== "number") return part;
      numbers.push(part);
      return 0;
    };
    const pattern = json.length > MOST_PATTERN_BYTES ? undefined : JSON.stringify(data, collect);
    if (pattern !== undefined && pattern === this.#pattern) return { kind: "numbers", tick, numbers };
    this.#pattern = pattern;
    return { kind: "input", tick, json };
  }
}

/** The server's end. */
export class InputUnpacker {
  #json: Uint8Array | undefined;
  /** Decoded from `#json` when it is first needed, so that nothing else holds it. */
  #pattern: unknown;
  #used = 0;

  /** Takes note of an input that came as JSON. */
  remember(json: Uint8Array): void {
    this.#json = json.length > MOST_PATTERN_BYTES ? undefined : new Uint8Array(json);
    this.#pattern = undefined;
  }

  unpack(numbers: readonly number[], limits: SendLimits): unknown {
    if (this.#json) this.#pattern = decodePayload(this.#json, limits);
    this.#json = undefined;
    this.#used = 0;
    const data = this.#fill(this.#pattern, numbers);
    if (this.#pattern === undefined || this.#used !== numbers.length)
      throw malformed("numbers that do not fit the last input");
    return data;
  }

  #fill(part: unknown, numbers: readonly number[]): unknown {
    if (typeof part === "number") return numbers[this.#used++];
    if (typeof part !== "object" || part === null) return part;
    if (Array.isArray(part)) return this.#fillList(part, numbers);
    const copy: Record<string, unknown> = { ...part };
    // Each key is an own property already, so writing to `__proto__` sets data and no prototype.
    for (const key in copy) copy[key] = this.#fill(copy[key], numbers);
    return copy;
  }

  #fillList(list: readonly unknown[], numbers: readonly number[]): unknown[] {
    return list.map((item) => this.#fill(item, numbers));
  }
}
