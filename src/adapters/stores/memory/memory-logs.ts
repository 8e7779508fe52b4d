import type { Written } from "../../../core/journal/record.ts";
import type { Logs } from "../tables/tables.ts";

/** A room's records end to end, since an array for each would take several times their size. */
export interface LogContents {
  readonly firstSeq: number;
  /** Only ever written past the last of `ends`, so that copies can share it. */
  bytes: Uint8Array;
  readonly ends: number[];
}

export class MemoryLogs implements Logs {
  readonly #logs: Map<number, LogContents>;

  constructor(logs: Map<number, LogContents>) {
    this.#logs = logs;
  }

  append(room: number, firstSeq: number, records: readonly Written[]): boolean {
    const alreadyHeld = this.nextSeq(room) - firstSeq;
    if (alreadyHeld < 0) return false;
    const log = this.#logs.get(room) ?? { firstSeq: 0, bytes: new Uint8Array(0), ends: [] };
    this.#logs.set(room, log);
    for (const { bytes } of records.slice(alreadyHeld)) {
      const start = log.ends.at(-1) ?? 0;
      const end = start + bytes.length;
      if (end > log.bytes.length) {
        const grown = new Uint8Array(Math.ceil(1.5 * end));
        grown.set(log.bytes);
        log.bytes = grown;
      }
      log.bytes.set(bytes, start);
      log.ends.push(end);
    }
    return true;
  }

  isEmpty(room: number): boolean {
    return this.nextSeq(room) === 0;
  }

  nextSeq(room: number): number {
    const log = this.#logs.get(room);
    return log ? log.firstSeq + log.ends.length : 0;
  }

  read(room: number, fromSeq: number): Uint8Array[] {
    const log = this.#logs.get(room);
    if (!log) return [];
    const skipped = Math.max(0, fromSeq - log.firstSeq);
    return log.ends.slice(skipped).map((end, at) => log.bytes.slice(log.ends[skipped + at - 1] ?? 0, end));
  }

  size(room: number): number {
    return this.#logs.get(room)?.ends.at(-1) ?? 0;
  }

  delete(room: number, beforeSeq?: number): void {
    const log = this.#logs.get(room);
    if (beforeSeq === undefined) this.#logs.delete(room);
    else if (log && beforeSeq > log.firstSeq) {
      const start = log.ends[beforeSeq - log.firstSeq - 1];
      const ends = log.ends.slice(beforeSeq - log.firstSeq).map((end) => end - start);
      this.#logs.set(room, { firstSeq: beforeSeq, bytes: log.bytes.slice(start), ends });
    }
  }
}
