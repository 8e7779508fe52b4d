import { messageOf } from "../core/errors.ts";
import type { Entry, Frame, Rejection } from "../core/simulation/frame.ts";
import type { Failure, Verdict } from "./blame.ts";

const MAX_ERROR_LENGTH = 200;

/** A frame without what a verdict leaves out, and with a note of each culprit. */
export function applyVerdict(frame: Frame, { culprits, postponed }: Verdict): Frame {
  const entries: Entry[] = [];
  const rejected = [...(frame.rejected ?? [])];
  for (const entry of frame.entries) {
    const failure = culprits.get(entry);
    if (failure) rejected.push(rejectionOf(entry, failure, entries.length));
    else if (!postponed.has(entry)) entries.push(entry);
  }
  return { ...frame, entries, rejected: rejected.length > 0 ? rejected : undefined };
}

/** These entries, with the rejected ones back in their places. */
export function restoreRejected(entries: readonly Entry[], rejected: readonly Rejection[]): Entry[] {
  const all = [...entries];
  for (const { entry, index = entries.length } of rejected.toReversed()) all.splice(index, 0, entry);
  return all;
}

/** As much of an error as a journal keeps. */
export function errorTextOf({ thrown }: Failure): string {
  return String(messageOf(thrown)).slice(0, MAX_ERROR_LENGTH);
}

/** A join is kept without what it brought, which under rollback may be more than the game would have let out. */
function rejectionOf(entry: Entry, failure: Failure, index: number): Rejection {
  const kept: Entry = entry.kind === "join" ? { kind: "join", id: entry.id } : entry;
  return { entry: kept, error: errorTextOf(failure), index };
}
