import { Timings, type TimingsData } from "./timings.ts";
import { Traffic } from "./traffic.ts";

const TICK_BOUNDS_MS = [0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 25, 50, 250];
export const DELAY_BOUNDS_MS = [1, 2, 4, 8, 16, 32, 64, 125, 250, 500, 1000, 2500];

/** What a worker has measured since it last said. */
export interface WorkerFigures extends Pick<Traffic, "bytesIn" | "bytesOut" | "refusals"> {
  readonly ticks: TimingsData;
  readonly lateness: TimingsData;
  readonly cpuSeconds: number;
  readonly residentBytes: number;
}

/** What is counted as ticks run and packets pass. A worker's is added to the main process's at each scrape. */
export class Figures {
  readonly traffic = new Traffic();
  readonly ticks = new Timings(TICK_BOUNDS_MS);
  readonly lateness = new Timings(DELAY_BOUNDS_MS);
  workerCpuSeconds = 0;
  readonly #residentBytes = new Map<object, number>();
  #takenCpuSeconds = 0;

  get workerResidentBytes(): number {
    return [...this.#residentBytes.values()].reduce((sum, bytes) => sum + bytes, 0);
  }

  readonly onTick = (tookMs: number, lateMs: number): void => {
    this.ticks.add(tookMs);
    this.lateness.add(Math.max(0, lateMs));
  };

  /** Starts again from nothing. */
  take(): WorkerFigures {
    const { traffic } = this;
    const { user, system } = process.cpuUsage();
    const taken = {
      bytesIn: traffic.bytesIn,
      bytesOut: traffic.bytesOut,
      refusals: new Map(traffic.refusals),
      ticks: this.ticks.take(),
      lateness: this.lateness.take(),
      cpuSeconds: (user + system) / 1e6 - this.#takenCpuSeconds,
      residentBytes: process.memoryUsage.rss(),
    };
    this.#takenCpuSeconds += taken.cpuSeconds;
    traffic.bytesIn = traffic.bytesOut = 0;
    traffic.refusals.clear();
    return taken;
  }

  add(worker: object, taken: WorkerFigures): void {
    const { traffic } = this;
    traffic.bytesIn += taken.bytesIn;
    traffic.bytesOut += taken.bytesOut;
    for (const [code, count] of taken.refusals)
      traffic.refusals.set(code, (traffic.refusals.get(code) ?? 0) + count);
    this.ticks.merge(taken.ticks);
    this.lateness.merge(taken.lateness);
    this.workerCpuSeconds += taken.cpuSeconds;
    this.#residentBytes.set(worker, taken.residentBytes);
  }

  retire(worker: object): void {
    this.#residentBytes.delete(worker);
  }
}
