import { Refusal } from "../../core/protocol/refusal.ts";
import type { Clock } from "../clock.ts";
import type { FaultLog } from "../fault-log.ts";
import type { Services } from "./services.ts";

/** How long `onReport` and `onMatchEnd` may take before they are called again. */
export const HOOK_MS = 30_000;

/** Keeps the server from waiting for ever on one game's hooks. */
export class HookDeadlines {
  /** How many calls have missed their deadline, by the hook's name. */
  readonly timeouts = new Map<string, number>();
  readonly #game: string;
  readonly #clock: Clock;
  readonly #handshakeMs: number;
  readonly #faults: FaultLog;
  readonly #timers = new Set<() => void>();

  constructor(game: string, { clock, limits }: Services, faults: FaultLog) {
    this.#handshakeMs = limits.handshakeMs;
    this.#game = game;
    this.#clock = clock;
    this.#faults = faults;
  }

  /** What a hook returned. If that does not settle in time, this logs so and rejects with what `isMissedDeadline` knows. */
  within<Result>(
    hook: string,
    returned: Result | PromiseLike<Result>,
    deadlineMs = this.#handshakeMs,
  ): Result | Promise<Result> {
    if (typeof (returned as PromiseLike<Result> | undefined)?.then !== "function") return returned as Result;
    return new Promise((resolve, reject) => {
      const cancel = this.#clock.setTimer(deadlineMs, () => {
        this.#timers.delete(cancel);
        this.timeouts.set(hook, (this.timeouts.get(hook) ?? 0) + 1);
        const advice = "Give whatever it waits for a timeout.";
        this.#faults.record(this.#game, `${hook} did not settle within ${deadlineMs} ms. ${advice}`);
        reject(new Refusal("unavailable", "The server could not admit this client in time.", 250));
      });
      this.#timers.add(cancel);
      void Promise.resolve(returned)
        .then(resolve, reject)
        .then(() => this.#timers.delete(cancel) && cancel());
    });
  }

  /** So that a hook which hangs does not keep the process alive. */
  stop(): void {
    for (const cancel of this.#timers) cancel();
  }
}

/** It has been logged, or a hook such as `jwtAuth` threw it on purpose. A client that waited for the hook is to try again. */
export function isMissedDeadline(thrown: unknown): boolean {
  return thrown instanceof Refusal && thrown.code === "unavailable";
}
