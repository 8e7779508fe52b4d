// What a sweep deletes. A store lists what it holds, and deletes what is chosen here unless it has changed since.

/** Rooms wait to be deleted in two queues, so that a flood of one kind cannot push out the other. */
export const QUEUES = ["ended", "unused"] as const;
export type Queue = (typeof QUEUES)[number];

/** How many of a queue's oldest rooms a sweep looks at: more than end in a second on a full node. */
export const SWEEP_ROOMS = 100;
/** About how much of logs a sweep deletes or measures, since commits wait behind it. */
export const SWEEP_BYTES = 16 * 1024 * 1024;
/** What a room counts for beside its log, so that a budget also bounds the number of tiny rooms. */
export const ROOM_BYTES = 512;

export interface Budget {
  /** For the logs of all ended rooms. */
  readonly endedBytes: number;
  /** For all rooms that were released as unused. */
  readonly unusedBytes: number;
  /** How long an unused room is kept while there is space. */
  readonly unusedMs: number;
  /** No room goes for want of space sooner than this, so that a hook can still fetch its replay. */
  readonly graceMs: number;
}

export interface RetainedRoom {
  readonly id: string;
  readonly sinceMs: number;
  readonly bytes: number;
}

export interface QueueHead {
  readonly queue: Queue;
  /** Of the whole queue. */
  readonly bytes: number;
  /** In order. */
  readonly oldest: readonly RetainedRoom[];
}

export interface BundleState {
  readonly hash: string;
  readonly isInLog: boolean;
  readonly unusedSinceMs: number | null;
}

/** A bundle to delete, or one that has fallen out of use or come back into it. */
export interface BundleChange extends BundleState {
  readonly to: "deleted" | "unused" | "used";
}

/** The rooms that are too old, and the oldest of a queue that is over its budget. */
export function roomsToDelete(
  heads: readonly QueueHead[],
  nowMs: number,
  keepMs: number,
  budget: Budget = { endedBytes: Infinity, unusedBytes: Infinity, unusedMs: keepMs, graceMs: 0 },
): RetainedRoom[] {
  return heads.flatMap(({ queue, bytes, oldest }) => {
    const [maxMs, maxBytes] =
      queue === "ended" ? [keepMs, budget.endedBytes] : [budget.unusedMs, budget.unusedBytes];
    const chosen: RetainedRoom[] = [];
    let freed = 0;
    for (const room of oldest) {
      const ageMs = nowMs - room.sinceMs;
      const isDue = ageMs >= maxMs || (bytes - freed > maxBytes && ageMs >= budget.graceMs);
      if (!isDue || freed >= SWEEP_BYTES) break;
      chosen.push(room);
      freed += room.bytes;
    }
    return chosen;
  });
}

/** A bundle is kept while a log names it or a live node runs it, and for `keepMs` more. */
export function bundleChanges(
  bundles: readonly BundleState[],
  nodes: readonly { readonly codes: Readonly<Record<string, string>> }[],
  nowMs: number,
  keepMs: number,
): BundleChange[] {
  const running = new Set(nodes.flatMap(({ codes }) => Object.values(codes)));
  return bundles.flatMap((bundle): BundleChange[] => {
    const { hash, isInLog, unusedSinceMs } = bundle;
    if (isInLog || running.has(hash)) return unusedSinceMs === null ? [] : [{ ...bundle, to: "used" }];
    if (nowMs - (unusedSinceMs ?? nowMs) >= keepMs) return [{ ...bundle, to: "deleted" }];
    return unusedSinceMs === null ? [{ ...bundle, to: "unused" }] : [];
  });
}

/** A sweep that finds this many rooms may have left others out. */
export const MOST_DUE = 200;
