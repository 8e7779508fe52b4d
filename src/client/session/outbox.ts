import { TickworkError } from "../../core/errors.ts";
import type { InputNumbers, PayloadMessage } from "../../core/protocol/client-message.ts";
import { InputPacker } from "../../core/protocol/input-numbers.ts";
import { InputQueue, STAMP_PERIOD } from "../../core/protocol/input-queue.ts";
import { DEFAULT_SEND_LIMITS, eventWindow, type SendLimits } from "../../core/protocol/limits.ts";
import { decodePayload, encodePayload } from "../../core/protocol/payload.ts";
import type { Receipt, Welcome } from "../../core/protocol/server-packet.ts";
import { TokenBucket } from "../../core/protocol/token-bucket.ts";
import type { Actions } from "../timeline/timeline.ts";

const MAX_QUEUED_BYTES = 4 * 1024 * 1024;
/** The share of the server's rates that inputs and events may take. The rest is for pongs and for clock error. */
const RATE_SHARE = 0.9;
/** A generous allowance for a message's kind and stamps. */
const HEADER_BYTES = 12;
const NUMBER_BYTES = 9;

interface Payload {
  readonly json: Uint8Array;
  readonly data: unknown;
  /** The tick that the page was drawing, in a game with a history. */
  readonly seenTick: number | undefined;
  isRejected?: boolean;
  /** Of an event: the earliest tick after which it has been sent. */
  sentTick?: number;
}

/** Both lanes on their way to the server. It keeps within the server's limits, so an honest client is never refused. */
export class Outbox {
  #limits: SendLimits = DEFAULT_SEND_LIMITS;
  #budget: { readonly messages: TokenBucket; readonly bytes: TokenBucket } | undefined;
  #input: Payload | undefined;
  #packer = new InputPacker();
  readonly #unsentInputs = new InputQueue<Payload>();
  /** Events that are not yet durable, from serial `#durable` on. */
  readonly #events: Payload[] = [];
  #durable = 0;
  #settled = 0;
  #nextToSend = 0;
  #queuedBytes = 0;
  #inFlightBytes = 0;
  readonly #onRejected: (event: unknown) => void;
  readonly #seenTick: () => number | undefined;

  /** `onRejected` is called once for each event that the game did not take, when a crash can no longer change that. */
  constructor(onRejected: (event: unknown) => void, seenTick: () => number | undefined) {
    this.#onRejected = onRejected;
    this.#seenTick = seenTick;
  }

  /** The serial of the oldest event that it holds. */
  get firstEvent(): number {
    return this.#durable;
  }

  get queuedBytes(): number {
    return this.#queuedBytes;
  }

  get sentTick(): number | undefined {
    return this.#events[0]?.sentTick;
  }

  /** Whether a crash could still lose any event. */
  get hasEvents(): boolean {
    return this.#events.length > 0;
  }

  /** Whether any event has yet to reach a tick. */
  get hasUnsettled(): boolean {
    return this.#settled < this.#durable + this.#events.length;
  }

  get hasUnsent(): boolean {
    return !this.#unsentInputs.isEmpty || this.hasUnsentEvents;
  }

  get hasUnsentEvents(): boolean {
    return this.#nextToSend < this.#durable + this.#events.length;
  }

  setInput(cmd: unknown, nowMs: number, tickRate: number): void {
    this.#input = this.#pack(cmd);
    this.#queueInput(nowMs, tickRate);
  }

  /** Sends the held input again, to a server or a predictor that has lost it. Earlier ones have missed their time. */
  repeatInput(nowMs: number, tickRate: number): void {
    this.#unsentInputs.clear();
    this.#input &&= { ...this.#input, seenTick: this.#seenTick() };
    this.#queueInput(nowMs, tickRate);
  }

  addEvent(event: unknown): void {
    const payload = this.#pack(event);
    if (this.#queuedBytes + payload.json.length > MAX_QUEUED_BYTES) {
      throw new TickworkError(
        "queue-full",
        `Over ${MAX_QUEUED_BYTES} bytes of events are waiting for the server. Send fewer, or use send() for what only needs its latest value.`,
      );
    }
    this.#queuedBytes += payload.json.length;
    this.#events.push(payload);
  }

