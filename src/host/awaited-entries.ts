import { type Entry, type Frame, SERVER_ID } from "../core/simulation/frame.ts";
import type { TrialRoom } from "./migration-trial.ts";
import { labelEntry, type Sample } from "./recent-play.ts";
import { frameOf } from "./trial-copy.ts";

/** A tick that a room has coming, with what to call it. */
export interface AwaitedTick {
  readonly frame: Frame;
  readonly given: string;
}

/**
 * A tick for each pending timer, at its time, and for each reply: as an error, and with the answer to a recent request
 * of that name. One of every sort comes before a second of any, so the list may be cut short.
 */
export function awaitedTicks(room: TrialRoom, samples: readonly Sample[]): AwaitedTick[] {
  const { nextTick, game } = room;
  const timers = room.timers
    .toSorted(([, a], [, b]) => a - b)
    .map(([name, atMs]) => ({
      frame: {
        ...frameOf(nextTick, { kind: "timer", id: SERVER_ID, name }),
        facts: { clock: [nextTick, Math.ceil(atMs), game.settings.tickRate] as const },
      },
      given: `the timer ${JSON.stringify(name)}`,
      // Names often end in an id.
      sort: name.split(/[^a-z]/i, 1)[0],
    }));
  const replies = room.requests.flatMap(({ id: request, name }) => {
    const earlier = samples.find(
      ({ entry }) => entry.kind === "reply" && entry.name === name && entry.error === undefined,
    );
    const failed: Entry = { kind: "reply", id: SERVER_ID, request, name, error: "The request failed." };
    return [failed, ...(earlier ? [{ ...earlier.entry, request }] : [])].map((entry, at) => ({
      frame: frameOf(nextTick, entry),
      given: labelEntry(entry),
      sort: `${at} ${name}`,
    }));
  });
  const counts = new Map<string, number>();
  return [...timers, ...replies]
    .map(({ sort, ...awaited }) => {
      const rank = counts.get(sort) ?? 0;
      counts.set(sort, rank + 1);
      return { ...awaited, rank };
    })
    .sort((a, b) => a.rank - b.rank);
}
