import { writeSync } from "node:fs";
import { Worker } from "node:worker_threads";
import type { EntryKey } from "../../../host/probation.ts";
import type { Tracer } from "../../../runtime/runner/room-trace.ts";
import { cpuMs } from "../cpu-limit.ts";
import type { GuardObserver } from "../tick-guard.ts";
import { monotonicMs } from "../watchdog/shared-memory.ts";
import { DEADLINE, ROOM, type SentinelSetup, TRACE_FD, type TraceLine } from "./messages.ts";

/** Keeps a worker's sentinel, and for some rooms its main process, told whose code is running. */
export class ProcessTracer implements Tracer, GuardObserver {
  readonly cpuMs = cpuMs;
  readonly #slots = new Float64Array(new SharedArrayBuffer(16));
  readonly #originMs = monotonicMs() - performance.now();
  #announced = 0;

  /** Starts the sentinel. No run will be given less than `leastMs`. */
  constructor(parent: number, leastMs: number) {
    const workerData: SentinelSetup = { slots: this.#slots, parent, leastMs };
    const resourceLimits = { maxYoungGenerationSizeMb: 1 };
    new Worker(new URL("./sentinel.js", import.meta.url), {
      workerData,
      resourceLimits,
      execArgv: [],
    }).unref();
  }

  begin(timeoutMs: number): void {
    this.#slots[DEADLINE] = this.#originMs + performance.now() + timeoutMs;
  }

  end(): void {
    this.#slots[DEADLINE] = 0;
    this.enter(0);
  }

  enter(serial: number): void {
    this.#slots[ROOM] = serial;
    if (this.#announced === 0 || this.#announced === serial) return;
    this.#announced = 0;
    this.#write({});
  }

  announce(serial: number, entries?: readonly EntryKey[]): void {
    this.#announced = serial;
    this.#write({ serial, entries });
  }

  #write(line: TraceLine): void {
    try {
      writeSync(TRACE_FD, `${JSON.stringify(line)}\n`);
    } catch {
      // The main process is gone, and this one is about to be.
    }
  }
}
