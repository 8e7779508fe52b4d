import { malformed } from "../../core/codec/byte-reader.ts";
import { TickworkError } from "../../core/errors.ts";
import type { Link, LinkListener } from "../../core/protocol/link.ts";
import { controlFrameBudget, Meter, tooManyPings } from "../../core/protocol/meter.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import type { TokenBucket } from "../../core/protocol/token-bucket.ts";
import type { Clock } from "../clock.ts";
import type { Services } from "../rooms/services.ts";
import { type JsonLink, type JsonListener, Pinger } from "./json-link.ts";
import { JsonSession } from "./json-session.ts";
import { type JsonHello, type JsonServerMessage, readMessage } from "./messages.ts";
import type { Turns } from "./turns.ts";

const decoder = new TextDecoder();

export interface JsonClientOptions extends Pick<Services, "clock" | "random" | "limits" | "logger"> {
  readonly turns: Turns;
  /** Takes a link of the binary protocol. */
  accept(link: Link): LinkListener;
  onClosed(): void;
}

/** One socket of the JSON protocol, from its opening to its end. */
export class JsonClient implements JsonListener {
  readonly #link: JsonLink;
  readonly #options: JsonClientOptions;
  readonly #meter: Meter;
  readonly #controlFrames: TokenBucket;
  readonly #pinger: Pinger;
  readonly #cancelHandshake: () => void;
  #session: JsonSession | undefined;
  #isOpen = true;

  constructor(link: JsonLink, options: JsonClientOptions) {
    const { clock, limits } = options;
    this.#link = link;
    this.#options = options;
    this.#meter = new Meter(limits, clock.now());
    this.#controlFrames = controlFrameBudget(clock.now());
    this.#pinger = new Pinger(link, clock, options.random, () =>
      this.refuse(new Refusal("too-slow", "This client answered no WebSocket ping for too long.", 0)),
    );
    this.#cancelHandshake = clock.setTimer(limits.handshakeMs, () =>
      this.refuse(new Refusal("handshake-timeout", `No hello came within ${limits.handshakeMs} ms.`)),
    );
  }

  receive(bytes: Uint8Array): void {
    this.#guard(() => {
      this.#meter.check(bytes.length, this.#options.clock.now());
      const message = readMessage(decoder.decode(bytes));
      if (this.#session) this.#session.receive(message);
      else if (message.type === "hello") this.#greet(message);
      else throw malformed("a first message that is no hello");
    });
  }

  pong(data: Uint8Array): void {
    this.#guard(() => {
      if (this.#pinger.answer(decoder.decode(data))) this.#wake();
      else this.ping();
    });
  }

  ping(): void {
    if (!this.#controlFrames.take(1, this.#options.clock.now())) this.refuse(tooManyPings());
  }

  closed(): void {
    this.#stop();
    this.#options.onClosed();
  }

  /** Tells the client why, and closes. The player has the grace time to return. */
  refuse(error: TickworkError, result?: unknown): void {
    const retryAfterMs = error instanceof Refusal ? error.retryAfterMs : undefined;
    this.#tell({ type: "error", code: error.code, message: error.message, retryAfterMs, result });
    this.#close();
  }

  #greet(hello: JsonHello): void {
    const { random, limits, accept } = this.#options;
    // A throw in one of the session's timers would end the process.
    const clock: Clock = {
      now: () => this.#options.clock.now(),
      setTimer: (delayMs, run) => this.#options.clock.setTimer(delayMs, () => this.#guard(run)),
    };
    this.#cancelHandshake();
    this.#session = new JsonSession(hello, {
      ...{ clock, random, limits, accept, wake: () => this.#wake() },
      bufferedBytes: () => this.#link.bufferedBytes,
      tell: (message) => this.#tell(message),
      end: (error, result) => (error ? this.refuse(error, result) : this.#close()),
      whenHeard: (run) => {
        // One who has said goodbye need not stay for its last events to be handed over.
        if (this.#session?.isLeaving) clock.setTimer(0, run);
        else this.#pinger.add(run);
        this.#wake();
      },
    });
  }

  #wake(): void {
    this.#options.turns.add(this.#turn);
  }

  readonly #turn = (): void =>
    this.#guard(() => {
      this.#session?.translate();
      if (this.#isOpen) this.#pinger.flush();
    });

  /** A client that breaks a rule is removed, as over any link. */
  #guard(run: () => void): void {
    try {
      run();
    } catch (thrown) {
      const isClients = thrown instanceof TickworkError;
      if (isClients) this.#session?.expel();
      else this.#options.logger.error(`A JSON client could not be served: ${(thrown as Error)?.stack}`);
      this.refuse(
        isClients ? thrown : new Refusal("unavailable", "The server could not serve this client.", 1000),
      );
    }
  }

  #tell(message: JsonServerMessage): void {
    if (this.#isOpen) this.#link.send(JSON.stringify(message));
  }

  #close(): void {
    if (this.#isOpen) this.#link.close();
    this.#stop();
  }

  #stop(): void {
    this.#isOpen = false;
    this.#cancelHandshake();
    this.#pinger.stop();
    if (!this.#session?.isLeaving) this.#session?.drop();
  }
}
