import { writeSync } from "node:fs";
import type { Guard } from "../../../host/authority.ts";
import type { EntryKey } from "../../../host/probation.ts";
import type { Tracer } from "../../../runtime/runner/room-trace.ts";
import { TRACE_FD, type TraceLine } from "./messages.ts";

/** Places in the memory that a worker shares with its sentinel. `limitMs` is 0 outside game code. */
export const SLOTS = { room: 0, run: 1, limitMs: 2, never: 3 } as const;
/** Slower than the guard's own pace for a state that is loaded whole, so that the guard comes first. */
const LOADED_BYTES_PER_MS = 2500;

export interface SentinelSetup {
  readonly slots: Int32Array;
  readonly parent: number;
}

/** Keeps a worker's sentinel, and for some rooms its main process, told whose code is running. */
export class ProcessTracer implements Tracer {
  readonly slots = new Int32Array(new SharedArrayBuffer(16));
  #announced = 0;

  enter(serial: number): void {
    this.slots[SLOTS.room] = serial;
    if (this.#announced === 0 || this.#announced === serial) return;
    this.#announced = 0;
    this.#write({});
  }

  announce(serial: number, entries?: readonly EntryKey[]): void {
    this.#announced = serial;
    this.#write({ serial, entries });
  }

  /** A guard whose work the sentinel times too. */
  watch(guard: Guard, tickMs: number): Guard {
    const { slots } = this;
    return (run, workload) => {
      slots[SLOTS.run]++;
      slots[SLOTS.limitMs] =
        tickMs * Math.max(1, workload?.ticks ?? 1) + (workload?.savedBytes ?? 0) / LOADED_BYTES_PER_MS;
      try {
        return guard(run, workload);
      } finally {
        slots[SLOTS.limitMs] = 0;
        this.enter(0);
      }
    };
  }

  #write(line: TraceLine): void {
    writeSync(TRACE_FD, `${JSON.stringify(line)}\n`);
  }
}
