import { TickworkError } from "../../core/errors.ts";
import type { FramesRecord } from "../../core/journal/record.ts";
import { Host } from "../../host/host.ts";
import { JournalWriter } from "../../host/journal-writer.ts";
import { resume } from "../../host/resumption.ts";
import type { BundleCache } from "./bundle-cache.ts";
import type { RunnerServices } from "./runner-services.ts";

/** Players who come back together, or again and again, share one reading of the journal. */
const KEPT_MS = 10_000;
const MOST_KEPT = 16;
const SILENT = { fault() {}, stopped() {}, desync() {} };

/** Rooms that have ended, rebuilt from their journals for the players who missed the end. They never tick or write. */
export class EndedRooms {
  readonly #bundles: BundleCache;
  readonly #services: RunnerServices;
  /** By the room's id, oldest first. */
  readonly #kept = new Map<string, { readonly host: Promise<Host | undefined>; readonly untilMs: number }>();

  constructor(bundles: BundleCache, services: RunnerServices) {
    this.#bundles = bundles;
    this.#services = services;
  }

  /** `undefined` if its journal is gone, or cannot be run. */
  open(roomId: string): Promise<Host | undefined> {
    const nowMs = this.#services.clock.now();
    for (const [id, { untilMs }] of this.#kept)
      if (untilMs <= nowMs || this.#kept.size > MOST_KEPT) this.#kept.delete(id);
    const kept = this.#kept.get(roomId) ?? {
      untilMs: nowMs + KEPT_MS,
      host: this.#rebuild(roomId).catch((thrown) => {
        if (!(thrown instanceof TickworkError && thrown.code === "store-failed")) return undefined;
        this.#kept.delete(roomId);
        throw thrown;
      }),
    };
    this.#kept.set(roomId, kept);
    return kept.host;
  }

  async #rebuild(roomId: string): Promise<Host | undefined> {
    const { owner, records, guard, limits, clock, slicer } = this.#services;
    const frames: FramesRecord[] = [];
    for (const bytes of (await owner.readLog(roomId))?.reverse() ?? []) {
      const record = records.decode(bytes);
      if (record.kind === "frames") {
        frames.push(record);
        continue;
      }
      const { game } = await this.#bundles.find(record.code);
      const start = await slicer.run(resume(game, record, frames.reverse(), guard));
      const host = new Host(
        {
          game,
          code: record.code,
          start,
          guard,
          limits,
          graceMs: 0,
          observer: SILENT,
          journal: new JournalWriter(records),
        },
        clock.now(),
      );
      host.end(null);
      return host;
    }
    return undefined;
  }
}
