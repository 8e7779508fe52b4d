import { messageOf } from "../core/errors.ts";
import type { Clock } from "./clock.ts";
import { printable } from "./logger.ts";

const SUMMARY_MS = 10_000;
const MAX_KINDS = 20;
const MAX_HEADLINE_LENGTH = 1000;
const OTHERS = "Other errors";

/** Prints each kind of error once, and then only how often it came again. */
export class FaultLog {
  /** All that were ever recorded. */
  count = 0;
  readonly #clock: Clock;
  readonly #print: (message: string) => void;
  readonly #kinds = new Map<string, { readonly headline: string; repeats: number }>();
  #cancelSummary: (() => void) | undefined;

  constructor(clock: Clock, print: (message: string) => void) {
    this.#clock = clock;
    this.#print = print;
  }

  /** `description` is a message, then any lines of places. */
  record(context: string, description: string): void {
    this.count++;
    const placesAt = description.search(/\n {4}at [^\n]*(\n {4}at [^\n]*)*$/);
    const places = placesAt < 0 ? "" : description.slice(placesAt);
    const message = description.slice(0, description.length - places.length);
    const headline = printable(message.slice(0, MAX_HEADLINE_LENGTH).replaceAll("\n", "\n  "));
    // Messages often hold a changing number or a player's text, so the place is the better key.
    let key = places.replace(/ \(index \d+\)/g, "") || headline.replace(/\d+/g, "0");
    if (this.#kinds.size >= MAX_KINDS && !this.#kinds.has(key)) key = OTHERS;
    const kind = this.#kinds.get(key);
    if (kind) kind.repeats++;
    else this.#kinds.set(key, key === OTHERS ? { headline: OTHERS, repeats: 1 } : { headline, repeats: 0 });
    if (!kind && key !== OTHERS) this.#print(`${context}: ${headline}${printable(places)}`);
    this.#cancelSummary ??= this.#clock.setTimer(SUMMARY_MS, () => this.#summarise());
  }

  /** For what the author's own server code threw, whose stack needs no mapping. */
  recordHook(context: string, thrown: unknown): void {
    this.record(context, (thrown instanceof Error && thrown.stack) || messageOf(thrown));
  }

  /** Prints the counts, and forgets what it has seen. */
  flush(): void {
    this.#summarise();
    this.#cancelSummary?.();
    this.#cancelSummary = undefined;
    this.#kinds.clear();
  }

  #summarise(): void {
    this.#cancelSummary?.();
    for (const [key, kind] of this.#kinds) {
      if (kind.repeats === 0) this.#kinds.delete(key);
      else this.#print(`${kind.headline} (${kind.repeats} more ${kind.repeats === 1 ? "time" : "times"})`);
      kind.repeats = 0;
    }
    this.#cancelSummary =
      this.#kinds.size > 0 ? this.#clock.setTimer(SUMMARY_MS, () => this.#summarise()) : undefined;
  }
}
