import { Session } from "node:inspector";
import { extname } from "node:path";
import { isMainThread, MessageChannel, Worker } from "node:worker_threads";
import { HeldOutput } from "./held-output.ts";
import type { WatchdogSetup } from "./shared-memory.ts";
import { IDLE, IS_DEBUGGED, IS_PARKED, monotonicMs, RUN, STOPPING } from "./shared-memory.ts";

const MAX_SERIAL = 2 ** 30;
const EVALUATED = "tickwork.watchdog";

/** Bun's inspector cannot stop code, and Windows does not serve ports in the order that `enter` relies on. */
export const CAN_WATCH = isMainThread && !process.versions.bun && process.platform !== "win32";

/**
 * Stops the main thread's code from another thread, through the inspector. Watching a run costs a few writes to shared
 * memory. In return a stop unwinds the whole stack, which Node survives only if that began in a port's callback.
 */
export class WatchdogThread {
  isReady = false;
  /** Whether this stack began in `enter`. */
  isEntered = false;
  readonly #flags = new Int32Array(new SharedArrayBuffer(12));
  readonly #deadlineMs = new Float64Array(new SharedArrayBuffer(8));
  // libuv serves ports in the order of their making. So nothing runs between an entry that is cut off and its stop.
  readonly #entries = new MessageChannel();
  readonly #stops = new MessageChannel();
  readonly #output = new HeldOutput();
  readonly #worker: Worker;
  #entry: (() => void) | undefined;
  #onStop: (() => void) | undefined;
  #serial = 0;

  /** No run will be given less than `leastMs`. */
  constructor(leastMs: number) {
    const setup: WatchdogSetup = {
      flags: this.#flags,
      deadlineMs: this.#deadlineMs,
      originMs: monotonicMs() - performance.now(),
      leastMs,
      stops: this.#stops.port2,
    };
    const entry = new URL(`./worker${extname(import.meta.url)}`, import.meta.url);
    this.#worker = new Worker(entry, { workerData: setup, transferList: [setup.stops], execArgv: [] });
    this.#worker.on("message", () => (this.isReady = true));
    this.#worker.on("error", () => (this.isReady = false));
    this.#entries.port2.on("message", () => this.#runEntry());
    this.#stops.port1.on("message", () => this.#recover());
    for (const handle of [this.#worker, this.#entries.port2, this.#stops.port1]) handle.unref();
  }

  /** Calls `entry` soon, on a stack of its own. If a `watch` in it is stopped, `onStop` is the next code that runs. */
  enter(entry: () => void, onStop: () => void): void {
    if (!this.#entry) this.#entries.port1.postMessage(undefined);
    this.#entry = entry;
    this.#onStop = onStop;
  }

  /** Calls `work`, and does not return if that has to be stopped. Only while `isEntered`. */
  watch(timeoutMs: number, work: () => void, isDebugged: boolean): void {
    const flags = this.#flags;
    const serial = (this.#serial % MAX_SERIAL) + 1;
    this.#serial = serial;
    this.#output.hold();
    this.#deadlineMs[0] = performance.now() + timeoutMs;
    flags[IS_DEBUGGED] = Number(isDebugged);
    Atomics.store(flags, RUN, serial);
    if (Atomics.load(flags, IS_PARKED)) Atomics.notify(flags, RUN);
    try {
      work();
    } finally {
      // The stop is on its way.
      if (Atomics.compareExchange(flags, RUN, serial, IDLE) === STOPPING) for (;;);
      this.#output.release(false);
    }
  }

  /** As `Watchdog.run`, on any stack, but a breakpoint is no overrun. The inspector ends a stop at its own call. */
  runDebugged(timeoutMs: number, work: () => void): boolean {
    let failure: { thrown: unknown } | undefined;
    Reflect.set(globalThis, Symbol.for(EVALUATED), () => {
      try {
        this.watch(timeoutMs, work, true);
      } catch (thrown) {
        failure = { thrown };
      }
    });
    const session = new Session();
    session.connect();
    session.post("Runtime.evaluate", { expression: `globalThis[Symbol.for("${EVALUATED}")]()` });
    session.disconnect();
    Reflect.deleteProperty(globalThis, Symbol.for(EVALUATED));
    if (failure) throw failure.thrown;
    return !this.#endStop();
  }

  close(): void {
    this.isReady = false;
    this.#entries.port1.close();
    void this.#worker.terminate();
  }

  #runEntry(): void {
    const entry = this.#entry;
    this.#entry = undefined;
    this.isEntered = true;
    try {
      entry?.();
    } finally {
      this.isEntered = false;
    }
  }

  #recover(): void {
    this.isEntered = false;
    if (this.#endStop()) this.#onStop?.();
  }

  /** Says whether there was one. */
  #endStop(): boolean {
    if (Atomics.compareExchange(this.#flags, RUN, STOPPING, IDLE) !== STOPPING) return false;
    this.#output.release(true);
    return true;
  }
}
