import { TickworkError } from "../core/errors.ts";
import type { Hello } from "../core/protocol/client-message.ts";
import type { ChannelClock } from "../core/protocol/datagram/reliable-channel.ts";
import type { Link, LinkListener } from "../core/protocol/link.ts";
import { Refusal } from "../core/protocol/refusal.ts";
import type { Frame } from "../core/simulation/frame.ts";
import { DelayedCopy } from "./delayed-copy.ts";
import type { HostOptions } from "./host.ts";
import type { ClientIdentity } from "./peer.ts";
import type { Roster } from "./roster.ts";

/** A view that never returns must not be tried again at once. */
const RETRY_AFTER_FAULT_MS = 5000;

/** A delayed copy keeps its own time, as it goes on while its room sleeps, and after the room has gone. */
export type DelayParts = Pick<HostOptions, "guard" | "scratch" | "pacer"> & { readonly clock: ChannelClock };

/** Keeps a `DelayedCopy` of a room running, and starts another when that one cannot go on. */
export class SpectatorDelay {
  readonly #live: Roster;
  readonly #code: string;
  readonly #parts: DelayParts;
  #copy: DelayedCopy | undefined;
  #retryAtMs = Number.NEGATIVE_INFINITY;
  #timer: { readonly dueAtMs: number; readonly cancel: () => void } | undefined;

  constructor(live: Roster, code: string, parts: DelayParts) {
    this.#live = live;
    this.#code = code;
    this.#parts = parts;
    this.#open();
  }

  /** Where the spectators are. */
  get roster(): Roster | undefined {
    return this.#copy?.roster;
  }

  admit(link: Link, client: ClientIdentity, hello: Hello, nowMs: number): LinkListener {
    this.#live.bans.check(client.id, nowMs);
    const copy = this.#copy ?? this.#open();
    if (!copy) throw delayRestarts(RETRY_AFTER_FAULT_MS);
    const listener = copy.roster.admit(link, client, hello, nowMs);
    this.#schedule();
    return listener;
  }

  /** Call it with each frame, once the room has taken its joins and leaves. */
  record(frame: Frame, nowMs: number): void {
    const copy = this.#copy;
    if (!copy) this.#open();
    copy?.record(frame, nowMs);
    const { limits, observer } = this.#live.options;
    if (copy && copy.bytes > limits.logBytes) {
      const message = `The inputs of the last spectatorDelayMs take over ${limits.logBytes} bytes (limits.logBytes), so spectators skip them. Shorten the delay, or raise the limit.`;
      observer.fault({ tick: frame.tick, thrown: new TickworkError("delay-too-large", message) });
      this.close();
    }
    this.#schedule();
  }

  /** The room has closed its links. */
  end(refusal: Refusal, nowMs: number): void {
    this.#copy?.end(refusal, nowMs);
    if (this.#copy?.isOver) this.close();
  }

  /** For the test kit. */
  age(ms: number): void {
    this.#copy?.age(ms);
    this.#schedule();
  }

  /** Gives up the copy. Its spectators come again, and wait for the next. */
  close(retryAfterMs = 0): void {
    this.#copy?.roster.disconnectAll(delayRestarts(retryAfterMs), this.#parts.clock.now());
    this.#copy?.dispose();
    this.#timer?.cancel();
    this.#copy = this.#timer = undefined;
  }

  /** It never throws, as the room may be in the middle of a tick or a reload. */
  #open(): DelayedCopy | undefined {
    const nowMs = this.#parts.clock.now();
    if (nowMs < this.#retryAtMs) return undefined;
    try {
      this.#copy = new DelayedCopy(this.#live, this.#code, this.#parts, nowMs);
    } catch (thrown) {
      this.#live.options.observer.fault({ tick: this.#live.authority.nextTick, thrown });
      this.#retryAtMs = nowMs + RETRY_AFTER_FAULT_MS;
      return undefined;
    }
    // So that the node hears who has come and gone.
    this.#copy.roster.wake = () => this.#live.wake();
    return this.#copy;
  }

  #turn(): void {
    this.#timer = undefined;
    this.#parts.pacer?.catchUp();
    try {
      const nowMs = this.#parts.clock.now();
      this.#copy?.advance(nowMs);
      this.#copy?.pace(this.#parts.clock.now() - nowMs);
    } catch (thrown) {
      this.#live.options.observer.fault({ tick: this.roster?.authority.nextTick ?? 0, thrown });
      this.close(RETRY_AFTER_FAULT_MS);
    }
    if (this.#copy?.isOver) this.close();
    this.#schedule();
  }

  #schedule(): void {
    const dueAtMs = this.#copy?.dueAtMs ?? Infinity;
    if (dueAtMs >= (this.#timer?.dueAtMs ?? Infinity)) return;
    this.#timer?.cancel();
    // A little late, so that a rounding error does not find the frame still waiting.
    const delayMs = Math.max(0, dueAtMs - this.#parts.clock.now()) + 1e-6;
    this.#timer = { dueAtMs, cancel: this.#parts.clock.setTimer(delayMs, () => this.#turn()) };
  }
}

export function delayRestarts(retryAfterMs: number): Refusal {
  return new Refusal("unavailable", "Spectators have to wait for this room's delay to pass.", retryAfterMs);
}