  /** Starts on a new link, from the first event that the server does not have. */
  resume({ limits, eventsReceived }: Pick<Welcome, "limits" | "eventsReceived">, nowMs: number): void {
    this.#limits = limits;
    const bucket = (rate: number): TokenBucket =>
      new TokenBucket(rate * RATE_SHARE, Math.max(1, rate), nowMs);
    this.#budget = { messages: bucket(limits.messagesPerSecond), bytes: bucket(limits.bytesPerSecond) };
    this.#packer = new InputPacker();
    this.#nextToSend = eventsReceived;
    // A crash may have undone a rejection. The server repeats those that stand.
    for (const event of this.#events) event.isRejected = false;
  }

  /** Notes the events, by serial, that the game did not take. */
  reject(serials: readonly number[]): void {
    for (const serial of serials) {
      const event: Payload | undefined = this.#events[serial - this.#durable];
      if (event) event.isRejected = true;
    }
  }

  /** Tells of the rejections that are not yet durable, when no more will be heard. */
  conclude(): void {
    for (const event of this.#events) this.#tellIfRejected(event);
  }

  /** The player has left for another room. What the old one did not take is rejected, if its count is known. */
  abandon(settled = Infinity): void {
    const count = this.#durable + this.#events.length;
    for (const event of this.#events.slice(Math.max(0, settled - this.#durable))) event.isRejected = true;
    this.settle({ settled: count, durable: count });
  }

  /** Lets go of the held input. */
  clearInput(): void {
    this.#input = undefined;
  }

  /** After a crash `settled` may go back, but never behind `durable`. */
  settle({ settled, durable }: Receipt): void {
    for (const event of this.#events.splice(0, durable - this.#durable)) {
      this.#queuedBytes -= event.json.length;
      this.#tellIfRejected(event);
    }
    this.#durable = Math.max(this.#durable, durable);
    this.#settled = settled;
    const inFlight = this.#events.slice(settled - this.#durable, this.#nextToSend - this.#durable);
    this.#inFlightBytes = inFlight.reduce((sum, { json }) => sum + json.length, 0);
  }

  /** Sends what the limits allow, and returns it. A client that predicts stamps it with the `tick` that it is for. */
  flush(
    tick: number | undefined,
    serverTick: number,
    nowMs: number,
    send: (message: PayloadMessage | InputNumbers) => void,
    withInput = true,
  ): Actions {
    const budget = this.#budget;
    const maySend = (): boolean => Boolean(budget?.messages.isOpen(nowMs) && budget.bytes.isOpen(nowMs));
    const spendOn = (message: PayloadMessage | InputNumbers): void => {
      budget?.messages.spend(1);
      budget?.bytes.spend(
        HEADER_BYTES + ("json" in message ? message.json.length : message.numbers.length * NUMBER_BYTES),
      );
      send(message);
    };
    // Events go first: an input held back is soon replaced, but a stream of inputs must not starve an event.
    const events: Actions["events"][number][] = [];
    const window = eventWindow(this.#limits);
    while (this.hasUnsentEvents && maySend()) {
      if (this.#nextToSend - this.#settled >= window.count || this.#inFlightBytes >= window.bytes) break;
      const event = this.#events[this.#nextToSend - this.#durable];
      const { json, data, seenTick, sentTick = serverTick } = event;
      event.sentTick = Math.min(sentTick, serverTick);
      spendOn({ kind: "event", tick: tick ?? 0, json, seenTick });
      this.#inFlightBytes += json.length;
      events.push({ serial: this.#nextToSend++, data, seenTick });
    }
    const input = withInput && maySend() ? this.#unsentInputs.take() : undefined;
    if (input) {
      const { json, data, seenTick } = input.value;
      spendOn({ ...this.#packer.pack(tick ?? input.setAt % STAMP_PERIOD, json, data), seenTick });
    }
    return { input: input?.value, events };
  }

  #queueInput(nowMs: number, tickRate: number): void {
    // The nudge keeps a time that is a whole number of ticks from being rounded down.
    if (this.#input)
      this.#unsentInputs.add(this.#input, Math.floor((nowMs * tickRate) / 1000 + 1e-6), tickRate);
  }

  #tellIfRejected(event: Payload): void {
    if (event.isRejected) this.#onRejected(event.data);
    event.isRejected = false;
  }

  /** Throws here, at the call, what the server would refuse. */
  #pack(value: unknown): Payload {
    const json = encodePayload(value);
    return { json, data: decodePayload(json, this.#limits), seenTick: this.#seenTick() };
  }
}
