import { statSync } from "node:fs";
import type { Clock } from "../../../runtime/clock.ts";
import type { Logger } from "../../../runtime/logger.ts";
import { RENEW_AFTER_MS } from "./certificate.ts";
import type { WorkerSetup } from "./mail.ts";
import { type Binding, type SessionAcceptor, WebTransportThread } from "./thread.ts";

export const CHECK_MS = 60_000;

/** The one line for a server that has to do without. */
export function sayUnavailable(logger: Logger, why: string): void {
  logger.warn(`WebTransport is off, and WebSocket serves: ${why}.`);
}

/**
 * Keeps a thread listening with a certificate that is current. The library reads its certificate once, so a
 * renewal is a new thread; players go on over their WebSockets meanwhile.
 */
export class Endpoint {
  /** `undefined` while it cannot listen. */
  binding: Promise<Binding | undefined>;
  readonly #clock: Clock;
  readonly #logger: Logger;
  readonly #accept: SessionAcceptor;
  #setup: WorkerSetup;
  #thread: WebTransportThread | undefined;
  #cancelCheck: () => void;
  #startedAtMs = 0;
  #edition = "";
  #hasListened = false;
  #isClosed = false;

  constructor(setup: WorkerSetup, clock: Clock, logger: Logger, accept: SessionAcceptor) {
    this.#setup = setup;
    this.#clock = clock;
    this.#logger = logger;
    this.#accept = accept;
    this.binding = this.#start();
    this.#cancelCheck = clock.setTimer(CHECK_MS, () => this.#check());
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#cancelCheck();
    await this.#thread?.stop();
  }

  async #start(): Promise<Binding | undefined> {
    if (this.#isClosed) return undefined;
    this.#startedAtMs = Date.now();
    this.#edition = this.#currentEdition();
    const thread = new WebTransportThread(this.#setup, this.#accept);
    this.#thread = thread;
    void thread.ended.then((failure) => {
      this.#thread = undefined;
      if (failure === undefined) return;
      this.binding = Promise.resolve(undefined);
      sayUnavailable(this.#logger, failure);
    });
    const binding = await thread.binding;
    if (binding && !this.#hasListened)
      this.#setup = { ...this.#setup, ports: [binding.port, ...this.#setup.ports] };
    this.#hasListened ||= binding !== undefined;
    return binding;
  }

  #check(): void {
    this.#cancelCheck = this.#clock.setTimer(CHECK_MS, () => this.#check());
    const hasDied = this.#hasListened && !this.#thread;
    if (hasDied || this.#currentEdition() !== this.#edition)
      this.binding = Promise.resolve(this.#thread?.stop()).then(() => this.#start());
  }

  /** Changes when the certificate is to be read or made again. By the wall clock, which runs on while a laptop sleeps. */
  #currentEdition(): string {
    const { certificate } = this.#setup;
    if (!certificate) return String(Math.trunc((Date.now() - this.#startedAtMs) / RENEW_AFTER_MS));
    return [certificate.cert, certificate.key].map(modifiedMs).join();
  }
}

function modifiedMs(path: string): number {
  try {
    return statSync(path).mtimeMs;
  } catch {
    // The thread reports a file that it cannot read.
    return 0;
  }
}
