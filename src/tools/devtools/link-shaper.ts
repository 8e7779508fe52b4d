import { drawStreamDelayMs } from "../../adapters/simulated/route.ts";
import type { Link, LinkListener } from "../../core/protocol/link.ts";
import type { Clock } from "../../runtime/clock.ts";
import type { Conditions } from "./api.ts";

type Accept = (link: Link) => LinkListener;

/** Makes the dev server's links slow, uneven or lossy, in the way that a WebSocket is on a bad network. */
export class LinkShaper {
  everyone: Conditions = { latencyMs: 0, jitterMs: 0, loss: 0 };
  /** In place of `everyone`, by the link that the room is given. */
  readonly own = new WeakMap<Link, Conditions>();
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  shape(link: Link, accept: Accept): LinkListener {
    const clock = this.#clock;
    const drawDelayMs = (): number => drawStreamDelayMs(this.own.get(shaped) ?? this.everyone, Math.random);
    const [down, up] = [new DelayLine(clock, drawDelayMs), new DelayLine(clock, drawDelayMs)];
    let isClosing = false;
    const shaped: Link = {
      send: (packet) => down.carry(() => link.send(packet)),
      close: () => {
        isClosing = true;
        down.carry(() => link.close());
      },
      get bufferedBytes() {
        return link.bufferedBytes;
      },
    };
    const listener = accept(shaped);
    return {
      receive: (packet) => {
        // The sender may use its buffer again.
        const copy = Uint8Array.from(packet);
        up.carry(() => isClosing || listener.receive(copy, clock.now()));
      },
      closed: () => up.carry(() => listener.closed(clock.now())),
    };
  }
}

/** One direction of a link. Nothing overtakes, even when the delay has just been lowered. */
class DelayLine {
  readonly #waiting: { readonly dueAtMs: number; readonly deliver: () => void }[] = [];

  constructor(
    private readonly clock: Clock,
    private readonly drawDelayMs: () => number,
  ) {}

  carry(deliver: () => void): void {
    const delayMs = this.drawDelayMs();
    if (delayMs === 0 && this.#waiting.length === 0) deliver();
    else if (this.#waiting.push({ dueAtMs: this.clock.now() + delayMs, deliver }) === 1) this.#wait();
  }

  #wait(): void {
    this.clock.setTimer(this.#waiting[0].dueAtMs - this.clock.now(), () => {
      // Each stays in the line while it is delivered, so that what it causes to be sent goes behind it.
      do {
        this.#waiting[0].deliver();
        this.#waiting.shift();
      } while (this.#waiting.length > 0 && this.#waiting[0].dueAtMs <= this.clock.now());
      if (this.#waiting.length > 0) this.#wait();
    });
  }
}
