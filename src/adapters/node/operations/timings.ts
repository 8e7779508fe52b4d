import type { Metric } from "prom-client";

/** What a histogram holds, as plain data. */
export interface TimingsData {
  readonly counts: readonly number[];
  readonly sumMs: number;
}

/** A histogram of durations that is cheap enough for every tick of every room: prom-client's own hashes labels each time. */
export class Timings {
  readonly #boundsMs: Float64Array;
  readonly #counts: Float64Array;
  #sumMs = 0;

  constructor(boundsMs: readonly number[]) {
    this.#boundsMs = Float64Array.of(...boundsMs, Number.POSITIVE_INFINITY);
    this.#counts = new Float64Array(this.#boundsMs.length);
  }

  add(ms: number): void {
    let bucket = 0;
    while (ms > this.#boundsMs[bucket]) bucket++;
    this.#counts[bucket]++;
    this.#sumMs += ms;
  }

  /** Starts again from nothing. */
  take(): TimingsData {
    const taken = { counts: [...this.#counts], sumMs: this.#sumMs };
    this.#counts.fill(0);
    this.#sumMs = 0;
    return taken;
  }

  merge({ counts, sumMs }: TimingsData): void {
    for (const [bucket, count] of counts.entries()) this.#counts[bucket] += count;
    this.#sumMs += sumMs;
  }

  /** For a registry, which asks no more of a metric than its name and `get`. */
  asMetric(name: string, help: string): Metric {
    const get = (): object => {
      let count = 0;
      const buckets = [...this.#boundsMs].map((boundMs, bucket) => {
        count += this.#counts[bucket];
        const le = Number.isFinite(boundMs) ? boundMs / 1000 : "+Inf";
        return { metricName: `${name}_bucket`, labels: { le }, value: count };
      });
      const totals = [
        { metricName: `${name}_sum`, labels: {}, value: this.#sumMs / 1000 },
        { metricName: `${name}_count`, labels: {}, value: count },
      ];
      return { name, help, type: "histogram", values: [...buckets, ...totals] };
    };
    return { name, get } as unknown as Metric;
  }
}
