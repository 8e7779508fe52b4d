import { SILENCE_MS } from "../../core/protocol/limits.ts";
import type { Clock } from "../clock.ts";
import { type RandomBytes, randomId } from "../random.ts";

/** A WebSocket of the subprotocol `tickwork.json`. */
export interface JsonLink {
  send(text: string): void;
  /** Sends a WebSocket ping, which every library answers by itself, with the same text. */
  ping(text: string): void;
  /** Closes after what was sent. Its listener hears only `closed` after that. */
  close(): void;
  readonly bufferedBytes: number;
}

export interface JsonListener {
  receive(message: Uint8Array): void;
  pong(data: Uint8Array): void;
  /** A ping of the client's own, which the link has answered. */
  ping(): void;
  closed(): void;
}

/** The room gives a silent player up first, and its grace time runs. This only frees the socket. */
const GIVE_UP_MS = 2 * SILENCE_MS;

/**
 * Finds out when a client has had what it was sent. One ping is on its way at a time, with a text that cannot be
 * guessed: a pong may come unasked, and a client that does not read must not have messages pile up for it.
 */
export class Pinger {
  readonly #link: JsonLink;
  readonly #clock: Clock;
  readonly #random: RandomBytes;
  readonly #onSilence: () => void;
  #next: (() => void)[] = [];
  #asked:
    | { readonly text: string; readonly waiting: (() => void)[]; readonly cancel: () => void }
    | undefined;

  constructor(link: JsonLink, clock: Clock, random: RandomBytes, onSilence: () => void) {
    this.#link = link;
    this.#clock = clock;
    this.#random = random;
    this.#onSilence = onSilence;
  }

  /** Runs at the answer to the next ping. */
  add(run: () => void): void {
    this.#next.push(run);
  }

  /** Pings, if anything waits for that. */
  flush(): void {
    if (this.#asked || this.#next.length === 0) return;
    this.#asked = {
      text: randomId(this.#random),
      waiting: this.#next.splice(0),
      cancel: this.#clock.setTimer(GIVE_UP_MS, this.#onSilence),
    };
    this.#link.ping(this.#asked.text);
  }

  /** Says whether this answer was owed. */
  answer(text: string): boolean {
    const asked = this.#asked;
    if (asked?.text !== text) return false;
    this.stop();
    for (const run of asked.waiting) run();
    return true;
  }

  stop(): void {
    this.#asked?.cancel();
    this.#asked = undefined;
  }
}
