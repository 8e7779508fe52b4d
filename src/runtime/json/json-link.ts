import { SILENCE_MS } from "../../core/protocol/limits.ts";
import type { Clock } from "../clock.ts";

/** A WebSocket of the subprotocol `tickwork.json`. */
export interface JsonLink {
  send(text: string): void;
  /** Sends a WebSocket ping, which every library answers by itself. */
  ping(): void;
  /** Closes after what was sent. Its listener hears only `closed` after that. */
  close(): void;
  readonly bufferedBytes: number;
}

export interface JsonListener {
  receive(message: Uint8Array): void;
  pong(): void;
  /** A ping of the client's own, which the link has answered. */
  ping(): void;
  closed(): void;
}

/** The room gives a silent player up first, and its grace time runs. This only frees the socket. */
const GIVE_UP_MS = 2 * SILENCE_MS;

/** Finds out when a client has had what it was sent. One ping is on its way at a time. */
export class Pinger {
  readonly #link: JsonLink;
  readonly #clock: Clock;
  readonly #onSilence: () => void;
  #next: (() => void)[] = [];
  #asked: { readonly waiting: (() => void)[]; readonly cancel: () => void } | undefined;

  constructor(link: JsonLink, clock: Clock, onSilence: () => void) {
    this.#link = link;
    this.#clock = clock;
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
      waiting: this.#next.splice(0),
      cancel: this.#clock.setTimer(GIVE_UP_MS, this.#onSilence),
    };
    this.#link.ping();
  }

  /** Says whether an answer was owed. */
  answer(): boolean {
    const asked = this.#asked;
    this.stop();
    for (const run of asked?.waiting ?? []) run();
    return asked !== undefined;
  }

  stop(): void {
    this.#asked?.cancel();
    this.#asked = undefined;
  }
}
